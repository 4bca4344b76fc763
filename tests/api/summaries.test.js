/** What the database derives from runs, held against the runs themselves. */
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { gemm, onDay, seededRandom } from "../support/documents.js";
import { assertUndamaged } from "../support/load.js";
import { serverForSuite } from "../support/server.js";

describe("summaries of runs", () => {
  const server = serverForSuite();
  const random = seededRandom(5);
  const pick = (choices) => choices[Math.floor(random() * choices.length)];

  test("medians and counts equal the results, after runs come and go at once", async () => {
    const churn = async () => {
      for (let i = 0; i < 40; i++) {
        const results = [5, 3, 8, 1]
          .filter((m) => m === 3 || random() < 0.7)
          .map((m) =>
            random() < 0.3
              ? gemm(m, null, { check: "failed", reason: "wrong" })
              : gemm(m, [1 + random(), 1 + random()]),
          );
        const place = { suite: pick(["a", "b"]), impl: pick(["x", "y"]), device: pick(["P", "Q"]) };
        const id = await server.post({ key: `${random()}`, ...place, results });
        if (random() < 0.3) {
          assert.equal((await server.request("DELETE", `/api/runs/${id}`)).status, 200);
        }
      }
    };
    await Promise.all([churn(), churn(), churn(), churn()]);

    await assertUndamaged((statement) => server.sql(statement));
    const history = await server.get("/api/history", { select: "suite:a,impl:x,device:P,m:3" });
    for (const { run, value } of history.lines[0].points) {
      const { results } = await server.get(`/api/figures/${run}`);
      assert.equal(value, results.find(({ params }) => params.m === 3).median);
    }

    const { runs } = await server.get("/api/runs", { limit: 1000 });
    const { suites } = await server.get("/api/suites");
    for (const name of ["a", "b"]) {
      assert.equal(
        suites.find((suite) => suite.name === name).run_count,
        runs.filter((run) => run.suite === name).length,
      );
    }
    assert.ok(runs.length > 80);
  });

  test("a suite whose last run is deleted is no longer listed", async () => {
    const id = await server.post({ suite: "brief", results: [gemm(1, 1)] });
    await server.request("DELETE", `/api/runs/${id}`);
    const { suites } = await server.get("/api/suites");
    assert.ok(!suites.some((suite) => suite.name === "brief"));
  });

  for (const [candidate, description] of [
    ["label:qkv", { label: "qkv" }],
    ["tag.tile:wide", { tags: { tile: "wide" } }],
  ]) {
    test(`${candidate} keeps its history after a run that describes nothing`, async () => {
      const suite = Object.keys(description)[0];
      const measure = (day, timeUs, extra) =>
        server.post({
          suite,
          device: suite,
          time: onDay(day),
          results: [gemm(1, timeUs * (1 + 0.002 * random()), extra)],
        });
      for (let day = 1; day <= 12; day++) {
        await measure(day, 100, day < 12 ? description : {});
      }
      await measure(13, 150, description);
      const { rows } = await server.compare({ suite, candidate });
      assert.deepEqual([rows[0].verdict, rows[0].evidence], ["slower", "history"]);
      assert.equal(rows[0].baseline.run_count, 12);
    });
  }

  describe("where each run's tags differ, as a GPU's temperature does", () => {
    let day = 0;
    const measure = (suite, node, timeUs) =>
      server.post({
        suite,
        node,
        device: suite,
        time: onDay(++day),
        results: [1, 2, 3].map((m) =>
          gemm(m, timeUs * (1 + 0.002 * random()), { tags: { temperature_c: day } }),
        ),
      });

    test("a node is still judged by its own history", async () => {
      for (let i = 0; i < 6; i++) {
        await measure("own", "slow", 200);
        await measure("own", "quick", 100);
        await measure("own", "quicker", 99);
      }
      const id = await measure("own", "slow", 200);
      const answer = await server.compare({ suite: "own", candidate: `run:${id}` });
      assert.match(answer.baseline.reason, /its own node/);
      assert.equal(answer.gate, "pass");
    });

    test("a tag still finds an older run", async () => {
      const id = await measure("tagged", "n", 100);
      const candidate = `tag.temperature_c:${day}`;
      await measure("tagged", "n", 100);
      const answer = await server.compare({ suite: "tagged", candidate });
      assert.equal(answer.candidate.runs[0].id, id);
    });
  });
});
