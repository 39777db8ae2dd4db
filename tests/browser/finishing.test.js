// Each path of the dashboard can be followed to its end: views keep their state, and errors return to their form.
import assert from "node:assert/strict";
import { api, example, follow, press, provider, release, shows, signIn, walk } from "./support.js";

const numbered = (stem, count) => Array.from({ length: count }, (_, index) => `${stem}_${index}`);
const asFile = (schema) => ({ name: "schema.json", mimeType: "application/json", buffer: Buffer.from(JSON.stringify(schema)) });
const WIDE = "/compare?from=acme/wide@1.0.0&to=acme/wide@2.0.0";

await release("acme/wide", {
  "1.0.0": provider({ farm_barn: numbered("stall", 1200), farm_silo: ["grain"], farm_pond: ["depth"] }),
  "2.0.0": provider({ farm_barn: [], farm_silo: [], farm_pond: ["depth", "ducks", "reeds"] }),
});

async function downloaded(page, name) {
  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, name)]);
  return [download.suggestedFilename(), Buffer.concat(await (await download.createReadStream()).toArray()).toString()];
}

walk(
  "an admin waives from a refusal and publishes without uploading again, and the waiver says what it is for",
  async (page) => {
    await release("acme/gated", { "1.0.0": provider({ farm_barn: ["hay", "oats"] }) });
    await api("PUT", "subjects/acme/gated/policy", { mode: "backward" });
    await page.goto("/publish");
    await signIn(page);
    await page.getByLabel("Subject", { exact: true }).fill("acme/gated");
    await page.getByLabel("Version").fill("2.0.0");
    await page.getByLabel("Drop or choose the schema").setInputFiles(asFile(provider({ farm_barn: ["hay"] })));
    await press(page, "Publish");
    await shows(page, "It was not published", "fingerprint", "Your file is still here");

    await page.getByLabel("Waive it").check();
    await page.getByLabel("Reason").fill("Nobody feeds oats");
    await page.getByLabel("Author").fill("stable team");
    await page.getByLabel("Last day").fill("2001-01-01");
    await press(page, "Waive and publish");
    await shows(page, "That day is past");
    assert.equal(await page.getByLabel("Reason").inputValue(), "Nobody feeds oats");
    await page.getByLabel("Last day").fill("");
    await press(page, "Waive and publish");
    await shows(page, "2 versions", "attribute-removed in resource farm_barn at oats");
    await follow(page, "attribute-removed");
    await shows(page, "waived Nobody feeds oats (stable team)");
  },
  [400, 401, 422],
);

walk(
  "a waiver with a past date returns to its form",
  async (page) => {
    await page.goto("/sign-in");
    await signIn(page);
    await page.goto(`${WIDE}&entity=farm_silo`);
    await follow(page, "Waive");
    await page.getByLabel("Reason").fill("It is empty");
    await page.getByLabel("Author").fill("silo team");
    await page.getByLabel("Last day").fill("2001-01-01");
    await press(page, "Waive this finding");
    await shows(page, "That day is past");
    assert.equal(await page.getByLabel("Author").inputValue(), "silo team");
    assert.deepEqual((await api("GET", "subjects/acme/wide/waivers")).waivers, []);
  },
  [400],
);

walk("a download holds what the page shows, whole, under a name that says so", async (page) => {
  await page.goto(`${WIDE}&entity=farm_barn&severity=breaking`);
  const [name, markdown] = await downloaded(page, "Markdown");
  assert.equal(name, "acme-wide-1.0.0-to-acme-wide-2.0.0-only-breaking-farm_barn.md");
  assert(markdown.length > 56_000 && !markdown.includes("farm_silo"));
  assert.equal(markdown.match(/^- `stall_/gm).length, 1200);
  await page.goto(`${WIDE}&q=grain`);
  const [, json] = await downloaded(page, "JSON");
  assert.deepEqual(JSON.parse(json).findings.map(({ path }) => path), ["grain"]);
});

walk("searching and tracing keep the other filters", async (page) => {
  await page.goto(`${WIDE}&entity=farm_barn&severity=breaking`);
  await page.getByLabel("Search the findings").fill("stall_699");
  await press(page, "Search");
  await page.getByText("Versions and options").click();
  await page.getByLabel("Trace through the releases").check();
  await press(page, "Compare");
  await page.waitForURL(/history=true/);
  const query = new URL(page.url()).searchParams;
  assert.deepEqual(["entity", "severity", "q"].map((name) => query.get(name)), ["farm_barn", "breaking", "stall_699"]);
  await shows(page, "1 finding");
});

walk("lifting a filter never shows less", async (page) => {
  await page.goto(`${WIDE}&severity=info&rule=attribute-added`);
  await page.getByRole("link", { name: "info 2" }).click();
  assert(!page.url().includes("severity"));
  await shows(page, "2 findings");
});

walk(
  "a mistyped version returns to its field, and a bare one is of the same subject",
  async (page) => {
    const to = page.getByRole("combobox", { name: /^(To|The version to go to)/ });
    await follow(page, "demo/trellis");
    await page.getByLabel("From").fill("2.1.0");
    await to.fill("3.0.1");
    await press(page, "Compare");
    await shows(page, "has no version 3.0.1");
    assert.deepEqual([await to.inputValue(), await to.getAttribute("aria-invalid")], ["3.0.1", "true"]);
    await to.fill("3.0.0");
    await press(page, "Compare");
    await shows(page, "demo/trellis@2.1.0 to 3.0.0");

    const check = async (version) => {
      await to.fill(version);
      await page.getByLabel("Drop or choose files").setInputFiles(example("provider-skew/modules/routes/main.tf"));
      await press(page, "Check");
    };
    await follow(page, "Does it hit me?");
    await check("three");
    await shows(page, '"three" is not a version');
    assert.equal(await page.getByLabel("The version that you use").inputValue(), "demo/trellis@2.1.0");
    await check("2.2.0");
    await shows(page, "Impact of demo/trellis@2.1.0 to demo/trellis@2.2.0");
  },
  [400, 404],
);

walk("an attribute is found by its name, whether it is there or gone", async (page) => {
  const search = async (text) => {
    await page.goto("/subjects/acme/wide");
    await page.getByLabel("Search the entities and attributes").fill(text);
    await press(page, "Search");
  };
  await search("Ducks");
  await shows(page, "ducks of resource farm_pond");
  await search("grain");
  await shows(page, "grain of resource farm_silo gone in 2.0.0");
  await follow(page, "grain");
  await shows(page, "History of farm_silo grain", "was removed");
});

walk("faults are filtered by the search, and shown with their entity", async (page) => {
  await page.goto("/subjects/demo/nimbus/versions/1.5.0?q=nothing-of-the-kind");
  await shows(page, "No faults");
  await page.goto("/subjects/demo/nimbus/versions/1.5.0?q=cluster");
  await follow(page, "Open it");
  await shows(page, "Its faults", "Input list(string) Output map(Principal)", "Inputs");
});

walk("a witness takes a phone's whole width, and marks its value", async (page) => {
  const schema = (maximum) => ({ type: "object", properties: { boiler: { type: "object", properties: { heat: { type: "integer", maximum } } } } });
  await release("acme/boiler", { "1.0.0": schema(100), "2.0.0": schema(99) });
  await page.setViewportSize({ width: 375, height: 700 });
  await page.goto("/compare?from=acme/boiler@1.0.0&to=acme/boiler@2.0.0");
  const [snippet, mark] = await Promise.all(["dd.full", "pre mark"].map((selector) => page.locator(selector).boundingBox()));
  assert(snippet.width > 300 && mark.x + mark.width <= snippet.x + snippet.width);
  assert.equal(await page.locator("pre mark").innerText(), "100");
  await shows(page, '{"boiler":{"heat":100}}');
});

walk("a session is not the token, and ends with signing out", async (page) => {
  await page.goto("/sign-in");
  await signIn(page);
  const [{ name, value }] = await page.context().cookies();
  const status = async (headers) => (await fetch(`${process.env.SCHEMAGATE_SERVER}/v1/tokens`, { headers })).status;
  assert.equal(await status({ cookie: `${name}=${value}` }), 200);
  assert.equal(await status({ authorization: `Bearer ${value}` }), 401);
  assert.equal(await status({ cookie: `${name}=${process.env.SCHEMAGATE_ADMIN_TOKEN}` }), 401);
  await press(page, "Sign out bootstrap");
  await page.getByRole("link", { name: "Sign in" }).waitFor();
  assert.equal(await status({ cookie: `${name}=${value}` }), 401);
});

walk("a reader is offered only what it may do, and sees no less than anyone", async (page) => {
  const { secret } = await api("POST", "tokens", { name: "narrow", scope: "read", limits: ["acme"] });
  await follow(page, "Sign in");
  await signIn(page, secret);
  await shows(page, "acme/wide", "demo/orchard");
  await follow(page, "demo/trellis");
  await press(page, "Compare");
  await shows(page, "Breaking");
  assert.equal(await page.getByRole("link", { name: /^(Publish|Waive)$/ }).count(), 0);
});

walk("a finding's link names the version, and not the latest", async (page) => {
  await page.goto("/compare?from=demo/trellis@2.1.0&to=demo/trellis@latest");
  await follow(page, "Link");
  assert.equal(new URL(page.url()).searchParams.get("to"), "demo/trellis@3.0.0");
});
