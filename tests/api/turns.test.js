import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { ScriptedAgent, submitJob } from "../support/agent-protocol.js";
import { gemm } from "../support/documents.js";
import { start, waitFor } from "../support/programs.js";
import { Server } from "../support/server.js";
import { metrics, send } from "../support/sockets.js";

const LARGE_COUNT = 3600;
const runOf = (suite, count, timeUs) => ({
  suite,
  results: Array.from({ length: count }, (_, i) => gemm(i + 1, timeUs)),
});

describe("large reads take turns", () => {
  const server = new Server();
  let largeId;
  before(async () => {
    await server.start({ args: ["--connections", "4", "--request-memory", "16"] });
    await server.post(runOf("small", 3, 10));
    const large = runOf("large", LARGE_COUNT, 10);
    largeId = await server.post(large);
    const failed = large.results.map(({ op, params }) => ({ op, params, check: "failed" }));
    await server.post({ suite: "alerted", results: failed });
    await server.waitForSql("SELECT NOT EXISTS (SELECT FROM pending_scans)");
  });
  after(() => server.stop());

  /** A comparison reads the thresholds last, so it stops there with its turn in hand. */
  async function whileOneHasItsTurn(use) {
    const script = "BEGIN; LOCK thresholds; SELECT pg_sleep(60)";
    const locker = start("psql", ["-X", "-c", script, server.databaseUrl()]);
    const sleeper = "FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    await server.waitForSql(`SELECT count(*) = 1 ${sleeper}`);
    const first = server.compare({ suite: "large" });
    try {
      await until((now) => now.gemmwatch_request_memory_bytes > 0);
      return await use();
    } finally {
      await server.sql(`SELECT pg_cancel_backend(pid) ${sleeper}`);
      await locker.finished;
      assert.equal((await first).rows.length, LARGE_COUNT);
    }
  }

  /** A project's own scrape would judge its suites, and so wait for the lock too. */
  async function until(condition) {
    const figures = async () => {
      const { text } = await server.request("GET", "/metrics?project=idle");
      const samples = [...text.matchAll(/^(\w+) (\S+)$/gm)];
      return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
    };
    await waitFor(
      async () => condition(await figures()),
      () => `${condition}`,
    );
  }

  test("more of them than connections wait, while health, uploads and small reads go on", async () => {
    await server.request("POST", "/api/projects", { name: "idle" });
    const paths = [
      "/api/compare?suite=large&format=csv",
      "/api/history?suite=large",
      "/api/alerts",
      "/api/roofline?suite=large",
      "/api/changes?suite=large",
      ...["runs", "figures", "overview"].map((route) => `/api/${route}/${largeId}`),
    ];
    const table = `m,n,k,dtype,time_us\n${runOf("", 2000)
      .results.map((_, i) => `${i + 1},8,8,bf16,5\n`)
      .join("")}`;
    const worst = { name: "worst", worst: 2, from: { run: largeId } };

    const waiting = await whileOneHasItsTurn(async () => {
      const asked = [
        ...paths.map((path) => server.request("GET", path)),
        send(server, "POST", "/api/preview", {}, gzipSync(table)),
        server.request("POST", "/api/suites", worst),
      ];
      const early = await Promise.race([
        until((now) => now.gemmwatch_request_memory_waiting === asked.length),
        ...asked,
      ]);
      assert.equal(early?.text, undefined);
      assert.equal((await server.get("/healthz")).status, "ok");
      const id = await server.post(runOf("upload", 2000, 10));
      assert.equal((await server.get(`/api/runs/${id}`)).results.length, 2000);
      await until((now) => now.gemmwatch_request_memory_waiting === asked.length);
      return asked;
    });

    const answers = await Promise.all(waiting);
    assert.deepEqual(
      answers.map(({ status }) => status),
      [...paths.map(() => 200), 200, 201],
    );
    for (const [position, path] of paths.entries()) {
      assert.equal(answers[position].text, (await server.request("GET", path)).text, path);
    }
    await until((now) => now.gemmwatch_request_memory_bytes === 0);
    assert.equal((await metrics(server)).gemmwatch_database_up, 1);
  });

  test("an agent gets a large suite's job without waiting, since its leases would lapse", async () => {
    const cases = runOf("", LARGE_COUNT).results.map(({ op, params }) => ({ op, params }));
    const defined = await server.request("POST", "/api/suites", { name: "defined", cases });
    assert.equal(defined.status, 201, defined.text);
    const agent = await new ScriptedAgent(server, "node").register();
    await submitJob(server, { suite: "defined" });
    const claim = await whileOneHasItsTurn(() =>
      Promise.race([agent.claim(), sleep(20_000, "it waited", { ref: false })]),
    );
    assert.equal(claim.suite_cases?.length, LARGE_COUNT);
  });

  test("background work waits for its turn too, and is not lost", async () => {
    const project = "background";
    const post = (run) => server.request("POST", `/api/runs?project=${project}`, run);
    const scrape = async () => (await server.request("GET", `/metrics?project=${project}`)).text;
    const alertCount = async () =>
      JSON.parse((await server.request("GET", `/api/alerts?project=${project}`)).text).alerts
        .length;
    const failing = (suite, count) => ({
      suite,
      results: [...runOf(suite, count, 10).results, { op: "broken", check: "failed" }],
    });
    await server.request("POST", "/api/projects", { name: project });

    await whileOneHasItsTurn(async () => {
      await post(runOf("alone", 10_001, 10));

      // Nothing can come of searching that one, so it needs no turn.
      const id = await server.sql(`SELECT id FROM projects WHERE name = '${project}'`);
      await server.waitForSql(`SELECT NOT EXISTS (SELECT FROM gemmwatch_${id}.pending_scans)`);
      await post(failing("huge", 10_000));
      await post(failing("tiny", 1));
      await until((now) => now.gemmwatch_request_memory_waiting >= 1);
      await waitFor(
        async () => (await alertCount()) === 1,
        () => "the small stream's alert",
      );
      assert.match(await scrape(), /suite="huge".*gate="unknown"} 1/);
    });
    await waitFor(
      async () => (await alertCount()) === 2 && /suite="huge".*gate="fail"} 1/.test(await scrape()),
      () => "the large stream's alert and gate",
    );
  });
});
