/** A little of every kind of thing that a server stores, all invented, and where to read it. */
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { ScriptedAgent, submitJob, waitAt } from "./agent-protocol.js";
import { gemm, onDay, seededRandom } from "./documents.js";
import { waitFor } from "./programs.js";
import { startReceiver } from "./receiver.js";

const AWKWARD = "tab\there, 'quotes' \"too\", \\. and \\N, 昇腾";
const COMMITS = Array.from({ length: 9 }, (_, i) =>
  createHash("sha1").update(`kernel ${i}`).digest("hex"),
);
const FIRST_SLOW = 6;

async function send(server, method, path, body) {
  const answer = await server.request(method, path, body);
  assert.ok(answer.status < 300, answer.text);
  return answer.json;
}

const allReduce = (bytes) => ({
  op: "all_reduce",
  params: { bytes, ranks: 8, dtype: "bf16", in_place: false },
  unit: "us",
  value: 20 + bytes / 1e5,
});

const ODD_RUNS = [
  {
    key: "every field",
    suite: "odd",
    impl: "ck",
    device: "Widget 9",
    node: "gpu-07",
    device_index: 3,
    env: { rocm: "6.4.1", note: "昇腾" },
    commit: "abc1234",
    branch: "feature/x",
    dirty: true,
    time: "2026-01-02T03:04:05.678901Z",
    results: [
      gemm(1, [0.1 + 0.2, 123456789, 1e-3], { config: "a", check: "passed", tags: { tile: "8" } }),
      gemm(1, 5, { config: "b", label: "Down, \\N 昇腾" }),
      gemm(2, null, { check: "failed", reason: `${AWKWARD}\nand a second line` }),
      gemm(3, null, { check: "skipped", reason: "unsupported" }),
      {
        op: "serve",
        params: { model: "x" },
        metric: "rate",
        unit: "tokens/s",
        value: 91.5,
        better: "higher",
      },
      { op: "grouped_gemm", params: { shapes: [[1, 2, 3]] }, unit: "ms", value: 2 },
    ],
  },
  { results: [gemm(7, 7)] },
  { suite: "odd", origin: "published", credit: "invented", results: [gemm(1, 9)] },
  {
    suite: "links",
    device: "H100",
    nodes: ["a", "b"],
    time: onDay(3),
    results: [1e3, 1e4, 1e5, 1e6, 1e7, 1e8].map(allReduce),
  },
];

async function addSettings(server, pinnedId) {
  const cases = [{ op: "gemm", params: { n: 1000, k: 1000 }, sweep: { m: [1, 2] } }];
  const grid = [{ size: 4, bandwidth: { value: 800, unit: "GB/s", direction: "both" } }];
  await send(server, "POST", "/api/suites", { name: "我的", cases });
  await send(server, "POST", "/api/devices", { name: "Widget 9", aliases: ["w-nine"], grid });
  await send(server, "POST", "/api/pins", { run: pinnedId, suite: "odd" });
  await send(server, "POST", "/api/thresholds", { suite: "odd", threshold: 0.07 });
  await send(server, "POST", "/api/thresholds", { suite: "odd", cases: "m:1", threshold: 0.2 });
  const mapping = { tables: [{ 行: "param,name=m", took: "us" }], set: { op: "copy" } };
  await send(server, "PUT", "/api/mappings/我的", mapping);
  await send(server, "PUT", "/api/members/group:kernels", { scope: "submit" });
  const job = { suite: "我的", node: "absent" };
  await send(server, "PUT", "/api/schedules/daily", { job, interval_s: 86400 });
  const weekly = { job, at: "3:30", days: ["sat"], zone: "Asia/Shanghai" };
  await send(server, "PUT", "/api/schedules/weekly", weekly);
}

/** A slowdown that an agent confirms and bisects. */
async function addRegression(server, post) {
  const random = seededRandom(7);
  let count = 0;
  const run = (number, sizes = [1, 2, 3]) => ({
    key: `kernel-${count++}`,
    suite: "kernel",
    impl: "kernel",
    node: "gpu-01",
    commit: COMMITS[number],
    ancestry: COMMITS.slice(0, number).reverse(),
    results: sizes.map((m) => {
      const levelUs = m === 1 && number >= FIRST_SLOW ? 130 : 100;
      return gemm(m, [levelUs + random() / 4, levelUs + random() / 4, levelUs + random() / 4]);
    }),
  });
  for (let i = 0; i < 8; i++) {
    await post(run(0));
  }
  const recipes = [{ name: "k", impl: "kernel", backend: "cuda", checks_out: true, imports: true }];
  const registration = { recipes, labels: { rack: "r1" } };
  const agent = await new ScriptedAgent(server, "gpu-01", registration).register();
  await post(run(COMMITS.length - 1));
  const alert = await waitFor(
    async () => {
      const claim = await agent.claim();
      if (claim) {
        const { commit, baseline, repeats, cases } = claim.job;
        const sizes = cases.map(({ params }) => params.m);
        const measure = (hash) =>
          Array.from({ length: hash ? repeats : 0 }, () => run(COMMITS.indexOf(hash), sizes));
        await agent.report(claim, { runs: measure(commit), baseline_runs: measure(baseline) });
      }
      return (await server.read("/api/alerts")).alerts.find((a) => a.bisection?.state === "found");
    },
    () => "a bisection",
  );
  await send(server, "PATCH", `/api/alerts/${alert.id}`, { state: "acknowledged", note: AWKWARD });
  return agent;
}

async function addJobs(server, agent) {
  const job = { suite: "我的", node: agent.node };
  await submitJob(server, { ...job, key: "asked" });
  const runs = [{ key: "of a job", suite: "我的", node: agent.node, results: [gemm(1, [4, 5])] }];
  await agent.report(await agent.nextClaim(), { runs, log: `${AWKWARD}\ndone` });
  await submitJob(server, job);
  await agent.report(await agent.nextClaim(), { outcome: "build_failed", error: "no compiler" });
  const fleet = await submitJob(server, { ...job, every: "node" });
  await send(server, "POST", `/api/jobs/${fleet.id}/cancel`);
  await submitJob(server, { suite: "我的", node: "absent", priority: 3 });
  await agent.beat({ is_last: true });
}

/** Through the API alone. Gives each post of a run, as its `body` and `id`. */
export async function storeEverything(server) {
  const posts = [];
  const post = async (run) => {
    const body = JSON.stringify(run);
    posts.push({ body, id: await server.post(body) });
  };
  const receiver = await startReceiver(500);
  await send(server, "POST", "/api/webhooks", { url: receiver.url, secret: "an invented secret" });
  for (const run of ODD_RUNS) {
    await post(run);
  }
  await addSettings(server, posts[0].id);
  await addJobs(server, await addRegression(server, post));
  await server.post({ suite: "shrunk", results: [gemm(1, 1), gemm(2, 2)] });
  const shrunk = await server.post({ suite: "shrunk", results: [gemm(1, 1)] });
  await send(server, "POST", "/api/removals", { candidate: `run:${shrunk}` });
  // Ids are not given out again.
  await send(server, "DELETE", `/api/runs/${await server.post({ results: [gemm(9, 9)] })}`);

  await waitAt(server, "/api/webhooks", ({ webhooks }) => webhooks[0].last_error);
  receiver.close();
  return posts;
}

/** The same on a server that was started on a given database, leaving nothing to happen with time. */
export async function fillWithEverything(server) {
  const posts = await storeEverything(server);
  await server.waitForSql(`SELECT NOT EXISTS (SELECT FROM pending_scans)
    AND NOT EXISTS (SELECT FROM confirmations WHERE state = 'pending')`);
  // Stopped, so that no attempt at a delivery is under way.
  await server.stop();
  await server.sql(`UPDATE schedules SET due = '2200-01-01Z';
    UPDATE deliveries SET due = '2200-01-01Z';
    UPDATE jobs SET deadline = '2200-01-01Z' WHERE state = 'queued'`);
  await server.start({ database: server.database });
  return posts;
}

export async function pathsOfEverything(server) {
  const lists = ["runs", "jobs", "alerts"];
  const paths = [
    ...[...lists, "agents", "schedules", "pins", "removals", "thresholds", "webhooks", "overview"],
    ...["mappings", "mappings/我的", "members"],
    ...["suites/我的", "devices/w-nine", "values?suite=odd", "sweeps", "figures/1"],
    ...["history?suite=kernel", "history?suite=kernel&select=m:1", "changes?suite=kernel"],
    ...["compare?candidate=run:13", "compare?baseline=run:3&candidate=run:1"],
  ];
  for (const list of lists) {
    paths.push(...(await server.read(`/api/${list}`))[list].map(({ id }) => `${list}/${id}`));
  }
  const confirmed = await server.sql("SELECT run_id FROM confirmations ORDER BY 1");
  paths.push(...confirmed.split("\n").map((id) => `confirmations/${id}`));
  return paths.map((path) => `/api/${path}`);
}
