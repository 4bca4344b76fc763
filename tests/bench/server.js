/** The server's speed beside bare PostgreSQL doing the least that the same job needs. */
import { gemm, seededRandom } from "../support/documents.js";
import { Server } from "../support/server.js";

const RESULTS_PER_RUN = 1000;
const SAMPLES_PER_RESULT = 20;
const ROUNDS = 21;

const random = seededRandom(1);
const median = (values) => [...values].sort((left, right) => left - right)[values.length >> 1];

function document(suite, resultCount) {
  const samples = () =>
    Array.from({ length: SAMPLES_PER_RESULT }, () => Number((100 + random()).toFixed(3)));
  const results = Array.from({ length: resultCount }, (_, i) => gemm(i + 1, samples()));
  return JSON.stringify({ suite, results });
}

async function elapsedMs(work) {
  const startMs = performance.now();
  await work();
  return performance.now() - startMs;
}

/** PostgreSQL's own figure, so that starting psql is not counted. */
async function bareMs(server, statement) {
  const plan = JSON.parse(
    await server.sql(`EXPLAIN (ANALYZE, TIMING false, FORMAT json) ${statement}`),
  );
  return plan[0]["Planning Time"] + plan[0]["Execution Time"];
}

function report(name, pairs) {
  const [ours, bare] = [0, 1].map((side) => median(pairs.map((pair) => pair[side])));
  console.log(
    `${name.padEnd(26)}${ours.toFixed(1).padStart(8)} ms${(ours / bare).toFixed(1).padStart(8)} x bare`,
  );
}

const server = await new Server().start();
await server.sql("CREATE TABLE bare (LIKE results INCLUDING ALL)");
for (const count of [90, RESULTS_PER_RUN]) {
  const suite = `bench-${count}`;
  const ingests = [];
  const comparisons = [];
  await server.post(document(suite, count));
  for (let round = 0; round < ROUNDS; round++) {
    const body = document(suite, count);
    let id;
    const postMs = await elapsedMs(async () => (id = await server.post(body)));
    ingests.push([
      postMs,
      await bareMs(server, `INSERT INTO bare SELECT * FROM results WHERE run_id = ${id}`),
    ]);
    const compareMs = await elapsedMs(async () =>
      (await fetch(`${server.url}/api/compare?suite=${suite}`)).arrayBuffer(),
    );
    const join = `SELECT a.value / b.value FROM results a JOIN results b USING (series_id) WHERE a.run_id = ${id} AND b.run_id = ${id - 1}`;
    comparisons.push([compareMs, await bareMs(server, join)]);
  }
  report(`Store ${count} results`, ingests);
  report(`Compare ${count} cases`, comparisons);
}
await server.stop();
