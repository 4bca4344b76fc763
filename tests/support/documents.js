/** Run documents for tests. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./programs.js";

export const EXAMPLE = readFileSync(join(ROOT, "deploy/example-ck-worst30.json"), "utf8");

/** With n and k of 1000, a GEMM of m rows that takes 2m us runs at 1 TFLOPS. */
export function gemm(m, timeUs, { params = {}, ...rest } = {}) {
  return {
    op: "gemm",
    params: { m, n: 1000, k: 1000, dtype: "bf16", pass: "fwd", ...params },
    ...(timeUs === null ? {} : { unit: "us", samples: [timeUs].flat() }),
    ...rest,
  };
}

export const onDay = (day) => new Date(Date.UTC(2026, 0, day)).toISOString();

export function assertClose(actual, expected, tolerance = 1e-9) {
  assert.equal(typeof actual, "number");
  assert.ok(
    Math.abs(actual - expected) <= tolerance * Math.abs(expected),
    `${actual} is not ${expected}`,
  );
}

/** A seeded generator of numbers in [0, 1): Park and Miller's. */
export function seededRandom(seed) {
  let state = seed;
  return () => (state = (state * 48271) % 2147483647) / 2147483647;
}
