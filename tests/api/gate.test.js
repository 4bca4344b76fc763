import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertClose, gemm } from "../support/documents.js";
import { Project, slowRows, slower } from "../support/project.js";
import { assertRefused, serverForSuite } from "../support/server.js";

describe("the gate", () => {
  const server = serverForSuite();
  async function withHistory(suite, options, length = 20) {
    const project = new Project(server, suite, options);
    await project.advance(length);
    return project;
  }
  const seventh = slower(1.2, (m) => m === 7);

  test("clean runs never fail, and nearly all pass, with noise that the cases share", async () => {
    const project = await withHistory("clean", { sharedNoise: 0.01 });
    const gates = [];
    for (let i = 0; i < 20; i++) {
      gates.push((await project.judge(await project.advance())).gate);
    }
    assert.ok(!gates.includes("fail"));
    assert.ok(gates.filter((gate) => gate === "pass").length >= 18, gates.join());
  });

  test("every case 4% slower fails at once", async () => {
    const project = await withHistory("broad");
    const answer = await project.judge(await project.advance(1, slower(1.04)));
    assert.equal(answer.gate, "fail");
    assertClose(answer.whole_suite.effect, 0.04, 0.15);
    assert.match(answer.gate_reason, /suite as a whole/);
  });

  test("the same 4% does not fail where whole runs vary by that much", async () => {
    const project = await withHistory("wobbly", { sharedNoise: 0.04 });
    assert.equal((await project.judge(await project.advance(1, slower(1.04)))).gate, "pass");
  });

  test("one case 20% slower is a suspect, and a second run that agrees fails it", async () => {
    const project = await withHistory("confirmed");
    const id = await project.advance(1, seventh);
    const first = await project.judge(id);
    assert.deepEqual(
      [first.gate, slowRows(first), first.suspects.map(({ params }) => params.m)],
      ["inconclusive", [7], [7]],
    );
    const { effect, interval, smallest_change: smallest, evidence, reason } = first.rows[6];
    assert.ok(interval[0] < 0.2 && interval[0] > 0 && interval[1] > 0.2 && smallest < 0.1);
    assertClose(effect, 0.2, 0.2);
    assert.equal(evidence, "history");
    assert.match(reason, /% slower, beyond the bound of .*20 earlier runs/);

    await project.measure(project.tip, { ...seventh, cases: [7] });
    for (const answer of [await project.judge(id), await project.judge()]) {
      assert.deepEqual([answer.gate, slowRows(answer), answer.suspects], ["fail", [7], []]);
    }
  });

  test("a pass says what it could have missed", async () => {
    const project = await withHistory("rough", { noise: 0.04, caseCount: 10 });
    const rough = await project.judge(await project.advance());
    const blind = rough.rows.map((row) => row.smallest_change).filter((change) => change > 0.1);
    const [, count, percent] = rough.gate_reason.match(/though (\d+) could .* about (\d+)% slower/);
    assert.deepEqual([rough.gate, Number(count)], ["pass", blind.length]);
    assertClose(percent / 100, blind.sort((a, b) => a - b)[Math.floor(blind.length / 2)], 0.05);

    const quiet = await withHistory("quiet", { caseCount: 10 });
    assert.doesNotMatch((await quiet.judge(await quiet.advance())).gate_reason, /unnoticed/);
  });

  test("a second run that disagrees clears the suspect, though the first's figure stands", async () => {
    const project = await withHistory("cleared");
    const id = await project.advance(1, seventh);
    await project.measure(
      project.tip,
      slower(1.2, (m) => m === 8),
    );
    const answer = await project.judge(id);
    assert.deepEqual([answer.gate, (await project.judge()).gate], ["pass", "pass"]);
    assertClose(answer.rows[6].speedup, 1 / 1.2, 0.04);
    assert.match(answer.rows[6].reason, /slower in 1 of 2 runs/);
  });

  test("a wrong answer fails, also in a rerun, and a missing case does not pass", async () => {
    const project = await withHistory("wrong", { caseCount: 3 }, 6);
    const id = await project.advance(1, { cases: [1, 2] });
    const partial = await project.judge(id);
    assert.deepEqual([partial.gate, partial.rows[2].verdict], ["inconclusive", "missing"]);
    assert.match(partial.gate_reason, /1 of 3 cases missing.*m=3 /);
    await project.measure(project.tip, {
      results: [gemm(1, 100), gemm(1, 100, { config: "other", check: "failed", reason: "NaN" })],
    });
    assert.equal((await project.judge(id)).gate, "fail");
  });

  test("a short history is called weak, and cannot fail a run", async () => {
    const project = await withHistory("short", { caseCount: 10 }, 2);
    const id = await project.advance(1, slower(1.5));
    await project.measure(project.tip, slower(1.5));
    const answer = await project.judge(id);
    assert.equal(answer.gate, "inconclusive");
    assert.match(answer.rows[0].reason, /weak evidence/);
  });

  test("pull requests stay out of the history, and are judged from where they branched", async () => {
    const project = await withHistory("branches", { caseCount: 1 }, 10);
    await project.advance(10, slower(0.5));
    for (let i = 0; i < 10; i++) {
      await project.measure(21, { ...slower(9), commit: `pr${i}`, branch: "topic" });
    }
    const levelUs = async (id) => (await project.judge(id)).rows[0].baseline.time_s * 1e6;
    assertClose(
      await levelUs(await project.measure(11, { commit: "old-pr", branch: "topic" })),
      100,
      0.03,
    );
    assertClose(await levelUs(await project.advance()), 50, 0.03);
  });

  test("results that arrive out of order land in commit order", async () => {
    const project = new Project(server, "shuffled", { caseCount: 1 });
    const ids = {};
    for (const number of [20, 14, 3, 17, 1, 12, 9, 19, 5, 15, 7, 11, 2, 18, 8, 13, 4, 16, 10, 6]) {
      ids[number] = await project.measure(number, slower(number >= 12 ? 1.3 : 1));
    }
    const culprit = await project.judge(ids[12]);
    assert.match(culprit.baseline.description, /history of 11 runs; the last: .*c011/);
    assert.deepEqual([slowRows(culprit), slowRows(await project.judge(ids[20]))], [[1], []]);
    const { changes } = await server.get("/api/changes", { suite: "shuffled" });
    assert.deepEqual(
      changes.map(({ before, after, verdict }) => [before.run, after.run, verdict]),
      [[ids[11], ids[12], "slower"]],
    );
  });

  test("a node uses its own history once it has enough, and a new driver does not end it", async () => {
    const project = new Project(server, "nodes", { caseCount: 1 });
    await project.advance(6, { node: "slow", ...slower(2), env: { driver: "1" } });
    await project.advance(12, { node: "quick", env: { driver: "1" } });
    const own = await project.judge(
      await project.advance(1, { node: "slow", ...slower(2), env: { driver: "2" } }),
    );
    assert.deepEqual(
      [own.gate, own.env_changes],
      ["pass", [{ name: "driver", baseline: "1", candidate: "2" }]],
    );
    assert.match(own.baseline.reason, /its own node/);
    const newcomer = await project.judge(await project.advance(1, { node: "new" }));
    assert.match(newcomer.baseline.reason, /every node/);
    assert.deepEqual([newcomer.gate, newcomer.rows[0].evidence], ["pass", "history"]);
  });

  test("another node's run is no rerun, and one from before an upgrade clears nothing", async () => {
    const project = new Project(server, "fleet", { caseCount: 10 });
    const everywhere = async () => {
      const id = await project.advance(1, { node: "a" });
      await project.measure(project.tip, { node: "b", ...slower(1.1) });
      await project.measure(project.tip, { node: "c", ...slower(1.1) });
      return id;
    };
    for (let i = 0; i < 12; i++) {
      await everywhere();
    }
    assert.equal((await project.judge(await everywhere())).gate, "pass");
    assert.equal((await project.judge()).gate, "pass");
    const upgraded = await project.measure(project.tip, {
      node: "a",
      env: { driver: "2" },
      ...slower(1.3),
    });
    assert.equal((await project.judge(upgraded)).gate, "fail");
  });

  test("old spikes do not hide what two runs agree on", async () => {
    const project = await withHistory("spiky", {}, 10);
    for (let i = 0; i < 2; i++) {
      await project.advance(1, slower(1.3));
      await project.advance(8);
    }
    const id = await project.advance(1, seventh);
    await project.measure(project.tip, seventh);
    assert.deepEqual(slowRows(await project.judge(id)), [7]);
  });

  test("a pull request is not blamed for what its base already had", async () => {
    const project = await withHistory("inherited", { caseCount: 10 });
    await project.advance(1, seventh);
    const request = { ...seventh, commit: "innocent", branch: "topic" };
    await project.measure(22, request);
    const answer = await project.judge(await project.measure(22, request));
    assert.equal(answer.gate, "inconclusive");
    assert.match(answer.gate_reason, /already so before/);
  });

  test("a base behind hundreds of newer runs is still found", async () => {
    const project = await withHistory("long", { caseCount: 1 }, 12);
    await project.advance(210, slower(0.8));
    const answer = await project.judge(
      await project.measure(13, { commit: "old-base", branch: "topic" }),
    );
    assert.deepEqual([answer.gate, answer.rows[0].evidence], ["pass", "history"]);
  });

  test("shards make one suite, and miss nothing that a sibling has", async () => {
    const project = new Project(server, "shards");
    const inShards = async (options) => {
      project.tip++;
      let id;
      for (const first of [1, 11, 21]) {
        id = await project.measure(project.tip, {
          ...options,
          cases: Array.from({ length: 10 }, (_, i) => first + i),
        });
      }
      return id;
    };
    for (let i = 0; i < 15; i++) {
      await inShards();
    }
    const id = await inShards(slower(1.04));
    assert.equal((await project.judge()).gate, "fail");
    assert.equal((await project.judge(id)).summary.verdicts.missing, 0);
  });

  test("configurations posted as separate runs are not each other's noise", async () => {
    const project = new Project(server, "configs", { caseCount: 10 });
    const post = (config, factor) => {
      const document = project.document(project.tip, slower(factor));
      return server.post({
        ...document,
        results: document.results.map((result) => ({ ...result, config })),
      });
    };
    let slowId;
    for (let i = 0; i < 12; i++) {
      project.tip++;
      await post("fast", 1);
      slowId = await post("slow", 1.5);
    }
    assert.equal((await project.judge(slowId)).gate, "pass");
    project.tip++;
    assert.equal((await project.judge(await post("fast", 1.3))).gate, "fail");
  });

  test("a throughput that drops to zero is confirmed like any regression", async () => {
    const project = new Project(server, "zero");
    const rate = (value) => ({
      results: [{ op: "serve", metric: "rate", unit: "1/s", better: "higher", value }],
    });
    await project.advance(8, rate(100));
    const id = await project.advance(1, rate(0));
    assert.equal((await project.judge(id)).gate, "inconclusive");
    await project.measure(project.tip, rate(0));
    assert.equal((await project.judge(id)).gate, "fail");
  });

  test("cases that a pin lacks are judged against their history", async () => {
    const project = new Project(server, "partial-pin", { caseCount: 8 });
    await server.request("POST", "/api/pins", { run: await project.advance(1, { cases: [1] }) });
    await project.advance(12);
    assert.deepEqual(slowRows(await project.judge(await project.advance(1, seventh))), [7]);
  });

  test("a pin catches the drift that a history follows", async () => {
    const project = await withHistory("drift", { caseCount: 10, noise: 0.002 }, 10);
    const pinned = await project.advance();
    let id;
    for (let step = 1; step <= 40; step++) {
      id = await project.advance(1, slower(1.002 ** step));
    }
    assert.equal((await project.judge(id)).gate, "pass");
    assert.equal((await server.request("POST", "/api/pins", { run: pinned })).status, 201);
    const answer = await project.judge(id);
    assert.deepEqual([answer.gate, answer.baseline.runs[0].id], ["fail", pinned]);
    assert.match(answer.baseline.reason, /pinned/);
    await server.request("DELETE", `/api/pins/${pinned}`);
    assert.equal((await project.judge(id)).gate, "pass");
    assertRefused(await server.request("POST", "/api/pins", { run: 999999 }), 404, /no run/);
  });

  test("a case's threshold overrides its suite's", async () => {
    const project = await withHistory("thresholds", { caseCount: 3 });
    const id = await project.advance(1, slower(1.2));
    const set = (body) =>
      server.request("POST", "/api/thresholds", { suite: "thresholds", ...body });
    await set({ threshold: "30%" });
    await set({ threshold: 0.1, cases: "m:2" });
    assert.deepEqual(slowRows(await project.judge(id)), [2]);
    await set({ threshold: null });
    assert.deepEqual(slowRows(await project.judge(id)), [1, 2, 3]);
    assertRefused(await set({ threshold: 5 }), 400, /threshold/);
    assertRefused(await set({ threshold: "5%", cases: "node:a" }), 400, /cases/);
  });

  test("the reports lead with the verdict and say how to reproduce it", async () => {
    const project = await withHistory("reports", { caseCount: 900 }, 8);
    const id = await project.advance(1, { ...slower(1.5), env: { backend: "./my lib.so" } });
    const markdown = await project.judge(id, { format: "markdown" });
    assert.ok(markdown.startsWith("## Gate: fail\n"));
    assert.ok(
      markdown.length < 65536 &&
        markdown.includes("20 of 900 rows") &&
        markdown.endsWith("</details>\n"),
    );
    assert.match(
      markdown,
      /^ {6}gemmwatch run --no-submit --backend '\.\/my lib\.so' --case 'op:gemm,dtype:bf16,k:\d+,m:\d+,n:1000,pass:fwd'$/m,
    );
    const junit = await project.judge(id, { format: "junit" });
    assert.match(junit, /<testsuite name="reports" tests="901" failures="901"/);
  });

  test("the command to reproduce keeps the tuning, the cache and the device", async () => {
    const project = await withHistory("conditions", { caseCount: 1 }, 1);
    const run = project.document(2, { env: { backend: "cuda", cache: "warm" }, device_index: 3 });
    Object.assign(run.results[0], { config: "tuned", check: "failed", reason: "wrong" });
    const markdown = await project.judge(await server.post(run), { format: "markdown" });
    assert.match(markdown, /gemmwatch run .* --tune --warm --device 3$/m);
  });
});
