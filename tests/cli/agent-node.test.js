/** An agent on nodes as they really are: several accelerators, shared disks and drivers that hang. */
import assert from "node:assert/strict";
import { closeSync, constants, copyFileSync, linkSync, openSync, renameSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { jobInState, submitJob, waitAt } from "../support/agent-protocol.js";
import { Agent, FAULTY } from "../support/agent.js";
import { gemm } from "../support/documents.js";
import { scratchDirectory, scratchFile, start, succeeded, waitFor } from "../support/programs.js";
import { repository } from "../support/repository.js";
import { standIn } from "../support/runner.js";
import { addProject, serverForSuite } from "../support/server.js";

const RESULTS = scratchFile("results.json", { results: [gemm(1, 100)] });
const GEMM = { op: "gemm", params: { m: 8, n: 8, k: 8 } };
const ALL_REDUCE = { op: "all_reduce", params: { bytes: 1024 } };

/** Gives false while no process is opening it to read. */
function openPipe(path) {
  try {
    return openSync(path, constants.O_WRONLY | constants.O_NONBLOCK);
  } catch {
    return false;
  }
}

describe("an agent's node", () => {
  const server = serverForSuite();

  async function agentFor(t, ...details) {
    const agent = await new Agent(server, ...details).start();
    t.after(() => agent.stop());
    return agent;
  }

  async function ended(job) {
    const { id } = await submitJob(server, job);
    return waitAt(server, `/api/jobs/${id}`, (found) => found.ended);
  }

  async function done(job) {
    const found = await ended(job);
    assert.equal(found.state, "done", found.log);
    return {
      ...found,
      runs: await Promise.all(found.runs.map((id) => server.get(`/api/runs/${id}`))),
    };
  }

  test("tunes on each accelerator, and gives a collective all of them", async (t) => {
    const recipes = { tuned: { backend: "cuda", options: ["--tune", "--budget", "0.001"] } };
    const env = standIn({ XDG_CACHE_HOME: scratchDirectory() });
    await agentFor(t, "two", { backends: ["cuda"], recipes }, env);
    const { runs } = await done({ cases: [GEMM], recipe: "tuned", every: "device" });
    assert.deepEqual(runs.map((run) => run.device_index).sort(), [0, 1]);
    for (const { results } of runs) {
      assert.deepEqual(results.map(({ config }) => config).sort(), ["default", "tuned"]);
    }
    const [result] = (await done({ cases: [ALL_REDUCE], node: "two" })).runs[0].results;
    assert.deepEqual([result.params.ranks, result.check], [2, "passed"]);
  });

  test("goes round a busy accelerator, and says why a collective cannot", async (t) => {
    await agentFor(t, "half", { backends: ["cuda"] }, standIn({ faults: "busy:0" }));
    const { waiting } = await submitJob(server, { cases: [ALL_REDUCE], node: "half" });
    assert.match(waiting, /busy with other work: half: another process/);
    assert.equal((await done({ cases: [GEMM], node: "half" })).runs[0].device_index, 1);
  });

  test("keeps sending heartbeats while a driver hangs", async (t) => {
    const [backend, pipe, spare] = ["b.so", "pipe", "spare"].map((name) =>
      join(scratchDirectory(), name),
    );
    copyFileSync(FAULTY, backend);
    await agentFor(t, "hung", { backends: [backend] }, { FAULTY_BUSY_FILE: backend });
    await succeeded(start("mkfifo", [pipe]).finished);
    linkSync(pipe, spare);
    renameSync(spare, backend);
    const writer = await waitFor(
      () => openPipe(pipe),
      () => "the backend to be loaded again",
    );
    copyFileSync(FAULTY, spare);
    renameSync(spare, backend);
    let { seen } = await server.get("/api/agents/hung");
    for (let beats = 0; beats < 2; beats++) {
      ({ seen } = await waitAt(server, "/api/agents/hung", (found) => found.seen > seen));
    }
    const [{ busy }] = (await server.get("/api/agents/hung")).devices;
    closeSync(writer);
    assert.equal(busy, "a test has said so", "the question had timed out");
  });

  test("has a directory of its own in a work_dir that is shared", async (t) => {
    const command = ["sh", "-c", `echo "in $(pwd)" >&2; cat "$0"`, RESULTS];
    const config = { work_dir: scratchDirectory(), recipes: { where: { command } } };
    for (const node of ["left", "right"]) {
      await agentFor(t, node, config);
      const { log } = await done({ suite: "where", recipe: "where", node });
      assert.match(log, new RegExp(`^in .*/${node}/where/`, "m"));
    }
  });

  test("keeps its builds from those of another project's agent of the same name", async (t) => {
    const command = ["sh", "-c", `echo "found $(ls)." >&2; touch built; cat "$0"`, RESULTS];
    const config = { work_dir: scratchDirectory(), recipes: { kernels: { command } } };
    for (const holder of [server, await addProject(server, "rival")]) {
      const env = holder.token ? { GEMMWATCH_TOKEN: holder.token } : {};
      const agent = await new Agent(server, "twin", config, env).start();
      t.after(() => agent.stop());
      const { id } = await submitJob(holder, { suite: "twin", recipe: "kernels", node: "twin" });
      await jobInState(holder, id, "done");
      assert.match((await holder.read(`/api/jobs/${id}`)).log, /^found \.$/m);
    }
  });

  test("gives env the commit that git found, and never labels a run with another", async (t) => {
    const { cwd, commit } = await repository();
    const [older, tip] = [await commit(), await commit()];
    const command = ["sh", "-c", `echo "at $AT" >&2; cat "$0"`, RESULTS];
    const recipes = {
      env: { repository: cwd, command, env: { AT: "{branch}@{commit}" } },
      stale: { checkout: ["git", "clone", cwd, "."], command },
      archive: { checkout: ["true", "{commit}"], command },
    };
    await agentFor(t, "git", { recipes });
    const job = (recipe, hash) => ({ suite: recipe, recipe, commit: hash });
    assert.match((await done(job("env"))).log, new RegExp(`^at main@${tip}$`, "m"));
    assert.match((await done(job("env", older))).log, new RegExp(`^at main@${older}$`, "m"));
    assert.equal((await done(job("archive", older))).runs[0].branch, "detached");
    const { id } = await submitJob(server, job("stale", older));
    assert.match(
      (await jobInState(server, id, "failed")).error,
      new RegExp(`HEAD is at ${tip.slice(0, 12)}, not `),
    );
  });
});
