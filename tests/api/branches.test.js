import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { Project, slower } from "../support/project.js";
import { serverForSuite } from "../support/server.js";

// In each, the main branch slows down after commit 20, and a branch that left it there does too.
describe("where a branch left the main one", () => {
  const server = serverForSuite();
  const slow = slower(1.25);
  const newProject = (suite) => new Project(server, suite, { caseCount: 4 });
  const lineFrom = (project, tip) => Array.from({ length: tip }, (_, i) => project.commit(tip - i));

  async function assertJudgedBy(runCount, project, options = {}) {
    const branch = { ...slow, branch: "pr", commit: project.commit(999), ...options };
    await project.measure(21, branch);
    const answer = await project.judge(await project.measure(21, branch));
    assert.match(answer.baseline.description, new RegExp(`history of ${runCount} runs`));
    assert.equal(answer.gate, "fail");
  }

  describe("is found beyond the newest runs", () => {
    const project = newProject("far");

    test("past the branch's own commits", async () => {
      await project.advance(20);
      await project.advance(205, slow);
      const first = project.commit(901);
      await assertJudgedBy(20, project, { commit: first });
      const ancestry = [first, ...lineFrom(project, 20)];
      await assertJudgedBy(20, project, { commit: project.commit(902), ancestry });
    });

    for (const [i, [name, fields]] of Object.entries({
      "another suite": { suite: "other" },
      "a patched tree": { dirty: true },
      "another node": { node: "elsewhere" },
    }).entries()) {
      test(`past a commit that only ${name} measured`, async () => {
        const between = project.commit(910 + i);
        await project.measure(21, { commit: between, ...fields });
        const ancestry = [between, ...lineFrom(project, 20)];
        await assertJudgedBy(20, project, { commit: project.commit(920 + i), ancestry });
      });
    }

    test("when that commit has since been measured again", async () => {
      await project.measure(20);
      await assertJudgedBy(21, project);
    });
  });

  test("is found for a commit whose ancestry starts with itself", async () => {
    const project = newProject("itself");
    await project.advance(20);
    await project.advance(205, slow);
    const hash = "a1b2c3d".padEnd(40, "e");
    const ancestry = [hash, ...lineFrom(project, 20)];
    await assertJudgedBy(20, project, { commit: hash.slice(0, 7), ancestry });
  });

  test("is found for a suite in shards", async () => {
    const project = newProject("shards");
    const measureShards = async (number, options) => {
      let id;
      for (let m = 1; m <= 10; m++) {
        id = await project.measure(number, { ...options, cases: [m] });
      }
      return id;
    };
    for (let number = 1; number <= 43; number++) {
      await measureShards(number, number > 22 ? slow : {});
    }
    const first = { ...slow, branch: "pr", commit: project.commit(901) };
    const ancestry = [first.commit, ...lineFrom(project, 22)];
    await measureShards(23, first);
    await measureShards(23, { ...first, commit: project.commit(902), ancestry });
    const id = await measureShards(23, { ...first, commit: project.commit(902), ancestry });
    const answer = await project.judge(id);
    assert.equal(answer.rows[0].baseline.run_count, 22);
    assert.equal(answer.gate, "fail");
  });

  test("is found among other nodes' runs, for a node that came later", async () => {
    const project = newProject("newcomer");
    await project.advance(20, { node: "old" });
    await project.advance(10, { ...slow, node: "new" });
    await assertJudgedBy(20, project, { node: "new" });
  });

  test("is taken to be the node's newest run, without ancestry", async () => {
    const project = newProject("unknown");
    await project.advance(20, { ...slow, node: "old" });
    await project.advance(10, { node: "new" });
    await assertJudgedBy(10, project, { node: "new", ancestry: [] });
  });
});

describe("long-lived branches", () => {
  const server = serverForSuite();
  const newProject = (suite) => new Project(server, suite, { caseCount: 4, noise: 0.003 });
  const slow = slower(1.5);
  const noAncestry = { ancestry: [] };

  async function gateOf(project, number, options) {
    await project.measure(number, options);
    return (await project.judge(await project.measure(number, options))).gate;
  }

  async function alertsOf({ suite }) {
    await server.waitForSql("SELECT count(*) = 0 FROM pending_scans");
    const { alerts } = await server.get("/api/alerts", { suite });
    return alerts.map(({ branch, state }) => `${branch} ${state}`);
  }

  /** Commits from 100 on, of a branch that left the main one at `forkNumber`. */
  const onFork = (project, forkNumber, number, fields) => ({
    ancestry: [
      ...Array.from({ length: number - 100 }, (_, i) => project.commit(number - 1 - i)),
      ...Array.from({ length: forkNumber }, (_, i) => project.commit(forkNumber - i)),
    ],
    ...fields,
  });

  for (const main of ["main", "master", undefined]) {
    test(`a slower develop hides no regression on ${main ?? "runs with no branch"}`, async () => {
      const project = newProject(`apart-${main}`);
      for (let i = 0; i < 10; i++) {
        await project.advance(1, { ...noAncestry, branch: main });
        await project.advance(2, { ...noAncestry, ...slow, branch: "develop" });
      }
      assert.equal((await project.judge()).candidate.runs[0].branch, main);
      assert.equal(
        await gateOf(project, 40, { ...noAncestry, ...slow, branch: "develop" }),
        "pass",
      );
      const pull = { ...noAncestry, ...slow, branch: "pr" };
      assert.equal(await gateOf(project, 41, { ...pull, target_branch: "develop" }), "pass");
      assert.equal(await gateOf(project, 42, pull), "fail");
      assert.equal(await gateOf(project, 43, { ...noAncestry, ...slow, branch: main }), "fail");
    });
  }

  test("a new branch inherits a history, but not its alerts, and keeps its own", async () => {
    const project = newProject("fork");
    await project.advance(10, { branch: "main" });
    await project.advance(8, { ...slower(1.4, (m) => m === 1), branch: "main" });
    assert.deepEqual(await alertsOf(project), ["main open"]);
    await project.advance(70, { ...slower(0.5), branch: "main" });

    const release = { branch: "release", target_branch: "release" };
    const asForked = slower(1.4, (m) => m === 1);
    const first = await project.measure(100, onFork(project, 18, 100, { ...asForked, ...release }));
    const answer = await project.judge(first);
    assert.equal(answer.gate, "pass");
    assert.match(answer.baseline.description, /history of 18 runs/);

    const slowed = slower(1.4, (m) => m <= 2);
    for (const number of [101, 102]) {
      await project.measure(number, onFork(project, 18, number, { ...slowed, branch: "release" }));
    }
    await project.advance(3, { ...slower(0.5), branch: "main" });
    assert.deepEqual(await alertsOf(project), ["release open", "main resolved"]);

    const topic = onFork(project, 18, 103, { ...slowed, branch: "topic" });
    const { gate, baseline } = await project.judge(await project.measure(103, topic));
    assert.deepEqual([gate, baseline.runs[0].branch], ["pass", "release"]);
  });

  test("the default branch is the one that runs say it is", async () => {
    const project = newProject("trunk");
    const trunk = { ...noAncestry, branch: "trunk", default_branch: "trunk" };
    const last = await project.advance(8, trunk);
    await project.advance(8, { ...noAncestry, ...slow, branch: "main" });
    assert.equal((await project.judge()).candidate.runs[0].id, last);
    const { places } = await server.get("/api/overview", { suite: "trunk" });
    assert.equal(places[0].run.id, last);
    const { entries } = await server.get("/api/tuning", { impl: "trunk" });
    assert.deepEqual([...new Set(entries.map(({ run }) => run))], [last]);
    assert.equal(await gateOf(project, 20, { ...noAncestry, ...slow, branch: "pr" }), "fail");
  });

  test("an old clone's topic does not take the default back", async () => {
    const project = newProject("stale");
    const last = await project.advance(3, { branch: "trunk", default_branch: "trunk" });
    await project.measure(9, { branch: "topic", default_branch: "master" });
    assert.equal((await project.judge()).candidate.runs[0].id, last);
  });

  test("master's history and alerts go on when it is renamed to main", async () => {
    const project = newProject("renamed");
    await project.advance(8, { ...noAncestry, branch: "master" });
    await project.advance(3, { ...noAncestry, ...slow, branch: "master" });
    assert.deepEqual(await alertsOf(project), ["master open"]);
    await project.advance(3, { ...noAncestry, branch: "main" });
    assert.deepEqual(await alertsOf(project), ["master resolved"]);
  });

  test("a topic judges what is stacked on it, and is still judged against main", async () => {
    const project = newProject("stacked");
    await project.advance(8);
    const topic = (number) => onFork(project, 8, number, { ...slow, branch: "release-notes" });
    for (const number of [100, 101, 102]) {
      assert.equal(await gateOf(project, number, topic(number)), "fail");
    }
    const stacked = { ...topic(103), branch: "2/merge", target_branch: "release-notes" };
    assert.equal(await gateOf(project, 103, stacked), "pass");
    assert.equal(await gateOf(project, 104, topic(104)), "fail");
    assert.deepEqual(await alertsOf(project), []);

    const unmeasured = { ...stacked, target_branch: "other", merge_base: project.commit(102) };
    assert.equal(await gateOf(project, 105, { ...unmeasured, ...slower(1) }), "inconclusive");
  });

  test("a branch that has merged main is judged from that merge, however far back", async () => {
    const project = newProject("merged");
    await project.advance(8);
    await project.advance(3, slower(0.5));
    await project.advance(70, slower(0.3));
    const merged = (number, fields) =>
      onFork(project, 8, number, { branch: "pr", merge_base: project.commit(11), ...fields });
    assert.equal(await gateOf(project, 100, merged(100, slower(0.5))), "pass");
    assert.equal(await gateOf(project, 101, merged(101, slower(0.7))), "fail");
  });

  test("a shallow run is judged only where an ancestor of it was measured", async () => {
    const project = newProject("shallow");
    await project.advance(8);
    await project.advance(8, slower(0.5));
    const judge = async (number, ancestry) =>
      project.judge(await project.measure(number, { branch: "pr", shallow: true, ancestry }));
    const unplaced = await judge(50, [project.commit(49)]);
    assert.deepEqual([unplaced.gate, unplaced.findings[0].code], ["inconclusive", "shallow"]);
    assert.equal((await judge(51, [project.commit(8)])).gate, "pass");
  });
});
