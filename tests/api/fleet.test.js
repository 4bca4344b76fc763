import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { assertClose, gemm, onDay, seededRandom } from "../support/documents.js";
import { normalFrom, sweep } from "../support/hardware.js";
import { TOKEN, succeeded } from "../support/programs.js";
import { Server, assertRefused, serverForSuite } from "../support/server.js";

const normal = normalFrom(seededRandom(11));
const noisy = (value) => value * (1 + 0.01 * normal());
const gemms = (factor) => Array.from({ length: 12 }, (_, i) => gemm(i + 1, noisy(100 * factor)));
const names = (count) => Array.from({ length: count }, (_, i) => `n${i}`);
const namedIn = (fleet) => fleet.slow_nodes.map((slow) => [slow.node, slow.device_index]);

describe("fleet health", () => {
  const server = serverForSuite();
  const fleetOf = async (device, runs) => {
    for (const run of runs) {
      await server.post({ device, ...run });
    }
    return server.get("/api/fleet", { device });
  };

  test("of 64 nodes with 1% noise, the one that is 8% slow is named and no other", async () => {
    const fleet = await fleetOf(
      "one-slow",
      names(64).map((node) => ({
        node,
        env: { driver: node === "n17" ? "535" : "550", serial: node },
        results: gemms(noisy(node === "n17" ? 1.08 : 1)),
      })),
    );
    assert.deepEqual(namedIn(fleet), [["n17", null]]);
    const [slow] = fleet.nodes;
    assertClose(slow.effect, 0.08, 0.3);
    assert.deepEqual([slow.effects.length, slow.evidence.length], [12, 12]);
    assert.deepEqual(slow.env_differences, [{ name: "driver", value: "535", peers: "550" }]);
    const text = await succeeded(server.client(["fleet", "one-slow"]));
    assert.match(text, /Slow +n17: .*slower than its peers[^]*driver=535 \(peers: 550\)/);
  });

  test("a healthy fleet names none, even with a spike in one case", async () => {
    const runs = names(64).map((node) => ({ node, results: gemms(noisy(1)) }));
    runs[3].results[0] = gemm(1, 300);
    assert.deepEqual(namedIn(await fleetOf("healthy", runs)), []);
  });

  test("a fleet is found by any name of its profile", async () => {
    const runs = names(4).map((node) => ({ node, results: gemms(node === "n2" ? 1.5 : 1) }));
    await fleetOf("AMD Instinct MI325X", runs);
    assert.deepEqual(namedIn(await server.get("/api/fleet", { device: "MI325X" })), [["n2", null]]);
  });

  test("one slow device is told from a slow node", async () => {
    const runs = names(4).flatMap((node) =>
      [0, 1, 2].map((index) => {
        const isSlow = node === "n1" || (node === "n2" && index === 1);
        return { node, device_index: index, results: gemms(isSlow ? 1.2 : 1) };
      }),
    );
    assert.deepEqual(namedIn(await fleetOf("devices", runs)).sort(), [
      ["n1", null],
      ["n2", 1],
    ]);
  });

  test("a fault in one kind of work is not hidden by the rest", async () => {
    const runs = names(8).map((node) => {
      const rate = node === "n5" ? 100e9 : 200e9;
      const timeS = (bytes) => noisy(1e-4 + bytes / rate);
      const sizes = [1024, 2048, 4096, 2 ** 28, 2 ** 29];
      return { node, results: [...gemms(1), ...sweep("all_reduce", timeS, { ranks: 8 }, sizes)] };
    });
    const fleet = await fleetOf("link", runs);
    assert.deepEqual(namedIn(fleet), [["n5", null]]);
    assert.match(fleet.slow_nodes[0].reason, /all_reduce, 8 GPUs a node, from 256 MiB to 512 MiB/);
  });

  test("slow code on one node, a branch or an old fault does not make a slow node", async () => {
    const run = (node, day, factor, rest) => ({
      node,
      commit: "shared",
      time: onDay(day),
      results: gemms(factor),
      ...rest,
    });
    const fleet = await fleetOf("code", [
      run("n0", 1, 1.5),
      ...names(6).map((node) => run(node, 2, 1)),
      run("n1", 3, 1.5, { commit: "newer" }),
      run("n2", 3, 1.5, { branch: "experiment" }),
    ]);
    assert.deepEqual([namedIn(fleet), fleet.warnings], [[], []]);
  });

  for (const count of [4, 9]) {
    test(`the node common to the slow pairs of ${count} is named`, async () => {
      const pairs = names(count).flatMap((a, i) => names(i).map((b) => [a, b]));
      const runs = pairs.map((nodes) => {
        const isBadCable = nodes.join() === "n8,n7";
        const factor = nodes.includes("n2") || isBadCable ? 1.4 : 1;
        const timeS = (bytes) => noisy((factor * bytes) / 40e9);
        return { nodes, results: sweep("all_reduce", timeS, { ranks: 16 }) };
      });
      const fleet = await fleetOf(`pairs${count}`, runs);
      assert.deepEqual(namedIn(fleet), [["n2", null]]);
      assert.equal(fleet.pairs.filter((pair) => pair.slow).length, count === 4 ? 3 : 9);
    });
  }

  test("a pair that hung before it named its device is failed, though its nodes are new", async () => {
    const results = sweep("all_reduce", (bytes) => bytes / 40e9);
    for (const node of names(3)) {
      await server.post({ suite: "round", device: "hung", nodes: [node, `${node}b`], results });
    }
    const failure = { op: "collective", check: "failed", reason: "it ran past its time limit" };
    await server.post({ suite: "round", nodes: ["x", "y"], results: [failure] });
    const { device, pairs, exclude } = await server.get("/api/fleet", { suite: "round" });
    assert.deepEqual(
      [device, pairs[0].name, pairs[0].failures[0].kind, exclude],
      ["hung", "x + y", "hung", ["x", "y"]],
    );
  });

  test("too few nodes, and bad requests, are said to be so", async () => {
    const fleet = await fleetOf(
      "two",
      names(2).map((node, i) => ({ node, results: gemms(1 + i) })),
    );
    assert.deepEqual([namedIn(fleet), fleet.nodes[0].effect], [[], null]);
    assert.match(fleet.warnings[0], /nothing was judged/);
    assertRefused(await server.request("GET", "/api/fleet?device=none"), 404, /no run names/);
    assertRefused(await server.request("GET", "/api/fleet?runs=dtype:bf16"), 400, /^runs:/);
    assertRefused(await server.request("GET", "/api/fleet?days=0"), 400, /^days:/);
  });

  describe("the likely cause", () => {
    /** After six commits on n0, and the last of them on n1 and n2, the last run here is judged. */
    async function causeOf(suite, laterRuns) {
      const earlier = [
        ...names(6).map((_, i) => ({ commit: `c${i}` })),
        { node: "n1" },
        { node: "n2" },
      ];
      let id;
      for (const [day, { factor = 1, driver = "550", ...run }] of [
        ...earlier,
        ...laterRuns,
      ].entries()) {
        const base = { suite, device: suite, node: "n0", commit: "c5", time: onDay(day + 1) };
        id = await server.post({
          ...base,
          env: { driver, job: day },
          results: gemms(factor),
          ...run,
        });
      }
      return (await server.compare({ candidate: `run:${id}` })).cause;
    }
    const slow = { commit: "c6", factor: 1.3 };
    const scenarios = [
      ["no regression has none", [{ commit: "c6" }], undefined],
      ["a new commit alone is the code", [slow], "code", /from c5 to c6/],
      ["so is one that slows other nodes", [{ ...slow, node: "n1" }, slow], "code", /slowed too/],
      [
        "a commit that is fast elsewhere leaves the node",
        [{ commit: "c6", node: "n1" }, slow],
        "node",
        /n0 has become/,
      ],
      [
        "a new commit and driver at once are unclear",
        [{ ...slow, driver: "560" }],
        "unclear",
        /c6, and env.driver/,
      ],
      [
        "unless the commit is fast on the old driver",
        [
          { commit: "c6", node: "n1" },
          { ...slow, driver: "560" },
        ],
        "environment",
        /550 to 560/,
      ],
      [
        "or slow on it",
        [
          { ...slow, node: "n1" },
          { ...slow, driver: "560" },
        ],
        "code",
        /old env are as slow/,
      ],
      [
        "a step before the candidate is traced to its own commit",
        [slow, { ...slow, commit: "c7" }],
        "code",
        /from c5 to c6/,
      ],
    ];
    for (const [index, [claim, runs, kind, reason]] of scenarios.entries()) {
      test(claim, async () => {
        const cause = await causeOf(`cause${index}`, runs);
        assert.equal(cause?.kind, kind, cause?.reason);
        assert.match(cause?.reason ?? "", reason ?? /^$/);
      });
    }
  });
});

test("a fleet's memory grows with its nodes, and not with their square", async (t) => {
  // What a sanitizer holds back after it is freed would count too.
  const env = { GEMMWATCH_ADMIN_TOKEN: TOKEN, ASAN_OPTIONS: "quarantine_size_mb=0" };
  const server = await new Server().start({ env });
  t.after(() => server.stop());
  const peakMib = () =>
    readFileSync(`/proc/${server.process.child.pid}/status`, "utf8").match(/VmHWM:\s*(\d+)/)[1] /
    1024;
  const waiting = names(600);
  const results = Array.from({ length: 60 }, (_, i) => gemm(i + 1, 100));
  const postSome = async () => {
    while (waiting.length > 0) {
      await server.post({ device: "many", node: waiting.pop(), branch: "side", results });
    }
  };
  await Promise.all([postSome(), postSome(), postSome(), postSome()]);

  // A place for every run in each node's series would take 165 MiB.
  const beforeMib = peakMib();
  const fleet = await server.get("/api/fleet", { device: "many" });
  assert.equal(fleet.nodes.length, 600);
  assert.ok(peakMib() - beforeMib < 80, `from ${beforeMib} to ${peakMib()} MiB`);
});
