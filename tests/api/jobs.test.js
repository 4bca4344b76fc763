import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { describe, test } from "node:test";
import { ScriptedAgent, jobInState, submitJob, waitAt } from "../support/agent-protocol.js";
import { gemm } from "../support/documents.js";
import { waitFor } from "../support/programs.js";
import { Server, assertRefused, serverForSuite } from "../support/server.js";

const cases = [{ op: "gemm", params: { m: 1, n: 1, k: 1 } }];
const measured = (suite) => ({ runs: [{ key: randomUUID(), suite, results: [gemm(1, 100)] }] });
const gpus = (count, model = "NVIDIA H100 PCIe") =>
  Array.from({ length: count }, (_, index) => ({ backend: "cuda", index, model }));

describe("the job queue", () => {
  const server = serverForSuite();
  const agent = (node, registration) => new ScriptedAgent(server, node, registration).register();
  const submit = (job) => submitJob(server, { cases, ...job });
  const job = (id) => server.read(`/api/jobs/${id}`);
  const runCount = async (suite) => (await server.get("/api/runs", { suite })).runs.length;

  test("a job goes from queued to done, with its log and its run", async () => {
    const { id, state, waiting } = await submitJob(server, { suite: "smoke", node: "life" });
    assert.deepEqual([state, waiting], ["queued", "no agent can take it: none has registered"]);
    const node = await agent("life");
    const claim = await node.claim();
    assert.deepEqual([claim.id, claim.suite_cases.length, claim.takes_node], [id, 40, true]);
    await node.beat({ held: [{ lease: claim.lease, log: "one\ntwo\n" }] });
    const running = await job(id);
    assert.deepEqual(
      [running.state, running.log, running.progress],
      ["running", "one\ntwo", "two"],
    );
    assert.doesNotMatch(JSON.stringify(running), new RegExp(claim.lease));
    const listed = await server.get("/api/agents/life");
    assert.deepEqual([listed.state, listed.jobs, listed.devices[0].job], ["working", [id], id]);

    const report = measured("smoke");
    assert.deepEqual(
      [await node.report(claim, report), await node.report(claim, report)],
      [true, false],
    );
    const done = await waitAt(server, `/api/jobs/${id}`, ({ gate }) => gate);
    assert.deepEqual([done.state, done.gate], ["done", "inconclusive"]);
    assert.equal((await server.get(`/api/runs/${done.run}`)).suite, "smoke");
  });

  test("a report is of the job's suite, commit, branch and node, or is refused", async () => {
    const code = { suite: "own", commit: "a".repeat(40), branch: "topic", node: "honest" };
    const { id } = await submit(code);
    const node = await agent("honest");
    const claim = await node.claim();
    const [run] = measured("own").runs;
    for (const [name, value] of Object.entries({
      suite: "other",
      commit: "b".repeat(40),
      branch: "main",
      node: "other",
    })) {
      const report = { node: "honest", lease: claim.lease, outcome: "done" };
      const runs = [{ ...run, ...code, [name]: value }];
      const answer = await server.request("POST", `/api/jobs/${id}/report`, { ...report, runs });
      assertRefused(answer, 400, new RegExp(`^${name}: the job's is`));
    }
    assert.equal((await job(id)).state, "running");
    await node.report(claim, { runs: [run] });
    const stored = await server.get(`/api/runs/${(await job(id)).run}`);
    assert.deepEqual({ ...stored, ...code }, stored);
  });

  test("refuses what no agent should be given", async () => {
    for (const [body, pattern] of [
      [{}, /suite: is required/],
      [{ suite: "nonesuch" }, /nonesuch has no definition/],
      [{ suite: "smoke", command: "ls" }, /unknown field "command"/],
      [{ suite: "smoke", commit: "--upload-pack=x" }, /commit: must be a commit's hash/],
      [{ suite: "smoke", branch: "a;b" }, /branch: must start/],
      [{ suite: "smoke", branch: "-x" }, /branch: must start/],
      [{ suite: "smoke", recipe: "a/../b" }, /recipe: must start/],
      [{ suite: "smoke", baseline: "abcdef1" }, /baseline: needs a commit/],
      [{ suite: "smoke", only: "m:7" }, /only: no case matches/],
      [{ suite: "smoke", only: "node:a" }, /only: takes op/],
      [{ cases: [{ op: "gemm", params: { m: -1 } }] }, /cases\[0\]/],
      [{ suite: "smoke", every: "rack" }, /every: must be one of node, device/],
    ]) {
      assertRefused(await server.request("POST", "/api/jobs", body), 400, pattern);
    }
    assertRefused(await server.request("GET", "/api/jobs?state=lost"), 400, /state: must be/);
    assertRefused(await server.request("GET", "/api/jobs/99999"), 404, /no job/);
    for (const path of ["/api/jobs", "/api/jobs/1/report", "/api/agents/life/heartbeat"]) {
      assertRefused(await server.request("POST", path, {}, { token: null }), 401, /token/);
    }
  });

  test("a key makes submitting safe to repeat", async () => {
    const body = { key: "ci-1", cases, node: "keyed" };
    const { id } = await submit(body);
    const again = await server.request("POST", "/api/jobs", body);
    assert.deepEqual([again.status, again.json.id], [200, id]);
    assertRefused(await server.request("POST", "/api/jobs", { ...body, priority: 1 }), 409, /ci-1/);
  });

  test("the most urgent goes first, then the oldest, and lists come in pages", async () => {
    const node = await agent("order");
    const ids = [];
    for (const priority of [0, 5, 0, -1]) {
      ids.push((await submit({ node: "order", priority })).id);
    }
    for (const expected of [1, 0, 2, 3]) {
      const claim = await node.claim();
      assert.equal(claim.id, ids[expected]);
      await node.report(claim, measured("order"));
    }
    const query = { node: "order", state: "done,failed", limit: 3 };
    const first = await server.get("/api/jobs", query);
    const second = await server.get("/api/jobs", { ...query, cursor: first.next_cursor });
    assert.deepEqual(
      [...first.jobs, ...second.jobs].map(({ id }) => id),
      ids.reverse(),
    );
    assert.equal(second.next_cursor, null);
  });

  test("finds its device by model and labels, and says why it waits", async () => {
    const labels = { pool: "match", rack: 7 };
    const node = await agent("match", { labels, devices: gpus(1, "NVIDIA A100-SXM4-80GB") });
    const wrong = await submit({ device: "A10", labels });
    assert.match(wrong.waiting, /^no agent can take it: none has device A10 with labels/);
    assert.equal(wrong.has_no_agent, true);
    assert.match((await submit({ node: "match", recipe: "x" })).waiting, /with recipe x/);
    assert.match((await submit({ node: "nowhere" })).waiting, /registered as node nowhere/);
    assert.equal(await node.claim(), null);

    node.registration.devices[0].busy = "process 12 uses it";
    await node.register();
    const { id, waiting } = await submit({ device: "a100", labels: { rack: "7" } });
    assert.match(waiting, /busy with other work: match: process 12 uses it/);
    assert.equal(await node.claim(), null);
    await node.beat({ is_last: true });
    assert.match((await job(id)).waiting, /offline: match/);
    delete node.registration.devices[0].busy;
    assert.equal((await (await node.register()).claim()).id, id);
  });

  test("a collective waits for the whole node, and nothing overtakes it", async () => {
    const node = await agent("whole", { devices: gpus(2) });
    const collective = [{ op: "all_reduce", params: { bytes: 8 } }];
    const { id } = await submit({ node: "whole", cases: collective });
    await submit({ node: "whole" });
    assert.equal(await node.claim({ free: [1], is_idle: false }), null);
    assert.equal((await node.claim()).id, id);

    const recipes = [
      { name: "nccl", impl: "nccl", backend: "cuda", imports: true, takes_node: true },
    ];
    const other = await agent("whole2", { devices: gpus(2), recipes });
    await submitJob(server, { suite: "undefined", recipe: "nccl" });
    assert.equal(await other.claim({ free: [1], is_idle: false }), null);
    assert.equal((await other.claim()).takes_node, true);
  });

  test("tries a failing job a bounded number of times, and a release costs none", async () => {
    const node = await agent("retry");
    const { id } = await submit({ node: "retry", max_attempts: 2 });
    await node.report(await node.claim(), { outcome: "released" });
    await node.report(await node.claim(), { outcome: "failed", error: "first" });
    assert.equal((await job(id)).state, "queued");
    await node.report(await node.nextClaim(), { outcome: "failed", error: "second" });
    const { state, attempts, error } = await job(id);
    assert.deepEqual([state, attempts, error], ["failed", 2, "second"]);
  });

  test("a lapsed lease passes the job on, and only the first result counts", async () => {
    const labels = { pool: "lapse" };
    const [slow, other] = [
      await agent("slow", { labels, lease_s: 1 }),
      await agent("other", { labels }),
    ];
    const { id } = await submit({ labels });
    const stale = await slow.claim();
    const fresh = await other.nextClaim();
    assert.deepEqual((await slow.beat({ held: [{ lease: stale.lease }] })).lost, [stale.lease]);
    assert.equal(await slow.report(stale, { outcome: "refused" }), false);
    assert.equal(await slow.report(stale, measured("lapse")), true);
    assert.equal(await other.report(fresh, measured("lapse")), false);
    assert.deepEqual([(await job(id)).agent, await runCount("lapse")], ["slow", 1]);

    const invented = { node: "slow", lease: randomUUID(), outcome: "done", ...measured("lapse") };
    assertRefused(await server.request("POST", `/api/jobs/${id}/report`, invented), 409, /never/);
  });

  test("cancelling and deadlines end a job, and tell its agent", async () => {
    const node = await agent("ended");
    const { id } = await submit({ node: "ended" });
    const claim = await node.claim();
    assert.equal((await server.request("POST", `/api/jobs/${id}/cancel`)).json.state, "cancelled");
    assert.deepEqual((await node.beat({ held: [{ lease: claim.lease }] })).lost, [claim.lease]);
    assert.equal(await node.report(claim, measured("ended")), false);
    assert.equal(await runCount("ended"), 0);

    const late = await submit({ node: "ended", deadline_s: 1 });
    assert.match((await jobInState(server, late.id, "failed")).error, /before an agent took it/);
    const long = await submit({ node: "ended" });
    await node.claim();
    await server.sql(`UPDATE jobs SET deadline = now() WHERE id = ${long.id}`);
    assert.match((await jobInState(server, long.id, "failed")).error, /while it ran/);
  });

  test("a fleet check has a part for each node or device that is online", async () => {
    const labels = { pool: "fleet" };
    const nodes = [await agent("f1", { labels, devices: gpus(2) }), await agent("f2", { labels })];
    await (await agent("f3", { labels })).beat({ is_last: true });
    const check = await submit({ labels, every: "node" });
    assert.deepEqual([check.parts.total, check.log], [2, "left out, because offline: f3"]);
    for (const node of nodes) {
      await node.report(await node.claim(), measured("fleet"));
    }
    assert.equal((await jobInState(server, check.id, "done")).runs.length, 2);

    const { id } = await submit({ labels, every: "device" });
    await Promise.all(nodes.map((node) => node.beat({ is_last: true })));
    assert.equal((await job(id)).has_no_agent, true);
    await server.request("POST", `/api/jobs/${id}/cancel`);
    const { jobs } = await server.get("/api/jobs", { parent: id, state: "cancelled" });
    assert.deepEqual(
      jobs.map((part) => `${part.node}:${part.device_index}`),
      ["f2:0", "f1:1", "f1:0"],
    );
    assert.equal((await submit({ device: "MI300X", every: "node" })).state, "failed");
  });

  test("cancelling a fleet check and renewing its leases lock the parts in one order", async () => {
    const node = await agent("locks", { devices: gpus(2) });
    const { id } = await submit({ node: "locks", every: "device" });
    const later = await node.claim({ free: [1] });
    const first = await node.claim({ free: [0], held: [{ lease: later.lease }] });
    const held = [first, later].map(({ lease }) => ({ lease }));
    const sleepers = "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'";
    const holder = server.sql(`DO $$ BEGIN
      PERFORM FROM jobs WHERE id = ${first.id} FOR UPDATE;
      WHILE (SELECT count(*) FROM pg_locks WHERE NOT granted) < 2 LOOP PERFORM pg_sleep(0.05); END LOOP;
      PERFORM FROM jobs WHERE id = ${later.id} FOR UPDATE NOWAIT;
    END $$`);
    await waitFor(
      async () => (await server.sql(sleepers)) === "1",
      () => "the lock",
    );
    const cancelled = server.request("POST", `/api/jobs/${id}/cancel`);
    await Promise.all([holder, node.beat({ held })]);
    assert.equal((await cancelled).json.parts.cancelled, 2);
  });

  test("the newest process speaks for a node", async () => {
    const old = await agent("twice");
    const { id } = await submit({ node: "twice" });
    await old.claim();
    const restarted = await agent("twice");
    const beat = await server.request("POST", "/api/agents/twice/heartbeat", {
      session: old.session,
    });
    assertRefused(beat, 409, /another agent/);
    assert.equal((await restarted.nextClaim()).id, id);
  });

  test("a schedule knows its next turn in its own zone", async () => {
    const put = (body) =>
      server.request("PUT", "/api/schedules/weekly", { job: { cases }, ...body });
    const { json } = await put({ at: "3:30", days: ["Sat"], zone: "Asia/Shanghai" });
    const next = new Date(json.next);
    assert.deepEqual([next.getUTCDay(), next.getUTCHours(), next.getUTCMinutes()], [5, 19, 30]);
    assert.ok(next > Date.now() - 60e3 && next - Date.now() <= 7 * 86400e3);
    assert.equal((await put(json)).status, 200);
    assert.equal((await put({})).json.at, "02:00");
    assertRefused(await put({ zone: "Mars" }), 400, /zone/);
    assertRefused(await put({ at: "25:00" }), 400, /at: must be/);
    assertRefused(await put({ days: ["monday"] }), 400, /days/);
    assertRefused(await put({ job: { suite: "nonesuch" } }), 400, /job: suite/);
    assert.equal((await server.request("DELETE", "/api/schedules/weekly")).status, 200);
  });

  test("a fleet check that was missed in an outage waits for the agents to return", async () => {
    const node = await agent("late", { lease_s: 600 });
    const path = "/api/schedules/fleet";
    await server.request("PUT", path, { job: { cases, node: "late", every: "node" } });
    await server.sql(`UPDATE agents SET seen = now() - interval '1 hour' WHERE node = 'late';
      UPDATE schedules SET due = now() - interval '30 minutes'`);
    const { last_job, next } = await waitAt(
      server,
      path,
      ({ next }) => new Date(next) > Date.now(),
    );
    assert.equal(last_job, null);
    assert.ok(new Date(next) - Date.now() <= 300e3, next);

    await node.beat();
    await server.sql("UPDATE schedules SET due = now()");
    const turn = await waitAt(server, path, (found) => found.last_job);
    assert.equal((await job(turn.last_job)).parts.total, 1);
    await server.request("DELETE", path);
  });

  test("with two servers, a turn makes one job, and none while that is unfinished", async () => {
    const second = await new Server().start({ database: server.databaseUrl() });
    await server.request("PUT", "/api/schedules/often", {
      interval_s: 1,
      job: { cases, node: "often" },
    });
    const { last_job } = await waitAt(second, "/api/schedules/often", (found) => found.last_error);
    const { jobs } = await server.get("/api/jobs", { purpose: "schedule", node: "often" });
    assert.deepEqual(
      jobs.map(({ id, schedule }) => [id, schedule]),
      [[last_job, "often"]],
    );
    await server.request("POST", `/api/jobs/${last_job}/cancel`);
    await waitAt(server, "/api/schedules/often", (found) => found.last_job > last_job);
    await second.stop();
  });
});
