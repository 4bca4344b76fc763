/** Where a run belongs: what the client and agents record of the checkout that it was made in. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { utimesSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { Agent, FAULTY } from "../support/agent.js";
import { gemm } from "../support/documents.js";
import { scratchDirectory, scratchFile, start } from "../support/programs.js";
import {
  benchmark,
  callLog,
  checkoutAt,
  cloneOf,
  kernel,
  repository,
} from "../support/repository.js";
import { serverForSuite } from "../support/server.js";

const table = () => `name,time_ms\n${randomUUID()},1\n`;

/** main has two commits, and topic, which is checked out, one more. */
async function onTopic(main = "main") {
  const checkout = await repository(main);
  const first = await checkout.commit({ file: "1" });
  const base = await checkout.commit({ file: "2" });
  await checkout.git("checkout", "-b", "topic");
  return { ...checkout, first, base, head: await checkout.commit({ file: "3" }) };
}

describe("provenance", { concurrency: 2 }, () => {
  const server = serverForSuite();
  const COMMANDS = {
    submit: () => ["submit", "-"],
    run: () => [
      "run",
      "--backend",
      FAULTY,
      "--budget=0.001",
      "--case",
      "op:gemm,m:9,n:7,k:33,fault:none",
    ],
    gate: () => ["gate", "--against", "HEAD", "--budget=1"],
  };

  async function stored(args, options) {
    const suite = randomUUID();
    const [name, ...rest] = args;
    const command = name === "gate" ? ["--", "cat", scratchFile("out.csv", table())] : [];
    const flags = [name, "--set", `suite=${suite}`, ...rest, ...command];
    const { stderr } = await server.client(flags, { input: table(), ...options });
    const { runs } = await server.get("/api/runs", { suite });
    assert.equal(runs.length, 1, stderr);
    return { ...(await server.get(`/api/runs/${runs[0].id}`)), stderr };
  }

  for (const [name, command] of Object.entries(COMMANDS)) {
    const record = ({ cwd }, settings = [], env = {}) =>
      stored([...command(), ...settings.flatMap((setting) => ["--set", setting])], { cwd, env });

    test(`${name} records a topic branch, whatever else is claimed`, async () => {
      const topic = await onTopic();
      const run = await record(topic);
      assert.deepEqual(
        [run.commit, run.branch, run.ancestry, run.dirty],
        [topic.head, "topic", [topic.base, topic.first], undefined],
      );
      assert.equal((await record(topic, [`commit=${topic.head.slice(0, 9)}`])).branch, "topic");
      assert.equal((await record(topic, ["commit=20260112"])).branch, "topic");
      assert.equal((await record(topic, [`commit=${topic.base}`])).branch, "main");
      const claimed = await record(topic, [`commit=${topic.head}`, "branch=main"]);
      assert.deepEqual([claimed.branch, claimed.target_branch], ["topic", "main"]);
      assert.match(claimed.stderr, /this commit is not on main/);

      await topic.git("checkout", "--detach");
      const event = { GITHUB_REF_NAME: "main", GITHUB_SHA: topic.base };
      assert.equal((await record(topic, [], event)).branch, "detached");
      const pull = await record(topic, [], { ...event, GITHUB_BASE_REF: "main" });
      assert.deepEqual([pull.branch, pull.target_branch], ["pull-request/merge", "main"]);
    });

    test(`${name} records a tree as modified unless git shows that it is not`, async () => {
      const checkout = await repository();
      const head = await checkout.commit({ file: "1" });
      assert.equal((await record(checkout)).dirty, undefined);
      checkout.write({ file: "2" });
      assert.equal((await record(checkout)).dirty, true);
      assert.equal((await record(checkout, [`commit=${head}`])).dirty, true);
      assert.equal((await record(checkout, ["dirty=false"])).dirty, undefined);
      checkout.write({ file: "1", ".git/index": "broken" });
      assert.equal((await record(checkout)).dirty, true);

      const refused = await record(await onTopic(), [], { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" });
      assert.deepEqual([refused.branch, refused.dirty], ["detached", true]);
      assert.match(refused.stderr, /safe\.directory/);
    });
  }

  test("results that have nothing to do with the checkout are left alone", async () => {
    const topic = await onTopic();
    topic.write({ file: "changed" });
    const document = (fields) => scratchFile("run.json", { results: [gemm(1, 1)], ...fields });
    const old = scratchFile("old.csv", table());
    utimesSync(old, 0, 0);
    for (const args of [
      [document({ commit: "f".repeat(40) })],
      [document({ commit: "nightly-7" })],
      [document({ origin: "published" })],
      [document({ time: "2020-01-01T00:00:00Z" })],
      [old],
      ["-", "--no-git"],
    ]) {
      const run = await stored(["submit", ...args], { cwd: topic.cwd });
      assert.deepEqual([run.branch, run.dirty, run.ancestry], [undefined, undefined, undefined]);
    }
    const fresh = () => ["submit", scratchFile("new.csv", table())];
    assert.match((await stored(fresh(), { cwd: topic.cwd })).stderr, /joins no history.*--no-git/);
    await topic.git("checkout", "--force", "main");
    assert.equal((await stored(fresh(), { cwd: topic.cwd })).commit, undefined);
  });

  test("a fork's own main is not ours, and a protected branch has its own history", async () => {
    const topic = await onTopic();
    const clone = await cloneOf(topic);
    await clone.git("checkout", "-B", "main", "origin/topic");
    const branchesWith = async (env) => {
      const run = await stored(COMMANDS.submit(), { cwd: clone.cwd, env });
      return [run.branch, run.target_branch];
    };
    const request = { CI_MERGE_REQUEST_IID: "4", CI_MERGE_REQUEST_TARGET_BRANCH_NAME: "main" };
    assert.deepEqual(await branchesWith(request), ["merge-request/4", "main"]);
    const comment = { GITHUB_REF_NAME: "main", GITHUB_SHA: topic.base };
    assert.deepEqual(await branchesWith(comment), ["detached", undefined]);
    await clone.git("checkout", "--detach");
    const push = { CI_COMMIT_REF_NAME: "topic", CI_COMMIT_REF_PROTECTED: "true" };
    assert.deepEqual(await branchesWith(push), ["topic", "topic"]);
    const jenkins = { BRANCH_NAME: "PR-4", CHANGE_ID: "4", CHANGE_TARGET: "main" };
    assert.deepEqual(await branchesWith(jenkins), ["PR-4", "main"]);
  });

  test("the default branch is learnt from git, and a shallow clone is deepened", async () => {
    const topic = await onTopic("staging");
    await topic.git("checkout", "staging");
    const hosted = checkoutAt(scratchDirectory());
    await hosted.git("clone", "--bare", topic.cwd, ".");
    for (const flags of [[], ["--depth=1"]]) {
      const clone = await cloneOf(hosted, "--branch=topic", ...flags);
      const run = await stored(COMMANDS.submit(), { cwd: clone.cwd });
      assert.deepEqual(
        [run.default_branch, run.ancestry, run.shallow],
        ["staging", [topic.base, topic.first], undefined],
      );
    }
  });

  test("a fetch takes no history from a clone", async () => {
    const origin = await repository();
    const commit = (i) =>
      `commit refs/heads/main\ncommitter t <t@example.invalid> ${i + 1} +0000\ndata 0\n`;
    const input = Array.from({ length: 400 }, (_, i) => commit(i)).join("");
    await start("git", ["fast-import"], { cwd: origin.cwd, input }).finished;
    const clone = await cloneOf(origin, "--depth=300");
    await clone.git("checkout", "-b", "topic");
    await clone.commit();
    await stored(COMMANDS.submit(), { cwd: clone.cwd });
    assert.equal(await clone.git("rev-list", "--count", "HEAD"), "301");
  });

  test("a commit is not main's for having that name somewhere", async () => {
    const topic = await onTopic();
    const fork = await cloneOf(topic);
    await fork.git("checkout", "-B", "main");
    await topic.git("remote", "add", "somebody", fork.cwd);
    await topic.git("fetch", "somebody");
    await topic.git("checkout", "somebody/main");
    assert.equal((await stored(COMMANDS.submit(), { cwd: topic.cwd })).branch, "detached");

    const job = await repository("master");
    await job.git("fetch", topic.cwd, "topic");
    await job.git("reset", "--hard", "FETCH_HEAD");
    const env = { CI_COMMIT_REF_NAME: "topic", CI_COMMIT_SHA: topic.head };
    assert.equal((await stored(COMMANDS.submit(), { cwd: job.cwd, env })).branch, "topic");
    const named = ["submit", "-", "--set", `commit=${topic.head}`];
    assert.equal((await stored(named, { env })).branch, "topic");
    await job.git("branch", "-m", "topic");
    assert.equal((await stored(COMMANDS.submit(), { cwd: job.cwd })).default_branch, undefined);
  });

  test("a branch that has merged main names that merge, and keeps its own ancestry", async () => {
    const topic = await onTopic();
    await topic.git("checkout", "main");
    const later = await topic.commit({ other: "" });
    await topic.git("checkout", "topic");
    await topic.git("merge", "-m", "merge", "main");
    const run = await stored(COMMANDS.submit(), { cwd: topic.cwd });
    assert.deepEqual(
      [run.merge_base, run.ancestry],
      [later, [topic.head, topic.base, topic.first]],
    );
  });

  test("an agent stores no unmerged commit as main, and submit --gate waits for it", async () => {
    const origin = await repository();
    const commits = [await origin.commit(benchmark())];
    const recipe = { repository: origin.cwd, command: ["sh", "bench.sh"], env: callLog() };
    const agent = await new Agent(server, "gpu1", { recipes: { mine: recipe } }).start();
    const runJob = async (...flags) => {
      const args = ["job", "run", "--json", "--suite=mine", "--recipe=mine", ...flags];
      return server.get(`/api/runs/${JSON.parse((await server.client(args)).stdout).run}`);
    };
    for (let i = 0; i < 6; i++) {
      commits.push(await origin.commit());
      assert.equal((await runJob(`--commit=${commits.at(-1)}`, "--branch=main")).branch, "main");
    }
    await origin.git("checkout", "-b", "topic");
    const unmerged = await runJob(`--commit=${await origin.commit()}`, "--branch=main");
    assert.deepEqual([unmerged.branch, unmerged.target_branch], ["detached", "main"]);

    await origin.commit(kernel({ 1: 1.5 }));
    const { suite, impl, device, device_index, node, results } = unmerged;
    results[0].samples[0] *= 1.5;
    const path = join(origin.cwd, "run.json");
    origin.write({
      "run.json": JSON.stringify({ suite, impl, device, device_index, node, results }),
    });
    const { status, stdout } = await server.client(["submit", "--gate", path], { cwd: origin.cwd });
    assert.equal(status, 1, stdout);
    assert.match(stdout, /1 of 6 cases confirmed slower/);
    await agent.stop();
  });
});
