import assert from "node:assert/strict";
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { describe, test } from "node:test";
import { assertClose } from "../support/documents.js";
import { holdLock } from "../support/postgres.js";
import { succeeded, waitFor } from "../support/programs.js";
import { Project, slowRows, slower } from "../support/project.js";
import { startReceiver } from "../support/receiver.js";
import { assertRefused, serverForSuite } from "../support/server.js";

const alertLock = (suite) =>
  `SELECT pg_advisory_xact_lock(alert_lock_key('${suite}', '${suite}', ''))`;

describe("alerts", () => {
  const server = serverForSuite();
  const thirds = slower(1.2, (m) => m % 3 === 0);

  /** Once every run has been searched. */
  async function alertsOf(suite) {
    await waitFor(
      async () => (await server.sql("SELECT count(*) FROM pending_scans")) === "0",
      () => "scans",
    );
    return (await server.get("/api/alerts", { suite })).alerts;
  }

  async function withHistory(suite, options) {
    const project = new Project(server, suite, { caseCount: 36, ...options });
    await project.advance(20);
    return project;
  }

  test("a failure on two nodes names both, and blames neither", async () => {
    const nodes = ["gpu04", "gpu09"];
    const results = [{ op: "collective", check: "failed", reason: "it crashed" }];
    await server.post({ suite: "pair", node: nodes[0], nodes, results });
    const [alert] = await alertsOf("pair");
    assert.deepEqual([alert.kind, alert.node, alert.nodes], ["failure", null, nodes]);
  });

  test("a step is put at its commit however many runs follow before the first search", async () => {
    for (let after = 2; after <= 10; after++) {
      const project = new Project(server, `late-${after}`, { caseCount: 36, seed: after });
      const release = await holdLock(server.databaseUrl(), alertLock(project.suite));
      await project.advance(20);
      await project.advance(after, slower(1.3));
      await release();
      assert.deepEqual(
        (await alertsOf(project.suite)).map((alert) => [
          alert.first_bad.commit,
          alert.cases.length,
        ]),
        [[project.commit(21), 36]],
      );
    }
  });

  test("cases that move together are one alert, which a revert resolves", async () => {
    const project = await withHistory("together");
    await project.advance(1, thirds);
    assert.deepEqual(await alertsOf("together"), []);
    await project.advance(1, thirds);
    const [alert, ...others] = await alertsOf("together");
    assert.deepEqual([alert.state, alert.title, others], ["open", "all 12 cases with k=64", []]);
    assert.deepEqual(
      [alert.last_good.commit, alert.first_bad.commit],
      [project.commit(20), project.commit(21)],
    );
    assertClose(alert.change, 0.2, 0.1);

    for (let i = 0; i < 9; i++) {
      await project.advance(1, thirds);
      assert.deepEqual(
        (await alertsOf("together")).map(({ state, cases }) => [state, cases.length]),
        [["open", 12]],
      );
    }
    await project.advance();
    assert.deepEqual(
      (await alertsOf("together")).map(({ state }) => state),
      ["resolved"],
    );
    await project.advance(12);
    await project.advance(2, thirds);
    assert.deepEqual(
      (await alertsOf("together")).map(({ state }) => state),
      ["open", "resolved"],
    );
  });

  test("a spike, a speed-up and a pull request raise none", async () => {
    const project = await withHistory("quiet");
    await project.advance(1, thirds);
    await project.advance(3);
    await project.advance(10, slower(0.8));
    await project.measure(40, { ...slower(3), branch: "topic" });
    await project.measure(40, { ...slower(3), branch: "topic" });
    assert.deepEqual(await alertsOf("quiet"), []);
  });

  test("a step too small for any one run is found as a change point", async () => {
    const project = await withHistory("subtle", { noise: 0.007 });
    await project.advance(
      16,
      slower(1.03, (m) => m <= 2),
    );
    const alerts = await alertsOf("subtle");
    assert.deepEqual(
      alerts.map(({ cases, first_bad: bad }) => [cases.length, bad.commit]),
      [[2, project.commit(21)]],
    );
  });

  test("commits measured later narrow an alert, and raise no second one", async () => {
    const project = await withHistory("bisected");
    await project.measure(31, thirds);
    await project.measure(31, thirds);
    assert.equal((await alertsOf("bisected"))[0].first_bad.commit, project.commit(31));
    await project.measure(23, thirds);
    await project.measure(22);
    assert.deepEqual(
      (await alertsOf("bisected")).map((alert) => [alert.last_good.commit, alert.first_bad.commit]),
      [[project.commit(22), project.commit(23)]],
    );
  });

  test("nodes that take commits in turn raise one alert between them", async () => {
    const project = new Project(server, "turns", { caseCount: 6 });
    for (let i = 0; i < 45; i++) {
      await project.advance(1, { node: `n${i % 3}`, ...(i >= 36 ? thirds : {}) });
    }
    assert.equal((await alertsOf("turns")).length, 1);
  });

  test("an expected step becomes the baseline, for its own commit and for a pin", async () => {
    const project = await withHistory("expected");
    await server.request("POST", "/api/pins", { run: await project.advance() });
    const culprit = await project.advance(1, thirds);
    await project.measure(project.tip, thirds);
    const [alert] = await alertsOf("expected");
    assert.equal((await project.judge(culprit)).gate, "fail");

    await succeeded(
      server.client(["alert", "set", String(alert.id), "expected", "--note", "safer rounding"]),
    );
    assert.match(
      await succeeded(server.client(["alert", "list", "--state", "expected"])),
      /\d\d\.\d% +all 12 cases with k=64 +safer rounding/,
    );
    assert.equal((await project.judge(culprit)).gate, "pass");
    assert.equal((await project.judge(await project.advance(8, thirds))).gate, "pass");
    assert.deepEqual(
      slowRows(
        await project.judge(
          await project.advance(1, { slowdown: (m) => thirds.slowdown(m) * (m === 3 ? 1.3 : 1) }),
        ),
      ),
      [3],
    );
    assertRefused(
      await server.request("PATCH", `/api/alerts/${alert.id}`, { state: "done" }),
      400,
      /state: must be/,
    );
  });

  test("webhooks are signed, retried in order, and outlive a restart", async () => {
    const received = [];
    let isDown = true;
    const receiver = createServer(async (request, response) => {
      let body = "";
      for await (const chunk of request) {
        body += chunk;
      }
      received.push({ path: request.url, headers: request.headers, body, wasTaken: !isDown });
      response.writeHead(isDown ? 500 : 204).end();
    })
      .listen(0, "127.0.0.1")
      .unref();
    await once(receiver, "listening");
    const url = `http://127.0.0.1:${receiver.address().port}`;
    const { json: hook } = await server.request("POST", "/api/webhooks", { url: `${url}/json` });
    await succeeded(server.client(["webhook", "add", `${url}/slack`, "--format", "slack"]));

    const project = await withHistory("<!channel>");
    await project.advance(2, thirds);
    await alertsOf("<!channel>");
    await waitFor(
      async () => /HTTP 500/.test(await succeeded(server.client(["webhook", "list"]))),
      () => "an attempt",
    );
    await server.stop();
    isDown = false;
    await server.start();
    const taken = (path) =>
      received.filter((delivery) => delivery.wasTaken && delivery.path === path);
    await waitFor(
      () => taken("/json").length + taken("/slack").length === 4,
      () => JSON.stringify(received),
    );

    assert.deepEqual(
      taken("/json").map(({ headers }) => headers["gemmwatch-event"]),
      ["ping", "alert.open"],
    );
    const { headers, body } = taken("/json")[1];
    const [, time, signature] = headers["gemmwatch-signature"].match(/^t=(\d+),sha256=(\w+)$/);
    assert.equal(
      signature,
      createHmac("sha256", hook.secret).update(`${time}.${body}`).digest("hex"),
    );
    assert.equal(JSON.parse(body).alert.title, "all 12 cases with k=64");
    assert.match(
      JSON.parse(taken("/slack")[1].body).text,
      /is open: all 12 cases.*&lt;!channel&gt;/,
    );
    receiver.close();
  });

  test("a webhook is not tried again before its Retry-After", async () => {
    for (const after of ["7200", new Date(Date.now() + 7200_000).toUTCString()]) {
      const receiver = await startReceiver(429, { "Retry-After": after });
      const { json: hook } = await server.request("POST", "/api/webhooks", { url: receiver.url });
      const waiting = `FROM deliveries WHERE webhook_id = ${hook.id}`;
      await server.waitForSql(`SELECT last_error = 'HTTP 429' ${waiting}`);
      assert.equal(await server.sql(`SELECT due > now() + interval '100 min' ${waiting}`), "t");
      await server.request("DELETE", `/api/webhooks/${hook.id}`);
      receiver.close();
    }
  });

  test("only an admin sees or sets webhooks, and only to web addresses", async () => {
    for (const method of ["GET", "POST"]) {
      assertRefused(
        await server.request(method, "/api/webhooks", undefined, { token: null }),
        401,
        /token/,
      );
    }
    assertRefused(
      await server.request("POST", "/api/webhooks", { url: "not a url" }),
      400,
      /http or https/,
    );
    assert.doesNotMatch((await server.request("GET", "/api/webhooks")).text, /secret|gw_/);
  });
});
