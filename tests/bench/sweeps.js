/**
 * Comparing two sweeps offline to CSV, beside pandas reading, joining and writing them.
 * With no files given, it invents a pair of 100,000 rows and a pair of a million.
 */
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { seededRandom } from "../support/documents.js";
import { BUILD, scratchFile } from "../support/programs.js";

const ROUNDS = 3;
const PYTHON = "/usr/bin/python3";
const PANDAS = `
import sys, pandas
before, after = (pandas.read_csv(path) for path in sys.argv[1:])
both = before.merge(after, on=["gemm_dtype", "m", "n", "k"], how="outer")
both["speedup"] = both.latency_x / both.latency_y
both.to_csv(sys.stdout, index=False)`;
const MEASURE = `
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_utime + used.ru_stime, used.ru_maxrss / 1024)`;

function inventSweep(version, rowCount) {
  const random = seededRandom(version);
  const lines = ["framework,version,device,op_name,kernel_source,gemm_dtype,m,n,k,latency"];
  for (let row = 0; row < rowCount; row++) {
    const dtype = row % 2 === 0 ? "bfloat16" : "fp8";
    const [n, k] = [2, 40].map((step) => 256 * (1 + (Math.floor(row / step) % 20)));
    const m = 8 * (1 + Math.floor(row / 800));
    const timeMs = (0.005 + (2 * m * n * k) / 5e11) * (1 + 0.05 * random());
    lines.push(
      `LIB,${version}.0.0,NVIDIA H100 80GB HBM3,gemm,default,${dtype},${m},${n},${k},${timeMs.toPrecision(5)}`,
    );
  }
  return scratchFile("sweep.csv.gz", gzipSync(`${lines.join("\n")}\n`));
}

function measure(command) {
  const [cpuS, peakMib] = String(execFileSync(PYTHON, ["-c", MEASURE, ...command])).split(" ");
  return { cpuS: Number(cpuS), peakMib: Number(peakMib) };
}

const leastCpu = (rounds) => rounds.reduce((best, one) => (one.cpuS < best.cpuS ? one : best));
const rounded = (number) => Number(number.toFixed(2));

function compareWithPandas(name, files) {
  const rounds = Array.from({ length: ROUNDS }, () => [
    measure([join(BUILD, "gemmwatch"), "compare", ...files, "--format", "csv"]),
    measure([PYTHON, "-c", PANDAS, ...files]),
  ]);
  const [ours, pandas] = [0, 1].map((side) => leastCpu(rounds.map((round) => round[side])));
  return {
    rows: name,
    "CPU (s)": rounded(ours.cpuS),
    "of pandas' CPU": rounded(ours.cpuS / pandas.cpuS),
    "peak (MiB)": Math.round(ours.peakMib),
    "of pandas' peak": rounded(ours.peakMib / pandas.peakMib),
  };
}

const given = process.argv.slice(2);
console.table(
  given.length > 0
    ? [compareWithPandas("given", given)]
    : [1e5, 1e6].map((count) =>
        compareWithPandas(count, [inventSweep(1, count), inventSweep(2, count)]),
      ),
);
