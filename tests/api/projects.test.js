import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { ScriptedAgent, jobInState, submitJob, waitAt } from "../support/agent-protocol.js";
import { gemm } from "../support/documents.js";
import { gemmwatchd, scratchDirectory, succeeded } from "../support/programs.js";
import { Server, addProject, assertRefused, holding, serverForSuite } from "../support/server.js";

const run = (number, timeUs) => ({
  key: `nightly-${number}`,
  suite: "kernels",
  results: [gemm(1, [timeUs, timeUs * 1.001, timeUs * (1 + number / 5000)])],
});

describe("two private projects with the same suite and keys", () => {
  const server = serverForSuite();
  const exported = (...args) =>
    succeeded(gemmwatchd(["export", "--data-dir", server.dataDir, ...args, "-"]));
  const imported = (database, input, ...args) =>
    gemmwatchd(["import", "--database", database, ...args, "-"], { input });
  const addToken = async (holder, body) =>
    holding(
      server,
      (await holder.request("POST", "/api/tokens", { name: "t", ...body })).json.token,
    );
  let alpha, beta, early;

  before(async () => {
    early = await addToken(server, { scope: "submit" });
    alpha = await addProject(server, "alpha");
    beta = await addProject(server, "Beta");
  });

  test("have their own gates and alerts", async () => {
    for (let i = 0; i < 12; i++) {
      await alpha.post(run(i, 100));
      await beta.post(run(i, 150));
    }
    const gate = (holder, number) =>
      holder.client(["submit", "-", "--gate"], { input: JSON.stringify(run(number, 150)) });
    const [slower, same] = [await gate(alpha, 12), await gate(beta, 12)];
    assert.deepEqual([slower.status === 0, same.status], [false, 0], slower.stdout);
    assert.match(slower.stdout, /compare\?candidate=run:\d+&project=alpha$/m);
    await alpha.post(run(13, 150));
    await alpha.post(run(14, 150));
    await waitAt(alpha, "/api/alerts", ({ alerts }) => alerts.length === 1);
    assert.deepEqual((await beta.get("/api/alerts")).alerts, []);
    assert.deepEqual((await server.get("/api/runs")).runs, []);
  });

  test("have their own jobs on one node", async () => {
    const jobs = [];
    for (const holder of [alpha, beta]) {
      jobs.push(await submitJob(holder, { suite: "smoke", key: "same", node: "n1" }));
    }
    for (const [i, holder] of [alpha, beta].entries()) {
      const agent = await new ScriptedAgent(holder, "n1").register();
      const claim = await agent.nextClaim();
      assert.equal(claim.id, jobs[i].id);
      await agent.report(claim, { runs: [{ suite: "smoke", results: [gemm(1, 1)] }] });
      await jobInState(holder, claim.id, "done");
    }
    assertRefused(await beta.request("GET", `/api/jobs/${jobs[0].id}`), 404, /no job/);
  });

  test("are chosen by the query, the variable or the option, in any letter case", async () => {
    const [{ id }] = (await beta.get("/api/runs")).runs;
    assert.equal((await server.read("/api/runs?project=beta")).runs[0].id, id);
    await succeeded(
      server.client(["runs", "show", `${id}`], { env: { GEMMWATCH_PROJECT: "BETA" } }),
    );
    await succeeded(server.client(["runs", "show", `${id}`, "--project", "Beta"]));
    assert.match((await server.client(["runs", "show", `${id}`])).stderr, /no run/);
    assert.match(
      (await server.client(["runs", "list", "--project", "a/b"])).stderr,
      /--project: .*cannot name/,
    );
    assertRefused(
      await server.request("GET", "/api/runs?project=alpha&project=beta"),
      400,
      /twice/,
    );
    assert.match(
      await succeeded(server.client(["project", "list"])),
      /^default +no .*\nalpha +yes +admin.*\nBeta /m,
    );
  });

  test("do not get each other's spooled runs", async () => {
    const env = { XDG_STATE_HOME: scratchDirectory() };
    const reader = await addToken(alpha, { scope: "read" });
    const input = JSON.stringify({ suite: "kept", results: [gemm(1, 1)] });
    assert.equal((await reader.client(["submit", "-"], { input, env })).status, 2);
    const counts = [];
    for (const holder of [server, beta, alpha]) {
      await succeeded(holder.client(["spool", "send"], { env }));
      counts.push((await holder.read("/api/runs?suite=kept")).runs.length);
    }
    assert.deepEqual(counts, [0, 0, 1]);
  });

  test("do not get what was spooled with no token, and nor does default", async () => {
    const env = { XDG_STATE_HOME: scratchDirectory() };
    const input = JSON.stringify({ suite: "forgotten", results: [gemm(1, 1)] });
    await holding(server, "").client(["submit", "-"], { input, env });
    const { stderr } = await early.client(["spool", "send"], { env });
    const [, file] = stderr.match(/refused (\S+): project: is empty/);
    assert.deepEqual((await server.read("/api/runs?suite=forgotten")).runs, []);
    await succeeded(alpha.client(["submit", file], { env }));
    assert.equal((await alpha.read("/api/runs?suite=forgotten")).runs.length, 1);
  });

  test("are not taken for default after a slip", async () => {
    const input = JSON.stringify({ suite: "slip", results: [gemm(1, 1)] });
    for (const path of ["/api/runs?project=", "/api/import?project"]) {
      assertRefused(await server.request("POST", path, input), 400, /project: is empty/);
    }
    const set = await server.client(["submit", "-", "--set", "project=alpha"], { input });
    assert.match(set.stderr, /use --project NAME/);

    const env = { XDG_STATE_HOME: scratchDirectory() };
    const kept = await holding(server, "").client(["submit", "-", "--project=alpha"], {
      input,
      env,
    });
    const advice = kept.stderr.match(/or use: gemmwatch (.*)/)[1].split(" ");
    await succeeded(server.client(advice, { env }));
    assert.equal((await alpha.read("/api/runs?suite=slip")).runs.length, 1);
    assert.deepEqual((await server.read("/api/runs?suite=slip&project=")).runs, []);
  });

  test("are out of reach of a token that is older, and a public one is only read by it", async () => {
    await addProject(server, "open", false);
    const late = await addToken(server, { scope: "read" });
    assert.equal((await late.request("GET", "/api/runs?project=alpha")).status, 200);
    assert.equal((await early.request("GET", "/api/runs?project=alpha")).status, 404);
    await early.read("/api/runs?project=open");
    await server.get("/api/runs", { project: "open" });
    assertRefused(
      await early.request("POST", "/api/runs?project=open", run(1, 1)),
      403,
      /newer than it/,
    );
    await succeeded(server.client(["project", "set", "open", "private"]));
    assert.equal((await early.request("GET", "/api/runs?project=open")).status, 404);
  });

  test("have admins who hand out no more than they hold", async () => {
    const made = await alpha.request("POST", "/api/tokens", { name: "ci", scope: "admin" });
    assert.match(made.json.token, /^gw_[0-9a-f]{48}_alpha$/);
    const body = { name: "ci", scope: "read", project: "beta" };
    assertRefused(await alpha.request("POST", "/api/tokens", body), 403, /alpha alone/);
    assertRefused(
      await alpha.request("POST", "/api/projects", { name: "more" }),
      403,
      /confined to no project/,
    );
    const forged = holding(server, made.json.token.replace("alpha", "beta"));
    assertRefused(await forged.request("GET", "/api/runs"), 401, /not valid/);

    const ofDefault = await addToken(server, { scope: "admin", project: "default" });
    assert.equal((await ofDefault.get("/api/tokens")).tokens.length, 1);
    assertRefused(await ofDefault.request("DELETE", "/api/tokens/1"), 404, /no token 1/);

    const vague = await server.client(["token", "add", "ci", "--scope", "read"]);
    assert.match(vague.stderr, /give --project NAME, or --all-projects/);
    const confined = await succeeded(
      server.client(["token", "add", "ci", "--scope", "read", "--project", "beta"]),
    );
    assert.match(confined, /_Beta\n$/);
  });

  test("refuse a name that is taken or unfit", async () => {
    const add = (name) => server.request("POST", "/api/projects", { name });
    assertRefused(await add("ALPHA"), 409, /already/);
    assertRefused(await add("default"), 409, /already/);
    for (const name of ["a b", "-a", "../a", "昇腾", "a".repeat(64)]) {
      assertRefused(await add(name), 400, /cannot name a project/);
    }
    assertRefused(
      await server.request("DELETE", "/api/projects/default"),
      400,
      /cannot be deleted/,
    );
  });

  test("come through an export of everything, with their tokens", async () => {
    await server.waitForSql(`SELECT NOT EXISTS (SELECT FROM ${alpha.schema}.pending_scans)`);
    const text = await exported();
    const database = await server.createDatabase("whole");
    assert.match((await imported(database, text, "--project", "x")).stderr, /several projects/);
    await succeeded(imported(database, text));
    assert.equal(await succeeded(gemmwatchd(["export", "--database", database, "-"])), text);
    const copy = await new Server().start({ database });
    const answer = await holding(copy, alpha.token).get("/api/alerts");
    await copy.stop();
    assert.deepEqual(answer, await alpha.get("/api/alerts"));
  });

  test("are exported, deleted and imported one at a time", async () => {
    await server.post({ suite: "of-default", results: [gemm(1, 1)] });
    const paths = ["/api/runs", "/api/alerts", "/api/jobs", "/api/compare?suite=kernels"];
    const readAll = (holder) => Promise.all(paths.map((path) => holder.read(path)));
    const [ofAlpha, ofBeta] = [await readAll(alpha), await readAll(beta)];
    const text = await exported("--project", "alpha");
    assert.doesNotMatch(text, /Beta|of-default/);
    assert.doesNotMatch(await exported("--project", "default"), /Beta|alpha/);

    assert.match((await server.client(["project", "delete", "alpha"])).stderr, /add --yes/);
    await succeeded(server.client(["project", "delete", "alpha", "--yes"]));
    assert.equal(await server.sql(`SELECT to_regnamespace('${alpha.schema}')`), "");
    assert.match(
      (await imported(server.databaseUrl(), text, "--project", "beta")).stderr,
      /already/,
    );
    await succeeded(imported(server.databaseUrl(), text, "--project", "alpha"));
    assertRefused(await alpha.request("GET", "/api/runs"), 401, /not valid/);
    assert.equal(
      (await holding(server, null).request("GET", "/api/runs?project=alpha")).status,
      401,
    );
    const restored = await addToken(server, { scope: "admin", project: "alpha" });
    assert.deepEqual([await readAll(restored), await readAll(beta)], [ofAlpha, ofBeta]);
    await restored.post(run(99, 100));

    const database = await server.createDatabase("own");
    await succeeded(imported(database, text));
    const own = await new Server().start({ database });
    const answers = await readAll(own);
    await addProject(own, "next");
    await own.stop();
    assert.deepEqual(answers, ofAlpha);
  });
});

describe("a server with one project", () => {
  const server = serverForSuite();

  test("takes what was spooled with no token", async () => {
    const env = { XDG_STATE_HOME: scratchDirectory() };
    const input = JSON.stringify(run(1, 1));
    assert.equal((await holding(server, "").client(["submit", "-"], { input, env })).status, 2);
    await succeeded(server.client(["spool", "send"], { env }));
    assert.equal((await server.read("/api/runs")).runs.length, 1);
  });
});
