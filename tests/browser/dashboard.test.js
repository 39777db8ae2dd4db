import assert from "node:assert/strict";
import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after } from "node:test";
import { example, follow, press, shows, signIn, walk } from "./support.js";

walk("an upgrade to a fork", async (page) => {
  await shows(page, "demo/orchard", "demo/trellis terraform 3.0.0");
  await follow(page, "demo/orchard");
  await page.getByLabel("To, in this or another subject").fill("demo-fork/orchard@1.28.0");
  await press(page, "Compare");
  await shows(page, "Breaking", "From root_volume_size number To root_volume[*].size", "Not checked");

  await page.getByLabel("Search the findings").fill("volume_size");
  await page.keyboard.press("Enter");
  await page.waitForURL(/q=volume_size/);
  await press(page, "Copy the fix");
  assert.equal(await page.evaluate("navigator.clipboard.readText()"), "Use root_volume[*].size instead.");
  await follow(page, "Link");
  await page.reload();
  assert.equal(await page.locator("article").count(), 1);
  const [download] = await Promise.all([page.waitForEvent("download"), follow(page, "Markdown")]);
  assert.match((await (await download.createReadStream()).toArray()).join(""), /^### Breaking/);

  await follow(page, "Does it hit me?");
  await shows(page, "Your files are not kept.");
  await page.getByLabel("Drop or choose files").setInputFiles(["main.tf", "terraform.tfstate"].map((name) => example(`fork-upgrade/${name}`)));
  await press(page, "Check");
  await shows(page, "main.tf:16 reads", "terraform.tfstate needs a migration", "main.tf needs an edit");
});

walk("a list goes in, a map comes out", async (page) => {
  await follow(page, "demo/nimbus");
  await follow(page, "1.5.0");
  await shows(page, "Input list(string) Output map(Principal)");
  await follow(page, "nimbus:database:Cluster");
  await shows(page, "Inputs", "Outputs", "immutable");
  await follow(page, "assigned");
  await shows(page, "History of nimbus:database:Cluster identity.assigned");
});

walk("an immutable value changes", async (page) => {
  await page.getByRole("row", { name: "demo/workbench" }).getByRole("link", { name: "breaking" }).click();
  await shows(page, "Witness");
  await follow(page, "Does it hit me?");
  await page.getByLabel("Drop or choose files").setInputFiles(example("immutable-config/deployed.yaml"));
  await page.getByLabel("The edited files").setInputFiles(example("immutable-config/edited.yaml"));
  await press(page, "Check");
  await shows(page, 'edited.yaml:4 sets storage.type = "ceph", was "nfs"');
});

walk("stages disagree on a provider", async (page) => {
  await follow(page, "demo/trellis");
  await shows(page, "marks a break: 1 of 2");
  await follow(page, "Check my files");
  await page.getByLabel("The version that you use").fill("demo/trellis@2.1.0");
  await page.getByLabel("Or choose a folder").setInputFiles(example("provider-skew"));
  await press(page, "Check");
  await shows(page, "2.1.0 in provider-skew/stages/ingress", 'source = "demo/trellis"', "Stop at 2.2.0");
});

walk("a required field becomes a rule", async (page) => {
  await follow(page, "demo/databases");
  await follow(page, "0.10.0-rc.1");
  await shows(page, "names the undefined field policy");
  await follow(page, "cel-undefined-field");
  await shows(page, "Who is hurt");
  await page.goto("/compare?from=demo/databases@0.9.0&to=demo/databases@0.10.0");
  await shows(page, "Compatible");
});

walk(
  "a maintainer signs in, publishes names that look like markup, and waives a finding",
  async (page) => {
    const markup = "<script>alert(1)</script><img src=x onerror=alert(2)>";
    const publish = async (version, content) => {
      await page.goto("/publish");
      await page.getByLabel("Subject", { exact: true }).fill("acme/odd");
      await page.getByLabel("Version").fill(version);
      await page.getByLabel("Drop or choose the schema").setInputFiles({ name: "s.json", mimeType: "application/json", buffer: Buffer.from(content) });
      await press(page, "Publish");
    };
    await page.goto("/publish");
    await signIn(page, "wrong");
    await shows(page, "unknown, expired or revoked");
    await signIn(page);
    await shows(page, "Publish a version");
    assert.equal(await page.evaluate("document.cookie"), "");

    await publish("1.0.0", '{"type": ');
    await shows(page, "It was not published", "line 1");
    await publish("1.0.0", JSON.stringify({ properties: { [markup]: { type: "string" } } }));
    await publish("1.1.0", JSON.stringify({ properties: { [markup]: { type: "integer" } } }));
    await follow(page, "1 breaking");
    await follow(page, "Waive");
    await shows(page, markup);
    await page.getByLabel("Reason").fill(markup);
    await page.getByLabel("Author").fill("release team");
    await press(page, "Waive this finding");
    await shows(page, `waived ${markup} (release team)`);
    await follow(page, "acme/odd");
    await shows(page, markup);

    await press(page, "Sign out bootstrap");
    await page.goto("/subjects/acme/odd");
    assert.equal(await page.getByRole("button", { name: "Remove" }).count(), 0);
  },
  [400, 401, 403],
);

walk(
  "two dropped files become one version",
  async (page) => {
    await page.goto("/publish");
    await signIn(page);
    await page.getByLabel("Subject", { exact: true }).fill("acme/bundle");
    await page.getByLabel("Version").fill("1.0.0");
    const databases = await readFile(example("required-becomes-rule/databases-0.9.0.yaml"), "utf8");
    const caches = databases.replaceAll("Database", "Cache").replaceAll("database", "cache");
    const dataTransfer = await page.evaluateHandle((contents) => {
      const dropped = new DataTransfer();
      contents.forEach((content, index) => dropped.items.add(new File([content], `${index}.yaml`)));
      return dropped;
    }, [databases, caches]);
    await page.locator("label.drop").dispatchEvent("drop", { dataTransfer });
    await press(page, "Publish");
    await follow(page, "1.0.0");
    await shows(page, "databases.", "caches.", "It is the first version");
  },
  [401],
);

walk("a folder's installed modules and state are checked, and another provider's are no pass", async (page) => {
  const folder = await mkdtemp(join(tmpdir(), "infra-"));
  after(() => rm(folder, { recursive: true }));
  const files = {
    "main.tf": 'module "pool" { source = "acme/pool/orchard" }',
    ".terraform/modules/pool/main.tf": await readFile(example("fork-upgrade/main.tf")),
    "state.json": await readFile(example("fork-upgrade/terraform.tfstate")),
  };
  for (const [name, content] of Object.entries(files)) {
    await mkdir(dirname(join(folder, name)), { recursive: true });
    await writeFile(join(folder, name), content);
  }
  const check = async (from, to) => {
    await page.goto(`/check?from=${from}&to=${to}`);
    await page.getByLabel("Or choose a folder").setInputFiles(folder);
    await press(page, "Check");
  };
  await check("demo/orchard@1.26.0", "demo-fork/orchard@1.28.0");
  await shows(page, "modules/pool/main.tf needs an edit", "state.json needs a migration");
  await check("demo/trellis@2.1.0", "");
  await shows(page, "Could not check", "Nothing was checked");
});

walk(
  "the keyboard reaches a comparison, and a wrong address gets help",
  async (page) => {
    const tabTo = async (text) => {
      for (let presses = 0; !(await page.evaluate("document.activeElement.matches('a') ? document.activeElement.innerText : ''")).includes(text); presses++) {
        assert(presses < 50, `no link says "${text}"`);
        await page.keyboard.press("Tab");
      }
      await page.keyboard.press("Enter");
    };
    await tabTo("Skip to the content");
    await tabTo("breaking");
    await page.waitForURL(/compare/);
    await page.goto("/compare?from=demo/orchard@1.26.0&to=demo/orchard@9");
    await shows(page, "Compare two versions", "has no version 9; it has 1.26.0");
    await page.goto("/subjects/demo/orchard/versions/9");
    await shows(page, "That is not stored", "1.26.0");
  },
  [404],
);
