/** Tools whose output is a table, which built-in mappings read. */
import assert from "node:assert/strict";
import { test } from "node:test";
import { assertRefused, attempt, convert, digest, digests, text } from "../support/convert.js";
import { gemmwatch, scratchFile } from "../support/programs.js";

const read = (name, ...flags) => digests(text(name), ...flags);

test("Triton's printed frame has no index among its parameters, and its lines compete", async () => {
  assert.deepEqual((await read("triton/printed.txt")).slice(0, 3), [
    "benchmark 512 16 plain loop 12.25 unchecked",
    "benchmark 512 16 one pass 4.125 unchecked",
    "benchmark 512 1024 plain loop 180.5 unchecked",
  ]);
  const csv =
    "N,Lib [FP16],Own [FP16]\n256.000000,7.500000,110.250000\n512.000000,9.125000,120.5\n";
  assert.deepEqual((await digests(csv, "--unit=us")).slice(0, 2), [
    "benchmark fp16 256 lib 7.5 unchecked",
    "benchmark fp16 256 own 110.25 unchecked",
  ]);
});

test("a frame that pandas has shortened or wrapped is refused with the cause", async () => {
  for (const frame of [
    "        N    a (us)  ...    z (us)\n0   256.0  1.250000  ...  2.250000\n",
    "         N    a (us)\n0    256.0  1.250000\n..     ...       ...\n97  9216.0  2.250000\n",
    "       N    a (us)  \\\n0  256.0  1.250000\n\n     z (us)\n0  2.250000\n",
  ]) {
    await assertRefused(attempt(frame), /left out or wrapped; print it with to_string/);
  }
});

test("TritonBench's accuracy and errors fail one backend, and its average is no case", async () => {
  assert.deepEqual(await read("tritonbench/printed.txt"), [
    "gemm 500 1000 2000 lib_mm 125 unchecked",
    "gemm 500 1000 2000 own_mm 100 failed",
    "gemm 500 2000 2000 lib_mm 250 unchecked",
    "gemm 500 2000 2000 own_mm failed",
    "gemm 500 4000 2000 lib_mm 500 unchecked",
    "gemm 500 4000 2000 own_mm 400 passed",
  ]);
  assert.deepEqual(await digests("x_val;a-latency;b-speedup;b-latency\n8;0.5;no kernel image;\n"), [
    "benchmark 8 a 500 unchecked",
    "benchmark 8 b failed",
  ]);
});

test("FlashInfer's routines have only their own parameters, and refcheck is no verdict", async () => {
  assert.deepEqual(await read("flashinfer/routines.csv"), [
    "PrefillWrapper 4 true 512 fa2 25 unchecked",
    "PrefillWrapper 4 true 512 cudnn 12.5 unchecked",
    "fused_moe 256 cutlass 750 unchecked",
  ]);
});

test("Liger's speed is a time, its memory is better lower, and its axis is named", async () => {
  const [run] = await convert(text("liger/all.csv"));
  assert.deepEqual(digest(run), [
    "toy_norm 2048 64 bf16 fwd liger 250 unchecked",
    "toy_norm 2048 64 bf16 fwd torch 750 unchecked",
    "toy_norm 2048 64 bf16 full memory liger 48.5 MB unchecked",
  ]);
  assert.deepEqual(Object.keys(run.results[0].params), ["H", "M", "dtype", "pass"]);
  assert.equal(run.results[2].better, "lower");
  assert.deepEqual([run.device, run.env], ["Test GPU", { liger_version: "0.9.0" }]);
});

test("aiter's chosen kernel is a config, and -1 us a failure", async () => {
  const [run] = await convert(text("aiter/tuned.csv"));
  assert.deepEqual(digest(run), [
    "gemm bf16 500 rc 1000 2000 fp32 asm solidx=7 splitk=2 tile_a 125 unchecked",
    "gemm bf16 500 rc 2000 2000 ck solidx=3 splitk=0 failed",
  ]);
  assert.deepEqual(run.env, { cu_num: "64", gfx: "gfx900" });
});

test("two versions of an aiconfigurator table pair every row", async () => {
  const older = text("aiconfigurator/gemm.csv");
  const newer = older.replaceAll("1.2.0", "1.3.0").replace("toy_scaled", "toy_fused");
  const files = [scratchFile("older.csv", older), scratchFile("newer.csv", newer)];
  const { rows } = JSON.parse((await gemmwatch(["compare", ...files, "--json"])).stdout);
  assert.deepEqual(
    rows.map((row) => row.speedup),
    [1, 1],
  );
  assert.equal((await digests(older))[0], "gemm bf16 256 rc 16 512 toy_linear 12.5 unchecked");
});

test("aiconfigurator's message sizes are elements", async () => {
  assert.deepEqual(await read("aiconfigurator/collectives.csv"), [
    "all_reduce 2048 fp16 4 NCCL 12.5 unchecked",
    "all_gather 1024 int8 4 NCCL 7.5 unchecked",
  ]);
});

test("aiconfigurator's attention and MLA tables are cases of attention", async () => {
  const paramsOf = async (name) => {
    const { stdout } = await gemmwatch(["convert", scratchFile("table.csv", text(name))]);
    const { results } = JSON.parse(stdout);
    assert.ok(results.every((result) => result.op === "attention"));
    return results.map((result) => result.params);
  };
  const common = { heads: 12, causal: true, dtype: "bf16" };
  assert.deepEqual(await paramsOf("aiconfigurator/attention.csv"), [
    { ...common, q_len: 300, kv_len: 300, head_dim: 64 },
    {
      ...common,
      batch: 3,
      kv_heads: 2,
      q_len: 1,
      kv_len: 500,
      head_dim: 64,
      kv_dtype: "fp8",
      window: 96,
    },
  ]);
  assert.deepEqual(await paramsOf("aiconfigurator/mla.csv"), [
    { ...common, q_len: 300, kv_len: 300, head_dim: 192, v_head_dim: 128 },
    { ...common, kv_heads: 1, q_len: 1, kv_len: 500, head_dim: 576, v_head_dim: 512 },
  ]);
  const withProjections = text("aiconfigurator/mla.csv").replace("tp_size", "gemm_type");
  assert.match((await digests(withProjections))[0], /^mla_context /);
});

test("a profiler's summary gives each kernel's mean as its time, and no API call", async () => {
  assert.deepEqual((await read("nsys/report.txt")).slice(0, 4), [
    "void scale<float>(T1 *) 64x1x1 total_time 4000 unchecked",
    "void scale<float>(T1 *) 64x1x1 100 unchecked",
    "void scale<float>(T1 *) 64x1x1 median 99.5 unchecked",
    "void scale<float>(T1 *) 16x1x1 total_time 1000 unchecked",
  ]);
  assert.deepEqual(await read("rocprof/kernel_stats.csv"), [
    "scale(float*, int) total_time 4000 unchecked",
    "scale(float*, int) 100 unchecked",
    "fill total_time 1000 unchecked",
    "fill 125 unchecked",
  ]);
});

test("kernels whose long names differ only at the end stay apart", async () => {
  const rows = ["a", "b"].map((end) => `${"x".repeat(3000)}${end},1,10,10,50`);
  const [run] = await convert(
    `Name,Calls,TotalDurationNs,AverageNs,Percentage\n${rows.join("\n")}\n`,
  );
  assert.equal(new Set(run.results.map((result) => result.op)).size, 2);
});

test("nvbench's console takes each op and device from the titles", async () => {
  const [run] = await convert(text("nvbench/console.md"));
  assert.deepEqual(digest(run).slice(0, 5), [
    "fill 4096 F32 cpu_time 18.5 unchecked",
    "fill 4096 F32 12.5 unchecked",
    "fill 4096 F32 batch_time 10.25 unchecked",
    "scan 4096 F32 cpu_time 1258 unchecked",
    "scan 4096 F32 1250 unchecked",
  ]);
  assert.deepEqual(
    [run.device, run.results[0].params],
    ["Test GPU", { Elements: 4096, Type: "F32" }],
  );
});

test("nvbench_compare's FAIL is a change, and no wrong answer", async () => {
  assert.deepEqual(await read("nvbench/compare.md"), [
    "sort U8 ref 2500 unchecked",
    "sort U8 cmp 2000 unchecked",
  ]);
});
