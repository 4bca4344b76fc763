import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { ScriptedAgent, jobInState, submitJob, waitAt } from "../support/agent-protocol.js";
import { kill, serverForTest } from "../support/crash.js";
import { gemm } from "../support/documents.js";
import { postRegression } from "../support/histories.js";
import { Load } from "../support/load.js";
import { Bouncer, Cluster, clusterForTest, holdLock } from "../support/postgres.js";
import { waitForBlocked } from "../support/postgres.js";
import { waitFor } from "../support/programs.js";
import { startReceiver } from "../support/receiver.js";
import { Server, assertRefused, waitForSql } from "../support/server.js";

const SCHEMA_LOCK = "SELECT pg_advisory_xact_lock(7450484920431570944)";
const cases = [{ op: "gemm", params: { m: 1, n: 1, k: 1 } }];

/** Of the servers' own statements, less the check of how far it has come. */
const readCount = (replica) =>
  replica.log.match(/execute \S+: (?!-- Whether this is a standby)/g)?.length ?? 0;

/** Asks until the replica is the one to answer, which it is not for a while after any lag. */
function readFrom(replica, server, path) {
  return waitFor(
    async () => {
      const known = readCount(replica);
      const answer = await server.read(path);
      return readCount(replica) > known && answer;
    },
    () => `${path} from the replica: ${server.process.output.stderr}`,
  );
}

let postedCount = 0;

/** Posts to one server, and at once looks for the run in another's list and verdict. */
async function assertFresh(writer, reader) {
  const id = await writer.post({ suite: "fresh", key: `${postedCount++}`, results: [gemm(1, 1)] });
  const [list, comparison] = await Promise.all([
    reader.get("/api/runs", { suite: "fresh", limit: 1 }),
    reader.request("GET", `/api/compare?candidate=run:${id}`),
  ]);
  assert.deepEqual([list.runs[0]?.id, comparison.status], [id, 200]);
}

describe("three servers, PgBouncer and a replica", () => {
  const [primary, replica, bouncer] = [new Cluster(), new Cluster(), new Bouncer()];
  const servers = [new Server(), new Server(), new Server()];
  const [first, second, third] = servers;
  const options = { database: bouncer.url, args: ["--replica", replica.url] };
  const sql = (statement) => primary.sql(statement);
  const reachReplica = () => readFrom(replica, second, "/api/runs");

  before(async () => {
    await primary.create();
    await Promise.all([replica.follow(primary), bouncer.start(primary)]);
    const release = await holdLock(primary.url, SCHEMA_LOCK);
    const started = Promise.all(servers.map((server) => server.start(options)));
    await waitForBlocked(primary.url, servers.length);
    await release();
    await started;
  });

  after(async () => {
    try {
      await Promise.all(servers.map((server) => server.stop()));
    } finally {
      await Promise.all([bouncer.stop(), replica.stop(), primary.stop()]);
    }
  });

  test("servers that start together migrate once, and leave no lock behind", async () => {
    const migrations =
      "SELECT count(*) = max(version), count(DISTINCT applied) FROM schema_migrations";
    assert.equal(await sql(migrations), "t|1");
    assert.equal(await sql("SELECT count(*) FROM pg_locks WHERE locktype = 'advisory'"), "0");
    for (const server of servers) {
      assert.doesNotMatch(server.process.output.stderr, /waiting for the database/);
      assert.equal((await server.get("/healthz")).status, "ok");
    }
  });

  test("a regression raises one alert, and each event reaches a webhook once", async (t) => {
    const receiver = await startReceiver();
    t.after(receiver.close);
    const hooks = 6;
    for (let i = 0; i < hooks; i++) {
      await servers[i % 3].request("POST", "/api/webhooks", { url: receiver.url });
    }
    let turn = 0;
    await postRegression({ post: (run) => servers[turn++ % 3].post(run) }, "shared");
    await waitAt(third, "/api/alerts", ({ alerts }) => alerts.length > 0);
    await waitForSql(
      primary.url,
      "SELECT NOT EXISTS (SELECT FROM pending_scans) AND NOT EXISTS (SELECT FROM deliveries)",
    );
    assert.equal((await first.get("/api/alerts")).alerts.length, 1);
    const count = (event) => receiver.received.filter(({ body }) => body.event === event).length;
    assert.deepEqual([count("ping"), count("alert.open")], [hooks, hooks]);
    const ids = receiver.received.map(({ headers }) => headers["gemmwatch-delivery"]);
    assert.equal(new Set(ids).size, ids.length);
  });

  test("schedules that all three find due make one job each", async () => {
    const names = Array.from({ length: 12 }, (_, i) => `night-${i}`);
    for (const name of names) {
      const schedule = { job: { cases, node: "absent" }, interval_s: 86400 };
      assert.equal((await first.request("PUT", `/api/schedules/${name}`, schedule)).status, 201);
    }
    const release = await holdLock(primary.url, "LOCK jobs IN SHARE MODE");
    await sql("UPDATE schedules SET due = now()");
    await waitForBlocked(primary.url, servers.length);
    await release();
    await waitAt(second, "/api/schedules", ({ schedules }) =>
      schedules.every(({ last_job }) => last_job),
    );
    const { jobs } = await third.get("/api/jobs", { purpose: "schedule" });
    assert.equal(jobs.length, names.length);
    assert.equal(await sql("SELECT count(last_error) FROM schedules"), "0");
  });

  test("a job goes to one agent, and its report counts once, whichever servers they ask", async () => {
    const agents = await Promise.all(
      [0, 1, 2, 3, 4, 5].map((i) => new ScriptedAgent(servers[i % 3], `node-${i}`).register()),
    );
    for (let round = 0; round < 5; round++) {
      const { id } = await submitJob(first, { cases });
      const claims = await Promise.all(agents.map((agent) => agent.claim()));
      assert.deepEqual(
        claims.filter(Boolean).map((claim) => claim.id),
        [id],
      );
      const claim = claims.find(Boolean);
      const { node } = agents[claims.indexOf(claim)];
      const report = { runs: [{ key: `job-${id}`, suite: "jobs", results: [gemm(1, 100)] }] };
      const counted = await Promise.all(
        servers.map((server) => new ScriptedAgent(server, node).report(claim, report)),
      );
      assert.deepEqual(counted.sort(), [false, false, true]);
      await jobInState(second, id, "done");
    }
    assert.equal(await sql("SELECT count(*) FROM runs WHERE suite = 'jobs'"), "5");
  });

  test("the dashboard's reads go to the replica, which answers as the primary does", async (t) => {
    const allReduce = (bytes) => ({
      op: "all_reduce",
      params: { bytes, ranks: 8, dtype: "bf16" },
      unit: "us",
      value: 20 + bytes / 1e5,
    });
    const results = [...[1e3, 1e4, 1e5, 1e6, 1e7, 1e8].map(allReduce), gemm(1000, 9)];
    const id = await first.post({ suite: "links", device: "H100", node: "n1", results });
    const plain = await serverForTest(t).start({ database: primary.url });
    for (const path of [
      ...["runs", "overview", "history?suite=shared", "changes?suite=shared", "sweeps", "tuning"],
      ...["values?suite=shared", `figures/${id}`, `fit?run=${id}`, `roofline?run=${id}`],
      ...["fleet?device=H100", "calibration?device=H100"],
    ].map((tail) => `/api/${tail}`)) {
      assert.deepEqual(await readFrom(replica, second, path), await plain.read(path));
    }
    assert.doesNotMatch(replica.log, /read-only transaction|during recovery/);
    await plain.stop();
  });

  test("verdicts, alerts, jobs and single runs never do", async () => {
    await reachReplica();
    const known = readCount(replica);
    const paths = ["compare?suite=shared", "overview/1", "alerts", "jobs", "agents", "runs/1"];
    await Promise.all(paths.map((path) => second.read(`/api/${path}`)));
    assert.equal(readCount(replica), known);
  });

  test("a run that was just posted is in every server's answers", async () => {
    await reachReplica();
    for (let i = 0; i < 40; i++) {
      await assertFresh(servers[i % 3], second);
    }
  });

  test("a replica that lags, hangs or is dead is passed over until it is well", async () => {
    for (const [harm, mend] of [
      [
        () => replica.sql("SELECT pg_wal_replay_pause()"),
        () => replica.sql("SELECT pg_wal_replay_resume()"),
      ],
      [() => replica.freeze(), () => replica.thaw()],
      [() => replica.stop(), () => replica.start()],
    ]) {
      await reachReplica();
      await harm();
      for (let i = 0; i < 5; i++) {
        await assertFresh(first, second);
      }
      await mend();
    }
    await reachReplica();
    await second.said(/not the replica: it lags[^]*from the replica again/);
  });

  test("a read that the replica dies under is answered by the primary", async () => {
    const isWaitedOn = async (cluster) =>
      (await cluster.sql(`SELECT count(*) FROM pg_stat_activity
        WHERE wait_event_type = 'Lock' AND backend_type = 'client backend'`)) !== "0";
    const expected = await first.read("/api/figures/1");
    await waitForSql(primary.url, "SELECT NOT EXISTS (SELECT FROM pending_scans)");
    for (let wasCaught = false; !wasCaught;) {
      await reachReplica();
      const release = await holdLock(primary.url, "LOCK results");
      await sql("SELECT pg_logical_emit_message(true, '', '')"); // which flushes the lock's record
      const answer = second.read("/api/figures/1");
      await waitFor(
        async () => (wasCaught = await isWaitedOn(replica)) || isWaitedOn(primary),
        () => "the read to wait for the lock",
      );
      await replica.stop();
      await release();
      assert.deepEqual(await answer, expected);
      await replica.start();
    }
  });

  test("no run is lost, doubled or torn when a server or PgBouncer is killed", async (t) => {
    const load = new Load(t, servers);
    await load.progress();
    await kill(third);
    await load.progress();
    await bouncer.stop();
    await load.refusal();
    await bouncer.start(primary);
    await third.start(options);
    await load.progress();
    await load.assertAllStoredOnce(sql);
  });

  test("promoting a synchronous replica loses no run, and needs no restart", async (t) => {
    await primary.replicateSynchronously();
    const load = new Load(t, servers);
    await load.progress();
    await primary.stop();
    await load.refusal();
    await bouncer.pointAt(replica);
    await load.refusal(/read-only/);
    for (const server of servers) {
      assert.equal((await server.get("/api/runs", { suite: load.suite, limit: 1 })).runs.length, 1);
    }
    assert.equal(await replica.sql("SELECT pg_promote()"), "t");
    await load.progress();
    await load.assertAllStoredOnce((statement) => replica.sql(statement));
    await assertFresh(first, second);

    const receiver = await startReceiver();
    t.after(receiver.close);
    await third.request("POST", "/api/webhooks", { url: receiver.url });
    await waitForSql(replica.url, "SELECT NOT EXISTS (SELECT FROM deliveries)");
    assert.equal(receiver.received.length, 1);
  });
});

describe("a server that is given both hosts", () => {
  test("finds the promoted one, and does not read a replica of the old primary", async (t) => {
    const primary = await clusterForTest(t);
    const [heir, stray] = await Promise.all([1, 2].map(() => clusterForTest(t, primary)));
    const hosts = `host=${primary.directory},${heir.directory} port=5432`;
    const database = `${hosts} user=gemmwatch dbname=postgres target_session_attrs=read-write`;
    const server = await serverForTest(t).start({ database, args: ["--replica", stray.url] });
    await assertFresh(server, server);
    await Promise.all(
      [heir, stray].map((one) => waitForSql(one.url, "SELECT to_regclass('runs') IS NOT NULL")),
    );

    // The old primary writes on, so the stray's position is past any that the heir will reach.
    await heir.sql("SELECT pg_promote()");
    await primary.sql("SELECT pg_switch_wal()");
    const position = await primary.sql("SELECT pg_logical_emit_message(true, '', '')");
    await waitForSql(stray.url, `SELECT pg_last_wal_replay_lsn() >= '${position}'`);
    await readFrom(stray, server, "/api/runs");
    await primary.stop();

    await waitAt(server, "/healthz", () => true);
    await assertFresh(server, server);
    await server.said(/not the replica: .*timeline/);
    await server.stop();
  });
});

describe("a second replica", () => {
  test("is read again once it follows the promoted one", async (t) => {
    const primary = await clusterForTest(t);
    const [heir, other] = await Promise.all([1, 2].map(() => clusterForTest(t, primary)));
    await primary.stop("fast");
    await heir.sql("SELECT pg_promote()");
    await other.sql(`ALTER SYSTEM SET primary_conninfo = '${heir.url}'`);
    await other.sql("SELECT pg_reload_conf()");
    const args = ["--replica", other.url];
    const server = await serverForTest(t).start({ database: heir.url, args });
    await assertFresh(server, server);
    await heir.sql("CHECKPOINT");
    const position = await heir.sql("SELECT pg_current_wal_flush_lsn()");
    await waitForSql(other.url, `SELECT pg_last_wal_replay_lsn() >= '${position}'`);
    await other.sql("CHECKPOINT");
    assert.equal((await readFrom(other, server, "/api/runs")).runs.length, 1);
    await server.stop();
  });
});

describe("a synchronous replica that is away", () => {
  test("keeps a run from being acknowledged, however often it is sent", async (t) => {
    const primary = await clusterForTest(t);
    const replica = await clusterForTest(t, primary);
    const args = ["--query-timeout", "2"];
    const server = await serverForTest(t).start({ database: primary.url, args });
    await server.post({ key: "before", results: [gemm(1, 1)] });
    await primary.replicateSynchronously();
    await replica.stop("fast");

    const run = { key: "alone", results: [gemm(1, 1)] };
    for (let attempt = 0; attempt < 2; attempt++) {
      assertRefused(await server.request("POST", "/api/runs", run), 503, /limit of 2 s \(commit\)/);
    }
    await replica.start();
    await waitFor(
      async () => (await server.request("POST", "/api/runs", run)).status === 200,
      () => "the run to be acknowledged",
    );
    await waitForSql(replica.url, "SELECT count(*) = 1 FROM runs WHERE key = 'alone'");
    await server.stop();
  });
});
