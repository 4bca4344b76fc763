/** Large runs are kept whole, and hold up no one else. */
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { waitAt } from "../support/agent-protocol.js";
import { gemm } from "../support/documents.js";
import { holdLock, waitForBlocked } from "../support/postgres.js";
import { waitFor } from "../support/programs.js";
import { Server, serverForSuite } from "../support/server.js";
import { metrics } from "../support/sockets.js";

const LARGE = Array.from({ length: 10_000 }, (_, i) => gemm(i + 1, 5));

/** The search that raises an alert of this title stops there, while the lock is held. */
const STICK = `
  CREATE FUNCTION stick() RETURNS trigger LANGUAGE plpgsql AS $$
  BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NEW; END $$;
  CREATE TRIGGER stick BEFORE INSERT ON alerts
  FOR EACH ROW WHEN (NEW.title = 'stuck') EXECUTE FUNCTION stick()`;

describe("large runs", () => {
  const server = serverForSuite();
  const fail = (suite, op, others = []) =>
    server.post({ suite, results: [{ op, check: "failed" }, ...others] });
  async function alertedSuites(count) {
    const { alerts } = await waitAt(server, "/api/alerts", (found) => found.alerts.length >= count);
    return alerts.map(({ suite }) => suite).sort();
  }

  test("searches that do not end delay no other suite's alerts", async () => {
    await server.sql(STICK);
    const release = await holdLock(server.databaseUrl(), "SELECT pg_advisory_xact_lock(1)");
    for (const suite of ["large-1", "large-2"]) {
      await fail(suite, "stuck", LARGE);
    }
    await fail("small", "stuck");
    await waitForBlocked(server.databaseUrl(), 3);

    await fail("other", "free");
    assert.deepEqual(await alertedSuites(1), ["other"]);
    const triaged = await server.request("PATCH", "/api/alerts/4", { state: "acknowledged" });
    assert.equal(triaged.status, 200, triaged.text);

    await release();
    const all = ["large-1", "large-2", "other", "small"];
    assert.deepEqual(await alertedSuites(all.length), all);
  });

  test("each run keeps its own order and details, also for a server that has just started", async () => {
    const results = [...LARGE, gemm(20_000, 5)].map((result, i) => ({
      ...result,
      unit: "s",
      samples: Array(i % 5000 === 7 ? 20_000 : 1 + (i % 2)).fill(i + 1),
      value: undefined,
      ...(i % 300 === 1 && { tags: { i }, calls: i, check: "failed", reason: `${i}` }),
    }));
    const reversed = [...results].reverse();
    await server.post({ suite: "ordered", results });
    const id = await server.post({ suite: "ordered", results: reversed });
    const cells = (m, count, tag, calls, reason) => [m, count, tag, calls, reason].join();
    const ofResult = ({ params, samples, tags, calls, reason }) =>
      cells(params.m, samples.length, tags?.i, calls, reason);

    const fresh = await new Server().start({ database: server.databaseUrl() });
    try {
      const lines = await fresh.get("/api/results", { run: id, format: "jsonl" });
      const flat = lines.trimEnd().split("\n").map(JSON.parse);
      assert.deepEqual(
        flat.map((row) => cells(row.m, row.sample_count, row["tag.i"], row.calls, row.reason)),
        reversed.map(ofResult),
      );
      const { results: loaded } = await fresh.get(`/api/runs/${id}`);
      assert.deepEqual(loaded.map(ofResult), reversed.map(ofResult));
      const [line] = (await fresh.get("/api/history", { suite: "ordered", select: "m:9000" }))
        .lines;
      assert.deepEqual(
        line.points.map(({ value }) => value),
        [9000, 9000],
      );
    } finally {
      await fresh.stop();
    }
    const viewed = await server.sql(`SELECT value, sample_count, tags ->> 'i' FROM report_results
      WHERE run = ${id} AND params ->> 'm' IN ('8', '9', '302') ORDER BY (params ->> 'm')::int`);
    assert.equal(viewed, "8|20000|\n9|1|\n|2|301");
  });

  test("a case set is not taken for the one that had its id before a restore", async () => {
    const opOf = async (id) => (await server.get(`/api/runs/${id}`)).results[0].op;
    const lost = await server.post({ results: [{ op: "lost", unit: "s", value: 1 }] });
    assert.equal(await opOf(lost), "lost");
    await server.sql(`
      UPDATE cases SET op = 'restored' WHERE op = 'lost';
      UPDATE case_sets SET stamp = DEFAULT WHERE id = (SELECT case_set_id FROM runs WHERE id = ${lost})`);
    assert.equal(await opOf(lost), "restored");
  });

  test("a scrape leaves their gates to the background, and judges small ones itself", async () => {
    const states = async (suite) =>
      Object.entries(await metrics(server))
        .filter(([name, value]) => name.includes(`_gate{suite="${suite}"`) && value)
        .map(([name]) => name.match(/gate="(\w+)"/)[1]);
    assert.deepEqual(await states("large-1"), ["unknown"]);
    assert.deepEqual(await states("other"), ["fail"]);
    await waitFor(
      async () => (await states("large-1"))[0] === "fail",
      () => "the gate",
    );
  });
});
