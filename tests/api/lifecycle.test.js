import assert from "node:assert/strict";
import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { waitAt } from "../support/agent-protocol.js";
import { serverForTest } from "../support/crash.js";
import { gemm } from "../support/documents.js";
import { holdLock, privatePostgresPid, waitForBlocked } from "../support/postgres.js";
import {
  TOKEN,
  fixture,
  gemmwatch,
  gemmwatchd,
  scratchDirectory,
  succeeded,
} from "../support/programs.js";
import { Server, assertRefused, serverForSuite } from "../support/server.js";

describe("a server on its private PostgreSQL", () => {
  test("keeps its data over a stop and over SIGKILL, and leaves no process", async () => {
    const server = await new Server().start();
    const first = await server.post({ results: [gemm(1, 1)] });
    const pid = privatePostgresPid(server);
    await server.stop();
    assert.equal(existsSync(`/proc/${pid}`), false);

    await server.start();
    const second = await server.post({ results: [gemm(2, 1)] });
    server.process.child.kill("SIGKILL");
    await server.process.finished;

    await server.start();
    assert.deepEqual(
      (await server.get("/api/runs")).runs.map(({ id }) => id),
      [second, first],
    );
    await server.stop();
  });

  test("makes a token that only its user can read, and that user's client finds it", async () => {
    const env = { XDG_CONFIG_HOME: scratchDirectory() };
    const server = await new Server().start({ env });
    assert.equal(statSync(join(env.XDG_CONFIG_HOME, "gemmwatch/token")).mode & 0o777, 0o600);
    const submit = (home) =>
      gemmwatch(["submit", fixture("primus-turbo/grouped.csv")], {
        env: { ...home, GEMMWATCH_URL: server.url },
      });
    assert.match(await succeeded(submit(env)), /stored as run 1/);
    assert.match((await submit({})).stderr, /needs a token/);
    await server.stop();
  });

  test("starts PostgreSQL again if that exits, and says so", async () => {
    const server = await new Server().start();
    const id = await server.post({ results: [gemm(1, 1)] });
    process.kill(privatePostgresPid(server), "SIGINT");
    await server.said(/PostgreSQL stopped[^]*starting it again/);
    await waitAt(server, `/api/runs/${id}`, () => true);
    await server.stop();
  });
});

describe("servers on a given database", () => {
  const host = serverForSuite();
  const env = { GEMMWATCH_ADMIN_TOKEN: TOKEN };

  test("migrate it once when they start together", async () => {
    await host.sql("CREATE DATABASE together");
    const database = host.databaseUrl("together");
    const servers = await Promise.all([1, 2, 3].map(() => new Server().start({ database })));
    const id = await servers[0].post({ results: [gemm(1, 1)] });
    assert.equal((await servers[2].get(`/api/runs/${id}`)).id, id);
    await Promise.all(servers.map((server) => server.stop()));
  });

  test("stop when told to, even in the middle of a migration, which is undone", async (t) => {
    const database = await host.createDatabase("halted");
    const release = await holdLock(database, "CREATE TABLE run_medians ()");
    const server = serverForTest(t).launch({ database });
    await waitForBlocked(database, 1);
    await server.stop();
    assert.match(server.process.output.stderr, /stopped while preparing the database/);
    await release();
    const tables = "SELECT count(*) FROM pg_tables WHERE schemaname = 'public'";
    assert.equal(await server.sql(tables), "0");

    await server.start({ database });
    await server.post({ results: [gemm(1, 1)] });
    await server.stop();
  });

  test("refuse one that a newer server has migrated", async () => {
    await host.sql("CREATE DATABASE newer");
    const database = host.databaseUrl("newer");
    await (await new Server().start({ database })).stop();
    await host.sql("INSERT INTO schema_migrations VALUES (999, 'future')", "newer");
    const { status, stderr } = await gemmwatchd(
      ["--listen", "127.0.0.1:0", "--database", database],
      { env },
    );
    assert.equal(status, 4);
    assert.match(stderr, /schema version 999.*upgrade gemmwatchd/);
  });

  test("answer 503 while it is away, and recover unaided", async () => {
    await host.sql("CREATE DATABASE flaky");
    const server = await new Server().start({ database: host.databaseUrl("flaky") });
    await host.sql("ALTER DATABASE flaky ALLOW_CONNECTIONS false");
    await host.sql(
      "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = 'flaky'",
    );
    const answer = await server.request("GET", "/healthz");
    assertRefused(answer, 503, /could not reach the database/);
    assert.ok(answer.headers.has("retry-after"));
    await host.sql("ALTER DATABASE flaky ALLOW_CONNECTIONS true");
    assert.equal((await server.get("/healthz")).status, "ok");
    await server.stop();
  });

  test("say so when the port is taken or the options clash", async () => {
    const taken = await gemmwatchd(["--listen", new URL(host.url).host, "--database", "x"], {
      env,
    });
    assert.equal(taken.status, 4);
    assert.match(taken.stderr, /could not listen.*--listen/);
    assert.equal((await gemmwatchd(["--data-dir", "a", "--database", "b"], { env })).status, 2);
  });
});
