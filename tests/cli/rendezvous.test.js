import assert from "node:assert/strict";
import { once } from "node:events";
import { connect, createServer } from "node:net";
import { describe, test } from "node:test";
import { scratchDirectory, scratchFile, waitFor } from "../support/programs.js";
import { assertAllPassed, freePort, measure, standIn } from "../support/runner.js";

const SUITE = { cases: [{ op: "all_reduce", params: { bytes: 32 } }] };
const SECRET = "0123456789abcdef0123456789abcdef";

function rank(index, port, env = {}, timeoutS = 15) {
  const flags = ["--backend", "cuda", "--rendezvous", `127.0.0.1:${port}`, "--timeout", timeoutS];
  const torchrun = { RANK: index, WORLD_SIZE: 2, LOCAL_RANK: index, MASTER_PORT: 29500 };
  return measure(SUITE, flags.map(String), { env: standIn({ ...torchrun, ...env }) });
}

const ownHome = () => ({ XDG_CONFIG_HOME: scratchDirectory() });

const call = (port) =>
  waitFor(
    () =>
      new Promise((done) => {
        const socket = connect(port, "127.0.0.1", () => done(socket.resume().unref()));
        socket.on("error", () => done(null));
      }),
    () => `nothing listens on ${port}`,
  );

async function listen(serve) {
  const listener = createServer((socket) => serve(socket.on("error", () => {}).unref())).unref();
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return listener.address().port;
}

describe("the ranks' meeting", () => {
  test("is not held up by a port scan, and takes no stranger for a rank", async () => {
    const port = await freePort();
    const first = rank(0, port);
    const claim = { job: "/29500", node: "stranger", rank: 1, rank_count: 2 };
    for (const text of [
      ...Array(200).fill(""),
      "GET / HTTP/1.0\r\n\r\n",
      "x".repeat(1 << 20),
      `@gemmwatch ${JSON.stringify(claim)}\n`,
      `@gemmwatch ${JSON.stringify({ greeting: JSON.stringify(claim), proofs: ["", 1] })}\n`,
    ]) {
      (await call(port)).write(text);
    }
    const [outcome, second] = await Promise.all([first, rank(1, port)]);
    assertAllPassed(outcome, 1);
    assert.equal(second.status, 0, second.stderr);
    assert.doesNotMatch(outcome.stdout + outcome.stderr, /stranger|GET|xxx/);
  });

  test("turns away another user's rank, says why, and waits for its own", async () => {
    const port = await freePort();
    const first = rank(0, port);
    await call(port);
    const stranger = await rank(1, port, ownHome(), 0.5);
    assert.equal(stranger.status, 4);
    assert.match(stranger.stderr, /another key.*GEMMWATCH_RANK_KEY/);
    await rank(1, port);
    assertAllPassed(await first, 1);
  });

  test("needs no shared home, given a token, a key or a temporary directory", async () => {
    for (const shared of [
      { GEMMWATCH_TOKEN: SECRET },
      { GEMMWATCH_RANK_KEY: SECRET },
      { XDG_CONFIG_HOME: scratchFile("not-a-directory", ""), TMPDIR: scratchDirectory() },
    ]) {
      const port = await freePort();
      const ranks = [0, 1].map((index) => rank(index, port, { ...ownHome(), ...shared }));
      assertAllPassed((await Promise.all(ranks))[0], 1);
    }
    assert.match((await rank(1, 1, { GEMMWATCH_RANK_KEY: "short" })).stderr, /at least 24/);
  });

  test("takes no orders from a stranger in rank 0's place, and tells it no secret", async () => {
    let heard = "";
    const port = await listen((socket) => {
      socket.on("data", (bytes) => (heard += bytes));
      const lines = [{ challenge: "c" }, { proofs: ["p"] }, { welcome: true }, { done: true }];
      socket.write(lines.map((line) => `@gemmwatch ${JSON.stringify(line)}\n`).join(""));
    });
    const { status } = await rank(1, port, { GEMMWATCH_TOKEN: SECRET }, 0.3);
    assert.equal(status, 4);
    assert.ok(heard !== "" && !heard.includes(SECRET));
  });

  test("ends when someone between two ranks changes a message", async () => {
    const port = await freePort();
    const first = rank(0, port);
    await call(port);
    const between = await listen((socket) => {
      const onward = connect(port, "127.0.0.1").on("error", () => {});
      socket.pipe(onward);
      onward.on("data", (bytes) => socket.write(String(bytes).replace('"start"', '"done"')));
    });
    const second = await rank(1, between);
    assert.equal(second.status, 4);
    assert.match(second.stderr, /lost rank 0/);
    assert.match((await first).run.results[0].reason, /rank 1: the connection to it was lost/);
  });
});
