import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { request } from "node:http";
import { createServer } from "node:https";
import { test } from "node:test";
import { browser, press, shows, signIn } from "./support.js";

test("signing in and writing work behind a TLS proxy", async (t) => {
  const selfSigned = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost -keyout - -out -";
  const pem = execFileSync("openssl", selfSigned.split(" "), { stdio: "pipe" });
  const proxy = createServer({ key: pem, cert: pem }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  t.after(() => proxy.close().closeAllConnections());
  const baseURL = `https://127.0.0.1:${proxy.address().port}`;

  const server = spawn(process.env.SCHEMAGATE_BIN, ["serve", "--listen", "127.0.0.1:0", "--public-url", baseURL], { stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => server.kill());
  const [upstream] = (await once(server.stdout, "data")).toString().match(/http:\/\/[\d.:]+/);
  // As proxies do unless told otherwise, it names the upstream as the host.
  proxy.on("request", (incoming, outgoing) => {
    const headers = { ...incoming.headers, host: new URL(upstream).host };
    const answer = (reply) => reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers));
    incoming.pipe(request(upstream + incoming.url, { method: incoming.method, headers }, answer));
  });

  const context = await browser.newContext({ baseURL, ignoreHTTPSErrors: true });
  t.after(() => context.close());
  const page = await context.newPage();
  await page.goto("/subjects/demo/lantern");
  await signIn(page);
  await page.getByLabel("Mode").selectOption("semver");
  await press(page, "Set the mode");
  await shows(page, "semver: A break needs a major bump");
  assert.equal(page.url(), `${baseURL}/subjects/demo/lantern`);
  assert.deepEqual((await context.cookies()).map(({ secure, httpOnly }) => secure && httpOnly), [true]);
});
