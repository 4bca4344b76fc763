import assert from "node:assert/strict";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { gemm } from "../support/documents.js";
import { gemmwatch, scratchDirectory, scratchFile, succeeded } from "../support/programs.js";
import { Server } from "../support/server.js";

const SAVED = `gw_${"5a".repeat(24)}`;

/** A listener that keeps all that it is sent, and leaves each connection to `serve`. */
async function eavesdropper(serve, port = 0) {
  const listener = createServer((socket) => {
    socket.on("error", () => {}).on("data", (bytes) => (listener.heard += bytes));
    serve(socket);
  }).unref();
  await once(listener.listen(port, "127.0.0.1"), "listening");
  return Object.assign(listener, { heard: "", url: `http://127.0.0.1:${listener.address().port}` });
}

/** It gives a HEAD that status, and refuses all else. */
const answering = (status, headers) => (socket) =>
  socket.on("data", (request) => {
    const body = JSON.stringify({ error: { message: "no" } });
    const rest = `X\r\n${headers}\r\nContent-Length: ${body.length}\r\n\r\n`;
    const isProbe = String(request).startsWith("HEAD");
    socket.write(isProbe ? `HTTP/1.1 ${status} ${rest}` : `HTTP/1.1 401 ${rest}${body}`);
  });

describe("the saved token", () => {
  const home = { XDG_CONFIG_HOME: scratchDirectory() };
  const first = new Server();
  const second = new Server();
  const client = (url, args, env) =>
    gemmwatch(args, { env: { ...home, GEMMWATCH_URL: url, ...env } });
  const listTokens = (url, env) => client(url, ["token", "list"], env);

  before(async () => {
    mkdirSync(join(home.XDG_CONFIG_HOME, "gemmwatch"));
    writeFileSync(join(home.XDG_CONFIG_HOME, "gemmwatch/token"), `${SAVED}\n`);
    await first.start({ env: home });
    await second.start({ env: home, database: first.databaseUrl() });
  });
  after(() => first.stop());

  test("reaches each of the user's servers, by any name and past any http_proxy", async () => {
    const proxy = await eavesdropper(answering(502, "Via: proxy"));
    const env = { http_proxy: proxy.url, ALL_PROXY: proxy.url, no_proxy: "", NO_PROXY: "" };
    for (const url of [first.url, second.url, first.url.replace("127.0.0.1", "localhost")]) {
      await succeeded(listTokens(url, env));
    }
    const run = scratchFile("run.json", { results: [gemm(1, 1)] });
    assert.match(await succeeded(client(second.url, ["submit", run])), /stored as run 1/);
    assert.equal(proxy.heard, "");
  });

  test("does not go through a relay to the real server, though reads do", async () => {
    const relay = await eavesdropper((socket) => {
      const onward = connect(new URL(first.url).port, "127.0.0.1").on("error", () => {});
      socket.pipe(onward).pipe(socket);
    });
    await succeeded(client(relay.url, ["runs", "list"]));
    const refused = await listTokens(relay.url);
    assert.equal(refused.status, 2);
    assert.match(refused.stderr, /saved token was not sent.*GEMMWATCH_TOKEN/);
    assert.ok(!relay.heard.includes(SAVED));
    await succeeded(listTokens(relay.url, { GEMMWATCH_TOKEN: SAVED }));
  });

  test("does not go to a listener that redirects to the real server", async () => {
    const stranger = await eavesdropper(answering(307, `Location: ${first.url}/api/routes`));
    assert.notEqual((await listTokens(stranger.url)).status, 0);
    assert.match(stranger.heard, /GET \/api\/tokens/);
    assert.ok(!stranger.heard.includes(SAVED));
  });

  test("does not go to whoever has the port after its server, even with an old proof", async () => {
    const headers = { "Gemmwatch-Challenge": "old" };
    const proof = (await fetch(`${second.url}/api/routes`, { method: "HEAD", headers })).headers;
    second.process.child.kill("SIGKILL");
    await second.process.finished;
    const stranger = await eavesdropper(
      answering(401, `Gemmwatch-Proof: ${proof.get("Gemmwatch-Proof")}`),
      new URL(second.url).port,
    );
    assert.notEqual((await listTokens(second.url)).status, 0);
    assert.match(stranger.heard, /GET \/api\/tokens/);
    assert.ok(!stranger.heard.includes(SAVED));
  });
});
