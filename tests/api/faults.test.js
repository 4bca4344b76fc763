import assert from "node:assert/strict";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { waitAt } from "../support/agent-protocol.js";
import { kill, serverForTest } from "../support/crash.js";
import { gemm } from "../support/documents.js";
import { Load } from "../support/load.js";
import { childrenOf, clusterForTest, holdLock, privatePostgresPid } from "../support/postgres.js";
import { signalAll, waitForBlocked } from "../support/postgres.js";
import { finish, succeeded, waitFor } from "../support/programs.js";
import { assertRefused } from "../support/server.js";
import { mountSmallDisk } from "../support/small-disk.js";

const sqlOf = (server) => (statement) => server.sql(statement);

/** Where a run can be caught: before its results, and just before its commit. */
const MIDWAY = ["LOCK results IN SHARE MODE", "LOCK commits IN SHARE MODE"];

describe("under load, on the private PostgreSQL", () => {
  test("no run is lost, doubled or torn when the server is killed", async (t) => {
    const server = await serverForTest(t).start();
    const load = new Load(t, [server]);
    for (let round = 0; round < 3; round++) {
      await load.progress();
      await kill(server);
      await server.start();
    }
    await load.progress();
    await load.assertAllStoredOnce(sqlOf(server));
    await server.stop();
  });

  test("nor when PostgreSQL stops, crashes or is killed, and it is started again", async (t) => {
    const server = await serverForTest(t).start();
    const load = new Load(t, [server]);
    for (const signal of ["SIGINT", "SIGQUIT", "SIGKILL"]) {
      await load.progress();
      const refused = load.refusal();
      process.kill(privatePostgresPid(server), signal);
      await refused;
    }
    await load.progress();
    await load.assertAllStoredOnce(sqlOf(server));
    await server.stop();
  });

  test("nor when all are killed at once, and another process gets PostgreSQL's pid", async (t) => {
    const server = await serverForTest(t).start();
    const neighbour = await serverForTest(t).start();
    const load = new Load(t, [server]);
    await load.progress();
    const pid = privatePostgresPid(server);
    signalAll([server.process.child.pid, pid], "SIGSTOP");
    signalAll([...childrenOf(pid), pid], "SIGKILL");
    await kill(server);

    for (const name of ["postmaster.pid", ".s.PGSQL.5432.lock"]) {
      const path = join(server.dataDir, "postgres", name);
      const text = readFileSync(path, "utf8");
      writeFileSync(path, text.replace(/^\d+/, privatePostgresPid(neighbour)));
    }
    await server.start();
    assert.match(readFileSync(join(server.dataDir, "postgres.log"), "utf8"), /automatic recovery/);
    await load.progress();
    await load.assertAllStoredOnce(sqlOf(server));
    await Promise.all([server.stop(), neighbour.stop()]);
  });
});

describe("under load, on a given PostgreSQL", () => {
  test("no run is lost, doubled or torn when the server is killed in the midst of one", async (t) => {
    const cluster = await clusterForTest(t);
    const server = await serverForTest(t).start({ database: cluster.url });
    const load = new Load(t, [server]);
    for (const lock of MIDWAY) {
      await load.progress();
      const release = await holdLock(cluster.url, lock);
      await waitForBlocked(cluster.url, 2);
      await kill(server);
      await release();
      await server.start({ database: cluster.url });
    }
    await load.progress();
    await load.assertAllStoredOnce(sqlOf(server));
    await server.stop();
  });

  test("nor when PostgreSQL restarts, and meanwhile the answer is 503", async (t) => {
    const cluster = await clusterForTest(t);
    const server = await serverForTest(t).start({ database: cluster.url });
    const load = new Load(t, [server]);
    for (const mode of ["fast", "immediate"]) {
      for (const lock of [null, ...MIDWAY]) {
        await load.progress();
        if (lock) {
          await holdLock(cluster.url, lock);
          await waitForBlocked(cluster.url, 2);
        }
        await cluster.stop(mode);
        await load.refusal();
        for (const path of ["/healthz", "/api/runs", "/api/compare?candidate=run:1"]) {
          const answer = await server.request("GET", path);
          assertRefused(answer, 503, /could not reach the database/);
          assert.equal(answer.headers.get("retry-after"), "2");
        }
        await cluster.start();
      }
    }
    await load.progress();
    await load.assertAllStoredOnce(sqlOf(server));
    await server.waitForSql("SELECT NOT EXISTS (SELECT FROM pending_scans)");
    await server.stop();
  });
});

describe("a full disk", () => {
  async function startOnSmallDisk(context) {
    const disk = await mountSmallDisk(context, 160);
    const server = disk && (await serverForTest(context, join(disk.path, "data")).start());
    return { disk, server };
  }

  test("refuses runs when a table cannot grow, serves reads, and recovers given room", async (t) => {
    const { disk, server } = await startOnSmallDisk(t);
    if (!disk) {
      return;
    }
    const load = new Load(t, [server]);
    await load.progress();
    disk.fill();
    await load.refusal(/could not extend file.*No space left/);
    const [id] = load.acknowledged.values();
    assert.equal((await server.get(`/api/runs/${id}`)).suite, load.suite);
    assert.equal((await server.get("/healthz")).status, "ok");
    disk.makeRoom();
    await load.progress();
    await load.assertAllStoredOnce(sqlOf(server));
    await server.stop();
  });

  test("that takes PostgreSQL down for want of WAL is named, and outlived", async (t) => {
    const { disk, server } = await startOnSmallDisk(t);
    if (!disk) {
      return;
    }
    const load = new Load(t, [server]);
    await load.progress();
    const needNewSegment = () =>
      server.sql("SELECT pg_logical_emit_message(true, '', ''), pg_switch_wal()").catch(() => {});
    await load.until(async () => {
      disk.fill();
      await needNewSegment();
      return /PostgreSQL stopped, and its disk is full/.test(server.process.output.stderr);
    });
    await load.refusal(/could not reach the database/);
    disk.makeRoom();
    await load.progress();
    await load.assertAllStoredOnce(sqlOf(server));

    await server.stop();
    disk.fill();
    const { status, stderr } = await finish(server.launch({}).process);
    assert.equal(status, 4);
    assert.match(stderr, /could not start, and its disk is full/);
    disk.makeRoom();
    await server.start();
    await load.assertAllStoredOnce(sqlOf(server));
    await server.stop();
  });
});

describe("starting and stopping", () => {
  test("SIGTERM lets a run that is in the database finish", async (t) => {
    const server = await serverForTest(t).start();
    const release = await holdLock(server.databaseUrl(), MIDWAY[0]);
    const posted = server.post({ results: [gemm(1, 1)] });
    await waitForBlocked(server.databaseUrl(), 1);
    server.process.child.kill("SIGTERM");
    await waitFor(
      () =>
        server.request("GET", "/api/routes").then(
          () => false,
          () => true,
        ),
      () => "the port to close",
    );
    await release();
    const id = await posted;
    await succeeded(finish(server.process));
    await server.start();
    assert.equal((await server.get(`/api/runs/${id}`)).results.length, 1);
    await server.stop();
  });

  test("a server that starts before its database answers 503 until that is there", async (t) => {
    const cluster = await clusterForTest(t);
    await cluster.stop("fast");
    const server = await serverForTest(t).start({ database: cluster.url });
    assertRefused(await server.request("GET", "/api/runs"), 503, /could not reach the database/);
    await cluster.start();
    await waitAt(server, "/healthz", () => true);
    await server.post({ results: [gemm(1, 1)] });
    await server.stop();

    const database = cluster.urlOf("misspelt");
    const { status, stderr } = await finish(server.launch({ database }).process);
    assert.equal(status, 4);
    assert.match(stderr, /"misspelt" does not exist/);
  });

  test("a start outwaits the slow shutdown of a killed server's PostgreSQL", async (t) => {
    const server = await serverForTest(t).start();
    const id = await server.post({ results: [gemm(1, 1)] });
    const checkpointer = Number(
      await server.sql("SELECT pid FROM pg_stat_activity WHERE backend_type = 'checkpointer'"),
    );
    signalAll([checkpointer], "SIGSTOP");
    const impatient = serverForTest(t, server.dataDir);
    let started;
    try {
      await kill(server);
      impatient.launch({});
      started = server.start();
      await impatient.said(/waiting for the last server's PostgreSQL/);
      impatient.process.child.kill("SIGTERM");
      assert.match((await finish(impatient.process)).stderr, /stopped before/);
    } finally {
      signalAll([checkpointer], "SIGCONT");
    }
    await started;
    assert.equal((await server.get(`/api/runs/${id}`)).id, id);
    await server.stop();
  });
});
