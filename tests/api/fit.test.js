import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertClose, seededRandom } from "../support/documents.js";
import { SIZES, normalFrom, sweep } from "../support/hardware.js";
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
