import assert from "node:assert/strict";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const browser = await chromium.launch({ executablePath: process.env.CHROMIUM });
after(() => browser.close());

export const example = (path) => fileURLToPath(new URL(`../../examples/${path}`, import.meta.url));
const VIEWS = [
  { viewport: { width: 1280, height: 800 }, colorScheme: "light" },
  { viewport: { width: 375, height: 700 }, colorScheme: "dark" },
];

/** A test that starts at the home page, and fails on any error in the console but for the statuses in `expected`. */
export function walk(name, steps, expected = []) {
  test(name, async () => {
    const context = await browser.newContext({
      baseURL: process.env.SCHEMAGATE_SERVER,
      permissions: ["clipboard-read", "clipboard-write"],
    });
    const page = await context.newPage();
    const errors = [];
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("dialog", (dialog) => errors.push(`a script ran: ${dialog.message()}`));
    await page.goto("/");
    await steps(page);
    await context.close();
    const isExpected = (error) => expected.some((status) => error.includes(`status of ${status}`));
    assert.deepEqual(errors.filter((error) => !isExpected(error)), []);
  });
}

/** The page says all this, and is accessible and fits its window, both wide and light, and narrow and dark. */
export async function shows(page, ...texts) {
  await page.waitForLoadState();
  const said = (await page.locator("main").innerText()).replaceAll(/\s+/g, " ");
  texts.forEach((text) => assert(said.includes(text), `${page.url()} lacks "${text}": ${said}`));
  await page.evaluate(axe.source);
  for (const { viewport, colorScheme } of VIEWS.toReversed()) {
    await page.setViewportSize(viewport);
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate("axe.run()");
    assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), [], `${page.url()}, ${colorScheme}`);
    assert(await page.evaluate("document.documentElement.scrollWidth <= innerWidth"), `${page.url()} overflows`);
  }
}

export const follow = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
export const press = (page, name) => page.getByRole("button", { name, exact: true }).first().click();

export async function signIn(page, token = process.env.SCHEMAGATE_ADMIN_TOKEN) {
  await page.getByLabel("Token").fill(token);
  await press(page, "Sign in");
}

/** Calls the API as the admin, and gives the answer's JSON, if it has any. */
export async function api(method, path, body) {
  const headers = { authorization: `Bearer ${process.env.SCHEMAGATE_ADMIN_TOKEN}`, "content-type": "application/json" };
  const response = await fetch(`${process.env.SCHEMAGATE_SERVER}/v1/${path}`, { method, headers, body: JSON.stringify(body) });
  const text = await response.text();
  assert(response.ok, text);
  return text && JSON.parse(text);
}

/** A Terraform provider. Each resource is given as the names of its optional strings. */
export function provider(resources) {
  const mapped = (names, value) => Object.fromEntries(names.map((name) => [name, value(name)]));
  const block = (name) => ({ attributes: mapped(resources[name], () => ({ type: "string", optional: true })) });
  const resource_schemas = mapped(Object.keys(resources), (name) => ({ version: 0, block: block(name) }));
  return { format_version: "1.0", provider_schemas: { "registry.terraform.io/acme/farm": { resource_schemas } } };
}

export async function release(subject, versions) {
  for (const [version, schema] of Object.entries(versions)) await api("PUT", `subjects/${subject}/versions/${version}`, schema);
}
