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
