/** What the benchmarks share: clocks, and the invented runs that they post. */
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, writeFileSync } from "node:fs";
import { gemm } from "../support/documents.js";
import { waitFor } from "../support/programs.js";
import { seededNormal } from "../support/project.js";

const SAMPLES_PER_RESULT = 20;
const ANCESTORS_SENT = 200; // as by the runner
const MS_PER_CLOCK_TICK = 10;
const PASSES = ["fwd", "grad_a", "grad_b"];

export const quantile = (values, share) =>
  [...values].sort((left, right) => left - right)[Math.floor(share * values.length)];
export const median = (values) => quantile(values, 0.5);

function processes() {
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ").pop().split(" ");
        const ticks = fields.slice(11, 15).reduce((sum, count) => sum + Number(count), 0);
        return [{ pid: Number(pid), parent: Number(fields[1]), ticks }];
      } catch {
        return [];
      }
    });
}

/** Of the server and all of its private PostgreSQL's processes, ended ones included. */
function cpuSoFarMs(server) {
  const all = processes();
  const ticksUnder = (pid) =>
    all.reduce(
      (sum, entry) =>
        sum + (entry.pid === pid ? entry.ticks : entry.parent === pid ? ticksUnder(entry.pid) : 0),
      0,
    );
  return ticksUnder(server.process.child.pid) * MS_PER_CLOCK_TICK;
}

export async function cpuMs(server, work) {
  const startMs = cpuSoFarMs(server);
  await work();

  // A session that ends while the processes are being read is missed once.
  return Math.max(cpuSoFarMs(server), cpuSoFarMs(server)) - startMs;
}

export function mib(server, field = "VmRSS") {
  const status = readFileSync(`/proc/${server.process.child.pid}/status`, "utf8");
  return Math.round(status.match(RegExp(`${field}:\\s*(\\d+)`))[1] / 1024);
}

export async function peakMib(server, work) {
  writeFileSync(`/proc/${server.process.child.pid}/clear_refs`, "5");
  await work();
  return mib(server, "VmHWM");
}

export async function fetchWhole(server, path) {
  const response = await fetch(server.url + path);
  const body = await response.arrayBuffer();
  if (!response.ok) {
    throw new Error(`${path}: ${Buffer.from(body)}`);
  }
}

/** One session does the waiting, since a new one for each look would be counted as the server's. */
export function judged(server) {
  const wait = `DO $$ BEGIN
    FOR i IN 1..100 LOOP EXIT WHEN NOT EXISTS (SELECT FROM pending_scans); PERFORM pg_sleep(0.05); END LOOP;
  END $$; SELECT count(*) FROM pending_scans`;
  return waitFor(
    async () => (await server.sql(wait)).endsWith("\n0"),
    () => "the search for alerts",
    Infinity,
  );
}

const commits = [];
export const commitOf = (number) =>
  (commits[number] ??= createHash("md5").update(`${number}`).digest("hex"));

const normal = seededNormal(1);

/** The run of a commit, by its number, with 1% noise between runs and between samples. */
export function inventedRun(number, caseCount, fields, tagsOf = () => undefined) {
  const results = Array.from({ length: caseCount }, (_, i) => {
    const shape = Math.floor(i / PASSES.length);
    const timeUs = (100 + shape) * (1 + 0.01 * normal());
    const samples = Array.from({ length: SAMPLES_PER_RESULT }, () =>
      Number((timeUs * (1 + 0.01 * normal())).toFixed(3)),
    );
    return gemm(128 * (1 + (shape % 32)), samples, {
      params: { n: 128 * (1 + Math.floor(shape / 32)), pass: PASSES[i % PASSES.length] },
      label: `DeepSeek-V2-Lite-${shape % 40}`,
      config: "default",
      check: "passed",
      tags: tagsOf(),
    });
  });
  return {
    impl: "mine",
    device: "H100 SXM",
    origin: "simulated",
    env: { cuda: "12.8", driver: "570.86" },
    commit: commitOf(number),
    ancestry: Array.from({ length: Math.min(number, ANCESTORS_SENT) }, (_, back) =>
      commitOf(number - 1 - back),
    ),
    time: new Date(Date.UTC(2020, 0, 1, 4 * number)).toISOString(),
    results,
    ...fields,
  };
}
