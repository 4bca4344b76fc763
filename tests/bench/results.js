/**
 * Streams a tenth of a million results and then all of them, beside PostgreSQL's own COPY of the
 * same rows, and has pandas read them. Usage: results.js [FILE...], whose results are posted over
 * and over in place of invented ones.
 */
import assert from "node:assert/strict";
import { join, resolve } from "node:path";
import { BUILD, gemmwatch, start, succeeded } from "../support/programs.js";
import { Server } from "../support/server.js";
import { cpuMs, inventedRun, judged, mib, peakMib } from "./measure.js";

const RESULT_COUNT = 1_000_000;
const BARE_COPY = `COPY (
  SELECT run_id, time, suite, impl, device, commit, env, op, metric, params, config, label, unit,
         "check", sample_count, tag, reason
  FROM results JOIN runs ON runs.id = run_id
  CROSS JOIN unnest(results.slots, checks, sample_counts, tags, reasons)
             AS result (slot, "check", sample_count, tag, reason)
  JOIN slots USING (case_set_id, slot)
  JOIN cases ON cases.id = case_id
) TO STDOUT (FORMAT csv)`;
const READ_WITH_PANDAS = `
import sys, pandas
frame = pandas.read_csv(sys.argv[1])
for kind, names in frame.columns.groupby(frame.dtypes.astype(str)).items():
    print(f"  {kind}:", *(name for name in names if frame[name].notna().any()))
print(len(frame))`;

const report = (name, text) => console.log(`${name.padEnd(36)}${text}`);

async function readRuns(paths) {
  const text = await succeeded(gemmwatch(["convert", ...paths.map((path) => resolve(path))]));
  return text.trimEnd().split("\n").map(JSON.parse);
}

const files = process.argv.length > 2 ? await readRuns(process.argv.slice(2)) : null;
const server = await new Server().start();
let runCount = 0;
let resultCount = 0;

async function fillTo(wantedCount) {
  for (; resultCount < wantedCount; runCount++) {
    const run = files?.[runCount % files.length] ?? inventedRun(runCount, 1000, {});
    await server.post({ ...run, key: `${runCount}`, suite: `suite-${runCount}` });
    resultCount += run.results.length;
  }
  await judged(server);
  await server.sql("VACUUM ANALYZE");

  // So that its memory is what the download needs, and not what the uploads left.
  await server.stop();
  await server.start();
}

async function download(format) {
  const script = 'exec "$0" results --format "$1" >/dev/null';
  const env = { GEMMWATCH_URL: server.url };
  const client = start("sh", ["-c", script, join(BUILD, "gemmwatch"), format], { env });
  let clientMib = 0;
  const timer = setInterval(() => {
    try {
      clientMib = mib({ process: client }, "VmHWM");
    } catch {
      clearInterval(timer);
    }
  }, 50);
  await succeeded(client.finished);
  return clientMib;
}

async function measure(format) {
  let clientMib, serverMib;
  const usedMs = await cpuMs(server, async () => {
    serverMib = await peakMib(server, async () => (clientMib = await download(format)));
  });
  const copy = ["-X", "-o", "/dev/null", "-c", BARE_COPY, server.databaseUrl()];
  const bareMs = await cpuMs(server, () => succeeded(start("psql", copy).finished));
  report(
    `${resultCount.toLocaleString("en")} results as ${format}`,
    `${(usedMs / 1000).toFixed(1)} CPU-s, ${(usedMs / bareMs).toFixed(1)} times a bare COPY; ` +
      `server ${serverMib} MiB, client ${clientMib} MiB`,
  );
}

await fillTo(RESULT_COUNT / 10);
await measure("csv");
await fillTo(RESULT_COUNT);
await measure("csv");
await measure("jsonl");

const python = start("/usr/bin/python3", ["-c", READ_WITH_PANDAS, `${server.url}/api/results`], {
  env: { no_proxy: "*" },
});
const lines = (await succeeded(python.finished)).trimEnd().split("\n");
assert.equal(Number(lines.pop()), resultCount);
console.log(["pandas read them all, as:", ...lines, python.output.stderr].join("\n"));
await server.stop();
