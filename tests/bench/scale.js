/**
 * The CPU time of every page's requests, on two servers with the same fleet: one with 400,000
 * results, and one that has run for 25 times as long.
 */
import { gemm } from "../support/documents.js";
import { postRegression } from "../support/histories.js";
import { Server } from "../support/server.js";
import { commitOf, cpuMs, fetchWhole, inventedRun, judged, median } from "./measure.js";

const RESULTS_PER_COMMIT = 2000;
const RESULT_COUNTS = [400_000, Number(process.argv[2] ?? 10_000_000)];
const NEWEST_COMMIT = 10_000;
const COMMITS_PER_LOAD = 100;
const COMMITS_PER_ALERT = 2; // so that the smaller server fills a page of them too
const ROUNDS = 3;
const ROUND_MS = 150;

const sweep = Array.from({ length: 100 }, (_, i) => ({
  ...gemm(1, Array(20).fill(30 + 5 * (i + 1))),
  op: "all_reduce",
  params: { bytes: (i + 1) << 20, ranks: 8, dtype: "fp32", in_place: false },
}));
const runsOfCommit = (number) => [
  inventedRun(number, 1000, { suite: "large", node: "n0" }),
  ...Array.from({ length: 10 }, (_, i) =>
    inventedRun(number, 90, { suite: "small", node: `n${i}` }),
  ),
  inventedRun(number, 0, { suite: "links", node: "n0", results: sweep }),
];

/** Those of each table that can be written, which generated ones cannot. */
const columns = {};
async function findColumns(server) {
  for (const table of ["runs", "alerts", "jobs"]) {
    const names = await server.sql(`SELECT quote_ident(attname) FROM pg_attribute
      WHERE attrelid = '${table}'::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''`);
    columns[table] = names.split("\n");
  }
}

/** Copies of some rows, with some columns changed. */
const insertLike = (table, changes, source) => `
  INSERT INTO ${table} (${columns[table]}) OVERRIDING SYSTEM VALUE
  SELECT ${columns[table].map((name) => `copy.${name}`)}
  FROM ${source}, jsonb_populate_record(model, jsonb_build_object(
      'id', nextval(pg_get_serial_sequence('${table}', 'id')), ${changes})) AS copy`;

/** Posting would take an hour, so the first runs are copied to later commits. */
const copyCommits = (modelCount, first, last) => `
  INSERT INTO commits SELECT md5(n::text), md5((n - 1)::text), 1 FROM generate_series(${first}, ${last}) AS n;
  WITH copies AS (
    ${insertLike(
      "runs",
      `'identity', gen_random_uuid(), 'commit', md5(n::text), 'ancestry', '[]'::jsonb,
       'time', timestamptz '2020-01-01Z' + n * interval '4 hours', 'key', (model).id || '/' || n`,
      `generate_series(${first}, ${last}) AS n, LATERAL (
         SELECT runs AS model FROM runs WHERE id <= ${modelCount} + n - n ORDER BY id) AS models`,
    )}
    RETURNING id, split_part(key, '/', 1)::bigint AS model_id
  ), medians AS (
    INSERT INTO run_medians SELECT id, medians, addresses FROM copies JOIN run_medians ON run_id = model_id)
  INSERT INTO results (run_id, block, slots, checks, sample_counts, samples)
  SELECT id, block, slots, checks, sample_counts, samples
  FROM copies, LATERAL (SELECT * FROM results WHERE run_id = model_id ORDER BY block) AS model`;

async function addAlertsAndJobs(server, commitCount) {
  await postRegression(server, "regressed");
  await judged(server);
  const { json: job } = await server.request("POST", "/api/jobs", { suite: "smoke", node: "n0" });
  await server.request("POST", `/api/jobs/${job.id}/cancel`);
  const copies = (table, count) =>
    `(SELECT ${table} AS model FROM ${table} LIMIT 1) AS models, generate_series(1, ${count}) AS n`;
  await server.sql(`
    ${insertLike("alerts", "'note', n, 'state', 'resolved', 'stream_id', 1", copies("alerts", commitCount / COMMITS_PER_ALERT))};
    ${insertLike("jobs", "'key', n", copies("jobs", 12 * commitCount))}`);
}

async function serverWith(resultCount, models, newest) {
  const server = await new Server().start();
  await findColumns(server);
  const commitCount = resultCount / RESULTS_PER_COMMIT;
  const oldest = NEWEST_COMMIT - commitCount + 1;
  const { commit, time } = inventedRun(oldest, 0);
  for (const model of models) {
    await server.post({ ...model, commit, time, ancestry: [] });
  }
  for (let first = oldest + 1; first < NEWEST_COMMIT; first += COMMITS_PER_LOAD) {
    const last = Math.min(first + COMMITS_PER_LOAD, NEWEST_COMMIT) - 1;
    await server.sql(copyCommits(models.length, first, last));
  }
  const ids = [];
  for (const run of newest) {
    ids.push(await server.post(run));
  }
  await addAlertsAndJobs(server, commitCount);
  await server.sql("VACUUM ANALYZE");
  await server.sql("CHECKPOINT");
  const old = commitOf(oldest + 100);
  return Object.assign(server, { large: ids[0], small: ids[1], sweep: ids.at(-1), old });
}

const EARLIER = commitOf(NEWEST_COMMIT - 20);
const PAGES = {
  "Suite picker": () => ["suites"],
  Overview: (ids) => [
    "overview",
    `overview/${ids.large}`,
    `overview/${ids.small}`,
    "alerts?state=open",
  ],
  "Compare, with history": () => [
    "compare?suite=large",
    "compare?suite=small",
    "values?suite=small",
  ],
  "Compare, two commits": () => [`compare?suite=small&baseline=commit:${EARLIER}`],
  "Compare, an old commit": (ids) => [`compare?suite=small&candidate=commit:${ids.old}`],
  "Compare, two nodes": () => ["compare?suite=small&baseline=node:n3&candidate=node:n4"],
  "History of a suite": () => ["history?suite=small", "changes?suite=small"],
  "History of a case": () => ["history?suite=small&select=m:128,n:128,pass:fwd&by=node"],
  Collectives: (ids) => ["sweeps", `fit?run=${ids.sweep}`],
  Roofline: () => ["roofline?suite=large"],
  Fleet: () => ["fleet?suite=small", "agents", "jobs?state=queued,running"],
  Jobs: () => ["jobs", "schedules"],
  Alerts: () => ["alerts", "alerts/1"],
  Devices: () => ["devices"],
  Runs: (ids) => ["runs", "runs?suite=links", `figures/${ids.small}`],
  "Runs, none matching": () => ["runs?node=gone", "runs?branch=gone", "runs?device=gone"],
  "Runs, an env that none has": () => ["runs?suite=small&env.driver=gone"],
  "Tuning table": () => ["tuning"],
};

/** CPU time comes in ticks of 10 ms, so a round goes by that and not by the wall clock. */
async function pageCpuMs(server, paths) {
  let count = 0;
  let totalMs = 0;
  while (totalMs < ROUND_MS) {
    const wanted = 2 * count + 1;
    totalMs += await cpuMs(server, async () => {
      for (; count < wanted; count++) {
        for (const path of paths) {
          await fetchWhole(server, `/api/${path}`);
        }
      }
    });
  }
  return totalMs / count;
}

const [models, newest] = [runsOfCommit(0), runsOfCommit(NEWEST_COMMIT)];
const servers = [];
for (const resultCount of RESULT_COUNTS) {
  servers.push(await serverWith(resultCount, models, newest));
}

const row = (name, cells) => name.padEnd(26) + cells.map((cell) => cell.padStart(12)).join("");
const counts = await Promise.all(
  servers.map((server) => server.sql("SELECT sum(result_count) FROM runs")),
);
console.log(row("Results", counts));
const bytes = await Promise.all(
  servers.map((server, i) =>
    server.sql(`SELECT pg_database_size(current_database()) / ${counts[i]}`),
  ),
);
console.log(row("Bytes a result", bytes));
for (const [name, pathsOf] of Object.entries(PAGES)) {
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push([
      await pageCpuMs(servers[0], pathsOf(servers[0])),
      await pageCpuMs(servers[1], pathsOf(servers[1])),
    ]);
  }
  const times = [0, 1].map((side) => `${median(rounds.map((pair) => pair[side])).toFixed(1)} ms`);
  const ratio = median(rounds.map(([small, large]) => large / small));
  console.log(row(name, [...times, `${ratio.toFixed(2)} x`]));
}
await Promise.all(servers.map((server) => server.stop()));
