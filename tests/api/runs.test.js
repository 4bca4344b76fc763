import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertClose, gemm, onDay, seededRandom } from "../support/documents.js";
import { assertRefused, serverForSuite } from "../support/server.js";

describe("runs", () => {
  const server = serverForSuite();
  const post = (body, options) => server.request("POST", "/api/runs", body, options);
  const counts = () =>
    server.sql("SELECT count(*) FROM runs UNION ALL SELECT count(*) FROM results");

  test("a run reads back whole, in seconds", async () => {
    const header = {
      key: "whole",
      suite: "套件",
      impl: "c++",
      device: "MI300X",
      node: "gpu-07",
      nodes: ["a", 'b"\\'],
      device_index: 3,
      env: { rocm: "6.4.1", clocks: [1.5, 2], ecc: true },
      commit: "9c40653",
      branch: "topic",
      dirty: true,
      time: "2026-03-01T12:00:00.250000Z",
      origin: "published",
      credit: "Us",
    };
    const results = [
      gemm(8, [500, 250], { label: "标签", config: "v3", tags: { tile: "8x8" }, check: "passed" }),
      gemm(9, null, { check: "failed", reason: "crashed\nbadly" }),
      { op: "serve", metric: "rate", unit: "tokens/s", better: "higher", value: 12 },
    ];
    const id = await server.post({ ...header, results });
    assert.deepEqual(await server.get(`/api/runs/${id}`), {
      id,
      ...header,
      results: [
        { ...results[0], unit: "s", samples: [0.0005, 0.00025] },
        { ...results[1], unit: "s", samples: [] },
        {
          op: "serve",
          params: {},
          metric: "rate",
          unit: "tokens/s",
          better: "higher",
          samples: [12],
          check: "unchecked",
        },
      ],
    });
  });

  test("samples keep every bit", async () => {
    const random = seededRandom(7);
    const samples = Array.from({ length: 2000 }, () => random() * 10 ** (-9 * random()));
    const id = await server.post({ results: [{ op: "exact", unit: "s", samples }] });
    assert.deepEqual((await server.get(`/api/runs/${id}`)).results[0].samples, samples);
  });

  test("a rate becomes a time", async () => {
    const reduce = { op: "all_reduce", params: { bytes: 1e9, ranks: 4, dtype: "fp32" } };
    const id = await server.post({
      results: [
        gemm(500, null, { unit: "TFLOPS", value: 2 }),
        { ...reduce, unit: "bus GB/s", value: 3 },
      ],
    });
    const { results } = await server.get(`/api/runs/${id}`);
    assertClose(results[0].samples[0], 500e-6);
    assertClose(results[1].samples[0], 0.5);
  });

  test("a retry never duplicates a run", async () => {
    const run = { key: "retry", results: [gemm(1, 5)] };
    const id = await server.post(run);
    const again = await post(JSON.stringify({ results: run.results, key: run.key }, null, 2));
    assert.deepEqual([again.status, again.json.id, again.json.duplicate], [200, id, true]);
    assertRefused(await post({ ...run, results: [gemm(1, 6)] }), 409, /key: "retry".*new key/);

    const keyless = { results: [gemm(2, 5)] };
    const keylessId = await server.post(keyless);
    assert.equal((await post(keyless)).json.id, keylessId);
  });

  test("retries that race store one run", async () => {
    const run = { suite: "race", results: Array.from({ length: 200 }, (_, i) => gemm(100 + i, 5)) };
    const answers = await Promise.all(Array.from({ length: 12 }, () => post(run)));
    assert.deepEqual(answers.map(({ status }) => status).sort(), [...Array(11).fill(200), 201]);
    assert.equal(new Set(answers.map(({ json }) => json.id)).size, 1);
  });

  test("runs that add the same new cases in opposite orders do not deadlock", async () => {
    for (let round = 0; round < 5; round++) {
      const results = Array.from({ length: 300 }, (_, i) => gemm(1000 * (round + 1) + i, 5));
      await Promise.all([
        server.post({ results }),
        server.post({ results: [...results].reverse() }),
      ]);
    }
    assert.equal(
      await server.sql("SELECT count(*) FROM cases WHERE (params->>'m')::int >= 1000"),
      "1500",
    );
  });

  test("order and spelling do not make a new case", async () => {
    const spellings = [
      { m: 77, n: 2, k: 3, dtype: "bf16", layout: "rc" },
      { layout: "RC", dtype: "BF16", k: 3, n: 2, m: 77, batch: 1 },
      { M: "77", N: 2.0, K: 3, dtype: "bfloat16", out_dtype: "torch.bfloat16", layout: "rc" },
    ];
    for (const params of spellings) {
      await server.post({ results: [{ op: "gemm", params, unit: "s", value: 1 }] });
    }
    assert.equal(
      await server.sql("SELECT count(*) FROM cases WHERE params::text ~ ': \"?77\\M'"),
      "1",
    );
  });

  test("a repeated case adds samples, unless its dtype is unknown", async () => {
    const id = await server.post({ results: [gemm(3, 1e6), gemm(3, 2e6)] });
    assert.deepEqual(
      (await server.get(`/api/runs/${id}`)).results.map(({ samples }) => samples),
      [[1, 2]],
    );

    const untyped = { params: { dtype: undefined } };
    const { json } = await post({
      key: "split",
      results: [gemm(3, 1, untyped), gemm(3, 2, untyped)],
    });
    assert.equal(json.runs.length, 2);
    assert.match(json.warnings[0], /separate runs/);
  });

  const valid = JSON.stringify(gemm(1, 5));
  const withSecond = (result) => ({ results: [gemm(1, 5), result] });
  const refusals = [
    ["", /empty/],
    ["[]", /expected an object/],
    [{ results: [] }, /results: must be a list of at least one/],
    [{ sutie: "x", results: [gemm(1, 5)] }, /unknown field "sutie".*suite/],
    [{ commit: 1234567, results: [gemm(1, 5)] }, /commit: must be a string/],
    [{ time: "2026-03-01 12:00", results: [gemm(1, 5)] }, /time: .*zone/],
    [withSecond({ unit: "s", value: 1 }), /results\[1\]: op: is required/],
    [withSecond(gemm(1, null)), /results\[1\]: samples: .*failed or skipped/],
    [withSecond(gemm(1, [5, -1])), /results\[1\]: samples\[1\]/],
    [withSecond(gemm(1, [5, "6"])), /samples\[1\]: must be a number/],
    [withSecond(gemm(1, 5, { value: 5 })), /either samples or value/],
    [withSecond(gemm(1, 5, { unit: undefined })), /unit: is required/],
    [withSecond(gemm(1, 5, { unit: "furlongs" })), /unit: "furlongs".*better/],
    [withSecond(gemm(1, 5, { better: "higher" })), /better: higher is never/],
    [withSecond({ op: "conv", unit: "TFLOPS", value: 1 }), /cannot become a time/],
    [withSecond(gemm(1.5, 5)), /params\.m: is 1\.5/],
    [withSecond(gemm(1, 5, { params: { layout: "rr" } })), /either pass .* or layout/],
    [withSecond(gemm(1, 5, { params: { pass: "sideways" } })), /params\.pass.*grad_a/],
    [withSecond(gemm(1, 5, { params: { seed: 2 ** 60 } })), /params\.seed.*string/],
    [withSecond(gemm(1, 5, { check: "ok" })), /check: must be one of/],
    [`{"results": [${valid}]} trailing`, /more text follows/],
    [`{"results": [${valid}`, /cut off/],
    [`{"impl": "a", "impl": "b", "results": [${valid}]}`, /"impl" appears twice/],
    [`{"impl": "a\\u0000b", "results": [${valid}]}`, /0000/],
    ['{"results": [{"op": "x", "unit": "s", "value": NaN}]}', /column 48: NaN/],
    ['{"results": [{"op": "x", "unit": "s", "value": 1e999}]}', /value: a number is too large/],
    ["[".repeat(5000), /nested/],
  ];
  for (const [body, pattern] of refusals) {
    test(`invalid input is refused with ${pattern}, and stores nothing`, async () => {
      const before = await counts();
      assertRefused(await post(body), 400, pattern);
      assert.equal(await counts(), before);
    });
  }

  test("a run whose results cannot be written is not stored at all", async () => {
    await server.sql(
      "ALTER TABLE results ADD CONSTRAINT refuse CHECK ('refused' <> ALL (reasons))",
    );
    const before = await counts();
    assertRefused(
      await post(withSecond(gemm(2, 5, { check: "failed", reason: "refused" }))),
      500,
      /database failed/,
    );
    assert.equal(await counts(), before);
    await server.sql("ALTER TABLE results DROP CONSTRAINT refuse");
    await server.post(withSecond(gemm(2, 5, { check: "failed", reason: "refused" })));
  });

  test("every write needs the token", async () => {
    const writes = [
      "POST /api/runs",
      "POST /api/import",
      "DELETE /api/runs/1",
      "POST /api/suites",
      "PUT /api/suites/x",
      "DELETE /api/suites/x",
    ];
    for (const [method, path] of writes.map((write) => write.split(" "))) {
      assertRefused(
        await server.request(method, path, undefined, { token: null }),
        401,
        /needs a token/,
      );
      assertRefused(
        await server.request(method, path, undefined, { token: "no" }),
        401,
        /not valid/,
      );
    }
  });

  test("a body over the limit gets an answer, not a broken connection", async () => {
    assertRefused(
      await server.request("POST", "/api/suites", Buffer.alloc(33 * 2 ** 20, " ")),
      413,
      /32 MiB/,
    );
  });

  test("runs are filtered and paged, newest first", async () => {
    const ids = [];
    for (const day of [3, 1, 2, 2, 5]) {
      const fields = { node: `n${day}`, env: { day }, commit: `abcdef0${day}99`, time: onDay(day) };
      ids.push(
        await server.post({
          suite: "paged",
          key: `p${ids.length}`,
          ...fields,
          results: [gemm(1, 5)],
        }),
      );
    }
    const pages = [];
    for (let cursor = ""; cursor !== null;) {
      const page = await server.get("/api/runs", { suite: "paged", limit: 2, cursor });
      pages.push(page.runs.map(({ id }) => id));
      cursor = page.next_cursor;
    }
    assert.deepEqual(pages, [[ids[4], ids[0]], [ids[3], ids[2]], [ids[1]]]);

    const find = async (query) => (await server.get("/api/runs", query)).runs.map(({ id }) => id);
    for (const query of [
      { node: "n3" },
      { "env.day": 3 },
      { commit: "abcdef03" },
      { commit: "abcdef0399aa" },
    ]) {
      assert.deepEqual(await find(query), [ids[0]]);
    }
    assert.deepEqual(await find({ commit: "abc" }), []);
    assert.equal((await find({ suite: "paged", branch: "main" })).length, 5);
    const env = { 'a "b".$': "x\\ y", flag: true, text: "1.50", low: -1.5e-7, list: [1, 2] };
    const typed = await server.post({ env, results: [gemm(1, 1)] });
    const asked = { ...env, low: "-0.00000015", list: "[1, 2]" };
    const terms = Object.entries(asked).map(([name, value]) => [`env.${name}`, value]);
    for (const query of [terms, ...terms.map((term) => [term])]) {
      assert.deepEqual(await find(query), [typed], `${query}`);
    }
    assert.deepEqual(await find({ "env.text": "1.5" }), []);
    assertRefused(await server.request("GET", "/api/runs?sutie=x"), 400, /"sutie"/);
    assertRefused(await server.request("GET", "/api/runs?cursor=x"), 400, /cursor/);
  });

  test("a deleted run is gone with its results, and its key is free", async () => {
    const id = await server.post({ key: "doomed", results: [gemm(1, 5)] });
    assert.equal((await server.request("DELETE", `/api/runs/${id}`)).status, 200);
    assertRefused(await server.request("GET", `/api/runs/${id}`), 404, /no run/);
    assertRefused(await server.request("DELETE", `/api/runs/${id}`), 404, /no run/);
    assert.equal(await server.sql(`SELECT count(*) FROM results WHERE run_id = ${id}`), "0");
    await server.post({ key: "doomed", results: [gemm(1, 6)] });
  });

  test("a wrong path, method or query is an error in the usual shape", async () => {
    assertRefused(await server.request("GET", "/api/nothing"), 404, /nothing at/);
    assertRefused(await server.request("PUT", "/api/runs"), 405, /GET, POST/);
    assertRefused(await server.request("GET", "/api/runs?suite=a%00b"), 400, /%00/);
    assertRefused(await server.request("GET", "/api/runs?suite=a&suite=b"), 400, /twice/);
  });
});
