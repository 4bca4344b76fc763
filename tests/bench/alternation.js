/** How often `gate --against` is right: on a table with 2% noise, and on real GEMMs on this machine. */
import { readFileSync } from "node:fs";
import { gemmwatch } from "../support/programs.js";
import { benchmark, callLog, kernel, repository } from "../support/repository.js";

const TRIALS = Number(process.argv[2] ?? 50);
const VERDICTS = { 0: "pass", 1: "fail", 3: "inconclusive" };

/** Eight sizes, each the median of nine timings. `extra` adds so many fifths to one size's work. */
const gemms = (extra) => ({
  "bench.c": `#include <stdio.h>
#include <stdlib.h>
#include <time.h>
static float a[1 << 16], b[1 << 16], c[1 << 16];
static double now_us(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return t.tv_sec * 1e6 + t.tv_nsec / 1e3;
}
static int ascending(const void *x, const void *y) { return *(double *)x > *(double *)y ? 1 : -1; }
__attribute__((noinline, aligned(64))) static void gemm(int n) {
  for (int i = 0; i < n; i++)
    for (int p = 0; p < n; p++)
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + p] * b[p * n + j];
}
int main(void) {
  fputs("x\\n", fopen(getenv("CALLS"), "a"));
  for (int i = 0; i < 1 << 16; i++) a[i] = i % 7, b[i] = i % 5;
  puts("m,n,k,dtype,time_us");
  for (int n = 48; n <= 160; n += 16) {
    int fifth = 1 + 2000000 / (n * n * n);
    double times[9];
    for (int i = 0; i < 9; i++) {
      double start = now_us();
      for (int j = 0; j < fifth * (5 + (n == 96 ? ${extra} : 0)); j++) gemm(n);
      times[i] = (now_us() - start) / (5 * fifth);
    }
    qsort(times, 9, sizeof *times, ascending);
    printf("%d,%d,%d,fp32,%.3f\\n", n, n, n, times[4]);
  }
  return c[1] < 0;
}
`,
});

async function tally(name, files, changes, flags) {
  const { cwd, git, commit } = await repository();
  await commit(files);
  await git("checkout", "-b", "topic");
  await commit(changes);
  const env = callLog();
  const counts = { pass: 0, fail: 0, inconclusive: 0 };
  for (let i = 0; i < TRIALS; i++) {
    const args = ["gate", "--against", "main", "--no-submit", ...flags];
    counts[VERDICTS[(await gemmwatch(args, { cwd, env })).status]]++;
  }
  const pairs = (readFileSync(env.CALLS, "utf8").split("\n").length - 1) / 2 / TRIALS;
  console.log(name, counts, `${pairs.toFixed(1)} pairs on average`);
}

const HARMLESS = { "README.md": "" };
const SCRIPT = ["sh", "bench.sh"];
const PROGRAM = ["--build", "cc -O3 bench.c -o bench", "./bench"];
await tally("2% noise, harmless", benchmark(0.02), HARMLESS, SCRIPT);
await tally("2% noise, one case 20% slower", benchmark(0.02), kernel({ 2: 1.2 }), SCRIPT);
await tally("real GEMMs, harmless", gemms(0), HARMLESS, PROGRAM);
await tally("real GEMMs, one case 20% slower", gemms(0), gemms(1), PROGRAM);
