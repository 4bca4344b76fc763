/** Running `gemmwatch convert`, and its output made short enough to compare. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { fixture, gemmwatch, succeeded } from "./programs.js";

export const text = (name) => readFileSync(fixture(name), "utf8");
export const attempt = (input, ...flags) => gemmwatch(["convert", "-", ...flags], { input });
export const convert = async (input, ...flags) =>
  (await succeeded(attempt(input, ...flags)))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Each result as "op, parameter values by name, metric, config, microseconds or a unit, check". */
export const digest = (run) =>
  run.results.map(({ op, params, metric, config, unit, samples, check }) =>
    [
      op,
      ...Object.values(params).map((value) => JSON.stringify(value).replaceAll('"', "")),
      metric,
      config,
      samples.map((sample) => Number((sample * (unit === "s" ? 1e6 : 1)).toPrecision(7))).join("/"),
      unit !== "s" && unit,
      check,
    ]
      .filter(Boolean)
      .join(" "),
  );

export async function assertRefused(promise, pattern) {
  const { status, stdout, stderr } = await promise;
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, pattern);
}

/** Every result of every run. */
export const digests = async (input, ...flags) => (await convert(input, ...flags)).flatMap(digest);

export const warnings = async (input, ...flags) => (await attempt(input, ...flags)).stderr;
