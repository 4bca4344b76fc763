/** The importers. Expected figures are worked out from the fixtures, not taken from the output. */
import assert from "node:assert/strict";
import { readFileSync, readdirSync } from "node:fs";
import { describe, test } from "node:test";
import { seededRandom } from "../support/documents.js";
import { fixture, gemmwatch, succeeded } from "../support/programs.js";

const text = (name) => readFileSync(fixture(name), "utf8");
const attempt = (input, ...flags) => gemmwatch(["convert", "-", ...flags], { input });
const convert = async (input, ...flags) =>
  (await succeeded(attempt(input, ...flags)))
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

/** Each result as "op, parameter values by name, config, microseconds, check". */
const digest = (run) =>
  run.results.map(({ op, params, config, samples, check }) =>
    [
      op,
      ...Object.values(params).map((value) => JSON.stringify(value).replaceAll('"', "")),
      config,
      samples.map((sample) => Number((sample * 1e6).toPrecision(7))).join("/"),
      check,
    ]
      .filter(Boolean)
      .join(" "),
  );

async function assertRefused(promise, pattern) {
  const { status, stdout, stderr } = await promise;
  assert.deepEqual([status, stdout], [2, ""]);
  assert.match(stderr, pattern);
}

describe("Composable Kernel", () => {
  test("a worst-30 log gives each pass under its forward shape", async () => {
    const [run] = await convert(text("ck/worst_shapes.log"));
    assert.deepEqual(digest(run), [
      "grouped_gemm bf16 2 384 256 1024 fwd wide 125 unchecked",
      "grouped_gemm bf16 2 384 256 1024 grad_a wide 250 unchecked",
      "grouped_gemm bf16 2 384 256 1024 grad_b wide 375 unchecked",
      "grouped_gemm bf16 2 384 256 1024 fwd narrow_kbatch2 500 unchecked",
      "grouped_gemm bf16 2 384 256 1024 grad_a narrow_kbatch2 625 unchecked",
      "grouped_gemm bf16 2 384 256 1024 grad_b narrow_kbatch2 750 unchecked",
      "grouped_gemm bf16 3 512 128 384 fwd wide 875 unchecked",
      "grouped_gemm bf16 3 512 128 384 grad_a wide 1000 unchecked",
      "grouped_gemm bf16 3 512 128 384 grad_b wide 1125 unchecked",
    ]);
    assert.deepEqual(
      [run.impl, run.results[1].label, run.results[1].tags],
      ["ck", "Toy-Up", { tile: "256x128" }],
    );
  });

  test("a pass with no timing is a failure, and shifts no other", async () => {
    const [run] = await convert(
      text("ck/worst_shapes.log").replace(/^Perf: +0\.25 .*$/m, "Segmentation fault"),
    );
    assert.deepEqual(digest(run).slice(1, 3), [
      "grouped_gemm bf16 2 384 256 1024 grad_a wide failed",
      "grouped_gemm bf16 2 384 256 1024 grad_b wide 375 unchecked",
    ]);
  });

  test("examples take shape and layout from their descriptors", async () => {
    assert.deepEqual(digest((await convert(text("ck/example.log")))[0]), [
      "gemm 256 rc 640 768 ToyGemm<64, 32> 500 unchecked",
      "gemm 300 cc 200 100 ToyGemm<16, 16> 250 failed",
      "grouped_gemm rc [[64,128,32],[192,128,32]] ToyGrouped<8> 62.5 unchecked",
    ]);
  });

  test("ckProfiler's closing line describes the kernels above it, and repeats none", async () => {
    assert.deepEqual(digest((await convert(text("ck/profiler.log")))[0]), [
      "gemm bf16 512 cr 1024 2048 ToySplit_A Version: v1, KBatch 2 500 unchecked",
      "gemm bf16 512 cr 1024 2048 ToySplit_C Version: v2, KBatch 2 250 unchecked",
    ]);
  });

  test("a name keeps characters whose bytes look like spaces", async () => {
    const [run] = await convert(text("ck/example.log").replace("ToyGrouped<8>", "😅专家加"));
    assert.equal(run.results[2].config, "😅专家加");
  });

  test("a rate that does not fit the shape is reported, not stored", async () => {
    await assertRefused(
      attempt(text("ck/profiler.log").replace("K = 512", "K = 64")),
      /line 1: skipped: .* not the work/,
    );
  });
});

describe("Primus-Turbo", () => {
  const grouped = text("primus-turbo/grouped.csv");

  test("times come from the rates, which have more digits, and failures are kept", async () => {
    const [run] = await convert(grouped);
    assert.deepEqual(digest(run), [
      "grouped_gemm bf16 4 2000 1000 2500 fwd 125 passed",
      "grouped_gemm bf16 4 2000 1000 2500 bwd 625 passed",
      "grouped_gemm bf16 4 1250 1000 2000 fwd 125 passed",
      "grouped_gemm bf16 4 1250 1000 2000 bwd 156.25 passed",
      "grouped_gemm bf16 8 2000 1000 2500 fwd 125 failed",
      "grouped_gemm bf16 8 2000 1000 2500 bwd 312.5 failed",
      "grouped_gemm bf16 8 1250 1000 2000 fwd failed",
      "grouped_gemm bf16 8 1250 1000 2000 bwd failed",
    ]);
    assert.deepEqual([run.impl, run.device], ["primus-turbo", "TestGPU"]);
  });

  test("two models with one dense shape are one case, and MBS is not a batch", async () => {
    const [run] = await convert(text("primus-turbo/dense.csv"));
    assert.equal(digest(run)[0], "gemm bf16 2000 2000 5000 fwd 125/156.25 passed");
    assert.equal(run.results[0].label, "Toy-1B / Toy-2B");
  });

  test("a spreadsheet's copy reads the same", async () => {
    const european = grouped
      .replaceAll(",", ";")
      .replace(/(\d)\.(\d)/g, "$1,$2")
      .replaceAll(";2500;", ";2.500;");
    for (const copy of [
      european,
      `Monday's "run"\n\n${grouped.replaceAll(",", "\t")}\t\t\n`,
      grouped.replaceAll(",2500,", ',"2,500",'),
    ]) {
      assert.deepEqual(await convert(copy), await convert(grouped));
    }
  });

  test("a bad cell is named with its line", async () => {
    await assertRefused(
      attempt(grouped.replace("160.00", "n/a")),
      /line 3: Forward TFLOPS "n\/a" is not a number/,
    );
    await assertRefused(
      attempt(grouped.replace("160.00", "16.00")),
      /line 3: Forward TFLOPS is 16, but/,
    );
    await assertRefused(attempt(grouped.replace(",K,", ",Depth,")), /line 1: .*no column "K"/);
  });
});

describe("nccl-tests", () => {
  test("two tests in one log, with repeated rows, a wrong answer and a scientific time", async () => {
    const [run] = await convert(text("nccl-tests/two_tests.log"));
    assert.deepEqual(digest(run), [
      "all_reduce 0 fp32 false 4 8/16 passed",
      "all_reduce 0 fp32 true 4 4/2 passed",
      "all_reduce 4194304 fp32 false 4 125 passed",
      "all_reduce 4194304 fp32 true 4 250 failed",
      "alltoall 17179869184 bf16 false 4 10737420 passed",
      "alltoall 17179869184 bf16 true 4 500000 unchecked",
    ]);
    assert.deepEqual(
      [run.device, run.nodes, run.env.nccl],
      ["Test GPU 9000", ["7rack", "alpha"], "2.27.5"],
    );
  });

  test("an old log's collective is inferred, and its error column judged", async () => {
    const [run] = await convert(text("nccl-tests/old_unnamed.log"));
    assert.deepEqual(
      digest(run).filter((line) => line.includes("true")),
      ["broadcast 1024 fp32 true 2 1 32 passed", "broadcast 4194304 fp32 true 2 1 250 failed"],
    );
    assert.equal(run.node, "solo");
  });

  test("a row survives debug output in its middle, and a crash is a failure", async () => {
    const [run] = await convert(text("nccl-tests/debug_and_crash.log"));
    assert.deepEqual(digest(run), [
      "all_reduce 4194304 fp32 false 4 max 125 passed",
      "all_reduce 4194304 fp32 true 4 max 250 passed",
      "all_reduce 8388608 fp32 false 4 max 500 passed",
      "all_reduce 8388608 fp32 true 4 max failed",
    ]);
    assert.match(run.results[3].reason, /unhandled system error/);
  });

  test("bare rows give their collective and ranks away only if one alone fits", async () => {
    const rows = text("nccl-tests/rows_only.log");
    assert.equal(digest((await convert(rows))[0])[0], "all_reduce 1048576 fp16 false 8 16 passed");
    const ambiguous = "1024 256 float sum -1 16.00 0.06 0.06 N/A 16.00 0.06 0.06 N/A\n";
    await assertRefused(attempt(ambiguous), /could be all_reduce or sendrecv; .*--set op=/);
    assert.equal(
      digest((await convert(ambiguous, "--set=op=sendrecv"))[0])[0],
      "sendrecv 1024 fp32 false 16 unchecked",
    );
    await assertRefused(
      attempt(text("nccl-tests/two_tests.log"), "--set=ranks=8"),
      /file says ranks is 4/,
    );
  });

  test("a line that is passed over is reported", async () => {
    const { stderr } = await attempt(text("nccl-tests/rows_only.log").replace("250.00", "n/a"));
    assert.match(stderr, /warning: line 2: skipped/);
  });
});

describe("every fixture", () => {
  const names = readdirSync(fixture("")).flatMap((format) =>
    readdirSync(fixture(format)).map((file) => `${format}/${file}`),
  );

  test("reads the same in any encoding, with any line ends, and after a second conversion", async () => {
    for (const name of names) {
      const clean = await succeeded(attempt(text(name)));
      const windows = `\ufeff${text(name).replaceAll("\n", "\r\n")}`;
      for (const copy of [windows, Buffer.from(windows, "utf16le"), text(name).trimEnd(), clean]) {
        assert.equal(await succeeded(attempt(copy)), clean, name);
      }
    }
  });

  test("that is a log reads the same with launcher prefixes, colours and noise", async () => {
    const random = seededRandom(11);
    const prefixes = [
      "[1,0]<stdout>:",
      " 0: ",
      "[0] ",
      "2026-03-01T12:00:00.1234567Z ",
      "\u001b[32m",
    ];
    const noise = ["\n", "warming up 3 of 5\n", "host:1:1 [0] NCCL INFO 8 Bytes -> time 3.5\n"];
    for (const name of names.filter((candidate) => candidate.endsWith(".log"))) {
      const clean = await succeeded(attempt(text(name)));
      for (const prefix of prefixes) {
        const lines = text(name)
          .split("\n")
          .map((line) => `${noise[Math.floor(random() * 9)] ?? ""}${prefix}${line}`);
        assert.equal(await succeeded(attempt(lines.join("\n"))), clean, `${name} after ${prefix}`);
      }
    }
  });
});
