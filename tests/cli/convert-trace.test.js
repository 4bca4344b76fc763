/** PyTorch profiler traces: what becomes of their calls, and how they arrive. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { assertRefused, attempt, convert, text, warnings } from "../support/convert.js";
import { seededRandom } from "../support/documents.js";
import { gemmwatch, scratchDirectory, scratchFile, succeeded } from "../support/programs.js";
import {
  annotation,
  collective,
  eventsOf,
  graph,
  kernel,
  linear,
  op,
  step,
  tensor,
  traceOf,
  traceOfEvents,
  weight,
} from "../support/traces.js";

const FP8 = "c10::Float8_e4m3fn";
const nulls = (count) => Array(count).fill(null);
const caseOf = ({ op: name, params }) =>
  [name, ...Object.entries(params).map(([key, value]) => `${key}=${value}`)].join(" ");
const microseconds = ({ samples }) => samples.map((time) => Number((time * 1e6).toFixed(3)));
const lines = (run) => run.results.map((result) => `${caseOf(result)}: ${microseconds(result)}`);
const linesOf = async (input, ...flags) => lines((await convert(input, ...flags))[0]);

/** Each row is an operator, its inputs and its case. Results come longest first, and so in order. */
async function assertCases(rows) {
  const calls = rows.map(([name, inputs], i) => op(name, inputs, kernel(100 - i)));
  const [run] = await convert(traceOf(calls));
  assert.deepEqual(
    run.results.map(caseOf),
    rows.map((row) => row[2]),
  );
}

describe("a trace's calls", () => {
  test("become one run, with a sample for each call and calls for each step", async () => {
    const layer = (us) => [linear(8, 32, 16, us), op("aten::silu", [tensor([8, 32])], kernel(1))];
    const steps = [step(3, ...layer(10), ...layer(11)), step(4, ...layer(12)), step(5)];
    const header = { baseTimeNanoseconds: 1.7e18, distributedInfo: { rank: 1, world_size: 4 } };
    const events = [
      ...eventsOf(steps),
      { ph: "X", cat: "gpu_user_annotation", name: "ProfilerStep#3", ts: 1005, dur: 9 },
    ];
    const [{ results, ...run }, ...others] = await convert(traceOfEvents(events, header));
    assert.deepEqual(others, []);
    assert.deepEqual(run, {
      impl: "pytorch",
      device: "NVIDIA H100 80GB HBM3",
      time: "2023-11-14T22:13:20Z",
      env: { rank: 1, steps: 2, timer: "profiler", world_size: 4 },
    });
    assert.deepEqual(lines({ results }), [
      "gemm dtype=bf16 k=16 layout=rc m=8 n=32: 10,11,12",
      "aten::silu dtype=bf16 inputs=8x32: 1,1,1",
    ]);
    const { calls, label, tags } = results[0];
    assert.deepEqual([calls, label, tags], [1.5, "aten::mm", { kernel: "gemm_tn" }]);
  });

  test("count once, with all that they launched and nothing from before the recording", async () => {
    const image = [tensor([2, 3, 9, 9]), tensor([4, 3, 3, 3], "float"), null, 1];
    const copy = (us) => op("aten::copy_", [tensor([8, 16]), tensor([8, 16])], kernel(us));
    const events = eventsOf([
      op(
        "aten::linear",
        [tensor([8, 16])],
        op("aten::reshape", [tensor([4, 2, 16])], copy(5)),
        op(
          "aten::addmm",
          [tensor([32]), tensor([8, 16]), weight(16, 32)],
          copy(2),
          kernel(1, "Memset (Device)", { cat: "gpu_memset" }),
          { ...kernel(30), cat: "cuda_driver" },
        ),
      ),
      op("aten::conv2d", image, op("aten::miopen_convolution", image, kernel(7), kernel(2))),
      kernel(3, "Memcpy HtoD (Pinned -> Device)", { cat: "gpu_memcpy" }),
      op("CompiledFunction", [], kernel(2, "void fused<(anonymous)::T>(int (*)(int)) [clone .kd]")),
      op("Gather", [tensor([4])], kernel(1)),
    ]);
    const earlier = {
      ph: "X",
      cat: "kernel",
      name: "k",
      ts: 1,
      dur: 900,
      args: { correlation: 99 },
    };
    const trace = traceOfEvents([earlier, ...events]);
    assert.deepEqual(await linesOf(trace), [
      "gemm dtype=bf16 k=16 layout=rc m=8 n=32: 33",
      "aten::conv2d dtype=bf16 inputs=2x3x9x9;4x3x3x3:fp32: 9",
      "aten::reshape dtype=bf16 inputs=4x2x16: 5",
      "Memcpy HtoD (Pinned -> Device): 3",
      "fused<(anonymous)::T>: 2",
      "custom::Gather dtype=bf16 inputs=4: 1",
    ]);
    assert.match(await warnings(trace), /0.9 ms of GPU work was launched before the recording/);
  });

  test("are the same in any order of events and members, and on the backward thread", async () => {
    const forward = eventsOf([step(1, linear(8, 32, 16, 10), linear(8, 32, 16, 11))]);
    const gradient = op(
      "aten::mm",
      [tensor([32, 8], undefined, [1, 32]), tensor([8, 16])],
      kernel(7),
    );
    const node = op("autograd::engine::evaluate_function: MmBackward0", null, gradient);
    const events = [...forward, ...eventsOf([node], 4177, { us: 1000, id: 500 })];
    const random = seededRandom(3);
    const shuffled = (items) =>
      items
        .map((item) => [random(), item])
        .sort(([left], [right]) => left - right)
        .map(([, item]) => item);
    for (let round = 0; round < 3; round++) {
      const mixed = shuffled(events).map((event) =>
        Object.fromEntries(shuffled(Object.entries(event))),
      );
      assert.deepEqual(await linesOf(traceOfEvents(mixed)), [
        "gemm dtype=bf16 k=16 layout=rc m=8 n=32: 10,11",
        "gemm dtype=bf16 k=8 layout=cr m=32 n=16: 7",
      ]);
    }
  });

  test("are found under older names, where a launch's thread has another number", async () => {
    assert.deepEqual(await linesOf(text("pytorch-trace/older.json")), [
      "gemm dtype=fp32 k=24 m=12 n=48: 21",
      "all_reduce bytes=4608 dtype=fp32: 15",
    ]);
  });

  test("keep their time when they took none, or are more than a result holds", async () => {
    const many = graph(...Array(100_002).fill(kernel(1, "k")), kernel(0, "idle"));
    const bare = eventsOf([many]).map(({ args, ...event }) => ({
      ...event,
      args: { correlation: args.correlation },
    }));
    const [{ results }] = await convert(traceOfEvents(bare));
    assert.deepEqual(
      results.map((result) => [
        caseOf(result),
        result.calls,
        result.samples.length,
        result.samples[0],
      ]),
      [
        ["k", 100_000, 100_000, 1e-6],
        ["k part=2", 2, 2, 1e-6],
        ["idle", 1, 1, 1e-9],
      ],
    );
  });
});

describe("a trace's", () => {
  test("GEMMs have the shape, types and layout that their arguments state", () =>
    assertCases([
      ["aten::mm", [tensor([3, 5]), tensor([5, 7])], "gemm dtype=bf16 k=5 layout=rr m=3 n=7"],
      [
        "aten::mm",
        [tensor([3, 5], undefined, [10, 2]), weight(5, 7)],
        "gemm dtype=bf16 k=5 m=3 n=7",
      ],
      [
        "aten::baddbmm",
        [tensor([1]), tensor([4, 3, 5], "c10::Half"), tensor([4, 5, 7], "c10::Half", [35, 1, 5])],
        "gemm batch=4 dtype=fp16 k=5 layout=rc m=3 n=7",
      ],
      [
        "aten::_scaled_mm",
        [tensor([3, 16], "c10::Float8_e5m2"), weight(16, 32, FP8), ...nulls(4), 15, true],
        "gemm b_dtype=fp8_e4m3 dtype=fp8_e5m2 k=16 layout=rc m=3 n=32 out_dtype=bf16",
      ],
      [
        "_C::cutlass_scaled_mm",
        [
          tensor([3, 32], "c10::Half"),
          tensor([3, 16], "signed char"),
          weight(16, 32, "signed char"),
        ],
        "gemm dtype=int8 k=16 layout=rc m=3 n=32 out_dtype=fp16",
      ],
      [
        "aiter::gemm_a16w16",
        [tensor([2, 3, 16]), tensor([32, 16])],
        "gemm dtype=bf16 k=16 layout=rc m=6 n=32",
      ],
      [
        "tex_ts::te_gemm_ts",
        [tensor([32, 16]), ...nulls(3), 1, tensor([9, 16]), ...nulls(3), 0, tensor([9, 32])],
        "gemm dtype=bf16 k=16 layout=rc m=9 n=32",
      ],
      [
        "aten::_grouped_mm",
        [tensor([4, 3, 16]), tensor([4, 16, 32])],
        "grouped_gemm dtype=bf16 groups=4 k=16 layout=rr m=3 n=32",
      ],
      [
        "aten::_grouped_mm",
        [tensor([12, 16]), tensor([4, 16, 32]), tensor([4], "int")],
        "grouped_gemm dtype=bf16 groups=4 k=16 layout=rr n=32 total_m=12",
      ],
      [
        "aten::_grouped_mm",
        [weight(16, 12), tensor([12, 32]), tensor([4], "int")],
        "grouped_gemm dtype=bf16 groups=4 layout=cr m=16 n=32 total_k=12",
      ],
      ["aten::mm", [tensor([0, 5]), tensor([5, 7])], "aten::mm dtype=bf16 inputs=0x5;5x7"],
    ]));

  test("attention has each operator's order of dimensions, and no guessed length", () => {
    const sdpa = (name) => `aten::_scaled_dot_product_${name}`;
    const qkv = (q, kv = q, v = kv) => [tensor(q), tensor(kv), tensor(v)];
    const headsFirst = qkv([2, 8, 50, 64], [2, 2, 50, 64]);
    const headsLast = qkv([2, 50, 8, 64], [2, 50, 2, 64]);
    const offsets = [tensor([4], "int"), tensor([4], "int")];
    const grouped = "dtype=bf16 head_dim=64 heads=8 kv_heads=2 kv_len=50";
    return assertCases([
      [
        sdpa("flash_attention"),
        [...headsFirst, 0, true, false],
        `attention batch=2 causal=true ${grouped} q_len=50`,
      ],
      [
        sdpa("efficient_attention"),
        [...headsFirst, null, true, 0, false],
        `attention batch=2 causal=false ${grouped} q_len=50`,
      ],
      [
        sdpa("cudnn_attention_backward"),
        [headsFirst[0], ...headsFirst, ...nulls(7), 50, 50, 0, true],
        `attention batch=2 causal=true ${grouped} pass=bwd q_len=50`,
      ],
      [
        "aten::_efficient_attention_backward",
        [headsLast[0], ...headsLast, ...nulls(10), 0, false],
        `attention batch=2 causal=false ${grouped} pass=bwd q_len=50`,
      ],
      [
        "flash_attn::_flash_attn_forward",
        [...headsLast, 0, 0.125, true, 15, -1],
        `attention batch=2 causal=true ${grouped} q_len=50 window=16`,
      ],
      [
        "aiter::fmha_v3_fwd",
        [...qkv([1, 1, 4, 192], [1, 70, 4, 192], [1, 70, 4, 128]), 0, 0.1, true, -1, -1],
        "attention causal=true dtype=bf16 head_dim=192 heads=4 kv_len=70 q_len=1 v_head_dim=128",
      ],
      [
        "flash_attn::_flash_attn_varlen_forward",
        [...qkv([30, 4, 64]), ...offsets, 10, 10, 0, 0.1, true, -1, -1],
        "attention batch=3 causal=true dtype=bf16 head_dim=64 heads=4 kv_len=10 q_len=10",
      ],
      [
        "flash_attn::_flash_attn_varlen_forward",
        [...qkv([30, 4, 64]), ...offsets, 17, 17, 0, 0.1, true, -1, -1],
        "attention batch=3 causal=true dtype=bf16 head_dim=64 heads=4 total_kv=30 total_q=30",
      ],
      [
        "aiter::mha_batch_prefill",
        [...qkv([30, 4, 64], [9000, 4, 64]), ...offsets, null, 10, 3000, 0, 1, 0, false, true],
        "attention batch=3 causal=true dtype=bf16 head_dim=64 heads=4 q_len=10",
      ],
      [
        sdpa("efficient_attention"),
        [...qkv([1, 2, 3, 8], [1, 2, 9, 8]), null, false, 0, true],
        `${sdpa("efficient_attention")} dtype=bf16 inputs=1x2x3x8;1x2x9x8;1x2x9x8`,
      ],
    ]);
  });

  test("collectives count the whole buffer, and leave PyTorch's copies to themselves", async () => {
    const gather = collective("allgather", 10, 80, 8, 50);
    gather.children.push(op("aten::copy_", [tensor([10])], kernel(1)));
    const recorded = { args: collective("broadcast", 6, 6, 2).args };
    const trace = traceOf([
      gather,
      collective("reduce_scatter_tensor_coalesced", 80, 10, 8, 40),
      annotation("nccl:broadcast", null, kernel(30, "ncclKernel_Broadcast_RING", recorded)),
      op("c10d::_allgather_base_", [tensor([4, 5], "float"), tensor([5], "float")], kernel(20)),
      graph(kernel(10, "ncclDevKernel_AllReduce_Sum_bf16_RING_LL(ncclDevComm*)")),
    ]);
    assert.deepEqual(await linesOf(trace), [
      "all_gather bytes=160 dtype=bf16 ranks=8: 50",
      "reduce_scatter bytes=160 dtype=bf16 ranks=8: 40",
      "broadcast bytes=12 dtype=bf16 ranks=2: 30",
      "all_gather bytes=80 dtype=fp32 ranks=4: 20",
      "all_reduce: 10",
      "aten::copy_ dtype=bf16 inputs=10: 1",
    ]);
  });

  test("user and job names are not kept", async () => {
    const header = { username: "wren", job_name: "wren-7", traceName: "/home/wren/t.json" };
    const call = {
      ...op("aten::relu", [tensor([4])], kernel(2)),
      args: { file: "/tmp/wren/k.py" },
    };
    const trace = traceOf(
      [annotation("wren", null, call, kernel(1, "k")), op("job wren-7", null, kernel(1, "k"))],
      { ...header, distributedInfo: { rank: 0, pg_config: [{ pg_desc: "wren" }] } },
    );
    const output = await succeeded(gemmwatch(["convert", scratchFile("wren.json", trace)]));
    assert.equal(JSON.parse(output).results.length, 2);
    assert.doesNotMatch(output, /wren/);
  });
});

describe("a trace that lacks something", () => {
  test("gives what it has, and says how to record a better one", async () => {
    const shapeless = traceOf([op("aten::linear", null, op("aten::mm", null, kernel(9)))]);
    assert.deepEqual(await linesOf(shapeless), ["aten::mm: 9"]);
    assert.match(await warnings(shapeless), /no shapes.*record_shapes=True/);
    assert.match(await warnings(traceOf([kernel(1)])), /no operators.*ProfilerActivity.CPU/);

    const replay = traceOf([op("run", [], graph(kernel(4, "a"), kernel(5, "a"), kernel(2, "b")))], {
      deviceProperties: [{ id: 0, name: "" }],
    });
    assert.deepEqual(await linesOf(replay), ["a: 4,5", "b: 2"]);
    assert.match(
      await warnings(replay),
      /no steps[^]*100% .* replayed graphs[^]*--set device=NAME/,
    );
    const [{ results }] = await convert(replay, "--set=env.steps=4");
    assert.equal(results[0].calls, 0.5);
    await assertRefused(attempt(replay, "--set=env.steps=0"), /whole number/);
  });

  test("is refused with no GPU work, or when it is cut off or damaged", async () => {
    await assertRefused(attempt(traceOf([op("aten::mm", null)])), /no work on a CUDA or ROCm GPU/);
    const whole = traceOf([linear(8, 32, 16, 10)]);
    for (const cut of [whole.slice(0, -1), whole.slice(0, 300), gzipSync(whole).subarray(0, -4)]) {
      await assertRefused(attempt(cut), /cut off/);
    }
    await assertRefused(attempt(gzipSync(whole.slice(0, -2))), /trace is cut off/);
    await assertRefused(attempt(whole + whole), /damaged near byte/);
    await assertRefused(attempt(whole, "--format=nvbench"), /is a PyTorch profiler trace/);
  });
});

describe("a trace that is short of work", () => {
  const stepOf = (us) => [linear(8, 32, 16, us), op("aten::silu", [tensor([8, 32])], kernel(us))];
  const whole = [...stepOf(10), ...stepOf(10)];
  const launchAlone = (name) => ({ name, work: [] });
  const lost = [...stepOf(10), linear(8, 32, 16, 10), launchAlone("cudaLaunchKernel")];
  const header = { distributedInfo: { rank: 0, world_size: 2 } };
  const fileOf = (calls) => scratchFile("trace.json", traceOf(calls, header));
  const gate = (...sides) =>
    gemmwatch(["compare", "--gate", "--threshold=2%/step", ...sides.map(fileOf)]);

  test("says so when launches have no kernels, unless a graph captured them", async () => {
    assert.match(await warnings(traceOf(lost)), /1 of the 4 kernels .* not in this trace/);
    const [captured] = await convert(traceOf([launchAlone("cudaStreamBeginCapture"), ...lost]));
    assert.equal(captured.env.lost_kernels, undefined);
    await assertRefused(gemmwatch(["stragglers", fileOf(lost)]), /lacks kernels/);
  });

  test("neither meets a budget nor sets one", async () => {
    assert.equal((await gate(whole, whole)).status, 0);
    for (const outcome of [await gate(whole, lost), await gate(lost, whole)]) {
      assert.equal(outcome.status, 3);
      assert.match(outcome.stdout, /cannot be held to its budget .* lost kernels/);
    }
  });

  test("does not pass for a faster step because it holds fewer", async () => {
    const once = op("aten::arange", [], kernel(1));
    const outcome = await gate([once, ...whole], [once, ...stepOf(15)]);
    assert.notEqual(outcome.status, 0);
    assert.match(outcome.stdout, /different numbers of steps/);
  });
});

test("a trace of many pieces reads the same from a file, a pipe, a folder or an archive", async () => {
  const random = seededRandom(1);
  const noise = Array.from({ length: 20_000 }, random);
  const calls = Array.from({ length: 200 }, (_, i) => linear(8, 32, 16, i + 1));
  const plain = traceOf(calls, { noise });
  const packed = Buffer.concat([gzipSync(plain.slice(0, 9)), gzipSync(plain.slice(9))]);
  const folder = scratchDirectory();
  writeFileSync(join(folder, "a.json"), plain);
  writeFileSync(join(folder, "b.json.gz"), packed);
  const archive = execFileSync("tar", ["-cf-", "-C", folder, "a.json", "b.json.gz"]);

  const [expected] = await convert(plain);
  assert.equal(expected.results[0].samples.length, 200);
  const paths = [folder, scratchFile("t.tar", archive), scratchFile("t.tgz", gzipSync(archive))];
  assert.deepEqual(await convert(packed, ...paths), Array(7).fill(expected));
  await assertRefused(attempt(archive.subarray(0, 200_000)), /archive is damaged or cut off/);
});

describe("a step that is not a trace", () => {
  test("meets no budget once a result stops stating its calls", async () => {
    const run = (calls) => {
      const result = (name, count) => ({ op: name, unit: "us", value: 10, calls: count });
      const results = [result("norm", 40), result("softmax", calls)];
      return scratchFile("run.json", JSON.stringify({ results }));
    };
    const judge = (calls) =>
      gemmwatch(["compare", "--gate", "--threshold=2%/step", run(2), run(calls)]);
    assert.equal((await judge(1)).status, 0);
    assert.equal((await judge(undefined)).status, 3);
  });

  test("loses by a renamed case only what the new one adds", async () => {
    const run = (name, value) => {
      const results = [
        ["norm", 100],
        [name, value],
      ].map(([own, us]) => ({ op: own, unit: "us", value: us, calls: 1 }));
      return scratchFile("run.json", JSON.stringify({ results }));
    };
    const speedup = async (value) => {
      const { stdout } = await gemmwatch([
        "compare",
        "--json",
        run("softmax", 100),
        run("fused", value),
      ]);
      return JSON.parse(stdout).summary.workload.speedup.toFixed(3);
    };
    assert.deepEqual([await speedup(110), await speedup(10)], ["0.952", "1.000"]);
  });
});
