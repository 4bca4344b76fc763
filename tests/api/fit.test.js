import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertClose, seededRandom } from "../support/documents.js";
import { SIZES, normalFrom, sweep } from "../support/hardware.js";
import { pairLog } from "../support/cluster.js";
import { gemmwatch, scratchFile, succeeded } from "../support/programs.js";
import { assertRefused, serverForSuite } from "../support/server.js";

const line = (latencyS, bytesPerS) => (bytes) => latencyS + bytes / bytesPerS;
const flagsOf = (fit) => fit.points.map((point) => point.flag);

describe("collective fits", () => {
  const server = serverForSuite();
  const fitOf = async (results, { device, ...query } = {}) => {
    const run = await server.post({ key: `${Math.random()}`, device, results });
    return (await server.get("/api/fit", { run, ...query })).fits[0];
  };

  test("a straight sweep gives back its latency and bus bandwidth", async () => {
    const fit = await fitOf(sweep("all_reduce", line(28e-6, 200e9)), { device: "H100" });
    assertClose(fit.latency_s, 28e-6);
    assertClose(fit.hop_latency_s, 2e-6);
    assertClose(fit.bus_bytes_per_s, 350e9);
    assertClose(fit.efficiency, 350 / 450);
    assert.deepEqual([fit.ranks, fit.in_place, fit.regimes.length], [8, false, 1]);
  });

  test("ordinary least squares matches a fit worked by hand, within max_bytes", async () => {
    const timesUs = { 1000: 10, 2000: 13, 3000: 14, 4000: 19, 8000: 99 };
    const results = sweep("sendrecv", (b) => timesUs[b] / 1e6, {}, [1e3, 2e3, 3e3, 4e3, 8e3]);
    const fit = await fitOf(results, { method: "ols", max_bytes: 4000 });
    assertClose(fit.latency_s, 7e-6);
    assertClose(fit.bus_bytes_per_s, 1000 / 2.8e-6);
    assertClose(fit.max_relative_error, 0.1);
    assert.equal(fit.points.at(-1).flag, "beyond_max_bytes");
  });

  test("a floor under the small sizes makes two regimes, and no outlier", async () => {
    const fit = await fitOf(sweep("all_gather", (b) => Math.max(50e-6, 20e-6 + b / 400e9)));
    assert.equal(fit.regimes.length, 2);
    assertClose(fit.latency_s, 50e-6);
    assertClose(fit.bus_bytes_per_s, 350e9);
    assert.deepEqual(new Set(flagsOf(fit)), new Set([null]));
  });

  test("a step between protocols is no outlier", async () => {
    const fit = await fitOf(sweep("all_gather", (b) => (b < 3e7 ? 20e-6 : 300e-6) + b / 400e9));
    assert.ok(fit.max_relative_error < 1e-6);
    assert.deepEqual(new Set(flagsOf(fit)), new Set([null]));
  });

  test("a spike at any size is the one outlier, and does not bend the fit", async () => {
    const normal = normalFrom(seededRandom(5));
    for (const spiked of SIZES) {
      const timeS = (b) => line(40e-6, 400e9)(b) * (b === spiked ? 2 : 1 + 0.01 * normal());
      const fit = await fitOf(sweep("alltoall", timeS));
      assert.deepEqual(
        flagsOf(fit),
        SIZES.map((bytes) => (bytes === spiked ? "outlier" : null)),
      );
      assertClose(fit.bus_bytes_per_s, 350e9, 0.03);
    }
  });

  test("a sweep beyond the link is kept, flagged and not fitted", async () => {
    const results = sweep("sendrecv", line(14e-6, 1400e9), {});
    const posted = await server.request("POST", "/api/runs", { device: "H100", results });
    assert.match(posted.json.warnings[0], /impossible results kept/);
    const [fit] = (await server.get("/api/fit", { run: posted.json.id })).fits;
    assert.match(fit.impossible, /impossible for the link of H100_SXM/);
    assert.deepEqual([fit.bus_bytes_per_s, fit.regimes, fit.points.length], [null, [], 14]);
    assert.deepEqual(new Set(flagsOf(fit)), new Set(["suspect", "impossible"]));
    assertClose((await fitOf(results)).bus_bytes_per_s, 1400e9);
  });

  test("a transfer that takes no time is impossible on any device", async () => {
    assert.match((await fitOf(sweep("sendrecv", () => 1.5e-6, {}))).impossible, /any link/);
  });

  test("an all-reduce a little above the link is noted and kept", async () => {
    const fit = await fitOf(sweep("all_reduce", line(40e-6, 275e9)), { device: "H100" });
    assertClose(fit.efficiency, (275 * 1.75) / 450);
    assert.equal(fit.impossible, undefined);
    assert.match(fit.notes[0], /reduction in the switch/);
  });

  test("across nodes, a sweep is held against all of a node's links", async () => {
    const limitOf = async (op, ranks) =>
      (await fitOf(sweep(op, line(90e-6, 20e9), { ranks }), { device: "910B2" })).link_bytes_per_s;
    assertClose(await limitOf("all_reduce", 16), 196e9);
    assertClose(await limitOf("all_gather", 12), (196e9 * 5) / 7);
    assertClose(await limitOf("alltoall", 16), (25e9 * 15) / 8);
    assertClose(await limitOf("sendrecv", 16), 25e9);
    const results = sweep("all_reduce", line(90e-6, 20e9), { ranks: 2 });
    const run = await server.post({ device: "910B2", nodes: ["a", "b"], results });
    assertClose((await server.get("/api/fit", { run })).fits[0].efficiency, 20 / 25);
  });

  test("a poor fit says so, and what the largest size reached", async () => {
    const curved = (bytes) => 0.1 * (bytes / SIZES.at(-1)) ** 0.5;
    const fit = await fitOf(sweep("sendrecv", curved, {}), { method: "ols" });
    assert.match(fit.notes.join(), /fit is poor.*80\.00 GiB\/s/);
  });

  test("what the sizes cannot show is null, and says so", async () => {
    const small = await fitOf(sweep("all_reduce", line(30e-6, 1e11), {}, [8, 16, 32, 64]));
    assert.deepEqual([small.algorithm_bytes_per_s, small.bus_bytes_per_s], [null, null]);
    assert.match(small.notes.join(), /larger sizes.*needs the ranks/);
    const short = await fitOf(sweep("all_reduce", () => 1e-3, { ranks: 2 }, [8, 16]));
    assert.match(short.notes[0], /needs 3 sizes/);
  });

  test("latency and bandwidth are judged apart", async () => {
    const normal = normalFrom(seededRandom(9));
    const bent = (extraS, factor) => (b) =>
      (45e-6 + extraS + factor * Math.max(0, b / 400e9 - 10e-6)) * (1 + 0.01 * normal());
    const baseline = await server.post({ results: sweep("all_gather", bent(0, 1)) });
    const changeOf = async (timeS) =>
      (await fitOf(sweep("all_gather", timeS), { baseline })).change;
    const verdicts = (change) => [change.latency.verdict, change.bandwidth.verdict];

    const delayed = await changeOf(bent(18e-6, 1));
    assert.deepEqual(verdicts(delayed), ["higher", "same"]);
    assertClose(delayed.latency.effect, 0.4, 0.1);
    const narrowed = await changeOf(bent(0, 1.25));
    assert.deepEqual(verdicts(narrowed), ["same", "lower"]);
    assertClose(narrowed.bandwidth.effect, -0.2, 0.1);
    assert.deepEqual(verdicts(await changeOf(bent(0, 1))), ["same", "same"]);
    assert.equal((await fitOf(sweep("reduce", bent(0, 1)), { baseline })).change, null);
  });

  const WIDE = Array.from({ length: 28 }, (_, step) => 2 ** (6 + step));
  const fileOf = (timesS, sizes = SIZES) =>
    scratchFile("sweeps.json", {
      results: timesS.flatMap((timeS, trial) =>
        sweep("alltoall", timeS, { ranks: 8, trial }, sizes),
      ),
    });
  const fitFiles = async (...paths) =>
    JSON.parse(await succeeded(gemmwatch(["fit", "--json", ...paths])));
  const healthy = line(30e-6, 27e9);
  const collapsing = (b) => 2 * healthy(b) * Math.max(1, b / 2 ** 29) ** 0.7;

  test("four protocols make four regimes, and a noisy line stays one", async () => {
    const normal = normalFrom(seededRandom(3));
    const protocols = [line(8e-6, 1e9), line(25e-6, 30e9), line(90e-6, 150e9), line(900e-6, 300e9)];
    const stepped = (b) =>
      protocols[Math.floor((Math.log2(b) - 6) / 7)](b) * (1 + 0.005 * normal());
    const noisy = Array(100).fill((b) => healthy(b) * Math.exp(0.05 * normal()));
    const [fit, ...lines] = (await fitFiles(fileOf([stepped, ...noisy], WIDE))).fits;
    assert.deepEqual(
      fit.regimes.map((regime) => Math.log2(regime.min_bytes)),
      [6, 13, 20, 27],
    );
    assertClose(fit.latency_s, 8e-6, 0.02);
    assertClose(fit.algorithm_bytes_per_s, 300e9, 0.02);
    assert.ok(lines.filter(({ regimes }) => regimes.length > 1).length <= 1);
  });

  test("thousands of evenly spaced sizes keep their bend", async () => {
    const sizes = Array.from({ length: 5000 }, (_, i) => 65536 * (i + 1));
    const [fit] = (await fitFiles(fileOf([(b) => Math.max(50e-6, b / 1e11)], sizes))).fits;
    assertClose(fit.latency_s, 50e-6, 0.02);
    assertClose(fit.algorithm_bytes_per_s, 1e11, 0.01);
  });

  test("a link that slows under load has the bandwidth of its largest size", async () => {
    const [fit] = (await fitFiles(fileOf([healthy]), fileOf([collapsing]))).fits;
    assertClose(fit.bus_bytes_per_s, fit.points.at(-1).bus_bytes_per_s);
    assert.ok(fit.regimes.every((regime) => regime.latency_s >= 0 && regime.s_per_byte >= 0));
    assert.deepEqual(new Set(flagsOf(fit)), new Set([null]));
    assert.match(fit.notes.join(), /rate falls as sizes grow/);
    assert.deepEqual([fit.change.verdict, fit.change.bandwidth.verdict], ["slower", "lower"]);
    assertClose(fit.change.bandwidth.effect, -0.93, 0.01);
  });

  test("a change that is neither latency nor bandwidth is given by range, and nothing is the same", async () => {
    const bumped = (b) => healthy(b) * (b >= 2 ** 24 && b <= 2 ** 26 ? 1.5 : 1);
    const paths = [fileOf([healthy]), fileOf([bumped])];
    const [{ change }] = (await fitFiles(...paths)).fits;
    assert.deepEqual(
      [change.verdict, change.latency.verdict, change.bandwidth.verdict],
      ["slower", null, null],
    );
    assert.deepEqual(
      change.ranges.map((range) => [range.size_count, range.verdict]),
      [
        [4, "same"],
        [3, "slower"],
        [7, "same"],
      ],
    );
    const text = await succeeded(gemmwatch(["fit", ...paths]));
    assert.match(text, /16 MiB to 64 MiB: 1\.50 times the baseline's time, slower/);
    assert.doesNotMatch(text, /same/);
  });

  test("any range of sizes that slows is seen, and noise alone is not", async () => {
    const random = seededRandom(4);
    const normal = normalFrom(random);
    const noisy = (b) => healthy(b) * Math.exp(0.01 * normal());
    const slowed = Array.from({ length: 100 }, () => {
      const least = SIZES[Math.floor(random() * 13)];
      const most = least * 2 ** Math.ceil(random() * 13);
      const factor = 1.2 * 10 ** random();
      return (b) => noisy(b) * (b >= least && b <= most ? factor : 1);
    });
    const quiet = Array(100).fill(noisy);
    const { fits } = await fitFiles(fileOf([...quiet, ...quiet]), fileOf([...slowed, ...quiet]));
    for (const { change } of fits.slice(0, 100)) {
      const parts = [change.latency.verdict, change.bandwidth.verdict];
      assert.equal(change.verdict, "slower");
      assert.ok(!parts.includes("same") || parts.includes("higher") || parts.includes("lower"));
    }
    assert.ok(fits.slice(100).filter(({ change }) => change.verdict === "same").length >= 98);
  });

  test("a hiccup, a sweep that ends early and one that is gone are not the same", async () => {
    const baseline = fileOf([healthy, healthy]);
    const spiked = await fitFiles(baseline, fileOf([(b) => healthy(b) * (b === 2 ** 25 ? 3 : 1)]));
    assert.equal(spiked.fits[0].change.verdict, "inconclusive");
    assert.match(spiked.missing.join(), /^alltoall .*trial=1/);
    const [{ change }] = (await fitFiles(baseline, fileOf([healthy], SIZES.slice(0, 9)))).fits;
    assert.equal(change.verdict, "inconclusive");
    assert.match(change.summary, /ends before its baseline/);
    assert.equal(change.bandwidth.verdict, null);
  });

  test("a test that fails after its last row is not the same as one that passed", async () => {
    const passed = pairLog(["a", "b"]);
    const failures = [
      [passed.replace("0 OK", "3 FAILED"), /out of bounds/],
      [pairLog(["a", "b"], { ending: "crash" }), /unhandled system error/],
    ];
    for (const [log, cause] of failures) {
      const { fits } = await fitFiles(scratchFile("a.log", passed), scratchFile("b.log", log));
      assert.equal(fits[0].change.verdict, "inconclusive");
      assert.match(fits[0].notes.join(), cause);
    }
  });

  test("nothing is the same as a baseline that hung, crashed or was wrong", async () => {
    const whole = scratchFile("b.log", pairLog(["a", "b"]));
    const changeFrom = async (trouble) =>
      (await fitFiles(scratchFile("a.log", pairLog(["a", "b"], trouble)), whole)).fits[0].change;
    for (const ending of ["hang", "crash"]) {
      const { verdict, summary, bandwidth } = await changeFrom({ ending, rowCount: 4 });
      assert.deepEqual([verdict, bandwidth.verdict], ["inconclusive", null]);
      assert.match(summary, /the baseline failed.*sizes over 256 MiB were not compared/);
    }
    assert.equal((await changeFrom({ ending: "crash" })).verdict, "inconclusive");
  });

  test("bad requests name their fault", async () => {
    const get = (query) => server.request("GET", `/api/fit?${query}`);
    const run = await server.post({ results: [{ op: "other", unit: "s", value: 1 }] });
    assertRefused(await get(""), 400, /^run:/);
    assertRefused(await get("run=999999"), 404, /no run/);
    assertRefused(await get(`run=${run}`), 400, /no collective/);
    assertRefused(await get(`run=${run}&method=best`), 400, /^method:/);
    assertRefused(await get(`run=${run}&max_bytes=1G`), 400, /^max_bytes:/);
  });

  test("files are fitted with no server, in GB/s and in GiB/s", async () => {
    const file = (name, rate) =>
      scratchFile(name, { device: "H100", results: sweep("sendrecv", line(9e-6, rate), {}) });
    const text = await succeeded(gemmwatch(["fit", file("a.json", 4e11), file("b.json", 2 ** 38)]));
    assert.match(text, /274\.88 GB\/s \(256\.00 GiB\/s\)/);
    assert.match(text, /61\.1% of the link's 450 GB\/s/);
    assert.match(text, /latency: same.*\n.*bandwidth: lower \(-31\.3%/);
  });
});
