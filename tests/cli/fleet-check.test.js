import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { after, before, describe, test } from "node:test";
import { ScriptedAgent, jobInState, submitJob, waitAt } from "../support/agent-protocol.js";
import { Agent } from "../support/agent.js";
import { BUILD, ROOT, finish, gemmwatch, scratchDirectory, start } from "../support/programs.js";
import { standIn } from "../support/runner.js";
import { Server, assertRefused } from "../support/server.js";

const SLURM = join(ROOT, "tests/stand-ins/slurm");
const CASE = "op:all_reduce,bytes:64";

const named = (pairs, property) =>
  pairs.filter((pair) => pair[property]).map(({ nodes }) => nodes.join("+"));

async function sbatch(nodes, args, env = {}) {
  const cwd = scratchDirectory();
  const outcome = await finish(
    start("bash", [join(ROOT, "deploy/slurm-pairs.sh"), "--json", ...args], {
      cwd,
      env: {
        PATH: `${SLURM}:${BUILD}:${process.env.PATH}`,
        SLURM_JOB_ID: "7",
        SLURM_JOB_NODELIST: nodes,
        STAND_IN_BUSY: scratchDirectory(),
        ...env,
      },
    }),
  );
  return { ...outcome, logs: join(cwd, "pairs-7"), fleet: JSON.parse(outcome.stdout || "null") };
}

describe("a fleet check under Slurm", () => {
  test("measures all pairs, and one that hangs, crashes or stays on one host has failed", async () => {
    const { status, stderr, logs, fleet } = await sbatch(
      "gpu[1-6]",
      ["--time-limit", "2s", "--", "all_reduce_perf"],
      { STAND_IN_HANGS: "gpu1,gpu2", STAND_IN_CRASHES: "gpu3,gpu5", STAND_IN_ALONE: "gpu4,gpu6" },
    );
    assert.equal(status, 1, stderr);
    assert.match(stderr, /round 5 of 5: 3 pairs/);
    assert.match(stderr, /gpu1 \+ gpu2 failed: it ran past its time limit of 2 s/);
    assert.match(stderr, /gpu3 \+ gpu5 failed: srun exited with status 1: srun: error: gpu5/);
    assert.match(stderr, /gpu4 \+ gpu6 failed: the test ran on 1 host/);
    assert.equal(fleet.pairs.length, 15);
    assert.deepEqual(named(fleet.pairs, "failed").sort(), ["gpu1+gpu2", "gpu3+gpu5", "gpu4+gpu6"]);
    const again = await gemmwatch(["fleet", "pairs-7", "--json"], { cwd: join(logs, "..") });
    assert.deepEqual(JSON.parse(again.stdout), fleet);
    const output = readFileSync(join(logs, ".output/round-001/gpu1+gpu6.out"), "utf8");
    assert.match(output, /Out of bounds values/);
  });

  test("after one round, retests find which end of a slow pair is sick", async () => {
    const { fleet } = await sbatch("gpu[01-12]", ["--rounds", "1", "--", "all_reduce_perf"], {
      STAND_IN_SLOW: "gpu05",
    });
    assert.deepEqual(
      fleet.slow_nodes.map(({ node }) => node),
      ["gpu05"],
    );
    assert.equal(named(fleet.pairs, "slow").length, 4);
    assert.ok(fleet.pairs.length <= 16);
  });

  test("takes gemmwatch's own runner, with a rank for each device", async () => {
    const run = ["gemmwatch", "run", "--case", CASE, "--backend=cuda", "--budget=.001"];
    const { stderr, logs } = await sbatch(
      "127.0.0.[1-2]",
      ["--", ...run, "--no-submit"],
      standIn({ SLURM_NTASKS_PER_NODE: "2" }),
    );
    const [name] = readdirSync(join(logs, "round-001"));
    const { nodes, results } = JSON.parse(readFileSync(join(logs, "round-001", name), "utf8"));
    assert.deepEqual(nodes, ["127.0.0.1", "127.0.0.2"]);
    assert.deepEqual([results[0].check, results[0].params.ranks], ["passed", 4], stderr);
  });

  test("stops after a first round in which nothing works, and refuses what cannot", async () => {
    const hopeless = await sbatch("gpu[1-6]", ["--", "no-such-test"]);
    assert.equal(hopeless.status, 4);
    assert.doesNotMatch(hopeless.stderr, /round 2/);
    const both = ["echo", "{first},{second}"];
    for (const [nodes, logs, command, cause] of [
      ["gpu[1-4]", scratchDirectory(), both, /scontrol show hostnames/],
      ["a,a", scratchDirectory(), both, /two nodes or more/],
      ["a,b", hopeless.logs, both, /new or empty folder/],
      ["a,b", scratchDirectory(), ["echo"], /must name both nodes/],
    ]) {
      const refused = await gemmwatch([
        "pairs",
        "--nodes",
        nodes,
        "--logs",
        logs,
        "--",
        ...command,
      ]);
      assert.equal(refused.status, 2);
      assert.match(refused.stderr, cause);
    }
  });
});

describe("a fleet check through agents", () => {
  const server = new Server();
  const recipes = {
    nccl: {
      command: [join(SLURM, "all_reduce_perf"), "{first},{second}"],
      env: { STAND_IN_HANGS: "0.1,.*0.2$" },
    },
    well: { command: [join(SLURM, "all_reduce_perf"), "{first},{second}"] },
    own: { backend: "cuda", options: ["--budget=.001"] },
  };
  const agents = [1, 2, 3, 4].map((index) => {
    const labels = { address: `127.0.0.${index}`, rack: index <= 2 ? "a" : "b" };
    return new Agent(
      server,
      `n${index}`,
      { backends: ["cuda"], labels, recipes },
      standIn({ STAND_IN_NODE: index }),
    );
  });
  const check = (...args) => server.client(["job", "run", "--every", "pair", ...args]);

  before(async () => {
    await server.start();
    await Promise.all(agents.map((agent) => agent.start()));
  });
  after(async () => {
    await Promise.all(agents.map((agent) => agent.stop()));
    await server.stop();
  });

  test("runs a recipe's command for every pair, and stores one that hangs as failed", async () => {
    const { status, stdout, stderr } = await check(
      "--suite=nccl",
      "--recipe=nccl",
      "--time-limit=2",
    );
    assert.equal(status, 1, stderr);
    assert.match(stderr, /n1 \+ n2 failed: n1: it ran past its time limit of 2 s/);
    assert.match(stdout, /n1 \+ n2/);
    const { pairs } = await server.get("/api/fleet", { suite: "nccl" });
    assert.deepEqual([pairs.length, named(pairs, "failed")], [6, ["n1+n2"]]);
  });

  test("judges a check by its own runs, and not by an earlier one's", async () => {
    const { status, stdout, stderr } = await check("--suite=nccl", "--recipe=well");
    assert.equal(status, 0, stderr);
    assert.match(stdout, /0 failed, 0 slow, 0 not judged, 6 healthy/);

    // Another recipe's success does not clear the first one's failure.
    const { pairs } = await server.get("/api/fleet", { suite: "nccl" });
    assert.deepEqual(named(pairs, "failed"), ["n1+n2"]);
  });

  test("starts a rank on each device of both nodes", async () => {
    const { stdout, stderr } = await check(
      "--case",
      CASE,
      "--recipe=own",
      "--label=rack=a",
      "--json",
    );
    const job = JSON.parse(stdout);
    assert.deepEqual([job.state, job.gate, job.parts.done], ["done", "inconclusive", 2], stderr);
    const { nodes, results } = await server.read(`/api/runs/${job.run}`);
    assert.deepEqual(
      [nodes, results[0].check, results[0].params.ranks],
      [["n1", "n2"], "passed", 4],
    );
  });

  test("fails the pair of an agent that dies, but not that of one which has stopped", async () => {
    const registration = { labels: { rack: "c" }, lease_s: 1 };
    const scripted = await Promise.all(
      ["s1", "s2", "s3", "s4"].map((node) =>
        new ScriptedAgent(server, node, registration).register(),
      ),
    );
    const job = { suite: "collectives", every: "pair", labels: { rack: "c" } };
    const { id } = await submitJob(server, job);
    await scripted[1].beat({ is_last: true });
    const { pair } = await scripted[0].nextClaim();
    assert.deepEqual([pair.is_first, pair.second.node], [true, "s4"]);
    await waitAt(server, `/api/jobs/${id}`, ({ log }) => log.includes("round 2"));
    await server.request("POST", `/api/jobs/${id}/cancel`);
    const { log, run } = await jobInState(server, id, "cancelled");
    assert.match(log, /s2 \+ s3 was not measured: the agent on s2 has stopped/);
    const { nodes, results } = await server.read(`/api/runs/${run}`);
    assert.deepEqual([nodes, results[0].check], [["s1", "s4"], "failed"]);
    assert.ok(!JSON.stringify(await server.read(`/api/jobs?parent=${id}`)).includes(pair.key));
  });

  test("refuses what cannot be paired", async () => {
    const post = (job) => server.request("POST", "/api/jobs", { suite: "collectives", ...job });
    assertRefused(await post({ rounds: 3 }), 400, /is for a check of every pair/);
    assertRefused(await post({ every: "pair", suite: "moe" }), 400, /needs collectives/);
    const { json } = await post({ every: "pair", node: "n1" });
    assert.deepEqual([json.state, /two nodes or more/.test(json.error)], ["failed", true]);
  });
});
