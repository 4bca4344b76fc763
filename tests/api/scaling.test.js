import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertClose } from "../support/documents.js";
import { sweep } from "../support/hardware.js";
import { gemmwatch, scratchFile, succeeded } from "../support/programs.js";
import { assertRefused, serverForSuite } from "../support/server.js";

const NODE_LINK = 300e9;

/** A simulated ring all-gather, on nodes whose ranks each have a network link or share one. */
function ring(ranks, nodeCount, { link = 25e9, isShared = false, device = "H100" } = {}) {
  const network = nodeCount === 1 ? Infinity : link * (isShared ? 1 : ranks / nodeCount);
  const busRate = Math.min(NODE_LINK, network);
  const latencyS = (nodeCount === 1 ? 6e-6 : 15e-6) + 2e-6 * (ranks - 1);
  const timeS = (bytes) => latencyS + (bytes * (ranks - 1)) / ranks / busRate;
  const nodes = Array.from({ length: nodeCount }, (_, i) => `n${i}`);
  return { device, nodes, origin: "simulated", results: sweep("all_gather", timeS, { ranks }) };
}

describe("collectives at another scale", () => {
  const server = serverForSuite();
  const postAll = (runs) =>
    Promise.all(runs.map((run) => server.post({ key: `${Math.random()}`, ...run })));
  const predict = async (runs, query) => {
    const run = (await postAll(runs)).join();
    return (await server.get("/api/fit/predict", { run, ...query })).predictions[0];
  };

  test("two counts of ranks in a node give a third, which is not used but checked", async () => {
    const between = await predict([ring(2, 1), ring(8, 1)], { ranks: 4 });
    assertClose(between.latency_s, 12e-6, 1e-4);
    assert.deepEqual([between.assumed, between.max_relative_error], [[], null]);

    const slow = ring(8, 1);
    slow.results.forEach((result) => (result.value *= 2));
    const beyond = await predict([ring(2, 1), ring(4, 1), slow], { ranks: 8 });
    assertClose(beyond.max_relative_error, 0.5, 1e-4);
    assertClose(beyond.median_relative_error, 0.5, 1e-4);
    assert.match(beyond.assumed.join(), /algorithm that 4 did/);
  });

  test("two counts of ranks a node tell shared network links from their own", async () => {
    for (const isShared of [false, true]) {
      const runs = [2, 8, 16].map((ranks) => ring(ranks, 2, { isShared }));
      assert.ok((await predict(runs, { ranks: 16 })).max_relative_error < 1e-4);
    }
    const { assumed } = await predict([ring(2, 2)], { ranks: 16 });
    assert.match(
      assumed.join(),
      /within a node set no limit.*share one, large sizes are 8 times slower/,
    );
  });

  test("the slower of the node's links and the network sets the time", async () => {
    for (const [link, bound] of [
      [25e9, "network"],
      [50e9, "node"],
    ]) {
      const runs = [
        [8, 1],
        [2, 2],
        [8, 2],
        [32, 4],
      ].map((scale) => ring(...scale, { link }));
      const scaled = await predict(runs, { ranks: 32 });
      assert.ok(scaled.max_relative_error < 1e-4);
      assert.equal(scaled.points.at(-1).bound, bound);
      assert.match(scaled.assumed.join(), /among 4 nodes as among 2/);
    }
  });

  test("an alltoall sends more of its data over the network as nodes are added", async () => {
    const timeS = (bytes) => bytes / 2 / 25e9;
    const run = { ...ring(16, 2), results: sweep("alltoall", timeS, { ranks: 16 }) };
    const { points } = await predict([run], { ranks: 64 });
    assertClose(points.at(-1).time_s, (points.at(-1).bytes * 7) / 8 / 25e9, 1e-4);
  });

  test("one sick pair among several does not bend the prediction", async () => {
    const runs = [25e9, 3e9, 25e9].map((link) => ring(8, 2, { link }));
    assertClose((await predict(runs, { ranks: 16, nodes: 4 })).bus_bytes_per_s, 100e9, 0.01);
  });

  test("a link that no sweep used is not guessed at", async () => {
    const across = await predict([ring(4, 1), ring(8, 1)], { ranks: 16 });
    assert.match(across.undetermined, /no sweep crosses the network/);
    assert.deepEqual([across.points, across.bus_bytes_per_s], [[], null]);
    assert.match((await predict([ring(16, 2)], { ranks: 8 })).undetermined, /on one node/);
  });

  test("files and stored runs give the same text", async () => {
    const runs = [ring(2, 2), ring(8, 2), ring(16, 2)];
    const paths = runs.map((run) => scratchFile("run.json", run));
    const text = await succeeded(gemmwatch(["fit", "--ranks", "16", ...paths]));
    assert.match(text, /^Predicted +16 ranks on 2 nodes\n[^]*Error +0\.0% at the median size/);
    const args = ["fit", "--ranks", "16", "--run", (await postAll(runs)).join()];
    assert.equal(await succeeded(gemmwatch(args, { env: { GEMMWATCH_URL: server.url } })), text);
  });

  test("bad requests name their fault", async () => {
    const [one, other] = await postAll([ring(2, 1), ring(4, 1, { device: "MI300X" })]);
    const get = (query) => server.request("GET", `/api/fit/predict?${query}`);
    assertRefused(await get("ranks=8"), 400, /^run:/);
    assertRefused(await get(`run=${one}`), 400, /^ranks:/);
    assertRefused(await get(`run=${one}&ranks=8&nodes=3`), 400, /^nodes:/);
    assertRefused(await get(`run=${one},999999&ranks=8`), 404, /no run/);
    assertRefused(await get(`run=${one},${other}&ranks=8`), 400, /H100 and MI300X/);
  });
});
