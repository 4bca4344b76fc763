/** Walks the route table, so that a new route cannot show or change another project unnoticed. */
import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { Validator } from "@seriousme/openapi-schema-validator";
import { gemm } from "../support/documents.js";
import { storeEverything } from "../support/everything.js";
import { start, succeeded } from "../support/programs.js";
import { Server, addProject, holding } from "../support/server.js";

/** What storeEverything names, and the ids that it gets in `default` and in the second project. */
const NAMES = ["kernel", "odd", "我的", "w-nine", "gpu-01", "daily", "group:kernels", "theirs"];
const IDS = [1, 13, 10000001, 10000013];
const QUERY_VALUES = {
  suite: ["kernel", "odd", "links"],
  device: ["Widget 9", "H100"],
  node: ["gpu-01"],
  run: IDS,
  parent: IDS,
  baseline: IDS.map((id) => `run:${id}`),
  candidate: IDS.map((id) => `run:${id}`),
  runs: ["suite:links"],
};

/** Every way to ask the route about something that the others have. */
function probesOf({ method, path, query, takes_any_query, max_body_bytes }) {
  const names = takes_any_query ? ["suite", "device", "node"] : query;
  const required = names.includes("ranks") ? "&ranks=4" : "";
  const queries = names.flatMap((name) =>
    (QUERY_VALUES[name] ?? []).map((value) => `?${name}=${value}${required}`),
  );
  const paths = path.includes("*")
    ? [...NAMES, ...IDS].map((tail) => path.replace("*", tail))
    : [path, ...queries.map((text) => path + text)];
  const bodies =
    max_body_bytes === 0 ? [undefined] : [{}, { state: "open" }, { run: IDS[0] }, { run: IDS[2] }];
  return paths.flatMap((url) => bodies.map((body) => [method, url, body]));
}

/** Other probes add to the audit trail, so it is read after one round of them and before the next. */
const isOfTrail = ([, url]) => url.startsWith("/api/audit");

describe("a project beside two that hold everything", () => {
  const server = new Server();
  const alone = new Map();
  let ours, theirs, routes, probes;

  /** Ages go on growing. */
  async function ask(holder, probe) {
    const { status, text } = await holder.request(...probe);
    return `${status} ${text.replace(/(_age_seconds\S*) \S+/g, "$1")}`;
  }

  async function dumpOfOthers() {
    const busy = [
      "tokens",
      "projects",
      "members",
      "deliveries",
      "lease_watch",
      "clock",
      "server_audit",
      "*_seq",
    ];
    const flags = [
      "-a",
      "-n",
      "public",
      "-n",
      theirs.schema,
      ...busy.map((name) => `--exclude-table=*.${name}`),
    ];
    const dump = await succeeded(start("pg_dump", [...flags, server.databaseUrl()]).finished);
    return dump
      .split("\n")
      .filter((line) => !/^\\(un)?restrict/.test(line))
      .sort();
  }

  before(async () => {
    await server.start();
    theirs = await addProject(server, "theirs");
    ours = await addProject(server, "ours");
    await ours.post({ key: "every field", suite: "odd", results: [gemm(1, 1)] });
    routes = (await server.get("/api/routes")).routes.filter(({ scopes }) => scopes.length > 0);
    probes = routes.flatMap(probesOf);
    await ours.request("GET", "/api/tokens");
    for (const probe of [
      ...probes.filter((probe) => !isOfTrail(probe)),
      ...probes.filter(isOfTrail),
    ]) {
      alone.set(probe, await ask(ours, probe));
    }
    await Promise.all([storeEverything(server), storeEverything(theirs)]);
    await theirs.request("POST", "/api/tokens", { name: "ci", scope: "submit" });
    for (const schema of ["public", theirs.schema]) {
      await server.waitForSql(`SELECT NOT EXISTS (SELECT FROM ${schema}.pending_scans)
        AND NOT EXISTS (SELECT FROM ${schema}.confirmations WHERE state = 'pending')`);
    }
  });
  after(() => server.stop());

  test("gets from every route the answer that it got while they were empty", async () => {
    assert.ok(routes.length > 60);
    const withoutUse = (answer) => answer.replace(/"last_used":"[^"]*"/g, "");
    for (const probe of [
      ...probes.filter(isOfTrail),
      ...probes.filter((probe) => !isOfTrail(probe)),
    ]) {
      assert.equal(
        withoutUse(await ask(ours, probe)),
        withoutUse(alone.get(probe)),
        probe.join(" "),
      );
    }
  });

  test("which are answers that their owners would not get", async () => {
    const blind = [];
    for (const route of routes.filter(({ method }) => method === "GET")) {
      let differs = false;
      for (const probe of probesOf(route)) {
        differs ||= (await ask(theirs, probe)) !== (await ask(ours, probe));
      }
      if (!differs) {
        blind.push(route.path);
      }
    }
    assert.deepEqual(blind, []);
  });

  test("cannot tell a private project from none, and nor can a stranger", async () => {
    await server.request("PATCH", "/api/projects/default", { private: true });
    for (const holder of [ours, holding(server, null)]) {
      for (const { method, path } of routes.filter(({ path }) => path !== "/api/projects")) {
        const about = async (name) =>
          (await ask(holder, [method, `${path.replace("*", "1")}?project=${name}`])).replace(
            name,
            "NAME",
          );
        const nothing = await about("nowhere");
        assert.match(nothing, /^40[134] /, `${method} ${path}`);
        assert.deepEqual(
          [await about("theirs"), await about("default")],
          [nothing, nothing],
          `${method} ${path}`,
        );
      }
    }
    assert.deepEqual(
      (await ours.get("/api/projects")).projects.map(({ name }) => name),
      ["ours"],
    );
    assert.deepEqual((await server.get("/api/projects")).projects, []);
  });

  test("changes nothing of theirs, whichever route it writes to", async () => {
    const validator = new Validator();
    await validator.validate(await server.get("/api/openapi.json"));
    const kept = await dumpOfOthers();
    let writeCount = 0;
    for (const [path, methods] of Object.entries(validator.resolveRefs().paths)) {
      for (const [method, { requestBody }] of Object.entries(methods)) {
        const [example] = requestBody?.content["application/json"]?.schema?.examples ?? [];
        for (const tail of example ? [...NAMES, ...IDS] : []) {
          const { status } = await ours.request(
            method.toUpperCase(),
            path.replace(/{\w+}/, tail),
            example,
          );
          writeCount += status < 300;
        }
      }
    }
    assert.ok(writeCount > 50);
    for (const probe of probes.filter(([method]) => method === "DELETE")) {
      await ours.request(...probe);
    }
    assert.deepEqual(await dumpOfOthers(), kept);
    assert.equal((await theirs.get("/api/members")).members.length, 1);
    assert.deepEqual(
      (await theirs.get("/api/tokens")).tokens.map(({ state }) => state),
      ["active", "active"],
    );
  });
});
