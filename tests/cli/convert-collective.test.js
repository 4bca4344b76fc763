/** Collective tools. Expected figures are worked out from the fixtures, not from the output. */
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import {
  assertRefused,
  attempt,
  convert,
  digest,
  digests,
  text,
  warnings,
} from "../support/convert.js";
import { gemmwatch, scratchFile, succeeded } from "../support/programs.js";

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

  test("debug output with a timestamp may cut a row too", async () => {
    const debug = "[2026-03-01 12:00:00] alpha:1:1 [0] NCCL INFO ring 0\n";
    const row = `4000000 1000000 float sum -1${debug} 125 32.00 48.00 0 250 16.00 24.00 0\n`;
    assert.deepEqual(await digests(row), [
      "all_reduce 4000000 fp32 false 4 125 passed",
      "all_reduce 4000000 fp32 true 4 250 passed",
    ]);
  });

  test("a line that is passed over is reported", async () => {
    const { stderr } = await attempt(text("nccl-tests/rows_only.log").replace("250.00", "n/a"));
    assert.match(stderr, /warning: line 2: skipped/);
  });
});

test("nccl-tests' JSON counts every process's GPUs, and its environment is not kept", async () => {
  const report = text("nccl-tests/report.json");
  const [run] = await convert(report);
  assert.deepEqual(digest(run), [
    "all_gather 4000000 fp32 false 4 125 passed",
    "all_gather 4000000 fp32 true 4 250 failed",
    "all_gather 8000000 fp32 true 4 500 unchecked",
  ]);
  assert.deepEqual([run.nodes, run.env], [["alpha", "beta"], { nccl: "2.27.5" }]);
  assert.doesNotMatch(JSON.stringify(await attempt(report)), /do-not-keep/);
});

describe("rccl-tests", () => {
  test("a CSV header that lacks nodes shifts no column", async () => {
    const csv = text("rccl-tests/short_header.csv");
    const expected = [
      "all_reduce 4000000 fp16 false 4 125 passed",
      "all_reduce 4000000 fp16 true 4 250 failed",
    ];
    assert.deepEqual(await digests(csv), expected);
    assert.deepEqual(
      await digests(csv.replaceAll("\n", ",\n").replace('"sum",1', '"sum",1.0')),
      expected,
    );
    assert.deepEqual(await digests(csv.replace("ranks,", "nodes,ranks,")), expected);
  });

  test("JSON is read as lines or as a list", async () => {
    const lines = text("rccl-tests/records.json");
    const expected = [
      "alltoall 4000000 fp32 false 4 125 passed",
      "alltoall 4000000 fp32 true 4 250 unchecked",
    ];
    assert.deepEqual(await digests(lines), expected);
    assert.deepEqual(await digests(`[\n${lines.trim().replace("\n", ",\n")}\n]`), expected);
  });
});

describe("hccl_test", () => {
  const log = text("hccl-test/with_command.log");
  const bare = log.slice(log.indexOf("\n") + 1);

  test("GB and GiB both agree with the time, and a rank's complaint fails its row", async () => {
    assert.deepEqual(await digests(log), [
      "all_reduce 1048576 bf16 4 125 passed",
      "all_reduce 2097152 bf16 4 250 unchecked",
      "all_reduce 4194304 bf16 4 500 failed",
    ]);
    assert.equal(await warnings(log), "");
    const late = log.replace(/^(rank id.*\n)(.*\n)/m, "$2$1");
    assert.deepEqual(await digests(late), await digests(log));
  });

  test("without a command line, the file's name or the user gives the collective", async () => {
    await assertRefused(attempt(bare), /line 3: .*--set op=/);
    const named = await succeeded(
      gemmwatch(["convert", scratchFile("reduce_scatter_v2.log", bare)]),
    );
    assert.equal(JSON.parse(named).results[0].op, "reduce_scatter");
  });

  test("every rank's start-up error is one failure", async () => {
    const failed = `${bare.split("\n")[0]}\n${"return err toy.cc:1, retcode: 9\n".repeat(4)}`;
    assert.deepEqual(await digests(failed, "--set=op=broadcast"), ["broadcast failed"]);
  });
});

describe("OSU", () => {
  const log = text("osu/two_tests.log");

  test("a size per rank becomes the whole buffer's, and failures are kept", async () => {
    assert.deepEqual(await digests(log, "--set=ranks=4"), [
      "all_reduce 4 fp32 4 12.5 passed",
      "all_reduce 8 fp32 4 13.25 failed",
      "alltoall 4096 4 31.25 unchecked",
      "alltoall 4 failed",
    ]);
  });

  test("without ranks it stays a size per rank", async () => {
    assert.deepEqual((await convert(log))[0].results[2].params, { bytes_per_rank: 1024 });
    assert.match(await warnings(log), /--set ranks=/);
  });

  test("a bandwidth is not a time, and a row cut off is reported", async () => {
    const bandwidth = "# OSU MPI Bandwidth Test v7.9\n# Size Bandwidth (MB/s)\n8 40.50\n16\n";
    assert.deepEqual(await digests(bandwidth), ["osu_bandwidth 8 bandwidth 40.5 MB/s unchecked"]);
    assert.match(await warnings(bandwidth), /line 4: skipped/);
  });
});
