import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertClose, onDay } from "../support/documents.js";
import { cube } from "../support/hardware.js";
import { gemmwatch, scratchFile, succeeded } from "../support/programs.js";
import { serverForSuite } from "../support/server.js";

describe("rooflines", () => {
  const server = serverForSuite();
  const skinny = {
    op: "gemm",
    params: { m: 1, n: 8192, k: 8192, dtype: "bf16", layout: "rc" },
    unit: "us",
    value: 80,
  };
  const compareRuns = async (before, after) =>
    server.compare({
      baseline: `run:${await server.post(before)}`,
      candidate: `run:${await server.post(after)}`,
    });

  test("attention and MoE have rates, rooflines and limits", async () => {
    const result = (op, params, value) => ({ op, params, unit: "us", value });
    const decode = { batch: 64, heads: 32, kv_heads: 8, q_len: 1, kv_len: 8192, head_dim: 128 };
    const tokens = { num_tokens: 4096, hidden: 7168, num_topk: 8, ranks: 8 };
    const results = [
      result("attention", { ...decode, dtype: "bf16" }, 1000),
      result("attention", { ...decode, dtype: "fp16" }, 100),
      result("ep_dispatch", { ...tokens, mode: "low_latency", dtype: "fp8" }, 900),
      result("ep_combine", { ...tokens, mode: "intranode" }, 800),
      result("ep_combine", { ...tokens, mode: "elastic" }, 8),
    ];
    const run = await server.post({ device: "H100", results });
    const { cases } = await server.get("/api/roofline", { run });
    const find = (word) => cases.find(({ params }) => Object.values(params).includes(word));
    assertClose(find("bf16").tflops, (4 * 64 * 32 * 128 * 8192) / 1e-3 / 1e12);
    assertClose(find("bf16").roofline_s, (64 * 128 * 4 * (8 * 8192 + 32)) / 3.35e12);
    assert.match(find("fp16").impossible, /impossible for the memory/);
    assertClose(find("low_latency").bus_bytes_per_s, (4096 * (7168 + 4 * 56) * 7) / 900e-6);
    const ranksReached = 7 * (1 - (7 / 8) ** 8);
    assertClose(find("intranode").roofline_s, (4096 * 7168 * 2 * ranksReached) / 450e9);
    assert.match(find("elastic").impossible, /impossible for the link/);
  });

  test("a heat map of attention has the cases that leave their batch out", async () => {
    const results = [1, 2, 4].flatMap((batch) =>
      [64, 128].map((length) => ({
        op: "attention",
        params: { batch, heads: 8, q_len: 1, kv_len: length, head_dim: 64 },
        unit: "us",
        value: 9,
      })),
    );
    const [baseline, candidate] = await Promise.all(
      ["a", "b"].map(async (impl) => `run:${await server.post({ impl, results })}`),
    );
    const { rows } = await server.get("/api/compare/rows", {
      baseline,
      candidate,
      filter: "batch=1",
    });
    assert.equal(rows.length, 2);
  });

  test("attention's rate stays a rate where it says which way is better", async () => {
    const params = { heads: 1, q_len: 1000, kv_len: 1000, head_dim: 250 };
    const rate = { op: "attention", params, unit: "GFLOPS", value: 2 };
    const run = await server.post({ results: [rate, { ...rate, better: "higher" }] });
    const { results } = await server.get(`/api/runs/${run}`);
    assert.deepEqual(
      results.map(({ unit, samples }) => [unit, ...samples]),
      [
        ["s", 0.5],
        ["GFLOPS", 2],
      ],
    );
  });

  test("cases have their shares and bound, and the most time lost comes first", async () => {
    const results = [skinny, cube(1024, 98.9), cube(8192, 494.5)];
    const run = await server.post({ device: "NVIDIA H100 80GB HBM3", results });
    const { profile, roofs, cases } = await server.get("/api/roofline", { run });
    assert.equal(profile, "H100_SXM");
    assertClose(roofs.find((roof) => roof.dtype === "bf16").ridge_flop_per_byte, 989 / 3.35);
    assert.deepEqual(
      cases.map((entry) => [entry.params.m, entry.bound]),
      [
        [8192, "compute"],
        [1, "memory"],
        [1024, "compute"],
      ],
    );
    assertClose(cases[0].share_of_peak, 0.5);
    assertClose(cases[0].flop_per_byte, 8192 / 3);
    assertClose(cases[0].time_lost_s, (2 * 8192 ** 3) / 989e12);
    assertClose(cases[1].share_of_roofline, (2 * (8192 ** 2 + 2 * 8192)) / 3.35e12 / 80e-6);
    assertClose(cases[1].share_of_peak, (2 * 8192 ** 2) / 80e-6 / 989e12);
  });

  test("an unknown device has its results and no roofline", async () => {
    const run = await server.post({ device: "STAND-IN H100", results: [cube(512, 1e5)] });
    const { profile, roofs, cases } = await server.get("/api/roofline", { run });
    assert.deepEqual([profile, roofs, cases[0].share_of_peak], [null, [], undefined]);
    assertClose(cases[0].tflops, 1e5);
  });

  test("a case with no roofline on a known device says why", async () => {
    const results = [null, "fp8"].map((dtype) => cube(512, 10, { params: { dtype } }));
    const run = await server.post({ device: "A100", results });
    const notes = (await server.get("/api/roofline", { run })).cases.map((entry) => entry.note);
    assert.match(notes.sort().join(), /needs m, n, k and dtype.*lacks: matrix peak, fp8/);
  });

  test("a comparison across vendors is also given per peak", async () => {
    const sides = [
      { device: "H100", results: [cube(4096, 0.8 * 989)] },
      { device: "AMD Instinct MI300X", results: [cube(4096, 0.5 * 1307.4)] },
    ];
    const { rows, summary, candidate } = await compareRuns(...sides);
    assert.equal(candidate.profile, "MI300X");
    assertClose(rows[0].speedup_per_peak, 0.625);
    assertClose(summary.geomean_speedup_per_peak, 0.625);
    assertClose(summary.mean_share_of_peak.baseline, 0.8);
    const files = sides.map((side) => scratchFile("run.json", side));
    assert.match(await succeeded(gemmwatch(["compare", ...files])), /0\.625x +50\.0% compute/);
    assert.match(await succeeded(gemmwatch(["roofline", files[1], "--profile", "B200"])), /29\.1%/);
  });

  test("an impossible configuration never wins", async () => {
    const results = [cube(4096, 600, { config: "true" }), cube(4096, 5000, { config: "no-op" })];
    const { rows, summary } = await compareRuns(
      { device: "H200", results: [cube(4096, 600)] },
      { device: "H200", results },
    );
    assert.deepEqual([rows[0].verdict, summary.config_wins.candidate], ["same", { true: 1 }]);
    assert.match(rows[0].note, /impossible time/);
  });

  test("a case that becomes impossible is not faster, and keeps the gate from passing", async () => {
    const run = (tflops) => ({ device: "H200", results: [cube(2048, 500), cube(4096, tflops)] });
    const { rows, gate, gate_reason } = await compareRuns(run(601), run(5000));
    assert.deepEqual([rows[1].verdict, rows[1].candidate.time_s], ["missing", null]);
    assertClose(rows[1].candidate.reported_time_s, (2 * 4096 ** 3) / 5000e12);
    assert.match(rows[1].candidate.impossible, /5000 TFLOPS is impossible/);
    assert.deepEqual([gate, /implausibly fast/.test(gate_reason)], ["inconclusive", true]);
    const after = await compareRuns(run(5001), run(602));
    assert.deepEqual([after.rows[1].verdict, after.gate], ["new", "pass"]);
  });

  test("a bwd with an impossible gradient is impossible too", async () => {
    const pass = (name, tflops) => cube(4096, tflops, { params: { layout: null, pass: name } });
    const run = (tflops) => ({
      device: "H200",
      results: [pass("grad_a", 600), pass("grad_b", tflops)],
    });
    const { rows } = await compareRuns(run(600), run(9000));
    assert.match(rows.find((row) => row.params.pass === "bwd").candidate.impossible, /9000/);
  });

  test("impossible times are no part of a history, until the profile allows them", async () => {
    for (const [day, tflops] of [600, 601, 599, 3000, 3001, 3002, 3003, 600].entries()) {
      const when = { commit: `c${day}`, time: onDay(day + 1) };
      await server.post({ suite: "past", device: "B200", ...when, results: [cube(4096, tflops)] });
    }
    assert.equal((await server.compare({ suite: "past" })).rows[0].verdict, "same");
    const faster = { matrix_peaks: { bf16: { value: 4, unit: "PFLOP/s" } } };
    await server.request("PUT", "/api/devices/B200_SXM", faster);
    assert.equal((await server.compare({ suite: "past" })).rows[0].verdict, "slower");
  });

  test("what can be explained is noted and kept", async () => {
    const results = [
      cube(4096, 300, { params: { dtype: "fp32" } }),
      cube(4096, 1500, { params: { sparsity: "2:4" } }),
      cube(4096, 1e6, { metric: "cpu_time" }),
      { ...skinny, value: 20 },
      { ...skinny, params: { ...skinny.params, batch: 64 }, value: 500 },
    ];
    const run = await server.post({ device: "H100", results });
    const { cases } = await server.get("/api/roofline", { run });
    const said = cases.map((entry) => entry.note ?? entry.impossible ?? "nothing");
    [/tf32/, /sparsity/, /in cache/, /nothing/, /impossible for the memory/].forEach((pattern, i) =>
      assert.match(said[i], pattern),
    );
  });
});
