/** Converting a log that is mostly noise, beside grep reading the same file, at two sizes. */
import { readFileSync } from "node:fs";
import { seededRandom } from "../support/documents.js";
import { fixture, gemmwatch, scratchFile, start, succeeded } from "../support/programs.js";

const SIZES_MB = [25, 100];
const ROUNDS = 3;

const random = seededRandom(1);
const count = (limit) => Math.floor(random() * limit);
const LOGS = [
  {
    name: "nccl-tests/two_tests.log",
    noise: () =>
      `[1,${count(8)}]<stdout>:alpha:41:41 [0] NCCL INFO AllReduce: opCount ${count(1e6)} sendbuff 0x7f00 count 1024 datatype 7\n`,
  },
  {
    name: "hipblaslt-bench/solutions.log",
    noise: () =>
      `:3:runtime.cpp :${count(900)} : ${count(1e9)} us: launch, grid {64, 1, 1}, queue ${count(8)}: returned success\n`,
  },
];

function noisyLog({ name, noise }, sizeMb) {
  const block = Array.from({ length: 1000 }, noise).join("");
  const lines = readFileSync(fixture(name), "utf8").split(/^/m);
  const gap = block.repeat(Math.ceil((sizeMb * 1e6) / lines.length / block.length));
  return scratchFile("noisy.log", lines.map((line) => gap + line).join(""));
}

async function fastestS(work) {
  let bestS = Infinity;
  for (let round = 0; round < ROUNDS; round++) {
    const startMs = performance.now();
    await work();
    bestS = Math.min(bestS, (performance.now() - startMs) / 1e3);
  }
  return bestS;
}

const rows = [];
for (const log of LOGS) {
  const clean = await succeeded(gemmwatch(["convert", fixture(log.name)]));
  for (const sizeMb of SIZES_MB) {
    const path = noisyLog(log, sizeMb);
    const convertS = await fastestS(async () => {
      if ((await succeeded(gemmwatch(["convert", path]))) !== clean) {
        throw new Error(`noise changed the results of ${log.name}`);
      }
    });
    const grepS = await fastestS(
      () => start("grep", ["-ciE", "[0-9] +(ms|tflops)", path]).finished,
    );
    rows.push({
      log: log.name,
      MB: sizeMb,
      "convert (s)": Number(convertS.toFixed(2)),
      "grep (s)": Number(grepS.toFixed(2)),
      ratio: Number((convertS / grepS).toFixed(1)),
    });
  }
}
console.table(rows);
