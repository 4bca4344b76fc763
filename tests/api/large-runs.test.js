/** Large runs hold up no one else. */
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { waitAt } from "../support/agent-protocol.js";
import { gemm } from "../support/documents.js";
import { holdLock, waitForBlocked } from "../support/postgres.js";
import { waitFor } from "../support/programs.js";
import { serverForSuite } from "../support/server.js";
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
    for (const suite of ["large-1", "large-2", "large-3"]) {
      await fail(suite, "stuck", LARGE);
    }
    await fail("small", "stuck");
    await waitForBlocked(server.databaseUrl(), 3);

    await fail("other", "free");
    assert.deepEqual(await alertedSuites(1), ["other"]);
    const triaged = await server.request("PATCH", "/api/alerts/4", { state: "acknowledged" });
    assert.equal(triaged.status, 200, triaged.text);

    await release();
    const all = ["large-1", "large-2", "large-3", "other", "small"];
    assert.deepEqual(await alertedSuites(all.length), all);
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
