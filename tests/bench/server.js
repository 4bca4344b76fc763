/** Ingest, comparison and storage, each beside bare PostgreSQL doing the least that the job needs. */
import { join } from "node:path";
import { scratchDirectory, start, succeeded } from "../support/programs.js";
import { Server } from "../support/server.js";
import { cpuMs, fetchWhole, inventedRun, judged, median } from "./measure.js";

const RESULTS_PER_RUN = 1000;
const NODES = ["a", "b", "c", "d", "e"];
const HISTORY_RUNS = 100; // as many as the search for alerts reads
const FIRST_COMMIT = 200;
const INGEST_ROUNDS = 9;
const BURST_RUNS = 20;
const COPIES_PER_ROUND = 20;
const COMPARE_ROUNDS = 5;
const REQUESTS_PER_ROUND = 40;

function report(name, figure, beside) {
  console.log(`${name.padEnd(44)}${figure.padStart(18)}   ${beside}`);
}

const server = await new Server().start();
let commit = FIRST_COMMIT;
const nextBodies = (suite, caseCount, nodes) =>
  nodes.map((node) => JSON.stringify(inventedRun(commit, caseCount, { suite, node })));

async function postAll(bodies) {
  for (const body of bodies) {
    await server.post(body);
  }
}

async function postHistories() {
  for (; commit < FIRST_COMMIT + HISTORY_RUNS; commit++) {
    await postAll(nextBodies("large", RESULTS_PER_RUN, NODES));
  }
  await judged(server);
}

async function measureStorage(name) {
  await server.sql("VACUUM ANALYZE");
  const bytes = await server.sql(`
    SELECT sum(pg_total_relation_size(oid)) / (SELECT sum(result_count) FROM runs)
    FROM pg_class
    WHERE relkind = 'r' AND relnamespace = 'public'::regnamespace`);
  report(name, `${Math.round(bytes)} bytes`, "every table and index");
}

/** The plain way to keep results: a row for each, with an index on each series' history. */
const createBare = (name, suite) =>
  server.sql(`
    CREATE TABLE ${name} AS
    SELECT run_id, stream_id * 1000000 + slot AS series_id, time, random() AS value,
           position, "check", substr(samples, 160 * place::integer - 159, 160) AS samples, label
    FROM runs JOIN results ON run_id = id
    CROSS JOIN unnest(results.slots, checks) WITH ORDINALITY AS result (slot, "check", place)
    JOIN slots USING (case_set_id, slot)
    WHERE suite = '${suite}' ORDER BY 1, 2;
    ALTER TABLE ${name} ADD PRIMARY KEY (run_id, series_id);
    CREATE INDEX ON ${name} (series_id, time, run_id) INCLUDE (value) WITH (fillfactor = 70)`);

/** Loads one run's rows under new ids, in a transaction each. */
async function prepareBareCopies() {
  await createBare("bare", "large");
  const directory = scratchDirectory();
  const psql = (commands) =>
    succeeded(
      start("psql", ["-Xq", "-v", "ON_ERROR_STOP=1", server.databaseUrl()], {
        input: commands.join("\n"),
      }).finished,
    );
  const files = Array.from({ length: COPIES_PER_ROUND }, (_, i) => join(directory, `${i}`));
  let copyCount = 0;
  return async () => {
    const rowsOf = (number) =>
      `SELECT run_id + ${1e6 * number}, series_id, now(), value, position, "check", samples, label
       FROM bare WHERE run_id = ${1 + (number % NODES.length)} ORDER BY series_id`.replace(
        "\n",
        "",
      );
    await psql(files.map((file) => `\\copy (${rowsOf(++copyCount)}) TO ${file} (FORMAT binary)`));
    const columns = 'run_id, series_id, time, value, position, "check", samples, label';
    const loads = files.map((file) => `\\copy bare (${columns}) FROM ${file} (FORMAT binary)`);
    return (await cpuMs(server, () => psql(loads))) / files.length;
  };
}

/** Runs of one node that arrive together share a search for alerts; those of several do not. */
async function ingestCpuMs(batches) {
  const totalMs = await cpuMs(server, async () => {
    for (const bodies of batches) {
      await postAll(bodies);
      await judged(server);
    }
  });
  return totalMs / batches.flat().length;
}

async function measureIngest() {
  const bareCopyCpuMs = await prepareBareCopies();
  const nextCommit = (nodes) => (commit++, nextBodies("large", RESULTS_PER_RUN, nodes));
  const rounds = [];
  for (let round = 0; round < INGEST_ROUNDS; round++) {
    const burst = Array.from({ length: BURST_RUNS }, () => nextCommit(NODES.slice(0, 1))).flat();
    rounds.push({
      inBursts: await ingestCpuMs([burst]),
      bare: await bareCopyCpuMs(),
      alone: await ingestCpuMs([nextCommit(NODES), nextCommit(NODES)]),
    });
  }
  const names = {
    bare: "Bare COPY",
    alone: "Ingest, each run judged",
    inBursts: "Ingest, in bursts",
  };
  for (const [way, name] of Object.entries(names)) {
    const rate = (RESULTS_PER_RUN * 1000) / median(rounds.map((round) => round[way]));
    const share = median(rounds.map((round) => round.bare / round[way]));
    report(name, `${rate.toFixed(0)} a CPU-s`, `${share.toFixed(2)} of bare`);
  }
  await server.sql("DROP TABLE bare");
}

/** To fetch each series' last 50 figures, and send none. One session does it many times over. */
async function bareHistoryCpuMs(suite) {
  const read = `EXPLAIN (ANALYZE, TIMING false)
    SELECT past.value FROM bare AS newest, LATERAL (
      SELECT value FROM bare WHERE series_id = newest.series_id ORDER BY time DESC LIMIT 50) AS past
    WHERE run_id = (SELECT max(id) FROM runs WHERE suite = '${suite}');`;
  const totalMs = await cpuMs(server, () => server.sql(read.repeat(REQUESTS_PER_ROUND)));
  return totalMs / REQUESTS_PER_ROUND;
}

async function requestCpuMs(path) {
  const totalMs = await cpuMs(server, async () => {
    for (let i = 0; i < REQUESTS_PER_ROUND; i++) {
      await fetchWhole(server, path);
    }
  });
  return totalMs / REQUESTS_PER_ROUND;
}

async function measureComparison(name, suite, candidate = "") {
  await createBare("bare", suite);
  await server.sql("VACUUM ANALYZE");
  const [ours, bare] = [[], []];
  for (let round = 0; round < COMPARE_ROUNDS; round++) {
    ours.push(await requestCpuMs(`/api/compare?suite=${suite}&candidate=${candidate}`));
    bare.push(await bareHistoryCpuMs(suite));
  }
  await server.sql("DROP TABLE bare");
  report(
    `Compare ${name}`,
    `${median(ours).toFixed(1)} CPU-ms`,
    `${(median(ours) / median(bare)).toFixed(1)} x bare`,
  );
}

await postHistories();
await measureStorage("A result of 20 samples, with a label");
await measureIngest();
await measureComparison("1,000 cases over 50 points", "large", "node:a");
await measureComparison("the same, on each of 5 nodes", "large");
for (let run = 0; run < HISTORY_RUNS; run++, commit++) {
  await postAll(nextBodies("small", 90, ["f"]));
}
await judged(server);
await measureComparison("90 cases over 50 points", "small");
await server.stop();
