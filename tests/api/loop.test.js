import assert from "node:assert/strict";
import { createHash, randomUUID } from "node:crypto";
import { describe, test } from "node:test";
import { ScriptedAgent, waitAt } from "../support/agent-protocol.js";
import { gemm } from "../support/documents.js";
import { waitFor } from "../support/programs.js";
import { seededNormal } from "../support/project.js";
import { serverForSuite } from "../support/server.js";

/** Commits 0 to 32 of an invented kernel, and an agent that "measures" them by a test's rule. */
class Story {
  jobs = [];
  normal = seededNormal(1);

  /** `factor` gives the slowdown of a commit's nth run, or null if it does not build. */
  constructor(server, name, factor, { checks_out = true, caseCount = 4, slowCount = 2 } = {}) {
    const recipes = [{ name, impl: name, backend: "cuda", checks_out, imports: true }];
    this.agent = new ScriptedAgent(server, name, { recipes });
    this.commits = Array.from({ length: 33 }, (_, i) =>
      createHash("sha1")
        .update(name + i)
        .digest("hex"),
    );
    this.runCounts = this.commits.map(() => 0);
    this.sizes = Array.from({ length: caseCount }, (_, i) => i + 1);
    Object.assign(this, { server, name, factor, checks_out, slowCount });
  }

  run(number, sizes = this.sizes) {
    const factor = this.factor(number, this.runCounts[number]++);
    const time = (m) => 100 * (m <= this.slowCount ? factor : 1) * (1 + 0.002 * this.normal());
    const code = {
      commit: this.commits[number],
      ancestry: this.commits.slice(0, number).reverse(),
    };
    const place = { key: randomUUID(), suite: this.name, impl: this.name, node: this.name };
    return (
      factor && {
        ...place,
        env: this.env,
        ...(this.checks_out && code),
        results: sizes.map((m) => gemm(m, time(m))),
      }
    );
  }

  /** Gives the id of the last commit's run. */
  async begin(historyRuns = 8, fields = {}) {
    for (let i = 0; i < historyRuns; i++) {
      await this.server.post(this.run(0));
    }
    await this.agent.register();
    this.runId = await this.server.post({ ...this.run(32), ...fields });
    return this;
  }

  async work() {
    const claim = await this.agent.claim();
    if (!claim) {
      return;
    }
    const { commit, baseline, repeats, cases } = claim.job;
    const numberOf = (hash) => (hash ? this.commits.indexOf(hash) : 32);
    const sizes = cases.map(({ params }) => params.m);
    const measure = (hash) =>
      Array.from({ length: repeats }, () => this.run(numberOf(hash), sizes));
    const report = { runs: measure(commit), baseline_runs: baseline ? measure(baseline) : [] };
    this.jobs.push({ commit: numberOf(commit), baseline: baseline && numberOf(baseline), sizes });
    const isBuilt = [...report.runs, ...report.baseline_runs].every(Boolean);
    await this.agent.report(
      claim,
      isBuilt ? report : { outcome: "build_failed", error: "no build" },
    );
  }

  workUntil(find) {
    return waitFor(
      async () => (await find()) || this.work(),
      () => JSON.stringify(this.jobs),
    );
  }

  confirmation() {
    return this.workUntil(async () => {
      const found = await this.server.get(`/api/confirmations/${this.runId}`);
      return !["pending", "rerunning"].includes(found.state) && found;
    });
  }

  async alerts() {
    await waitFor(
      async () => (await this.server.sql("SELECT count(*) FROM pending_scans")) === "0",
      () => "scans",
    );
    return (await this.server.get("/api/alerts", { suite: this.name })).alerts;
  }

  /** The story's only alert, once its bisection has ended, with commits as their numbers. */
  async bisected() {
    await this.workUntil(async () => {
      const { alerts } = await this.server.get("/api/alerts", { suite: this.name });
      return alerts.some(({ bisection }) => !/pending|running/.test(bisection?.state ?? "pending"));
    });
    const [alert, ...others] = await this.alerts();
    assert.deepEqual(others, []);
    const range = [alert.last_good, alert.first_bad].map(({ commit }) =>
      this.commits.indexOf(commit),
    );
    const steps = Object.fromEntries(alert.bisection.steps.map((step) => [step.position, step]));
    return { alert, steps, ending: [alert.bisection.state, ...range] };
  }
}

describe("the loop", { concurrency: true }, () => {
  const server = serverForSuite();
  const noise = (nth) => [1, 1.01, 1.11, 1.03, 1.06][nth % 5];
  const from = (culprit) => (number) => (number >= culprit ? 1.3 : 1);

  test("reruns only the suspects, in turn with the baseline, and then bisects", async () => {
    const story = await new Story(server, "plain", from(11)).begin();
    const { state, gate, rounds } = await story.confirmation();
    assert.deepEqual([state, gate, rounds], ["confirmed", "fail", 1]);
    assert.deepEqual(story.jobs[0], { commit: 32, baseline: 0, sizes: [1, 2] });
    const { alert, steps, ending } = await story.bisected();
    assert.deepEqual(ending, ["found", 10, 11]);
    assert.deepEqual(
      story.jobs.slice(1).map(({ commit }) => commit),
      [32, 16, 8, 12, 10, 11, 11],
    );
    assert.deepEqual(
      [steps[10].outcome, steps[11].outcome, steps[11].runs.length],
      ["good", "bad", 4],
    );
    assert.deepEqual([alert.state, alert.confirmation.state], ["open", "confirmed"]);
    assert.deepEqual([alert.cause.kind, alert.origin], ["code", "measured"]);
    const newest = await server.compare({ suite: "plain" });
    assert.equal(newest.candidate.runs[0].commit, story.commits[32]);
    const culprit = await server.compare({ candidate: `run:${alert.first_bad.run}` });
    assert.deepEqual([culprit.gate, newest.gate], ["fail", "pass"]);
  });

  test("a spike is cleared, and raises no alert", async () => {
    const story = await new Story(server, "spike", (number, nth) =>
      number === 32 && nth === 0 ? 1.3 : 1,
    ).begin();
    const { state, gate } = await story.confirmation();
    assert.deepEqual([state, gate, await story.alerts()], ["cleared", "pass", []]);
  });

  test("reruns make up for a history of one run", async () => {
    const story = await new Story(server, "young", from(32)).begin(1);
    assert.deepEqual((await story.bisected()).ending, ["found", 31, 32]);
  });

  test("a short and noisy history does not clear what is slower in every turn", async () => {
    const factor = (number, nth) => (number >= 6 ? 1.4 : 1) * noise(nth);
    const story = await new Story(server, "rough", factor).begin(1);
    const { state, gate } = await story.confirmation();
    assert.deepEqual([state, gate], ["confirmed", "fail"]);
    assert.deepEqual((await story.bisected()).ending, ["found", 5, 6]);
  });

  test("nor a slowdown within its first bound, which more turns then narrow", async () => {
    const factor = (number, nth) => (number === 32 ? 1.15 : noise(nth));
    const story = await new Story(server, "wild", factor).begin(1);
    const { state, gate, rounds } = await story.confirmation();
    assert.deepEqual([state, gate], ["confirmed", "fail"]);
    assert.ok(rounds > 1);
  });

  test("one disturbed run of the baseline does not end the reruns", async () => {
    const factor = (number, nth) => (number === 32 || nth === 31 ? 1.3 : 1);
    const story = await new Story(server, "jolt", factor).begin(30);
    const { state, rounds } = await story.confirmation();
    assert.deepEqual([state, rounds], ["confirmed", 2]);
  });

  test("a node that has become slower is not blamed on the commit", async () => {
    const story = await new Story(server, "node", (number, nth) =>
      number > 0 || nth >= 8 ? 1.3 : 1,
    ).begin();
    assert.equal((await story.confirmation()).state, "cleared");
  });

  test("a noisy step is repeated, and one that was slow by chance is put right", async () => {
    const isDisturbed = (number, nth) => (number === 16 && nth === 0) || (number === 20 && nth < 2);
    const factor = (number, nth) => (isDisturbed(number, nth) ? 1.3 : from(23)(number));
    const { steps, ending } = await (await new Story(server, "noisy", factor).begin()).bisected();
    assert.deepEqual(ending, ["found", 22, 23]);
    assert.deepEqual(
      [steps[16].outcome, steps[16].runs.length, steps[20].outcome],
      ["good", 8, "good"],
    );
  });

  test("commits that do not build are skipped, which may leave a range", async () => {
    const factor = (number) => ([16, 19, 20].includes(number) ? null : from(20)(number));
    const { steps, ending } = await (await new Story(server, "broken", factor).begin()).bisected();
    assert.deepEqual(ending, ["narrowed", 18, 21]);
    assert.equal(steps[16].outcome, "skipped");
    assert.match(steps[16].reason, /^job \d+ could not build or run it$/);
  });

  test("an alert with more cases than are bisected stays one alert", async () => {
    const story = await new Story(server, "wide", from(1), {
      caseCount: 40,
      slowCount: 14,
    }).begin();
    const { alert, ending } = await story.bisected();
    assert.deepEqual(
      [ending, alert.cases.length, story.jobs.at(-1).sizes.length],
      [["found", 0, 1], 14, 10],
    );
  });

  test("blames no commit when the good one has become as slow", async () => {
    const story = await new Story(server, "drift", (number, nth) =>
      number > 0 || nth >= 10 ? 1.3 : 1,
    ).begin();
    await story.confirmation();
    const [{ id }] = await story.alerts();
    const { bisection, cause } = await story.workUntil(async () => {
      const alert = await server.get(`/api/alerts/${id}`);
      return alert.bisection.reason && alert;
    });
    assert.deepEqual([bisection.state, bisection.commits_left], ["not_reproduced", 32]);
    assert.notEqual(cause.kind, "code");
  });

  test("a rerun by another method clears nothing", async () => {
    const story = await new Story(server, "warmed", (number, nth) =>
      number === 32 && nth === 0 ? 1.3 : 1,
    ).begin();
    story.env = { cache: "warm" };
    const { state, gate, reason } = await story.confirmation();
    assert.deepEqual([state, gate], ["unresolved", "inconclusive"]);
    assert.match(reason, /another method/);
  });

  test("an agent that has changed its method stops a bisection", async () => {
    const story = await new Story(server, "upgraded", from(5)).begin();
    await story.confirmation();
    story.env = { timer: "events" };
    const { alert, ending } = await story.bisected();
    assert.deepEqual(ending, ["stopped", 0, 32]);
    assert.match(alert.bisection.reason, /another method/);
  });

  test("marking the alert as expected stops its bisection", async () => {
    const story = await new Story(server, "accepted", from(5)).begin();
    await story.confirmation();
    const path = `/api/alerts/${(await story.alerts())[0].id}`;
    const queue = "/api/jobs?node=accepted&state=queued";
    const [step] = (await waitAt(server, queue, ({ jobs }) => jobs.length > 0)).jobs;
    await server.request("PATCH", path, { state: "expected" });
    await waitAt(server, path, (alert) => alert.bisection.state === "stopped");
    assert.equal((await server.get(`/api/jobs/${step.id}`)).state, "cancelled");
  });

  test("a branch is confirmed but raises no alert", async () => {
    const story = await new Story(server, "branch", from(32)).begin(8, { branch: "topic" });
    const { gate, jobs } = await story.confirmation();
    assert.deepEqual([gate, await story.alerts()], ["fail", []]);
    const rerun = await server.get(`/api/jobs/${jobs[0]}`);
    const branchOf = async (id) => (await server.get(`/api/runs/${id}`)).branch;
    assert.deepEqual(
      [await branchOf(rerun.run), await branchOf(rerun.baseline_runs[0])],
      ["topic", undefined],
    );
  });

  test("with no checkout, the suspects get another chance after a pause", async () => {
    const factor = (number, nth) => (number === 32 && nth < 2 ? 1.3 : 1);
    const story = await new Story(server, "installed", factor, { checks_out: false }).begin();
    const path = `/api/confirmations/${story.runId}`;
    for (const [round, pauseS] of [
      [2, 5],
      [3, 20],
    ]) {
      await story.workUntil(async () => (await server.get(path)).rounds === round);
      await server.sql(
        `INSERT INTO pending_scans SELECT id, stream_id FROM runs WHERE id = ${story.runId} ON CONFLICT DO NOTHING`,
      );
      assert.deepEqual(await story.alerts(), []);
      const pause = `not_before = created + interval '${pauseS} s'`;
      assert.equal(
        await server.sql(`UPDATE jobs SET not_before = now() WHERE ${pause}`),
        "UPDATE 1",
      );
    }
    const { state, rounds } = await story.confirmation();
    assert.deepEqual(await story.alerts(), []);
    assert.deepEqual([state, rounds, story.jobs[0].baseline], ["cleared", 3, undefined]);
  });

  test("a backend repeats a posted run only where it would measure the same thing", async () => {
    const devices = [{ backend: "cuda", index: 0, model: "G", env: { driver: "2" } }];
    const agent = new ScriptedAgent(server, "bare", { devices });
    const post = (timeUs, { env, config = "default", ...fields } = {}) =>
      server.post({
        ...{ key: randomUUID(), suite: "bare", impl: "cuda", device: "G", node: "bare" },
        env: { backend: "cuda", driver: "2", ...env },
        results: [gemm(1, timeUs, { config })],
        ...fields,
      });
    for (let i = 0; i < 8; i++) {
      await post(100);
    }
    await agent.register();
    const unlike = [
      { env: { driver: "1" } },
      { env: { cache: "warm" } },
      { config: "tuned" },
      { dirty: true },
    ];
    for (const [i, fields] of unlike.entries()) {
      await post(200 + 100 * i, { ...fields, branch: "topic" });
    }
    const runId = await post(10_000);
    const { id, job } = await agent.nextClaim();
    assert.deepEqual([job.backend, job.recipe, job.cases.length], ["cuda", undefined, 1]);
    const { jobs } = await server.get("/api/jobs", { node: "bare" });
    assert.deepEqual(
      jobs.map((found) => [found.id, found.confirms]),
      [[id, runId]],
    );
  });

  test("reruns can be called off", async () => {
    const story = await new Story(server, "own", from(32)).begin();
    const path = `/api/confirmations/${story.runId}`;
    const { jobs } = await waitAt(server, path, ({ state }) => state === "rerunning");
    assert.equal((await server.request("POST", `${path}/cancel`)).json.cancelled, true);
    assert.equal((await server.get(`/api/jobs/${jobs[0]}`)).state, "cancelled");
  });
});
