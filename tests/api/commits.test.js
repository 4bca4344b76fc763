import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ROOT } from "../support/programs.js";
import { Project, slowRows, slower } from "../support/project.js";
import { serverForSuite } from "../support/server.js";

describe("a commit's spellings", () => {
  const server = serverForSuite();
  const seventh = slower(1.3, (m) => m === 7);

  /** Its hashes have a letter, as 96% of those of seven digits do. */
  class HashedProject extends Project {
    commit(number) {
      return `a${createHash("sha1").update(`${this.suite} ${number}`).digest("hex").slice(1)}`;
    }

    /** `digits` are those of the commit, and of its ancestors. */
    document(number, { digits = [40, 40], ...options } = {}) {
      const run = super.document(number, options);
      const ancestry = run.ancestry.map((hash) => hash.slice(0, digits[1]));
      return { ...run, commit: run.commit.slice(0, digits[0]), ancestry };
    }
  }
  const newProject = (suite) => new HashedProject(server, suite, { caseCount: 10 });

  for (const spellings of [
    [40, 7],
    [9, 40],
    [7, 8],
  ]) {
    test(`runs under ${spellings.join(" and then ")} digits are of one commit`, async () => {
      const project = newProject(`twice-${spellings.join("-")}`);
      await project.advance(20);
      const ids = [];
      for (const length of spellings) {
        const commit = project.commit(21).slice(0, length);
        ids.push(await project.measure(21, { ...seventh, commit, ancestry: [] }));
        assert.equal((await server.get(`/api/runs/${ids.at(-1)}`)).commit, commit);
      }
      for (const id of [...ids, undefined]) {
        const answer = await project.judge(id);
        assert.deepEqual([answer.gate, slowRows(answer)], ["fail", [7]]);
        assert.match(answer.baseline.description, /history of 20 runs/);
      }
      const { lines } = await server.get("/api/history", { suite: project.suite, select: "m:7" });
      const longest = project.commit(21).slice(0, Math.max(...spellings));
      assert.deepEqual(
        lines[0].points.slice(-2).map(({ commit }) => commit),
        [longest, longest],
      );
    });
  }

  for (const [main, branch] of [
    [
      [7, 7],
      [40, 40],
    ],
    [
      [7, 40],
      [40, 40],
    ],
    [
      [40, 7],
      [9, 9],
    ],
    [
      [7, 7],
      [8, 8],
    ],
  ]) {
    test(`a branch in ${branch} digits leaves a main in ${main} where it did`, async () => {
      const project = newProject(`branch-${main}-${branch}`.replaceAll(",", "-"));
      await project.advance(20, { digits: main });
      await project.advance(10, { ...slower(1.25), digits: main });
      const options = { ...slower(1.25), digits: branch, branch: "pr", commit: project.commit(99) };
      await project.measure(21, options);
      const answer = await project.judge(await project.measure(21, options));
      assert.match(answer.baseline.description, /history of 20 runs/);
      assert.equal(answer.gate, "fail");
    });
  }

  test("a branch finds its place beyond the newest 200 runs, through unmeasured commits", async () => {
    const project = newProject("far");
    await project.advance(18, { digits: [7, 7] });
    project.tip += 2;
    await project.advance(205, { ...slower(1.25), digits: [7, 7] });
    const id = await project.measure(21, { branch: "pr", commit: project.commit(999) });
    assert.match((await project.judge(id)).baseline.description, /history of 18 runs/);
  });

  test("a commit that is measured late keeps its place when it is spelled out", async () => {
    const project = newProject("late");
    const numbers = Array.from({ length: 30 }, (_, i) => i + 1);
    let id;
    for (const number of [...numbers.filter((other) => other !== 15), 15]) {
      id = await project.measure(number, { ...slower(number > 20 ? 0.8 : 1), digits: [7, 7] });
    }
    await project.measure(15, { ancestry: [] });
    const answer = await project.judge(id);
    assert.match(answer.baseline.description, /history of 14 runs/);
    assert.equal(answer.gate, "pass");
    const { lines } = await server.get("/api/history", { suite: "late", select: "m:1" });
    assert.deepEqual(
      lines[0].points.map(({ commit }) => commit.slice(0, 7)),
      [...numbers, 15].sort((a, b) => a - b).map((number) => project.commit(number).slice(0, 7)),
    );
  });

  test("a bisection's line of commits joins any two spellings", async () => {
    const project = newProject("line");
    await project.measure(3, { digits: [7, 7] });
    await project.measure(5, { ancestry: [project.commit(4), project.commit(3)] });
    const statement = readFileSync(join(ROOT, "server/store/sql/commit_line.sql"), "utf8");
    const [good, bad] = [project.commit(1), project.commit(5).slice(0, 8)];
    const line = await server.sql(`PREPARE line AS ${statement} EXECUTE line('${good}', '${bad}')`);
    assert.deepEqual(
      line.match(/(?<=")\w{7}/g),
      [1, 2, 3, 4, 5].map((number) => project.commit(number).slice(0, 7)),
    );
  });

  test("builds whose numbers begin alike are not one commit", async () => {
    for (const [first, second] of [
      ["2026011", "20260112"],
      ["20260113", "20260113a"],
      ["abcdef0", "abcdef0-patched"],
    ]) {
      const project = newProject(`numbered-${first}`);
      await project.advance(20);
      await project.advance(1, { commit: first, ancestry: [] });
      await project.advance(1, { commit: second, ancestry: [] });
      assert.match((await project.judge()).baseline.description, /history of 21 runs/);
      assert.equal((await project.judge()).candidate.runs.length, 1);
    }
  });
});
