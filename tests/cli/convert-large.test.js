/** Long tables and run documents, which are read in other ways than short ones. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertRefused, attempt, convert, digests } from "../support/convert.js";
import { seededRandom } from "../support/documents.js";

const RESULT = '{"op":"a","unit":"us","value":1}';

test("a long table gives the same results with and without quotes", async () => {
  const random = seededRandom(7);
  const pick = (...cells) => cells[Math.floor(random() * cells.length)];
  const rows = [["op", "kernel", "dtype", "m", "n", "k", "time (us)"]];
  while (rows.length < 7000) {
    const time = pick("OOM", ...Array(9).fill((1 + random() * 99).toFixed(3)));
    const names = [pick("gemm", "conv"), pick("cutlass", " triton "), pick("bfloat16", "FP8")];
    rows.push([...names, rows.length, pick(64, "4096"), pick(8, 128), time]);
  }
  const table = (write) => rows.map((row) => `${row.map(write).join(",")}\n`).join("");
  const options = ["--set=column.kernel=config"];
  const plain = await convert(table(String), ...options);
  assert.equal(plain[0].results.length, rows.length - 1);
  assert.deepEqual(
    await convert(
      table((cell) => `"${cell}"`),
      ...options,
    ),
    plain,
  );
});

test("a run document is read wherever its results stand", async () => {
  const others = '"env":{"results":[1,2]},"suite":"results"';
  for (const text of [
    `{${others},"results":[${RESULT}]}`,
    `{"results" : [ ${RESULT} ],${others}}`,
  ]) {
    const [run] = await convert(text);
    assert.deepEqual([run.env, run.suite, run.results.length], [{ results: [1, 2] }, "results", 1]);
  }
  assert.equal((await digests(`[{"results":[${RESULT}]} , {"results":[${RESULT}]}]`)).length, 2);
});

test("a fault in a run document is placed, in its results and after them", async () => {
  for (const [text, message] of [
    [`{"results":[\n${RESULT},\n]}`, /line 3, column 1/],
    [`{"results":[\n${RESULT}\n${RESULT}]}`, /line 3, column 1/],
    [`{"results":[\n${RESULT}\n],\n"suite" "a"}`, /line 4/],
    [`{"results":[\n${RESULT},\n{"op":"a","un`, /line 3/],
    [`{"results":[\n${RESULT}`, /cut off/],
    [`{"results":[${RESULT}],"results":[${RESULT}]}`, /"results" appears twice/],
    [`[{"results":[${RESULT}]}`, /cut off/],
  ]) {
    await assertRefused(attempt(text), message);
  }
});

test("too many results are refused before any is read", async () => {
  await assertRefused(attempt(`{"results":[${"0,".repeat(1e6)}0]}`), /a run holds at most 1000000/);
  await assertRefused(
    attempt(`{"results":[{"samples":[${"1,".repeat(1e6)}1]}]}`),
    /more than a million values/,
  );
});
