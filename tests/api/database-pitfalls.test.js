/** What libpq and PostgreSQL do that a caller would not expect. runs.test.js has the deadlock. */
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { waitAt } from "../support/agent-protocol.js";
import { serverForTest } from "../support/crash.js";
import { gemm } from "../support/documents.js";
import { assertUndamaged } from "../support/load.js";
import { clusterForTest, holdLock, privatePostgresPid } from "../support/postgres.js";
import { waitForBlocked } from "../support/postgres.js";
import { BUILD, TOKEN, finish, scratchDirectory, start, succeeded } from "../support/programs.js";
import { assertRefused, serverForSuite } from "../support/server.js";
import { metrics } from "../support/sockets.js";

const gemms = (first, count) => Array.from({ length: count }, (_, i) => gemm(first + i, 5));

/** An index compresses its keys, so a long one must not repeat itself. */
const noise = (length) => randomBytes(length).toString("hex").slice(0, length);

describe("writes that meet in the database", () => {
  const server = serverForSuite();
  const sql = (statement) => server.sql(statement);

  test("runs that wait on each other's new cases and case sets find them all", async () => {
    for (const [round, table] of ["cases", "case_sets"].entries()) {
      const results = gemms(1000 * (round + 1), 300);
      const release = await holdLock(server.databaseUrl(), `LOCK ${table} IN SHARE MODE`);
      const orders = [results, [...results].reverse()];
      const posts = [0, 1, 2, 3].map((i) =>
        server.post({ key: `${table}-${i}`, results: orders[i % 2] }),
      );
      await waitForBlocked(server.databaseUrl(), posts.length);
      await release();
      for (const id of await Promise.all(posts)) {
        assert.equal((await server.get(`/api/runs/${id}`)).results.length, results.length);
      }
    }
    await assertUndamaged(sql);
  });

  test("cases and case sets that are known use up no ids", async () => {
    const lastIds = async () =>
      (await sql("SELECT (SELECT max(id) FROM cases), max(id) FROM case_sets"))
        .split("|")
        .map(Number);
    await server.post({ results: gemms(5000, 100) });
    const [caseId, setId] = await lastIds();
    await server.post({ node: "another", results: gemms(5000, 100).reverse() });
    for (let added = 1; added <= 5; added++) {
      await server.post({ results: gemms(5000, 100 + added) });
    }
    assert.deepEqual(await lastIds(), [caseId + 5, setId + 5]);
  });

  test("the longest names and parameters fit the indexes", async () => {
    const names = ["key", "suite", "impl", "device", "node", "branch", "commit"];
    const run = {
      ...Object.fromEntries(names.map((name) => [name, noise(256)])),
      ancestry: [noise(256)],
      results: [
        {
          op: `x${noise(2047)}`,
          params: { text: noise(60000) },
          config: noise(2048),
          unit: "us",
          value: 1,
        },
      ],
    };
    const id = await server.post(run);
    const { results } = await server.get(`/api/runs/${id}`);
    assert.deepEqual(results[0].params, run.results[0].params);
    assert.equal((await server.request("POST", "/api/pins", { run: id })).status, 201);
  });

  test("any other key that is too long for its index is refused as bad input", async () => {
    const long = `x${noise(4000)}`;
    const job = { suite: "smoke" };
    for (const [method, path, body] of [
      ["POST", "/api/thresholds", { suite: "smoke", cases: `label:${long}`, threshold: 0.1 }],
      ["POST", "/api/thresholds", { suite: long, threshold: 0.1 }],
      ["POST", "/api/pins", { run: 1, suite: long }],
      ["POST", "/api/jobs", { ...job, key: long }],
      ["PUT", `/api/schedules/${long}`, { job }],
      ["PUT", `/api/agents/${long}`, { version: "0", session: "s", devices: [] }],
      ["POST", "/api/suites", { name: long, cases: [{ op: "x", params: {} }] }],
      ["POST", "/api/devices", { name: "d", aliases: [long] }],
    ]) {
      assertRefused(await server.request(method, path, body), 400, /bytes|aliases/);
    }
  });
});

describe("a query that takes too long", () => {
  const host = serverForSuite();
  const run = { key: "slow", results: gemms(1, 3) };

  /** The lock holds the run up before its results, and then just before its commit. */
  async function assertRefusedThenStored(server, pattern) {
    for (const table of ["results", "commits"]) {
      const release = await holdLock(server.database, `LOCK ${table} IN SHARE MODE`);
      const answer = await server.request("POST", "/api/runs", run);
      assertRefused(answer, 503, pattern);
      assert.ok(answer.headers.has("retry-after"));
      await server.waitForSql(
        "SELECT NOT EXISTS (SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock')",
      );
      await release();
      assert.equal(await server.sql("SELECT count(*) FROM runs"), "0");
    }
    await waitAt(server, "/healthz", () => true);
    await server.post(run);
    await assertUndamaged((statement) => server.sql(statement));
  }

  test("is refused at --query-timeout, and cancelled", async (t) => {
    const database = await host.createDatabase("ours");
    const server = await serverForTest(t).start({ database, args: ["--query-timeout", "2"] });
    await assertRefusedThenStored(server, /longer than the limit of 2 s.*--query-timeout/);
    assert.ok((await metrics(server)).gemmwatch_database_query_timeouts_total >= 2);
    await server.stop();
  });

  test("is not acknowledged when PostgreSQL's own timeout rolls it back", async (t) => {
    const database = await host.createDatabase("theirs");
    await (await serverForTest(t).start({ database })).stop();
    await host.sql("ALTER DATABASE theirs SET lock_timeout = 200");
    const server = await serverForTest(t).start({ database });
    await assertRefusedThenStored(server, /lock timeout/);
    await server.stop();
  });

  test("is not taken for committed when COMMIT reports success by rolling back", async () => {
    const probe = join(BUILD, "probes/commit-after-failure");
    const commitAfter = (script) => succeeded(start(probe, [host.databaseUrl(), script]).finished);
    const timingOut = "SET LOCAL statement_timeout = 1; SELECT pg_sleep(60)";
    assert.match(await commitAfter(timingOut), /rolled the change back/);
    assert.equal(await commitAfter("SELECT 1"), "committed\n");
  });

  test("is refused when the database has gone silent, and a stop does not wait for it", async (t) => {
    const cluster = await clusterForTest(t);
    const args = ["--query-timeout", "1"];
    const server = await serverForTest(t).start({ database: cluster.url, args });
    await waitAt(server, "/healthz", () => true);
    cluster.freeze();
    assertRefused(await server.request("POST", "/api/runs", run), 503, /limit of 1 s/);
    const crowd = Array.from({ length: 30 }, () => server.request("GET", "/api/runs"));
    for (const answer of await Promise.all(crowd)) {
      assertRefused(answer, 503, /could not reach the database.*timeout/);
    }
    cluster.thaw();
    await waitAt(server, "/healthz", () => true);
    cluster.freeze();
    await server.stop();
  });
});

describe("a connection that a restart has ended", () => {
  test("costs no request, and its successor has the same settings", async (t) => {
    const cluster = await clusterForTest(t);
    const env = { GEMMWATCH_ADMIN_TOKEN: TOKEN, PGCLIENTENCODING: "LATIN1" };
    const server = await serverForTest(t).start({ database: cluster.url, env });
    const postMany = (round) =>
      Promise.all(
        gemms(round, 8).map((result) => server.post({ node: "昇腾", results: [result] })),
      );
    await postMany(100);
    await cluster.stop("fast");
    await cluster.start();
    await postMany(200);
    assert.equal(await cluster.sql("SELECT count(*) FROM runs WHERE length(node) = 2"), "16");
    await server.stop();
  });
});

describe("the private PostgreSQL", () => {
  for (const locale of ["C", "xx_XX.UTF-8"]) {
    test(`holds UTF-8 when the locale is ${locale}`, async (t) => {
      const env = { GEMMWATCH_ADMIN_TOKEN: TOKEN, LC_ALL: locale, LANG: locale };
      const server = await serverForTest(t).start({ env });
      await server.post({ node: "昇腾", results: gemms(1, 1) });
      assert.equal(
        await server.sql("SELECT length(node), getdatabaseencoding() FROM runs"),
        "2|UTF8",
      );
      await server.stop();
    });
  }

  test("lives where the path is too long for a socket, and whatever PG* names", async (t) => {
    const dataDir = join(scratchDirectory(), "a 'long' name ".repeat(12), "昇腾");
    const nowhere = scratchDirectory();
    const env = { PGHOST: nowhere, PGDATA: nowhere, PGPORT: "1", PGOPTIONS: "-c nonesuch=1" };
    const server = serverForTest(t, dataDir);
    await server.start({ env: { GEMMWATCH_ADMIN_TOKEN: TOKEN, ...env } });
    await server.post({ results: gemms(1, 1) });
    await server.stop();
  });

  test("is never root, and only its owner can reach it", async (t) => {
    const server = await serverForTest(t).start();
    const cluster = statSync(join(server.dataDir, "postgres"));
    assert.notEqual(cluster.uid, 0);
    assert.equal(statSync(`/proc/${privatePostgresPid(server)}`).uid, cluster.uid);
    assert.deepEqual([statSync(server.dataDir).mode & 0o777, cluster.mode & 0o777], [0o700, 0o700]);
    assert.equal(await server.sql("SHOW listen_addresses"), "");
    await server.stop();
  });

  test("compiles no statement, even where its owner has turned that on", async (t) => {
    const server = await serverForTest(t).start();
    await server.sql("ALTER SYSTEM SET jit = on");
    await server.sql(`CREATE OR REPLACE FUNCTION commit_is_same(one text, other text) RETURNS boolean
      LANGUAGE sql AS $$ SELECT one = other AND current_setting('jit') = 'off' $$`);
    await server.stop();
    await server.start();
    assert.equal(await server.sql("SHOW jit"), "on");
    await server.post({ commit: "c", results: [gemm(1, 1)] });
    await server.post({ commit: "c", results: [gemm(2, 1)] });
    assert.equal((await server.compare({})).candidate.runs.length, 2);
    await server.stop();
  });

  test("is tuned, except where its owner has chosen", async (t) => {
    const server = await serverForTest(t).start();
    await server.sql("ALTER SYSTEM SET work_mem = '7MB'");
    await server.stop();
    await server.start();
    const shown = await server.sql("SELECT current_setting('work_mem'), current_setting('jit')");
    assert.equal(shown, "7MB|off");
    await server.stop();
  });

  test("whose programs are missing says so", async (t) => {
    const env = { GEMMWATCH_ADMIN_TOKEN: TOKEN, GEMMWATCH_POSTGRES_BIN: scratchDirectory() };
    const { status, stderr } = await finish(serverForTest(t).launch({ env }).process);
    assert.equal(status, 4);
    assert.match(stderr, /could not start initdb/);
  });
});
