import assert from "node:assert/strict";
import { after, before, describe, test } from "node:test";
import { gemm } from "../support/documents.js";
import { Server, addProject, assertRefused } from "../support/server.js";

const SIZES = Array.from({ length: 30 }, (_, i) => 16 * (i + 1));

/** 900 shapes. The candidate takes `1 + m / 160` times as long where n is 400 or more. */
function sweep(isSlow, more = {}) {
  const results = SIZES.flatMap((m) =>
    SIZES.map((n) =>
      gemm(m, isSlow && n >= 400 ? 10 + m / 16 : 10, { params: { n }, label: `Größe ${m}` }),
    ),
  );
  return { suite: "sweep", results, ...more };
}

describe("a comparison in parts", () => {
  const server = new Server();
  let sides, whole, summary;
  const part = (name, query) =>
    server.get(`/api/compare/${name}`, { ...sides, snapshot: summary.snapshot, ...query });
  const ask = (path, query) => server.request("GET", `${path}?${new URLSearchParams(query)}`);

  // With so little memory, only the last snapshot is kept.
  before(async () => {
    await server.start({ args: ["--request-memory", "2"] });
    const baseline = `run:${await server.post(sweep(false))}`;
    sides = { baseline, candidate: `run:${await server.post(sweep(true))}` };
    whole = await server.compare(sides);
    summary = await server.get("/api/compare/summary", sides);
  });
  after(() => server.stop());

  test("the summary and the pages add up to the whole answer", async () => {
    const { snapshot, outline, first_page: firstPage, ...head } = summary;
    const pages = [
      await part("rows", { offset: 200, limit: 500 }),
      await part("rows", { offset: 700 }),
    ];
    const rows = [firstPage, ...pages].flatMap((page) => page.rows);
    assert.deepEqual({ ...head, rows, suspects: whole.suspects }, whole);
    assert.deepEqual(await server.compare({ ...sides, snapshot }), whole);
    assert.deepEqual([outline.row_count, outline.op, firstPage.count], [900, "gemm", 900]);
    assert.ok(outline.columns.includes("label") && !outline.columns.includes("config"));
    assert.deepEqual(await part("rows", { offset: 900 }), { count: 900, rows: [] });
  });

  test("words, bounds and verdicts filter the rows, and any column sorts them", async () => {
    for (const [query, passes] of [
      [{ filter: "M=16" }, ({ m }) => m === 16],
      [{ filter: " GRÖßE\tm=32..64 n>=464 " }, ({ m, n }) => m >= 32 && m <= 64 && n >= 464],
      [{ cases: "m<=48,n%160=0" }, ({ m, n }) => m <= 48 && n % 160 === 0],
      [{ verdict: "slower", filter: "m=480" }, ({ m, n }) => m === 480 && n >= 400],
      [{ filter: "kernel<128>" }, () => false],
    ]) {
      const expected = whole.rows.filter(({ params }) => passes(params));
      assert.deepEqual((await part("rows", query)).rows, expected, JSON.stringify(query));
    }
    const sorted = async (sort) => (await part("rows", { sort, limit: 1000 })).rows;
    assert.deepEqual(
      await sorted("speedup"),
      [...whole.rows].sort((a, b) => a.speedup - b.speedup),
    );
    assert.deepEqual(
      await sorted("-label"),
      [...whole.rows].sort((a, b) => b.params.m - a.params.m),
    );

    for (const [name, value] of Object.entries({
      sort: "x",
      verdict: "x",
      code: "x",
      cases: "impl:x",
      offset: -1,
      by: "x",
    })) {
      assertRefused(
        await ask("/api/compare/rows", { ...sides, [name]: value }),
        400,
        RegExp(`^${name}: `),
      );
    }
  });

  test("a workload's rows sort by the time that they lose in a step", async () => {
    const step = (timeUs) => ({
      results: [1, 50, 7].map((calls, i) => gemm(i + 1, timeUs, { calls })),
    });
    const [baseline, candidate] = [await server.post(step(10)), await server.post(step(12))].map(
      (id) => `run:${id}`,
    );
    const { rows } = await server.get("/api/compare/rows", { baseline, candidate, sort: "-step" });
    assert.deepEqual(
      rows.map((row) => Math.round(row.step.change_s * 1e6)),
      [100, 14, 2],
    );
  });

  test("charts get a sample of the bars, and each cell's true figures", async () => {
    const { pair_count: count, bars, map } = await part("charts", { x: "n", y: "m" });
    assert.deepEqual(
      [count, bars.length, bars[0].row.speedup, bars.at(-1).position],
      [900, 400, 0.25, 900],
    );
    assert.deepEqual(
      [map.params, map.x.bins.at(-2), map.y.bins.at(-1)],
      [["m", "n"], { first: "400", last: "448" }, { first: "464", last: "480" }],
    );
    const cell = map.cells.at(-1).at(-2);
    assert.deepEqual([cell.count, cell.slower_count, cell.worst.params.m], [8, 8, 480]);
    assert.ok(Math.abs(cell.median_speedup - 10 / Math.sqrt(39 * 40)) < 1e-9);
    assert.equal(
      map.cells.flat().reduce((sum, each) => sum + each.count, 0),
      900,
    );
    assert.equal((await part("charts", { filter: "m=16 n<=32" })).map.cells.flat().length, 2);
  });

  test("a report and the worst shapes follow the filter, and the gate does not", async () => {
    const from = { ...sides, snapshot: summary.snapshot, filter: "m=32 n<=400" };
    const filtered = await server.compare(from);
    assert.deepEqual(
      [filtered.rows.length, filtered.gate, filtered.summary],
      [25, whole.gate, whole.summary],
    );
    assert.equal((await server.compare({ ...from, format: "csv" })).trim().split("\n").length, 26);
    const markdown = await server.compare({ ...from, format: "markdown" });
    assert.match(markdown, /a filter leaves 25 of the 900 rows/);
    assertRefused(await ask("/api/compare", { ...from, format: "junit" }), 400, /every case/);

    await server.request("POST", "/api/suites", { name: "worst", worst: 1, from });
    const [{ params }] = (await server.get("/api/suites/worst")).cases;
    assert.deepEqual([params.m, params.n], [32, 400]);
  });

  test("a snapshot is given only to who names it, and never stands for another answer", async () => {
    const small = (timeUs) => ({ suite: "moving", results: [gemm(1, timeUs)] });
    const speedup = (answer) => answer.rows[0].speedup;
    const asked = { suite: "moving", baseline: `run:${await server.post(small(10))}` };
    await server.post(small(20));
    const { snapshot } = await server.get("/api/compare/summary", asked);
    await server.post(small(40));
    assert.equal(speedup(await server.get("/api/compare/rows", { ...asked, snapshot })), 0.5);
    assert.equal(speedup(await server.get("/api/compare/rows", asked)), 0.25);
    assert.equal(speedup(await server.compare(asked)), 0.25);

    const other = await addProject(server, "other");
    const path = `/api/compare/rows?${new URLSearchParams({ ...asked, snapshot })}`;
    assertRefused(await other.request("GET", path), 404, /no results/);

    // This takes its place, and is itself computed again.
    await server.get("/api/compare/summary", { ...sides, threshold: "50%" });
    assertRefused(await server.request("GET", path), 409, /has changed since/);
    assert.deepEqual((await part("rows", { limit: 1 })).rows, [whole.rows[0]]);
  });
});
