/**
 * Converting a profiler trace, beside zcat unpacking it, at two sizes. `node trace.js FILE.json.gz`
 * repeats that trace's events in place of an invented step's.
 */
import assert from "node:assert/strict";
import { appendFileSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { BUILD, finish, scratchFile, start, succeeded } from "../support/programs.js";
import { eventsOf, kernel, linear, op, step, tensor } from "../support/traces.js";

const SIZES_MB = [50, 500];
const ROUNDS = 3;
const ID_STRIDE = 1e6;

/** A child's own CPU time and peak memory, which Node cannot ask for. */
const METER = `
import os, subprocess, sys
with open(sys.argv[1], "wb") as out:
    _, status, usage = os.wait4(subprocess.Popen(sys.argv[2:], stdout=out).pid, 0)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024)
sys.exit(status != 0)`;

function inventedEvents() {
  const layers = Array.from({ length: 400 }, (_, i) => [
    linear(4096, 1024 * (1 + (i % 4)), 1024, 80 + Math.sin(i)),
    op("aten::to", [tensor([4096, 1024])], op("aten::copy_", [tensor([4096, 1024])], kernel(9))),
    ...Array(4).fill(op("aten::view", [tensor([4096, 1024]), null])),
  ]);
  return eventsOf([step(1, ...layers.flat())]);
}

function writeTrace(events, sizeMb) {
  const times = events
    .map(({ ts }) => ts)
    .filter(Number.isFinite)
    .sort((a, b) => a - b);
  const periodUs = 2 * (times.at(-1) - times[0]);
  const path = scratchFile("trace.json.gz", gzipSync('{"traceEvents": [{}'));
  let copies = 0;
  for (let bytes = 0; bytes < sizeMb * 1e6; copies++) {
    const moved = events.map((event) => {
      const args = { ...event.args };
      for (const id of ["correlation", "External id"].filter((name) => name in args)) {
        args[id] += copies * ID_STRIDE;
      }
      return `,\n${JSON.stringify({ ...event, ts: event.ts + copies * periodUs, args })}`;
    });
    const piece = moved.join("");
    appendFileSync(path, gzipSync(piece));
    bytes += piece.length;
  }
  appendFileSync(path, gzipSync("]}"));
  return { path, copies };
}

async function cheapest(output, ...command) {
  const costs = [];
  for (let round = 0; round < ROUNDS; round++) {
    const line = await succeeded(finish(start("python3", ["-c", METER, output, ...command], {})));
    costs.push(line.split(" ").map(Number));
  }
  return costs.sort(([left], [right]) => left - right)[0];
}

const given = process.argv[2];
const events = given ? JSON.parse(gunzipSync(readFileSync(given))).traceEvents : inventedEvents();
const rows = [];
for (const sizeMb of SIZES_MB) {
  const { path, copies } = writeTrace(events, sizeMb);
  const output = scratchFile("run.json", "");
  const [convertS, peakMib] = await cheapest(output, join(BUILD, "gemmwatch"), "convert", path);
  const [zcatS] = await cheapest("/dev/null", "zcat", path);
  const { results } = JSON.parse(readFileSync(output, "utf8"));
  const calls = results.reduce((sum, { samples }) => sum + samples.length, 0);
  assert.equal(calls % copies, 0);
  rows.push({
    MB: sizeMb,
    calls,
    "convert (CPU s)": Number(convertS.toFixed(2)),
    "zcat (CPU s)": Number(zcatS.toFixed(2)),
    ratio: Number((convertS / zcatS).toFixed(1)),
    "peak (MiB)": Math.round(peakMib),
  });
  rmSync(path);
}
console.table(rows);
