import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { gemm } from "../support/documents.js";
import { BUILD, TOKEN, gemmwatchd, start, waitFor } from "../support/programs.js";
import { Server, assertRefused, serverForSuite } from "../support/server.js";
import { head, metrics, open, send } from "../support/sockets.js";

const PASSWORD = "hunter-two";
const requests = (method, route, status) =>
  `gemmwatch_http_requests_total{method="${method}",route="${route}",status="${status}"}`;

describe("monitoring", () => {
  const host = serverForSuite();
  const server = new Server();
  const log = () => server.process.output.stderr;
  const entries = () => log().split("\n").slice(0, -1).map(JSON.parse);
  const entry = (condition) => waitFor(() => entries().find(condition), log);
  const settled = () =>
    waitFor(
      async () => {
        const now = await metrics(server);
        return now.gemmwatch_http_requests_in_flight === 1 && metrics(server);
      },
      () => "requests to end",
    );

  before(async () => {
    await host.sql("CREATE DATABASE watched");
    const database = `${host.databaseUrl("watched")} password=${PASSWORD}`;
    const flags = ["--listen", "127.0.0.1:0", "--database", database];
    server.process = start(
      join(BUILD, "gemmwatchd"),
      [...flags, "--log-format=json", "--log-requests"],
      {
        env: { GEMMWATCH_ADMIN_TOKEN: TOKEN },
      },
    );
    const { message } = await entry((line) => line.message.startsWith("listening on"));
    server.url = message.split(" ").at(-1);
  });
  after(() => server.stop());

  test("metrics count requests by route, and say what waits", async () => {
    await server.post({ results: [gemm(1, 5)] });
    await server.request("POST", "/api/jobs", { suite: "smoke" });
    await Promise.all([7, 8, 9].map((id) => server.request("GET", `/api/runs/${id}`)));
    const now = await settled();
    assert.equal(now[requests("POST", "/api/runs", 201)], 1);
    assert.equal(now[requests("GET", "/api/runs/*", 404)], 3);
    const durations = "gemmwatch_http_request_duration_seconds";
    assert.equal(now[`${durations}_bucket{method="GET",route="/api/runs/*",le="+Inf"}`], 3);
    assert.ok(now[`${durations}_sum{method="GET",route="/api/runs/*"}`] > 0);
    assert.deepEqual([now.gemmwatch_database_up, now.gemmwatch_jobs_queued], [1, 1]);
    const [{ received }] = (await server.get("/api/runs")).runs;
    assert.ok(Math.abs(now.gemmwatch_last_run_timestamp_seconds - Date.parse(received) / 1e3) <= 1);
    assert.ok(now.process_resident_memory_bytes > 2 ** 20);
  });

  test("nothing that a client sends becomes a label, and every line is well formed", async () => {
    await send(server, "GET", "/first");
    const names = Object.keys(await settled());
    for (const [method, path] of [
      ["GET", "/a%22b"],
      ["PURGE", "/api/runs"],
      ["GET", "/api/runs/x%0A"],
    ]) {
      await send(server, method, path);
    }
    const added = Object.keys(await settled()).filter((name) => !names.includes(name));
    assert.deepEqual(added, [requests("any", "none", 405)]);

    const { text, headers } = await send(server, "GET", "/metrics");
    assert.match(headers["content-type"], /^text\/plain; version=0\.0\.4/);
    const families = text.split(/^(?=# HELP)/m);
    const family = /^# HELP (\w+) .+\n# TYPE \1 \w+\n(\1\w*({(\w+="[^"]*",?)+})? [-+.\de]+\n)*$/;
    families.forEach((lines) => assert.match(lines, family));
  });

  test("a request is logged with its outcome and its token's name", async () => {
    const { json } = await server.request("POST", "/api/tokens", { name: "ci", scope: "read" });
    await server.request("POST", "/api/pins", "{}", { token: json.token });
    const { time, duration_s, sent_bytes, ...rest } = await entry(
      ({ path }) => path === "/api/pins",
    );
    assert.ok(Date.parse(time) > 0 && duration_s >= 0 && sent_bytes > 0);
    assert.deepEqual(rest, {
      level: "info",
      message: "request",
      client: "127.0.0.1",
      method: "POST",
      path: "/api/pins",
      status: 403,
      received_bytes: 2,
      token: `${json.id}:ci`,
    });
    const added = await entry(({ message }) => message === "token added");
    assert.deepEqual([added.id, added.scope, added.by], [json.id, "read", "first"]);
  });

  test("a client that leaves is logged too", async () => {
    const line = await open(server);
    line.socket.write(head("POST", "/api/import", { "Content-Length": 9, Expect: "100-continue" }));
    await waitFor(() => line.heard, log);
    line.socket.destroy();
    assert.equal((await entry(({ path }) => path === "/api/import")).status, 499);
  });

  test("no secret reaches the log, wherever a client puts it", async () => {
    const { token } = (await server.request("POST", "/api/tokens", { name: "x", scope: "read" }))
      .json;
    const hook = { url: "ftp://host/hook-path", secret: "hook-secret" };
    assertRefused(await server.request("POST", "/api/webhooks", hook), 400, /url/);
    await server.request("GET", `/api/runs?key=query-secret`, undefined, { token });
    await server.request("GET", "/api/tokens", undefined, { token: "mistyped-token" });
    await server.request("DELETE", `/api/tokens/${token}`);
    await server.request("GET", `/last/${TOKEN}/x://${token}:${PASSWORD}@db/password=${PASSWORD}`);
    const { path } = await entry((line) => line.path?.startsWith("/last"));
    assert.equal(path, "/last/***/x://***:***@db/password=***");
    await entry(({ method }) => method === "DELETE");
    for (const secret of [
      TOKEN,
      token,
      PASSWORD,
      "hook-path",
      "hook-secret",
      "query-secret",
      "mistyped",
    ]) {
      assert.ok(!log().includes(secret), secret);
    }
  });

  test("without the database, metrics say so and failures are logged, all as JSON", async () => {
    await server.request("POST", "/api/projects", { name: "another" });
    await host.sql("ALTER DATABASE watched ALLOW_CONNECTIONS false");
    await host.sql(
      "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE datname = 'watched'",
    );
    const now = await metrics(server);
    assert.deepEqual([now.gemmwatch_database_up, now.gemmwatch_jobs_queued], [0, undefined]);
    const forStrangers = (await send(server, "GET", "/metrics")).text;
    assert.match(forStrangers, /^gemmwatch_database_up 0$/m);
    assert.doesNotMatch(forStrangers, /gemmwatch_http_/);

    const token = `gw_${"0".repeat(48)}`;
    assertRefused(await server.request("POST", "/api/runs", {}, { token }), 503, /database/);
    const failure = await entry(({ status }) => status === 503);
    assert.deepEqual([failure.level, /database/.test(failure.error)], ["warning", true]);
    await entry(({ level, message }) => level === "warning" && message !== "request");
    assert.ok(!log().includes(PASSWORD));
  });

  test("the text log has a line for a request, whatever its path holds", async () => {
    const plain = await new Server().start({
      database: host.databaseUrl(),
      args: ["--log-requests"],
    });
    await send(plain, "GET", "/a%0Agemmwatchd:%20x%1B[2J%C2%9B%22%20status=200");
    await plain.stop();
    assert.match(
      plain.process.output.stderr,
      /^gemmwatchd: request client=127.0.0.1 .* path="\/a gemmwatchd: x \[2J \\" status=200" .* status=404$/m,
    );
    await host.get("/healthz");
    assert.doesNotMatch(host.process.output.stderr, /request/);
  });

  test("a malformed database address is refused without its password", async () => {
    for (const database of [
      `postgresql://me:${PASSWORD}%zz@127.0.0.1:0/db`,
      `postgresql://me:${PASSWORD}@[::1/db`,
      `host=/nowhere password=two ${PASSWORD}`,
    ]) {
      const { status, stderr } = await gemmwatchd([
        "--listen",
        "127.0.0.1:0",
        "--database",
        database,
      ]);
      assert.notEqual(status, 0);
      assert.ok(!stderr.includes(PASSWORD), stderr);
    }
  });
});
