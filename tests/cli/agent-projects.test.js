/** One agent serves two private projects, in turn, and neither's jobs can see the other. */
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { Agent, FAULTY } from "../support/agent.js";
import { gemm } from "../support/documents.js";
import { scratchDirectory, scratchFile, waitFor } from "../support/programs.js";
import { standIn } from "../support/runner.js";
import { serverForSuite } from "../support/server.js";

const trial = ["--unshare-user", "--unshare-pid", "--bind", "/", "/", "--proc", "/proc", "true"];
const skip = spawnSync("bwrap", trial).status !== 0 && "bubblewrap cannot make a sandbox here";
const PRINT_RESULTS = `echo '${JSON.stringify({ results: [gemm(1, 100)] })}'`;
const shell = (script) => ["sh", "-c", script];

describe("an agent of several projects", { skip }, () => {
  const server = serverForSuite();
  const tokens = {};

  async function post(path, body) {
    const answer = await server.request("POST", path, body);
    assert.ok(answer.status < 300, answer.text);
    return answer.json;
  }

  // Everything lies under a path that all may read, so only the sandbox's covers hide it.
  const shared = scratchDirectory();
  const [settings, work, spool, red, blue] = ["settings", "work", "spool", "d1", "d2"].map((name) =>
    join(shared, name),
  );
  const held = (directory) => ({
    directory,
    command: shell(
      `touch started-{job}; until [ -e go-{job} ]; do sleep 0.02; done; ${PRINT_RESULTS}`,
    ),
  });
  const recipesIn = (directory) => ({
    held: held(directory),
    whole: { ...held(directory), takes_node: true },
    quick: { command: shell(PRINT_RESULTS) },
  });
  const looks = [
    `find ${shared} -path "$HOME" -prune -o -print`,
    `grep -rsh '' ${settings} ${spool} ${blue}`,
    `echo "home $(ls -A)"; ls -A /tmp /dev/shm`,
    `for name in $(ls /proc | grep '^[0-9]'); do cat /proc/$name/comm; done`,
    `cat /proc/*/environ /proc/*/cmdline | tr '\\0' '\\n'`,
    `touch ${shared}/written`,
  ];
  let agent;

  before(async () => {
    [settings, red, blue].forEach((path) => mkdirSync(path));
    for (const name of ["red", "blue"]) {
      await post("/api/projects", { name, private: true });
      const made = await post("/api/tokens", { name, scope: "agent", project: name });
      tokens[name] = made.token;
    }
    writeFileSync(join(blue, "results.json"), JSON.stringify({ results: [gemm(77, 100)] }));
    writeFileSync(join(red, "look.sh"), `exec >${red}/seen 2>&1\n${looks.join("\n")}`);
    const projects = {
      red: {
        token: tokens.red,
        env: standIn({ OWN: "red-Zq81-value" }),
        recipes: {
          ...recipesIn(red),
          looks: {
            build: shell(`echo $OWN; sh ${red}/look.sh; true`),
            command: shell(PRINT_RESULTS),
          },
          links: { command: ["ln", "-s", join(blue, "results.json"), "out"], output: "out" },
          tuned: { backend: "cuda", options: ["--tune", "--budget", "0.001"] },
          ranks: { backend: "mpi", devices: "cuda", options: ["--budget", "0.001"] },
        },
      },
      blue: {
        token: tokens.blue,
        env: { OWN: "blue-Kd93-value" },
        recipes: { ...recipesIn(blue), unreleased: held(blue) },
      },
      absent: {},
    };
    const config = { backends: ["cuda"], poll_s: 0.05, work_dir: work, projects };
    agent = new Agent(
      server,
      "shared",
      {},
      standIn({ GEMMWATCH_SPOOL: spool, NODES: "node-Hh31" }),
    );
    agent.config = join(settings, "agent.json");
    writeFileSync(agent.config, JSON.stringify({ ...config, read: [shared, standIn().CUDA_HOME] }));
    await agent.start();
    await agent.said(/project absent: could not register.*not served/);
  });
  after(() => agent.stop());

  const submit = async (project, recipe, more = {}) => {
    const job = { suite: "same", recipe, max_attempts: 1, ...more };
    const { id } = await post(`/api/jobs?project=${project}`, job);
    return { project, id, directory: { red, blue }[project] };
  };
  const read = ({ project, id }) => server.read(`/api/jobs/${id}?project=${project}`);
  const ended = (job) =>
    waitFor(
      () => read(job).then((found) => found.ended && found),
      () => agent.process.output.stderr,
    );
  const started = ({ id, directory }) =>
    waitFor(
      () => existsSync(join(directory, `started-${id}`)),
      () => agent.process.output.stderr,
    );
  const letGo = ({ id, directory }) => writeFileSync(join(directory, `go-${id}`), "");

  test("shows a job nothing of the agent's or of another project's", async () => {
    const other = await submit("blue", "unreleased");
    await started(other);
    const job = await ended(await submit("red", "looks"));
    assert.equal(job.state, "done", job.log);
    assert.match(job.log, /^\*\*\*$/m);

    // The job wrote this itself, so no masking has touched it.
    const seen = readFileSync(join(red, "seen"), "utf8");
    assert.match(seen, /OWN=red-Zq81-value/);
    assert.match(seen, /written.*Read-only/);
    assert.doesNotMatch(seen, /blue|unreleased|gw_|test-token|Hh31|\.json|^node$/m);
    const registered = await server.read("/api/agents/shared?project=red");
    assert.doesNotMatch(JSON.stringify([registered, job]), /blue|unreleased/);

    const linked = await ended(await submit("red", "links"));
    assert.match(linked.error, /did not write/);
    await post(`/api/jobs/${other.id}/cancel?project=blue`);
    await agent.said(/project blue: job \d+: sh was stopped/);
  });

  test("takes jobs in turn, one to a device, and clears the node for one that needs it", async () => {
    const reds = [await submit("red", "held"), await submit("red", "held")];
    await Promise.all(reds.map(started));
    const waiting = [await submit("red", "quick"), await submit("red", "quick")];
    const whole = await submit("blue", "whole");
    letGo(reds[0]);
    await ended(reds[0]);
    const seen = async () => (await server.read("/api/agents/shared?project=red")).seen;
    for (let beats = 0, last = await seen(); beats < 2; beats++) {
      last = await waitFor(() => seen().then((time) => time !== last && time));
    }
    letGo(reds[1]);
    await started(whole);
    letGo(whole);
    const [last, node, ...later] = await Promise.all([reds[1], whole, ...waiting].map(ended));
    assert.ok(new Date(node.started) >= new Date(last.ended));
    assert.ok(later.every((job) => new Date(job.started) >= new Date(node.ended)));
    assert.deepEqual(
      [node, ...later].map(({ state }) => state),
      ["done", "done", "done"],
    );
  });

  test("leaves accelerators and MPI usable, and keeps a tuning cache for each", async () => {
    for (const [recipe, subject] of [
      ["tuned", { op: "gemm", params: { m: 8, n: 8, k: 8 } }],
      ["ranks", { op: "all_reduce", params: { bytes: 1024, ranks: 2 } }],
    ]) {
      const job = await ended(await submit("red", recipe, { cases: [subject] }));
      assert.equal(job.state, "done", job.log);
      const run = await server.read(`/api/runs/${job.run}?project=red`);
      assert.equal(run.results[0].check, "passed", JSON.stringify(run));
    }
    assert.equal(readdirSync(join(work, "shared/.projects/red/.cache/gemmwatch/tuning")).length, 1);
  });

  test("refuses to start where projects could not be kept apart", async () => {
    for (const [change, pattern, env] of [
      [() => ({}), /cannot be kept apart here.*bwrap[^]*needs bubblewrap/, { PATH: red }],
      [() => ({ recipes: {} }), /move them into the projects/],
      [() => ({ projects: { a: { write: [shared] }, b: { read: [blue] } } }), /by the project b/],
      [(path) => ({ projects: { a: { write: [dirname(path)] } } }), /used by the agent/],
      [(path) => ({ read: [dirname(path)] }), /jobs could read .* configuration/],
      [() => ({ projects: { a: { read: ["absent"] } } }), /projects.a: absent: No such file/],
    ]) {
      const path = scratchFile("agent.json", {});
      const usual = {
        backends: [FAULTY],
        work_dir: scratchDirectory(),
        projects: { a: {}, b: {} },
      };
      writeFileSync(path, JSON.stringify({ ...usual, ...change(path) }));
      const { status, stderr } = await server.client(["agent", "--config", path], { env });
      assert.equal(status, 2, stderr);
      assert.match(stderr, pattern);
    }
  });
});
