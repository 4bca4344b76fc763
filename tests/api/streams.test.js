/** Which stored runs are a history, and which is the newest. tests/gate has the verdicts on one. */
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { waitAt } from "../support/agent-protocol.js";
import { assertClose, gemm, onDay } from "../support/documents.js";
import { succeeded } from "../support/programs.js";
import { Project, slower } from "../support/project.js";
import { assertRefused, serverForSuite } from "../support/server.js";

const first = slower(1.4, (m) => m === 1);

describe("streams", { concurrency: true }, () => {
  const server = serverForSuite();
  async function withHistory(suite, length = 12, options = {}) {
    const project = new Project(server, suite, { caseCount: 3, noise: 0.003 });
    await project.advance(length, options);
    return project;
  }
  async function failTwice(project, options = {}) {
    await project.advance(1, { ...first, ...options });
    return project.measure(project.tip, { ...first, ...options });
  }
  const alertsOf = async (suite) => {
    await server.waitForSql(`SELECT NOT EXISTS (
      SELECT FROM pending_scans JOIN streams ON id = stream_id WHERE suite = '${suite}')`);
    return (await server.get("/api/alerts", { suite })).alerts;
  };

  for (const [name, fields] of Object.entries({
    dirty: { dirty: true },
    simulated: { origin: "simulated" },
    "another suite's": { suite: "elsewhere" },
  })) {
    const suite = name.replace(/\W/g, "");

    test(`${name} runs enter no history`, async () => {
      const project = await withHistory(`history-${suite}`);
      await project.advance(8, { ...first, ...fields });
      assert.equal((await project.judge(await failTwice(project))).gate, "fail");
    });

    test(`${name} runs resolve no alert`, async () => {
      const project = await withHistory(`alert-${suite}`);
      await project.advance(3, first);
      await project.advance(8, fields);
      assert.deepEqual(
        (await alertsOf(project.suite)).map(({ state }) => state),
        ["open"],
      );
    });
  }

  test("a simulated run does not stand for a commit that failed", async () => {
    const project = await withHistory("truest", 12, { node: "n" });
    await failTwice(project, { node: "n" });
    await project.measure(project.tip, { node: "n", origin: "simulated" });
    for (const candidate of ["", "node:n", `commit:${project.commit(project.tip)}`]) {
      assert.equal((await project.judge(0, { candidate })).gate, "fail", candidate);
    }
    assert.equal((await server.get("/api/fleet", { suite: "truest" })).origin, "measured");
  });

  test("GPUs that take turns see each other's commits, in the gate and in alerts", async () => {
    const project = new Project(server, "turns", { caseCount: 3, noise: 0.003 });
    const gpu = (index) => ({ node: "n", device_index: index });
    for (let turn = 0; turn < 39; turn++) {
      await project.advance(1, { ...gpu(turn % 5), ...(turn >= 35 && first) });
    }
    assert.equal((await alertsOf("turns"))[0].first_bad.commit, project.commit(36));
    const request = (commit, options) => ({ ...gpu(4), branch: "topic", commit, ...options });
    assert.equal(
      (await project.judge(await project.measure(40, request("a", first)))).gate,
      "pass",
    );
    const worse = request(
      "b",
      slower(1.9, (m) => m === 1),
    );
    await project.measure(40, worse);
    assert.equal((await project.judge(await project.measure(40, worse))).gate, "fail");
  });

  test("shards that each get a new node raise an alert", async () => {
    const project = new Project(server, "hosted", { noise: 0.003 });
    for (let number = 1; number <= 16; number++) {
      for (const m of [1, 2]) {
        await project.measure(number, {
          node: `${number}-${m}`,
          cases: [m],
          ...(number > 12 && first),
        });
      }
    }
    assert.deepEqual(
      (await alertsOf("hosted")).map((alert) => alert.first_bad.commit),
      [project.commit(13)],
    );
  });

  test("a pin that is simulated, or of a slower GPU, hides no slowdown", async () => {
    const project = await withHistory("far-pin", 12, { node: "n", device_index: 0 });
    const id = await failTwice(project, { node: "n", device_index: 0 });
    for (const fields of [{ origin: "simulated" }, { node: "n", device_index: 1 }]) {
      const run = await project.measure(5, { ...slower(1.4), ...fields });
      await server.request("POST", "/api/pins", { run });
      assert.equal((await project.judge(id)).gate, "fail");
    }
  });

  test("of pins that come at once, one remains", async () => {
    const project = new Project(server, "pin-race", { caseCount: 1 });
    for (let round = 0; round < 5; round++) {
      const runs = await Promise.all([..."abcd"].map((node) => project.advance(1, { node })));
      await Promise.all(runs.map((run) => server.request("POST", "/api/pins", { run })));
      const { pins } = await server.get("/api/pins");
      assert.equal(pins.filter(({ suite }) => suite === "pin-race").length, 1);
    }
  });

  test("a commit with more runs than a comparison takes does not pass", async () => {
    const project = await withHistory("crowded", 6, { branch: "main" });
    for (let i = 0; i < 1025; i++) {
      await project.measure(7, { branch: "topic" });
    }
    const { findings } = await project.judge(0, { candidate: "branch:topic" });
    assert.equal(findings[0].code, "too_many_runs");
  });

  test("a patched tree is judged by the clean runs, and never by its own", async () => {
    const project = await withHistory("patched");
    for (let i = 0; i < 7; i++) {
      const id = await project.measure(project.tip, { ...first, dirty: true });
      assert.equal((await project.judge(id)).gate, "inconclusive");
    }
  });

  test("a suite with no history does not borrow another's", async () => {
    const project = await withHistory("lender");
    const id = await project.advance(1, { suite: "borrower" });
    const { findings } = await server.compare({ candidate: `run:${id}` });
    assert.equal(findings[0].code, "no_baseline");
  });

  test("each GPU has its own history, alert and line", async () => {
    const project = new Project(server, "gpus", { caseCount: 3, noise: 0.003 });
    const gpu = (index) => ({ node: "n", device_index: index });
    for (let number = 1; number <= 12; number++) {
      await project.measure(number, { ...gpu(0), ...slower(1.4) });
      await project.measure(number, gpu(1));
    }
    project.tip = 12;
    const id = await failTwice(project, gpu(1));
    await project.measure(13, { ...gpu(0), ...slower(1.4) });
    for (const answer of [await project.judge(id), await project.judge()]) {
      assert.equal(answer.gate, "fail");
    }
    assert.deepEqual(
      (await alertsOf("gpus")).map((alert) => alert.device_index),
      [1],
    );
    const { lines } = await server.get("/api/history", { suite: "gpus", by: "node" });
    assert.deepEqual(
      lines.map(({ name }) => name),
      ["n device 0", "n device 1"],
    );
  });

  test("a rare case keeps its history, however many runs come between", async () => {
    const project = new Project(server, "rare", { caseCount: 2, noise: 0.003 });
    for (let night = 0; night < 6; night++) {
      await project.advance();
      await project.advance(night === 5 ? 130 : 10, { cases: [2], ancestry: [] });
    }
    const answer = await project.judge(await failTwice(project));
    assert.deepEqual([answer.gate, answer.rows[0].baseline.run_count], ["fail", 6]);
    const { lines } = await server.get("/api/history", { suite: "rare", select: "m:1", limit: 20 });
    assert.equal(lines[0].points.length, 8);
  });

  test("a run dated in the future keeps its date, and hides no later one", async () => {
    const post = (timeUs, time) =>
      server.post({ suite: "future", time, results: [gemm(1, timeUs)] });
    const before = await post(100, onDay(1));
    const ahead = await post(100, "2099-01-01T00:00:00Z");
    assert.equal((await server.compare({ suite: "future" })).candidate.runs[0].id, before);
    const newest = await post(300, onDay(2));
    assert.equal((await server.get(`/api/runs/${ahead}`)).time, "2099-01-01T00:00:00Z");
    assert.equal((await server.compare({ suite: "future" })).candidate.runs[0].id, newest);
  });

  for (const [name, options] of Object.entries({ with: {}, without: { ancestry: [] } })) {
    test(`an old commit that is measured again, ${name} ancestry, is not the newest`, async () => {
      const project = await withHistory(`again-${name}`, 70, options);
      await failTwice(project, options);
      for (let i = 0; i < 2; i++) {
        await project.measure(2, { ...options, ...slower(1.4) });
      }
      assert.equal((await project.judge()).gate, "fail");
      assert.equal((await server.compare({ candidate: `suite:${project.suite}` })).gate, "fail");
      const { places } = await server.get("/api/overview", { suite: project.suite });
      assert.equal(places[0].run.commit, project.commit(71));
    });
  }

  test("a long backfill neither becomes the newest nor resolves an alert", async () => {
    const project = new Project(server, "backfill", { caseCount: 1, noise: 0.003 });
    project.tip = 120;
    await project.advance(12);
    await project.advance(3, first);
    assert.equal((await alertsOf("backfill")).length, 1);
    for (let number = 1; number <= 120; number++) {
      await project.measure(number);
      if (number > 100) {
        assert.equal((await alertsOf("backfill")).length, 1);
      }
    }
    assert.equal((await project.judge()).candidate.runs[0].commit, project.commit(135));
    assert.deepEqual(
      (await alertsOf("backfill")).map(({ state }) => state),
      ["open"],
    );
  });

  test("the fleet goes by neither a future date nor an old commit", async () => {
    const project = new Project(server, "fleet", { caseCount: 6, noise: 0.003 });
    const everywhere = async (number, sick) => {
      for (const node of ["a", "b", "c", "d", "e"]) {
        await project.measure(number, { device: "F", node, ...slower(node === sick ? 1.3 : 1) });
      }
    };
    await everywhere(1);
    await project.measure(2, { device: "F", node: "c", time: "2099-01-01T00:00:00Z" });
    await everywhere(2, "c");
    await everywhere(1);
    const fleet = await server.get("/api/fleet", { device: "F" });
    assert.deepEqual(
      fleet.slow_nodes.map(({ node }) => node),
      ["c"],
    );
  });

  for (const fate of ["refused", "deleted"]) {
    test(`a ${fate} run leaves no ancestry behind`, async () => {
      const project = await withHistory(fate, 6, first);
      await project.advance(10);
      await project.measure(16, { key: fate });
      const stray = project.document(17, { ancestry: [project.commit(6)] });
      if (fate === "refused") {
        assertRefused(
          await server.request("POST", "/api/runs", { ...stray, key: fate }),
          409,
          /key/,
        );
      } else {
        await server.request("DELETE", `/api/runs/${await server.post(stray)}`);
      }
      assert.equal((await project.judge(await failTwice(project))).gate, "fail");
    });
  }

  test("ancestry that other runs tell of outlives the run that told it first", async () => {
    const project = new Project(server, "retold", { caseCount: 1 });
    const teller = await project.measure(20);
    await project.measure(25);
    await server.request("DELETE", `/api/runs/${teller}`);
    await project.measure(3, { ancestry: [] });
    assert.equal((await project.judge()).candidate.runs[0].commit, project.commit(25));
  });

  test("a pinned run cannot be deleted, and its pin takes in no other suite", async () => {
    const project = await withHistory("pinned");
    const pinned = await project.advance();
    await project.measure(project.tip, { suite: "warm", ...slower(0.5) });
    await server.request("POST", "/api/pins", { run: pinned });
    const answer = await server.compare({ candidate: `run:${await project.advance()}` });
    assert.deepEqual([answer.gate, answer.baseline.runs.length], ["pass", 1]);

    assertRefused(await server.request("DELETE", `/api/runs/${pinned}`), 409, /pin delete/);
    assert.equal((await server.get(`/api/runs/${pinned}`)).results.length, 3);
    await server.request("DELETE", `/api/pins/${pinned}`);
    assert.equal((await server.request("DELETE", `/api/runs/${pinned}`)).status, 200);
  });

  test("only an admin narrows a gate, by a definition or by accepting a removal", async () => {
    const project = await withHistory("guarded");
    const id = await project.advance(1, { cases: [2, 3] });
    const { token } = (await server.request("POST", "/api/tokens", { name: "ci", scope: "submit" }))
      .json;
    const define = (name, options) =>
      server.request(
        "POST",
        "/api/suites",
        { name, cases: [{ op: "gemm", params: gemm(2).params }] },
        options,
      );
    assertRefused(await define("guarded", { token }), 403, /runs were posted under guarded.*admin/);
    assertRefused(
      await server.request("POST", "/api/removals", { candidate: `run:${id}` }, { token }),
      403,
      /admin/,
    );
    assert.equal((await define("unused", { token })).status, 201);
    assert.equal((await define("guarded")).status, 201);
  });

  test("a removal is accepted by a command, for later commits too, and can be taken back", async () => {
    const project = await withHistory("removed");
    const id = await project.measure(13, { cases: [3], branch: "topic" });
    assert.match(await project.judge(id, { format: "text" }), new RegExp(`removal accept ${id}`));
    await succeeded(server.client(["removal", "accept", `${id}`, "--only", "m:1"]));
    assert.match((await project.judge(id)).gate_reason, /^1 of 2 cases missing.*m=2 /);
    await succeeded(server.client(["removal", "accept", `${id}`]));
    const later = await project.advance(3, { cases: [3] });
    assert.equal((await project.judge(later)).gate, "pass");
    assert.match(
      await succeeded(server.client(["removal", "list", "--suite", "removed"])),
      /"m":2/,
    );

    await succeeded(server.client(["removal", "delete", `${id}`]));
    assert.equal((await project.judge(later)).gate, "inconclusive");
  });

  test("a wrong answer on main raises an alert", async () => {
    const project = await withHistory("wrong", 3);
    await project.advance(1, { results: [gemm(1, null, { check: "failed", reason: "NaN" })] });
    const [{ id, kind, change, first_bad: bad }] = await alertsOf("wrong");
    assert.deepEqual([kind, change, bad.commit], ["failure", null, project.commit(4)]);
    assert.match(await succeeded(server.client(["alert", "show", `${id}`])), /is open: .*failing/);
  });

  test("after a revert, History shows the right level at once", async () => {
    const project = await withHistory("reverted", 20);
    await project.advance(9, first);
    await project.advance();
    const [{ levels }] = (await server.get("/api/history", { suite: "reverted", select: "m:1" }))
      .lines;
    assert.deepEqual(
      levels.map(({ verdict }) => verdict),
      [undefined, "slower", "faster"],
    );
    assertClose(levels[2].level, 100e-6, 0.02);
  });
});

describe("a scan that fails", () => {
  const server = serverForSuite();

  test("is tried again, and loses no other scan", async () => {
    await server.sql("ALTER TABLE alerts ADD CONSTRAINT refuse CHECK (title <> 'doomed')");
    const fail = (op) => server.post({ suite: op, results: [{ op, check: "failed" }] });
    await fail("doomed");
    await fail("sound");
    const suites = async (count) => {
      const { alerts } = await waitAt(
        server,
        "/api/alerts",
        (found) => found.alerts.length === count,
      );
      return alerts.map(({ suite }) => suite);
    };
    assert.deepEqual(await suites(1), ["sound"]);

    await server.sql(
      "ALTER TABLE alerts DROP CONSTRAINT refuse; UPDATE pending_scans SET due = now()",
    );
    assert.deepEqual(await suites(2), ["doomed", "sound"]);
  });
});
