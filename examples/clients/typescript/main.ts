// Publishes, compares, checks a candidate and checks a state, through a generated client.
// npm install && npm run generate && npm run build && npm start -- SERVER_URL

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import createClient from "openapi-fetch";
import type { paths } from "./generated/api.js";

// Reports also come as text, which this program never asks for.
const client = createClient<paths, "application/json" | "application/problem+json">({
  baseUrl: process.argv[2],
  headers: { authorization: `Bearer ${process.env.SCHEMAGATE_TOKEN ?? "none"}` },
});
const subject = { namespace: "typescript", name: "orchard" };
const span = { from: "typescript/orchard@1.26.0", to: "typescript/orchard@1.28.0" };

const example = (name: string): string => readFileSync(`../../fork-upgrade/${name}`, "utf8");
// A schema is sent as it is, and not as JSON.
const asItIs = (body: unknown): unknown => body;

for (const version of ["1.26.0", "1.28.0"]) {
  const { data, error } = await client.PUT("/v1/subjects/{namespace}/{name}/versions/{version}", {
    params: { path: { ...subject, version } },
    body: example(`orchard-${version}.json`),
    bodySerializer: asItIs,
  });
  assert.equal(data?.version, version, error?.detail);
}

const { data: comparison } = await client.GET("/v1/compare", { params: { query: span } });
assert(comparison?.verdict === "breaking");
for (const finding of comparison.findings) {
  console.log(finding.severity, finding.entity.name, finding.message);
}

const { data: checked } = await client.POST("/v1/subjects/{namespace}/{name}/check", {
  params: { path: subject, query: { version: "1.27.0", mode: "semver" } },
  body: example("orchard-1.28.0.json"),
  bodySerializer: asItIs,
});
assert(checked?.gate?.result === "failed");
console.log(checked.gate.basis);

const { data: impact } = await client.POST("/v1/impact", {
  params: { query: span },
  body: { document: [example("terraform.tfstate")] },
  bodySerializer: (body): FormData => {
    const form = new FormData();
    body.document.forEach((text) => form.append("document", new Blob([text]), "terraform.tfstate"));
    return form;
  },
});
assert(impact?.documents?.[0].status === "needs-migration");
console.log(impact.documents[0].file, impact.documents[0].status);
