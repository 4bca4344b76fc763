/** The harness's figures beside bare loops of the same calls, taking turns. */
import { readFileSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { BUILD, gemmwatch, start, succeeded } from "../support/programs.js";
import { median } from "./measure.js";

const ROUNDS = Number(process.env.ROUNDS ?? 11);
const SHAPES = [
  [512, 512, 512],
  [128, 2048, 768],
  [512, 2048, 1408],
];
const REDUCED_BYTES = [4096, 1 << 20, 16 << 20];

// As the harness sets them.
const MPI_ENV = {
  OMPI_ALLOW_RUN_AS_ROOT: "1",
  OMPI_ALLOW_RUN_AS_ROOT_CONFIRM: "1",
  OMPI_MCA_mpi_yield_when_idle: "1",
  OMPI_MCA_pml: "ob1",
  OMPI_MCA_btl: "self,vader",
  OMPI_MCA_oob_tcp_if_include: "lo",
  OMPI_MCA_plm_rsh_agent: "false",
};

function lastLevelCacheBytes() {
  const caches = "/sys/devices/system/cpu/cpu0/cache";
  const last = readdirSync(caches)
    .filter((name) => name.startsWith("index"))
    .sort()
    .at(-1);
  return parseInt(readFileSync(join(caches, last, "size"), "utf8")) * 1024;
}

async function harnessS(selector) {
  const run = JSON.parse(await succeeded(gemmwatch(["run", "--no-submit", "--case", selector])));
  return median(run.results[0].samples);
}

const bareS = async (program, args, env) =>
  Number(await succeeded(start(program, args.map(String), { env }).finished));

/** Each round's times, by name. The order turns, so that none always follows another. */
async function takeTurns(measures) {
  const entries = Object.entries(measures);
  const rounds = [];
  for (let round = 0; round < ROUNDS; round++) {
    rounds.push({});
    for (let i = 0; i < entries.length; i++) {
      const [name, measure] = entries[(i + round) % entries.length];
      rounds[round][name] = await measure();
    }
  }
  return rounds;
}

const ratio = (rounds, above, below) =>
  Number(median(rounds.map((round) => round[above] / round[below])).toFixed(3));

const gemms = [];
for (const [m, n, k] of SHAPES) {
  const selector = `op:gemm,m:${m},n:${n},k:${k},pass:fwd`;
  const rounds = await takeTurns({
    bare: () => bareS(join(BUILD, "bare-gemm"), [m, n, k, 2 * lastLevelCacheBytes()]),
    fp32: () => harnessS(`${selector},dtype:fp32`),
    bf16: () => harnessS(`${selector},dtype:bf16`),
  });
  gemms.push({
    shape: `${m}x${n}x${k}`,
    "bare GFLOP/s": Math.round((2 * m * n * k) / 1e9 / median(rounds.map(({ bare }) => bare))),
    "fp32 rate / bare": ratio(rounds, "bare", "fp32"),
    "bf16 rate / fp32": ratio(rounds, "fp32", "bf16"),
  });
}
console.table(gemms);

const reductions = [];
for (const bytes of REDUCED_BYTES) {
  const launch = [
    "--oversubscribe",
    "--bind-to",
    "none",
    "-np",
    2,
    join(BUILD, "bare-all-reduce"),
    bytes,
  ];
  const rounds = await takeTurns({
    bare: () => bareS("mpirun", launch, MPI_ENV),
    harness: () => harnessS(`op:all_reduce,bytes:${bytes},ranks:2,dtype:fp32`),
  });
  reductions.push({
    "all-reduce bytes": bytes,
    "bare (us)": Number((1e6 * median(rounds.map(({ bare }) => bare))).toFixed(1)),
    "harness time / bare": ratio(rounds, "harness", "bare"),
  });
}
console.table(reductions);
