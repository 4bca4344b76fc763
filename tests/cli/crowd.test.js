import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { runCrowd } from "../support/crowd.js";
import { serverForSuite } from "../support/server.js";

describe("fifty agents", () => {
  const server = serverForSuite();

  test("do each of a thousand jobs once, while comparisons go on being answered", async () => {
    const { ids, executed, busyMs } = await runCrowd(server, 50, 1000);
    assert.deepEqual(executed, ids);
    const { jobs } = await server.get("/api/jobs", { limit: 1000 });
    assert.ok(jobs.every(({ state, attempts }) => state === "done" && attempts === 1));
    const { runs, next_cursor } = await server.get("/api/runs", { suite: "crowd", limit: 1000 });
    assert.deepEqual(new Set(jobs.flatMap((job) => job.runs)), new Set(runs.map(({ id }) => id)));
    assert.deepEqual([runs.length, next_cursor], [1000, null]);
    assert.ok(new Set(jobs.map(({ agent }) => agent)).size > 25);
    assert.ok(busyMs.length >= 5, `only ${busyMs.length} comparisons were answered meanwhile`);
  });
});
