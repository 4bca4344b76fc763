/** `gemmwatch fleet` on logs, with no server and with one. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { allPairs, nodeNames, pairLog } from "../support/cluster.js";
import { gemmwatch, scratchDirectory, scratchFile, succeeded } from "../support/programs.js";
import { assertRefused, serverForSuite } from "../support/server.js";

/** `troubleOf(pair, gpus)` gives a log's options, or false for no log. */
function cluster(troubleOf = () => ({}), otherFiles = {}) {
  const folder = scratchDirectory();
  for (const pair of allPairs(nodeNames(6))) {
    for (const gpus of [1, 4]) {
      const trouble = troubleOf(pair.join(), gpus);
      if (trouble !== false) {
        const name = `g${gpus}_${pair.join("_")}.log`;
        writeFileSync(join(folder, name), pairLog(pair, { gpus, ...trouble }));
      }
    }
  }
  for (const [name, content] of Object.entries(otherFiles)) {
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

async function judge(...words) {
  const { status, stdout } = await gemmwatch(["fleet", "--json", ...words]);
  return { status, ...JSON.parse(stdout) };
}

const TROUBLES = {
  "gpu01,gpu02": { ending: "crash", rowCount: 0 },
  "gpu03,gpu04": { ending: "hang", rowCount: 3 },
  "gpu01,gpu05": { ending: "wrong" },
  "gpu02,gpu03": false,
};
const troubled = (pair, gpus) =>
  TROUBLES[pair] ?? { slowdown: pair.includes("gpu06") && gpus === 4 ? 3 : 1 };

describe("a fleet of logs", () => {
  const server = serverForSuite();
  const sick = cluster(troubled);

  test("is healthy beside a summary, but not judged beside a log that cannot be read", async () => {
    const healthy = await judge(cluster(undefined, { "notes.md": "all fine\n" }));
    assert.deepEqual([healthy.status, healthy.state, healthy.causes], [0, "healthy", []]);
    assert.match(healthy.files.unread[0].file, /notes\.md$/);
    const folder = cluster(undefined, { "empty.log": "" });
    const { status, stdout } = await gemmwatch(["fleet", folder]);
    assert.equal(status, 3);
    assert.match(stdout, /Files +30 read, 1 not\nNot read .*empty\.log/);
  });

  test("shows each kind of failure before the slow, and counts what is missing", async () => {
    const fleet = await judge(sick);
    const counts = { failed: 3, slow: 5, not_judged: 0, healthy: 6, not_measured: 1 };
    assert.deepEqual([fleet.status, fleet.counts.pairs], [1, counts]);
    assert.deepEqual(
      fleet.pairs
        .slice(0, 3)
        .map(({ name, failed, failures }) => [name, failed, failures[0].kind])
        .sort(),
      [
        ["gpu01 + gpu02", true, "crashed"],
        ["gpu01 + gpu05", true, "wrong answer"],
        ["gpu03 + gpu04", true, "hung"],
      ],
    );
    assert.deepEqual(
      [fleet.causes[0].kind, fleet.drain, fleet.exclude_hostlist],
      ["nic", ["gpu06"], "gpu[01,03,06]"],
    );
    const { nodes, rows, columns } = fleet.matrix;
    const cell = rows.findIndex((row, i) => `${nodes[row]} ${nodes[columns[i]]}` === "gpu02 gpu06");
    assert.deepEqual(
      fleet.sweeps.map((sweep) => [sweep.gpus_per_node, sweep.states[cell], sweep.percents[cell]]),
      [
        [1, "h", 0],
        [4, "s", 200],
      ],
    );
  });

  test("gives a host list from an archive, and none of a name that is no host's", async () => {
    const archive = scratchFile("logs.tgz", execFileSync("tar", ["-cz", "."], { cwd: sick }));
    const listed = await gemmwatch(["fleet", archive, "--format", "hostlist"]);
    assert.deepEqual([listed.status, listed.stdout], [1, "gpu[01,03,06]\n"]);
    const odd = scratchFile("odd.log", pairLog(["a;b", "c"], { ending: "hang", rowCount: 0 }));
    const refused = await gemmwatch(["fleet", odd, "--format", "hostlist"]);
    assert.deepEqual([refused.status, refused.stdout], [2, ""]);
  });

  /** A log as a run of that day. */
  async function dated(day, log) {
    const time = `--set=time=2026-01-0${day}T00:00:00Z`;
    const run = await succeeded(gemmwatch(["convert", time, scratchFile("pair.log", log)]));
    return scratchFile("pair.jsonl", run);
  }
  const others = cluster((pair, gpus) => (gpus === 4 || pair === "gpu01,gpu02" ? false : {}));
  const logOf = (trouble) => pairLog(["gpu01", "gpu02"], trouble);

  test("forgets a failure or a slow run once a later run is good, and says so", async () => {
    const retest = await dated(2, logOf());
    for (const trouble of [TROUBLES["gpu01,gpu02"], { slowdown: 3 }]) {
      const fleet = await judge(others, retest, await dated(1, logOf(trouble)));
      assert.equal(fleet.status, 0);
      assert.match(fleet.warnings[0], /(failed before|gave way).*gpu01 \+ gpu02/);
    }
  });

  test("does not take the order of files for that of their runs", async () => {
    const good = scratchFile("good.log", logOf());
    assert.equal((await judge(others, good, scratchFile("again.log", logOf()))).status, 0);
    for (const trouble of [TROUBLES["gpu01,gpu02"], { slowdown: 3 }]) {
      const fleet = await judge(others, scratchFile("bad.log", logOf(trouble)), good);
      assert.equal(fleet.status, 1);
      assert.match(fleet.warnings[0], /no time says which.*gpu01 \+ gpu02/);
    }
  });

  test("keeps a failure that names no op until its own impl and suite pass", async () => {
    const statusAfter = async (retest) => {
      const run = (nodes, day, result, fields) =>
        JSON.stringify({
          suite: "s",
          impl: "a",
          nodes,
          time: `2026-01-0${day}T00:00:00Z`,
          results: [result],
          ...fields,
        });
      const good = {
        op: "all_reduce",
        params: { bytes: 1024, ranks: 2, dtype: "fp32" },
        unit: "s",
        value: 1,
      };
      const lines = [
        run(["gpu01", "gpu02"], 1, { op: "collective", check: "failed" }),
        ...allPairs(nodeNames(3)).map((pair) => run(pair, 2, good, retest)),
      ];
      return (await judge(scratchFile("runs.jsonl", lines.join("\n")))).status;
    };
    const retests = [{}, { impl: "b" }, { suite: "t" }];
    assert.deepEqual(await Promise.all(retests.map(statusAfter)), [0, 1, 1]);
  });

  test("keeps a failure whose retest stops at smaller sizes", async () => {
    const hung = await dated(1, logOf({ ending: "hang", rowCount: 7 }));
    const fleet = await judge(others, hung, await dated(2, logOf({ rowCount: 3 })));
    assert.deepEqual([fleet.status, fleet.counts.pairs.failed], [1, 1]);
  });

  test("is slow when a link gives way at its two largest sizes, but not at one", async () => {
    const slowFrom = { "gpu01,gpu02": 2 ** 29, "gpu03,gpu04": 2 ** 30 };
    const { pairs } = await judge(
      cluster((pair) => ({ rowCount: 6, slowdown: 4, slowFrom: slowFrom[pair] ?? Infinity })),
    );
    assert.deepEqual([pairs[0].name, pairs[0].slow, pairs[1].slow], ["gpu01 + gpu02", true, false]);
    assert.match(pairs[0].reason, /4\.0 times as slow .* from 512 MiB to 1 GiB/);
  });

  test("is not healthy when only a few of its pairs are fast", async () => {
    const fastAmong = (count) => {
      const folder = scratchDirectory();
      for (const pair of allPairs(nodeNames(8))) {
        const slowdown = nodeNames(count).includes(pair[1]) ? 1 : 3;
        writeFileSync(join(folder, `${pair.join("_")}.log`), pairLog(pair, { slowdown }));
      }
      return judge(folder);
    };
    const three = await fastAmong(3);
    assert.deepEqual([three.status, three.exclude_hostlist], [1, "gpu[04-08]"]);
    const two = await fastAmong(2);
    assert.deepEqual([two.status, two.pairs[0].name, two.exclude], [3, "gpu01 + gpu02", []]);
    assert.match(two.pairs[0].reason, /far faster than its peers/);
  });

  test("does not call a pair healthy in a sweep or at sizes that too few ran", async () => {
    const rare = scratchFile("rare.log", pairLog(["gpu01", "gpu02"], { gpus: 8, slowdown: 9 }));
    const longer = cluster((pair) => (pair === "gpu01,gpu02" ? {} : { rowCount: 5 }));
    for (const fleet of [await judge(cluster(), rare), await judge(longer)]) {
      const { not_judged, healthy } = fleet.counts.pairs;
      assert.deepEqual([fleet.status, not_judged, healthy], [3, 1, 14]);
    }
  });

  test("says which pairs lack a sweep, and that no link was known", async () => {
    const folder = cluster((pair, gpus) => (pair === "gpu01,gpu02" && gpus === 4 ? false : {}));
    const { stdout } = await gemmwatch(["fleet", folder]);
    assert.match(stdout, /1 had no figures for a sweep that most others ran: gpu01 \+ gpu02/);
    assert.match(stdout, /against each other only/);
  });

  test("is held against the links of a profile when it is slow throughout", async () => {
    const builtIn = JSON.parse(await succeeded(gemmwatch(["device", "export", "H100", "--json"])));
    const withNetwork = (value) => {
      const bandwidth = { value, unit: "GB/s", direction: "one", status: "confirmed" };
      const grid = [{ between: "nodes", size: 6, bandwidth }, ...builtIn.grid];
      return scratchFile("site.json", { ...builtIn, grid });
    };
    const folder = cluster((pair, gpus) => (gpus === 1 ? {} : false));
    assert.equal((await judge(folder, "--profile", withNetwork(25))).status, 0);
    const slow = await judge(folder, "--profile", withNetwork(100));
    assert.deepEqual(
      [slow.counts.pairs.slow, slow.causes.map(({ kind }) => kind), slow.drain],
      [15, ["fleet"], []],
    );
  });

  test("predicts another scale from its folder", async () => {
    const folder = cluster(undefined, { "notes.md": "all fine\n" });
    const fit = (...words) => gemmwatch(["fit", "--ranks=16", "--nodes=2", folder, ...words]);
    const refused = await fit();
    assert.deepEqual([refused.status, refused.stdout], [2, ""]);
    assert.match(refused.stderr, /notes\.md[^]*--include/);
    const { predictions } = JSON.parse(await succeeded(fit("--include=*.log", "--json")));
    assert.deepEqual(
      predictions[0].sources.map((source) => source.sweep_count),
      [15, 15],
    );
  });

  test("is not looked for on the server when its path is mistyped", async () => {
    const { status, stderr } = await gemmwatch(["fleet", "lgos/"]);
    assert.equal(status, 2);
    assert.match(stderr, /lgos\/: there is no such file/);
  });

  test("gets the same verdicts from the server, even for a log that names no device", async () => {
    const broken = scratchFile("z.log", "gpu02: Test CUDA failure common.cu:9 'no device'\n");
    await succeeded(server.client(["submit", "--no-git", sick, broken]));
    const verdicts = (fleet) =>
      JSON.parse(JSON.stringify(fleet), (key, value) =>
        ["runs", "run", "files", "file", "status", "devices"].includes(key) ? undefined : value,
      );
    const served = await server.get("/api/fleet");
    assert.deepEqual(verdicts(served), verdicts(await judge(sick, broken)));
    assert.deepEqual([served.nodes[0].node, served.nodes[0].failed], ["gpu02", true]);

    const one = await server.get("/api/fleet", { pair: "gpu06,gpu02" });
    assert.deepEqual(one.pairs, [served.pairs.find(({ name }) => name === "gpu02 + gpu06")]);
    assertRefused(await server.request("GET", "/api/fleet?pair=gpu02,gpu03"), 404, /not measured/);
    assert.equal((await server.client(["fleet"])).status, 0);
    assert.equal((await server.client(["fleet", "H100", "--gate"])).status, 1);
  });

  test("is submitted from one file with a count of its runs, and not each id", async () => {
    const logs = allPairs(nodeNames(5)).map((pair) => pairLog(pair));
    const file = scratchFile("all.log", logs.join(""));
    const said = await succeeded(server.client(["submit", "--no-git", "--set=suite=all", file]));
    assert.match(said, /stored as 10 runs, from \d+ to \d+\n/);
  });
});
