/** Regions from end to end. tests/unit/regions_test.c has the search itself. */
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { before, describe, test } from "node:test";
import { assertClose, gemm } from "../support/documents.js";
import { gemmwatch, scratchFile, succeeded, waitFor } from "../support/programs.js";
import { Project, slower } from "../support/project.js";
import { assertRefused, serverForSuite } from "../support/server.js";
import { SLOW_CORNER, sweep } from "../support/sweep.js";

const SIDES = { baseline: "impl:old", candidate: "impl:new" };
const asFile = (results, fields) => scratchFile("run.json", { ...fields, results });
const compare = (baseline, candidate, ...flags) =>
  succeeded(gemmwatch(["compare", baseline, candidate, ...flags]));
const compareJson = async (...words) => JSON.parse(await compare(...words, "--json"));

describe("regions", () => {
  const server = serverForSuite();
  const [old, changed] = [sweep(1), sweep(2, SLOW_CORNER)];
  const files = [asFile(old), asFile(changed, { device: "H100_SXM" })];
  before(async () => {
    await server.post({ suite: "sweep", impl: "old", results: old });
    await server.post({ suite: "sweep", impl: "new", device: "H100_SXM", results: changed });
  });

  test("files and the server name the same region, whose figures are those of its rows", async () => {
    const { regions, rows } = await server.compare(SIDES);
    assert.deepEqual((await compareJson(...files)).regions, regions);
    const [region, ...others] = regions;
    assert.deepEqual(
      [region.description, region.where, others],
      [
        "fp8 with m ≥ 512 and k not a multiple of 64",
        { dtype: { values: ["fp8"] }, m: { min: 512 }, k: { not_multiple_of: 64 } },
        [],
      ],
    );
    const effects = rows
      .filter(({ params }) => SLOW_CORNER(params) > 1)
      .map((row) => row.candidate.time_s / row.baseline.time_s - 1)
      .sort((left, right) => right - left);
    assert.equal(region.case_count, 60);
    assertClose(region.effect, (effects[29] + effects[30]) / 2);
    region.worst.forEach(({ effect }, i) => assertClose(effect, effects[i]));
    assert.match(
      region.command,
      /^gemmwatch run --no-submit --backend 'cuda'( --case '[^']+'){3}$/,
    );

    const within = await server.compare({ ...SIDES, candidate: `impl:new,${region.selector}` });
    assert.deepEqual([within.rows.length, within.summary.paired], [60, 60]);
    assert.match(within.regions_summary, /^everything moved alike: \d+% slower$/);
  });

  test("a region is saved as a suite, by its selector or its number", async () => {
    const save = (name, region) =>
      server.request("POST", "/api/suites", { name, region, from: SIDES });
    await save("by-number", 1);
    await save("by-selector", "dtype:fp8,m>=512,k%64!=0");
    const { cases } = await server.get("/api/suites/by-number");
    assert.equal(cases.length, 60);
    assert.deepEqual((await server.get("/api/suites/by-selector")).cases, cases);
    const printed = await succeeded(
      gemmwatch(["suite", "region", "x", "1", ...files, "--no-submit"]),
    );
    assert.deepEqual(JSON.parse(printed).cases, cases);
    assertRefused(await save("x", 2), 400, /no number 2; this comparison has 1 region$/);
    assertRefused(await save("x", "m>9999"), 400, /no paired case is within "m>9999"/);
    assertRefused(await save("x", "impl:new"), 400, /region: it takes op/);
  });

  test("a large report is short, and keeps the failed and the missing", async () => {
    const failed = { ...changed[700], check: "failed", reason: "wrong answer" };
    const lossy = asFile([...changed.slice(0, 700), failed, ...changed.slice(702)]);
    for (const format of ["text", "markdown"]) {
      const report = await compare(files[0], lossy, "--format", format);
      assert.ok(report.split("\n").length < 150, report);
      assert.match(report, /1\. (\*\*)?fp8 with m ≥ 512 and k not a multiple of 64: \d+% slower/);
      assert.match(report, /22 of 720 rows: the 1 failed, then the 1 missing, .*--format csv/);
      assert.match(report, /gemm m=.* failed.*\n.*gemm m=.* missing/);
    }
    assert.equal(
      (await compare(files[0], lossy, "--format", "csv")).trim().split("\n").length,
      721,
    );
  });

  test("more missing cases than a report can list are counted and placed", async () => {
    const half = asFile(changed.filter(({ params }) => params.dtype === "bf16"));
    assert.match(
      await compare(files[0], half),
      /the first 10 of the 360 missing \(360 in the region fp8\)/,
    );
  });

  test("noise is said to be no movement, and too few pairs are not spoken of", async () => {
    const noisy = asFile(sweep(3));
    assert.match(
      await compare(files[0], noisy),
      /^Regions +nothing moved together: among 720 pairs/m,
    );
    const few = await compareJson(asFile([gemm(1, 1)]), asFile([gemm(1, 2)]));
    assert.deepEqual([few.regions, few.regions_summary], [[], null]);
  });

  test("scatter has no likely cause, but a shift within it is told and has one", async () => {
    const scattered = (count, shift, width) =>
      asFile(
        Array.from({ length: count }, (_, i) => ({
          op: "x",
          params: { size: i + 1 },
          tags: { kernel: `${i}`.padEnd(400, "k") },
          unit: "us",
          value: 100 * shift * Math.exp(width * Math.sin(i * i)),
        })),
      );
    const flat = scattered(200, 1, 0);
    const noise = await compareJson(flat, scattered(200, 1, 0.3));
    assert.match(noise.regions_summary, /^nothing moved together/);
    assert.equal(noise.cause, null);
    const shifted = await compareJson(flat, scattered(200, 1.1, 0.3));
    assert.match(shifted.regions_summary, /^no region stands out, but the 200 pairs are .* slower/);
    assert.equal(shifted.cause.kind, "code");

    const few = await compare(scattered(33, 1, 0), scattered(33, 1, 0.3));
    assert.doesNotMatch(few, /nothing moved/);
    assert.match(few, /^Tags +candidate: .{50,150}, 31 more$/m);
  });

  test("a region of backward passes leaves out other shapes' gradients", async () => {
    const results = (time) =>
      Array.from({ length: 90 }, (_, i) => {
        const pass = ["bwd", "grad_a", "grad_b"][i % 3];
        const params = { m: i - (i % 3) + (pass === "bwd" ? 1 : 2), n: 8, k: 8, pass };
        return { op: "gemm", params, unit: "us", value: pass === "bwd" ? time : 10 };
      });
    await server.post({ suite: "passes", impl: "fused-old", results: results(10) });
    await server.post({ suite: "passes", impl: "fused-new", results: results(20) });
    const from = { baseline: "impl:fused-old", candidate: "impl:fused-new" };
    const { regions, rows } = await server.compare({ ...from, cases: "pass:bwd" });
    assert.deepEqual([regions[0].selector, regions[0].case_count], ["pass:bwd", 30]);
    assert.equal(rows.filter((row) => row.counted).length, 30);
    await server.request("POST", "/api/suites", { name: "fused", region: "pass:bwd", from });
    const { cases } = await server.get("/api/suites/fused");
    assert.equal(new Set(cases.map(({ params }) => params.m)).size, 30);
  });

  test("less of a good quantity is slower, and a name stays text in a shell", async () => {
    const name = 'it\'s $(rare), "é"';
    const side = (factor) =>
      asFile(
        Array.from({ length: 40 }, (_, i) => ({
          op: "serve",
          metric: "goodput",
          params: { users: i, model: i % 2 ? name : "plain" },
          unit: "requests",
          better: "higher",
          value: i % 2 ? 100 * factor : 100,
        })),
      );
    const sides = [side(1), side(0.5)];
    const [region] = (await compareJson(...sides)).regions;
    assert.deepEqual(
      [region.where, region.effect, region.command],
      [{ model: { values: [name] } }, 1, null],
    );
    const [, quoted] = (await compare(...sides)).match(/^Region 1 +selector (.*)$/m);
    assert.equal(
      execFileSync("sh", ["-c", `printf %s ${quoted}`], { encoding: "utf8" }),
      region.selector,
    );
    assert.equal((await compareJson(...sides, "--candidate", region.selector)).rows.length, 20);
  });

  test("an alert is named by its region", async () => {
    const project = new Project(server, "named", { caseCount: 36 });
    await project.advance(8);
    await project.advance(
      3,
      slower(1.5, (m) => m > 24),
    );
    const alertsOf = async () => (await server.get("/api/alerts", { suite: "named" })).alerts;
    await waitFor(
      async () => (await alertsOf()).length > 0,
      () => "an alert",
    );
    assert.equal((await alertsOf())[0].title, "m ≥ 25 (all 12 cases)");
  });
});
