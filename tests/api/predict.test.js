/** Predictions from measurements, on a made-up device whose true times are known. */
import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { assertClose, onDay } from "../support/documents.js";
import { gemmwatch, scratchFile, succeeded } from "../support/programs.js";
import { assertRefused, serverForSuite } from "../support/server.js";

let seed = 1;
const random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;
const side = () => 8 * Math.round(2 ** (1 + 9 * random()));

/** A roofline, and a slow kernel for short k that no roofline explains. */
const trueTime = ({ m, n, k }) =>
  (4e-6 + Math.max((2 * m * n * k) / 300e12, (2 * (m * k + n * k + m * n)) / 2e12)) *
  (k < 128 ? 1.6 : 1);

const measured = (params, value) => ({
  op: "gemm",
  params: { dtype: "bf16", layout: "rc", ...params },
  unit: "s",
  value,
});

function sweep(count) {
  const shapes = Array.from({ length: count }, () => ({ m: side(), n: side(), k: side() }));
  const results = shapes.map((shape) =>
    measured(shape, trueTime(shape) * (0.97 + 0.06 * random())),
  );
  return { device: "Toy", impl: "lib", results };
}

describe("predictions from measurements", () => {
  const server = serverForSuite();
  const known = sweep(600);
  const shape = { m: 1000, n: 2000, k: 48 };
  const gemm = { op: "gemm", ...shape, dtype: "bf16" };
  const predict = (query) => server.get("/api/predict", { runs: "impl:lib", ...gemm, ...query });
  const widthOf = (answer) => answer.high_s / answer.low_s;
  before(() => server.post({ ...known, time: onDay(1) }));

  test("the nearest shapes correct the roofline, with no profile", async () => {
    const answer = await predict();
    assertClose(answer.time_s, trueTime(shape), 0.06);
    assert.ok(answer.low_s < trueTime(shape) && trueTime(shape) < answer.high_s);
    assert.deepEqual([answer.measured, answer.widened, answer.device], [false, null, "Toy"]);
    assert.equal(answer.nearest.length, 5);
  });

  test("the interval covers about 90% of unseen shapes, from a file as from the server", async () => {
    const from = ["predict", "--json", "--runs", scratchFile("known.json", JSON.stringify(known))];
    const unseen = scratchFile("unseen.json", JSON.stringify(sweep(1000)));
    const [score] = JSON.parse(await succeeded(gemmwatch([...from, "--check", unseen]))).errors;
    assert.ok(score.median_error < 0.03 && score.coverage > 0.85 && score.coverage < 0.95);
    const words = Object.entries(gemm).map(([name, value]) => `${name}=${value}`);
    const offline = JSON.parse(await succeeded(gemmwatch([...from, ...words])));
    assertClose(offline.time_s, (await predict()).time_s);
  });

  test("it widens, and says why, outside what was measured", async () => {
    const usual = widthOf(await predict());
    for (const [query, why] of [
      [{ m: 200000 }, /m=200000 is outside what was measured/],
      [{ batch: 64 }, /batch=64 is outside/],
      [{ layout: "cr" }, /the measured cases have layout=rc/],
      [{ dtype: "fp16" }, /the measured cases have dtype=bf16/],
    ]) {
      const answer = await predict(query);
      assert.match(answer.widened, why);
      assert.ok(widthOf(answer) > 1.5 * usual);
    }
    assert.equal((await predict({ pass: "fwd" })).widened, null);
  });

  test("a case's newest best time stands for it, and failed or impossible ones do not", async () => {
    const post = (day, results) =>
      server.post({ device: "H100", impl: "own", time: onDay(day), results });
    await post(1, [measured(shape, 1e-5)]);
    await post(2, [
      { ...measured(shape, 3e-5), config: "slow" },
      { ...measured(shape, 2e-5), config: "fast" },
      { ...measured(shape, 1.5e-5), config: "wrong", check: "failed" },
      { ...measured(shape, 1e-9), config: "unsynchronised" },
    ]);
    const answer = await predict({ runs: "impl:own" });
    assert.deepEqual([answer.time_s, answer.measured], [2e-5, true]);
    assert.match(answer.widened, /only 1 shape like it/);
    assert.equal((await predict({ runs: "impl:own,config:slow" })).time_s, 3e-5);
  });

  test("attention is predicted beside newer runs of other ops", async () => {
    const params = { heads: 8, q_len: 1, head_dim: 128, dtype: "bf16", causal: true };
    const results = Array.from({ length: 30 }, (_, i) => ({
      op: "attention",
      params: { ...params, kv_len: 4096 * (i + 1) },
      unit: "us",
      value: 5 + 10 * (i + 1),
    }));
    await server.post({ device: "Toy", impl: "flash", time: onDay(0), results });
    const query = { runs: "device:Toy", op: "attention", ...params, kv_len: 4096 * 10.5 };
    const answer = await server.get("/api/predict", query);
    assertClose(answer.time_s, 110e-6, 0.01);
    assert.equal(answer.impl, "flash");
  });

  test("what the runs say nothing of is refused", async () => {
    const ask = (query) =>
      server.request("GET", `/api/predict?${new URLSearchParams({ ...gemm, ...query })}`);
    assertRefused(await ask({ runs: "impl:lib", dtype: "fp8" }), 400, /says nothing of fp8/);
    assertRefused(await ask({ runs: "impl:lib", bacth: "2" }), 400, /no parameter "bacth"/);
    assertRefused(await ask({ runs: "impl:lib", op: "softmax" }), 400, /no model of softmax/);
    assertRefused(await ask({ runs: "impl:none" }), 404, /no run matches/);
    assertRefused(await ask({ runs: "op:gemm" }), 400, /several devices/);
  });
});
