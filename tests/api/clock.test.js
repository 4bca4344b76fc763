/** A server and its PostgreSQL whose date is a file that the tests rewrite. */
import assert from "node:assert/strict";
import { chmodSync, copyFileSync, mkdtempSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { ScriptedAgent, submitJob, waitAt } from "../support/agent-protocol.js";
import { gemm } from "../support/documents.js";
import { BUILD, TOKEN, waitFor } from "../support/programs.js";
import { startReceiver } from "../support/receiver.js";
import { Server } from "../support/server.js";

const DAY_MS = 86_400_000;
const JOB = { suite: "smoke", node: "absent" };

// A library that was built with the sanitizers cannot be loaded into PostgreSQL.
describe("a wrong clock", { skip: BUILD.endsWith("sanitize") }, () => {
  const server = new Server();
  const directory = mkdtempSync(join(tmpdir(), "gemmwatch-test-"));
  const options = { args: ["--keep-samples", "30"] };
  const ids = {};
  let receiver;

  function setClock(days) {
    writeFileSync(join(directory, "next"), String(days), { mode: 0o644 });
    renameSync(join(directory, "next"), join(directory, "offset"));
  }

  const post = (key) => server.post({ key, suite: "s", results: [gemm(1, [1, 2, 3, 4, 5])] });
  const isWhole = ({ results }) => results[0].samples.length === 5;
  const dueInDays = ({ next }) => (Date.parse(next) - Date.now()) / DAY_MS;

  /** Retention takes the oldest first, so once it has reduced a run of 31 days it has passed the rest. */
  async function assertOnlyOldSamplesGo() {
    const id = await post(`old ${performance.now()}`);
    await server.sql(`UPDATE runs SET received = received - interval '31 days' WHERE id = ${id}`);
    await waitAt(server, `/api/runs/${id}`, (run) => !isWhole(run));
    await server.request("DELETE", `/api/runs/${id}`);
    for (const [name, kept] of Object.entries(ids)) {
      assert.ok(isWhole(await server.read(`/api/runs/${kept}`)), name);
    }
  }

  before(async () => {
    chmodSync(directory, 0o755);
    setClock(0);
    // PostgreSQL may run as another user, who cannot read the checkout.
    copyFileSync(join(BUILD, "probes/wrong-clock.so"), join(directory, "wrong-clock.so"));
    options.env = {
      GEMMWATCH_ADMIN_TOKEN: TOKEN,
      LD_PRELOAD: join(directory, "wrong-clock.so"),
      WRONG_CLOCK_FILE: join(directory, "offset"),
    };
    await server.start(options);
    receiver = await startReceiver(503);
    ids.before = await post("before");
  });

  after(async () => {
    await server.stop();
    rmSync(directory, { recursive: true });
  });

  test("that jumps ahead and comes back destroys nothing, and strands nothing", async () => {
    await server.request("PUT", "/api/schedules/nightly", { job: JOB, at: "02:00" });
    await server.request("PUT", "/api/schedules/hourly", { job: JOB, interval_s: 3600 });
    const waiting = await submitJob(server, JOB);

    setClock(365);
    await waitAt(server, "/api/schedules/nightly", (schedule) => dueInDays(schedule) > 360);
    await waitAt(server, "/api/schedules/hourly", (schedule) => dueInDays(schedule) > 360);
    ids.ahead = await post("ahead");
    const late = await submitJob(server, { suite: "smoke", node: "n1" });
    await server.request("POST", "/api/webhooks", { url: receiver.url });
    await server.waitForSql("SELECT last_error IS NOT NULL FROM deliveries");
    await assertOnlyOldSamplesGo();
    assert.equal((await server.read(`/api/jobs/${waiting.id}`)).state, "queued");

    setClock(0);
    const attemptCount = receiver.received.length;
    await waitAt(server, "/api/schedules/hourly", (schedule) => dueInDays(schedule) < 0.05);
    assert.ok(dueInDays(await server.read("/api/schedules/nightly")) <= 1);
    assert.equal((await (await new ScriptedAgent(server, "n1").register()).claim()).id, late.id);
    await waitFor(
      () => receiver.received.length > attemptCount,
      () => "the delivery's next attempt",
    );
    ids.after = await post("after");
    assert.equal((await server.compare({ suite: "s" })).candidate.runs[0].id, ids.after);
  });

  test("that was behind does not make its runs old, nor does a server that starts ahead", async () => {
    setClock(-3650);
    ids.behind = await post("behind");
    await server.stop();
    setClock(3650);
    await server.start(options);
    await server.said(/clock jumped ahead/);
    await assertOnlyOldSamplesGo();
  });
});
