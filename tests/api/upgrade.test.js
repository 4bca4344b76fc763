import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ScriptedAgent, jobInState } from "../support/agent-protocol.js";
import { serverForTest } from "../support/crash.js";
import { assertClose, gemm } from "../support/documents.js";
import { holdLock, waitForBlocked } from "../support/postgres.js";
import { ROOT, finish, gemmwatchd, start, succeeded, waitFor } from "../support/programs.js";
import { psql, serverForSuite } from "../support/server.js";

const KEPT = join(ROOT, "tests/upgrade");
const COMPUTED = /^\/api\/(compare|history|changes|figures)/;
const WORDING = ["description", "reason", "gate_reason", "note", "warnings"];
const BOUNDS = ["interval", "smallest_change"];
const KNOWN = "SELECT count(*), (SELECT count(*) FROM streams) FROM case_sets";

const readLines = (path) => readFileSync(path, "utf8").trim().split("\n").map(JSON.parse);

/** An answer may gain fields. One that is worked out may differ in words, rounding and bounds. */
function assertKept(today, then, where) {
  const isComputed = COMPUTED.test(where);
  if (typeof then === "number" && isComputed) {
    assert.doesNotThrow(() => assertClose(today, then), where);
  } else if (then === null || typeof then !== "object") {
    assert.equal(today, then, `${where} is ${JSON.stringify(today)}, and was ${then}`);
  } else {
    assert.ok(today, `${where} is gone`);
    assert.equal(today.length, then.length, `${where} has another length`);
    for (const name of Object.keys(then).filter(
      (key) => !isComputed || ![...WORDING, ...BOUNDS].includes(key),
    )) {
      assertKept(today[name], then[name], `${where} ${name}`);
    }
  }
}

async function assertWhole(server, directory) {
  for (const [path, answer] of readLines(join(directory, "answers.jsonl"))) {
    assertKept(await server.read(path), answer, path);
  }
  const posts = readLines(join(directory, "posts.jsonl"));
  for (const { body, id } of posts) {
    const { status, json } = await server.request("POST", "/api/runs", body);
    assert.deepEqual([status, json.id, json.duplicate], [200, id, true], body);
  }

  // New runs join the old case sets and streams, and skip the id of the run that was deleted last.
  const [newestId, known] = await Promise.all([
    server.sql("SELECT max(id) FROM runs"),
    server.sql(KNOWN),
  ]);
  const time = new Date(Date.parse((await server.read(`/api/runs/${newestId}`)).time) + 1000);
  const id = await server.post({ ...JSON.parse(posts.at(-1).body), key: "upgraded", time });
  assert.ok(id > Number(newestId) + 1);
  assert.equal(await server.sql(KNOWN), known);
  const { lines } = await server.read("/api/history?suite=kernel&select=m:1");
  assert.equal(lines[0].points.at(-1).run, id);

  const agent = await new ScriptedAgent(server, "absent").register();
  const claim = await agent.nextClaim();
  await agent.report(claim, { runs: [{ results: [gemm(1, 1)] }] });
  await jobInState(server, claim.id, "done");
}

describe("what an earlier release stored", () => {
  const host = serverForSuite();

  for (const version of readdirSync(KEPT).filter((name) => name.startsWith("schema-"))) {
    const directory = join(KEPT, version);

    const create = (purpose) => host.createDatabase(`${version.replace("-", "_")}_${purpose}`);
    async function restored(purpose) {
      const database = await create(purpose);
      const flags = ["-Xq1", "-v", "ON_ERROR_STOP=1", "-f", join(directory, "dump.sql")];
      await succeeded(start("psql", [...flags, database]).finished);
      return database;
    }

    test(`${version}: gives the answers that it gave then, and goes on from there`, async (t) => {
      const server = await serverForTest(t).start({ database: await restored("upgraded") });
      await assertWhole(server, directory);
    });

    test(`${version}: attention keeps its history, however it was spelled`, async (t) => {
      const database = await restored("attention");
      const sizes = { head_dim: 64, heads: 8, kv_len: 9, q_len: 1 };
      const [withBatch, withHeads, free] = [
        { batch: 1, ...sizes },
        { head_dim: 64, heads: 8, kv_heads: 8, kv_len: 99, q_len: 1, tile: 1e-5 },
        { batch: 1, heads: 8, seq: 9 },
      ];
      const stored = (params) => {
        const key = `"attention"${JSON.stringify(params).replace("0.00001", "1e-05")}"time"\0`;
        const hash = createHash("sha256").update(key).digest("hex").slice(0, 32);
        return `'${hash}', 'attention', 'time', '${JSON.stringify(params)}'`;
      };

      // Every run of the suite gets the three, but every other one spells the first without batch.
      await psql(
        database,
        `INSERT INTO cases (hash, op, metric, params)
         VALUES ${[withBatch, withHeads, free, sizes].map((params) => `(${stored(params)})`)};
         INSERT INTO series (hash, case_id, impl, config, device, node, unit, higher_is_better)
         SELECT hash, id, '', '', '', '', 's', false FROM cases WHERE op = 'attention';
         INSERT INTO results (run_id, series_id, time, value, position, "check", samples)
         SELECT runs.id, series.id, time, 2, result_count + (row_number() OVER (PARTITION BY runs.id)) - 1,
                0, '\\x0000000000000040'
         FROM runs, series JOIN cases ON cases.id = case_id
         WHERE suite = 'kernel' AND op = 'attention'
           AND (params ->> 'kv_len' IS DISTINCT FROM '9' OR (params ? 'batch') = (runs.id % 2 = 0));
         UPDATE runs SET result_count = result_count + 3 WHERE suite = 'kernel'`,
      );
      const server = await serverForTest(t).start({ database });
      const { body } = readLines(join(directory, "posts.jsonl")).at(-1);
      const results = [withBatch, withHeads, free].map((params) => ({
        ...{ op: "attention", params, unit: "s", value: 2 },
      }));
      await server.post({ ...JSON.parse(body), key: "upgraded", results });
      const runCount = await server.sql("SELECT count(*) FROM runs WHERE suite = 'kernel'");
      const found = await server.sql(
        `SELECT count(*), count(DISTINCT case_id), count(tflops) FROM report_results WHERE op = 'attention'`,
      );
      assert.equal(found, `${3 * runCount}|3|${2 * runCount}`);
    });

    test(`${version}: is left as it was by a server that is stopped while it upgrades`, async (t) => {
      const database = await restored("stopped");
      const release = await holdLock(database, "LOCK TABLE runs");
      const server = serverForTest(t).launch({ database });
      await waitForBlocked(database, 1);
      server.process.child.kill("SIGTERM");
      await waitFor(
        () => server.process.output.stderr.includes("stopping"),
        () => server.process.output.stderr,
      );
      await release();
      await succeeded(finish(server.process));
      const text = await succeeded(gemmwatchd(["export", "--database", database, "-"]));
      assert.equal(text, readFileSync(join(directory, "export.txt"), "utf8"));
    });

    test(`${version}: is exported as it is, without an upgrade`, async () => {
      const text = await succeeded(
        gemmwatchd(["export", "--database", await restored("exported"), "-"]),
      );
      assert.equal(text, readFileSync(join(directory, "export.txt"), "utf8"));
    });

    test(`${version}: its export is imported where today's server has made its tables`, async (t) => {
      const server = await serverForTest(t).start({ database: await create("imported") });
      await succeeded(
        gemmwatchd(["import", "--database", server.database, join(directory, "export.txt")]),
      );
      await assertWhole(server, directory);
    });
  }
});
