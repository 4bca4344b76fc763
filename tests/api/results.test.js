import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import { gemm, onDay } from "../support/documents.js";
import { BUILD, finish, scratchFile, start, succeeded, waitFor } from "../support/programs.js";
import { assertRefused, serverForSuite } from "../support/server.js";
import { metrics, head, open } from "../support/sockets.js";

const READ_WITH_PANDAS = `
import json, sys, pandas
def read(source):
    try:
        frame = pandas.read_csv(source)
    except Exception as error:
        return type(error).__name__
    return {"types": frame.dtypes.astype(str).to_dict(),
            "columns": frame.astype(object).where(frame.notna(), None).to_dict("list")}
print(json.dumps([read(source) for source in sys.argv[1:]]))`;

async function pandas(...sources) {
  const python = start("/usr/bin/python3", ["-c", READ_WITH_PANDAS, ...sources], {
    env: { no_proxy: "*" },
  });
  return JSON.parse(await succeeded(python.finished));
}

const pick = (object, names) => Object.fromEntries(names.map((name) => [name, object[name]]));
const assertHas = (actual, expected) =>
  assert.deepEqual(pick(actual, Object.keys(expected)), expected);

describe("flat results", () => {
  const server = serverForSuite();
  const lines = async (query) =>
    (await server.get("/api/results", { format: "jsonl", ...query }))
      .split("\n")
      .slice(0, -1)
      .map(JSON.parse);
  const AWKWARD = {
    op: "=op()",
    params: { "=SUM(A1)": -3, time: 7, "env.cuda": "mine", id: "8", word: "NA", list: [1, "a"] },
    metric: "gain",
    unit: "dB",
    better: "higher",
    value: -2,
    config: "@cmd",
    label: 'two\nlines, "quoted" 矩阵',
    tags: { note: "+1", flag: true },
  };

  before(async () => {
    const place = { suite: "plain", impl: "ck", device: "H100", device_index: 0 };
    await server.post({
      ...place,
      time: onDay(1),
      commit: "0123456",
      env: { cuda: "12.10" },
      results: [gemm(500, [1000, 999, 1001]), gemm(2, null, { check: "failed", reason: "wrong" })],
    });
    await server.post({
      ...place,
      time: "2026-01-02T00:00:00.5Z",
      commit: "12e4567",
      dirty: true,
      env: { cuda: "12.8", driver: "r570" },
      results: [gemm(1000, 4000, { params: { batch: 4 }, config: "v3" }), gemm(4096, 1e-3)],
    });
    await server.post({ suite: "awkward", results: [AWKWARD] });
  });

  test("pandas reads the address with the right types, and all text stays whole", async () => {
    const url = `${server.url}/api/results?suite=`;
    const [plain, awkward, empty] = await pandas(`${url}plain`, `${url}awkward`, `${url}none`);
    assertHas(plain.types, {
      ...Object.fromEntries(["run", "m", "batch", "sample_count"].map((name) => [name, "int64"])),
      ...{ time_s: "float64", tflops: "float64", dirty: "bool", device_index: "int64" },
    });
    assertHas(plain.columns, {
      run: [2, 2, 1, 1],
      m: [1000, 4096, 500, 2],
      batch: [4, 1, 1, 1],
      check: ["unchecked", "unchecked", "unchecked", "failed"],
      reason: [null, null, null, "wrong"],
      time_s: [0.004, 1e-9, 0.001, null],
      sample_count: [1, 1, 3, 0],
      commit: ["'12e4567", "'12e4567", "'0123456", "'0123456"],
      "env.cuda": ["12.8", "12.8", "'12.10", "'12.10"],
      "env.driver": ["r570", "r570", null, null],
    });
    assert.deepEqual([plain.columns.tflops[0], plain.columns.tflops[3]], [2, null]);
    assert.deepEqual(plain.columns.impossible.map(Boolean), [false, true, false, false]);
    assert.equal(plain.columns.time[2], "2026-01-01T00:00:00.000000Z");

    assertHas(awkward.types, { "'=SUM(A1)": "int64", value: "float64", "tag.flag": "bool" });
    assertHas(awkward.columns, {
      op: ["'=op()"],
      "'=SUM(A1)": [-3],
      "param.time": [7],
      "param.env.cuda": ["mine"],
      id: ["'8"],
      word: ["'NA"],
      list: ['[1,"a"]'],
      value: [-2],
      time_s: [null],
      config: ["'@cmd"],
      label: [AWKWARD.label],
      "tag.note": ["'+1"],
      m: undefined,
    });
    assert.deepEqual(empty.columns.time_s, []);
  });

  test("JSON Lines have the same names, and every value as it was sent", async () => {
    const [row] = await lines({ suite: "awkward" });
    assertHas(row, { op: "=op()", "=SUM(A1)": -3, "param.time": 7, id: "8", list: [1, "a"] });
    assertHas(row, { label: AWKWARD.label, "tag.note": "+1", time_s: null, better: "higher" });
    const header = (await server.get("/api/results", { suite: "awkward" })).split("\n")[0];
    assert.deepEqual(Object.keys(row), header.replace("'", "").split(","));
  });

  test("any field of a selector chooses, as a query or a selector", async () => {
    for (const [query, expected] of [
      [{ impl: "ck" }, [1000, 4096, 500, 2]],
      [{ select: "suite:plain,config:v3" }, [1000]],
      [{ select: "dtype:BF16", run: 1 }, [500, 2]],
      [{ m: 500 }, [500]],
      [{ "env.cuda": "12.8", batch: 1 }, [4096]],
      [{ suite: "plain", since: "2026-01-02" }, [1000, 4096]],
      [{ suite: "plain", limit: 1 }, [1000, 4096]],
      [{ m: 3 }, []],
    ]) {
      const sizes = (await lines(query)).map(({ m }) => m);
      assert.deepEqual(sizes, expected, JSON.stringify(query));
      const csv = await server.get("/api/results", query);
      assert.equal(csv.split("\n").length, expected.length + 2);
    }
    for (const [query, pattern] of [
      ["sute=plain", /no result of these runs has a parameter "sute"/],
      ["sute=plain&format=jsonl", /"sute"/],
      ["format=xlsx", /csv or jsonl/],
      ["since=yesterday", /^since: /],
      ["limit=0", /^limit: /],
      ["select=ck", /^select: /],
      ["select=reference", /not a stored run/],
    ]) {
      assertRefused(await server.request("GET", `/api/results?${query}`), 400, pattern);
    }
  });

  test("more runs than a page, all at one time, come once each with all their columns", async () => {
    const runs = Array.from({ length: 203 }, (_, i) => ({
      suite: "many",
      key: `k${i}`,
      time: onDay(3),
      env: i === 0 ? { oldest: "yes" } : {},
      results: [gemm(1, 5)],
    }));
    const body = runs.map((run) => JSON.stringify(run)).join("\n");
    assert.equal((await server.request("POST", "/api/import", body)).status, 201);
    const keys = (await lines({ suite: "many" })).map(({ key }) => key);
    assert.deepEqual(keys, runs.map(({ key }) => key).reverse());
    assert.match(await server.get("/api/results", { suite: "many" }), /,env\.oldest\n[^]*,yes\n$/);
  });

  test("the client prints the same", async () => {
    const results = (...args) => server.client(["results", ...args]);
    assert.equal(
      await succeeded(results("config:v3", "--suite", "plain")),
      await server.get("/api/results", { config: "v3" }),
    );
    assert.equal(JSON.parse(await succeeded(results("m:500", "--json"))).time_s, 0.001);
    assertHas(await results("sute:plain"), { status: 2, stdout: "" });
  });

  test("HTTP/1.0, in which a broken answer would look whole, is refused", async () => {
    const line = await open(server);
    line.socket.write(head("GET", "/api/results").replace("HTTP/1.1", "HTTP/1.0"));
    assertRefused(await line.closed, 400, /proxy_http_version 1\.1/);
  });

  describe("with a reader that stops", () => {
    const RESULT_COUNT = 1100;

    /** Its first page alone is more than the sockets between the two programs can hold. */
    const postLarge = (suite) =>
      server.post({
        suite,
        env: { padding: "x".repeat(20_000) },
        results: Array.from({ length: RESULT_COUNT }, (_, i) => gemm(i + 1, 5)),
      });
    const begin = async (suite) =>
      (
        await once(get(`${server.url}/api/results?suite=${suite}`, { agent: false }), "response")
      )[0];
    const tail = async (response) => {
      let text = "";
      response.on("data", (bytes) => (text = (text + bytes).slice(-200))).on("error", () => {});
      await new Promise((done) => response.on("close", done));
      return text;
    };

    test("no connection or transaction is held, and a later run is left out", async () => {
      await postLarge("stalled");
      const [patient, vanishing] = [await begin("stalled"), await begin("stalled")];
      await waitFor(
        async () => (await metrics(server)).gemmwatch_database_connections_in_use === 0,
        () => "the pool to be free",
      );
      await server.post({ suite: "stalled", time: onDay(1), results: [AWKWARD] });
      vanishing.destroy();
      const rows = Buffer.concat(await patient.toArray())
        .toString()
        .trimEnd()
        .split("\n");
      const column = rows.shift().split(",").indexOf("m");
      assert.deepEqual(
        rows.map((row) => Number(row.split(",")[column])),
        Array.from({ length: RESULT_COUNT }, (_, i) => i + 1),
      );
      await waitFor(
        async () => (await metrics(server)).gemmwatch_http_requests_in_flight === 1,
        () => "the vanished reader's request to end",
      );
    });

    test("an answer that breaks off passes for whole with no one", async () => {
      const id = await postLarge("deleted");
      const response = await begin("deleted");
      const client = start(join(BUILD, "gemmwatch"), ["results", "--suite", "deleted"], {
        env: { GEMMWATCH_URL: server.url },
      });
      await once(client.child.stdout, "data");
      client.child.stdout.pause();
      assert.equal((await server.request("DELETE", `/api/runs/${id}`)).status, 200);
      client.child.stdout.resume();

      assert.match(await tail(response), /\n"INCOMPLETE: run \d+ was deleted[^"]*$/);
      assert.equal(response.complete, false);
      const { status, stdout, stderr } = await finish(client);
      assert.equal(status, 4);
      assert.match(stderr, /the output is incomplete/);
      const saved = scratchFile("broken.csv", stdout.replace(/x{100,}/g, "x"));
      assert.deepEqual(await pandas(saved), ["ParserError"]);
    });
  });
});
