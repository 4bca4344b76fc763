/** What cJSON and libmicrohttpd get wrong when left alone. runs.test.js and limits.test.js have more. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, test } from "node:test";
import { serverForTest } from "../support/crash.js";
import { gemm } from "../support/documents.js";
import {
  BUILD,
  TOKEN,
  gemmwatch,
  scratchDirectory,
  scratchFile,
  start,
  succeeded,
  waitFor,
} from "../support/programs.js";
import { Server, assertRefused, serverForSuite } from "../support/server.js";
import { AS_ADMIN, head, open, send } from "../support/sockets.js";

const RESULTS = `"results": [${JSON.stringify(gemm(1, 5))}]`;

describe("the libraries' pitfalls", () => {
  const server = serverForSuite();
  const post = (body) => server.request("POST", "/api/runs", body);
  const stored = async (body) => server.get(`/api/runs/${await server.post(body)}`);

  test("the largest exact integer keeps its last digit, and none is clamped to an int", async () => {
    const { env } = await stored(`{"env": {"a": 9007199254740991, "b": 4294967297}, ${RESULTS}}`);
    assert.deepEqual(env, { a: 9007199254740991, b: 4294967297 });
    assertRefused(await post(`{"env": {"a": 9007199254740993}, ${RESULTS}}`), 400, /string/);
    assertRefused(await post(`{"device_index": 4294967297, ${RESULTS}}`), 400, /device_index/);
  });

  test("no string is cut short, and nothing after the document is dropped", async () => {
    const withImpl = (text) => Buffer.from(`{"impl": "a${text}b", ${RESULTS}}`, "latin1");
    assertRefused(await post(withImpl("\\uZZZZ")), 400, /four hex digits/);
    assertRefused(await post(withImpl("\\ud800")), 400, /invalid JSON/);
    assertRefused(await post(withImpl("\0")), 400, /NUL/);
    assertRefused(await post(withImpl("\xff")), 400, /UTF-8/);
    assertRefused(await post(`{${RESULTS}}\n{${RESULTS}}`), 400, /send only one/);
    assertRefused(await post('{"results": [-Infinity]}'), 400, /column 15: NaN and Infinity/);
  });

  test("a byte-order mark, 01, 1. and a raw line end are read as they were meant", async () => {
    const run = await stored(
      '\ufeff{"results": [{"op": "x", "unit": "s", "samples": [01, 2.], "reason": "a\nb"}]}',
    );
    assert.deepEqual([run.results[0].samples, run.results[0].reason], [[1, 2], "a\nb"]);
  });

  test("keys differ by case, and a repeat is found among many", async () => {
    assert.deepEqual((await stored(`{"env": {"n": 1, "N": 2}, ${RESULTS}}`)).env, { n: 1, N: 2 });
    assertRefused(await post(`{"Suite": "x", ${RESULTS}}`), 400, /unknown field "Suite"/);
    const many = Array.from({ length: 40 }, (_, i) => `"k${i % 39}": 1`).join();
    assertRefused(await post(`{"env": {${many}}, ${RESULTS}}`), 400, /"k0" appears twice/);
  });

  test("nesting that cJSON would allow does not reach a thread's stack", async () => {
    assertRefused(await post("[".repeat(999) + "]".repeat(999)), 400, /32 deep/);
  });

  test("errors in requests that run together each name their own place", async () => {
    const answers = await Promise.all(
      Array.from({ length: 40 }, (_, i) => post(`${"\n".repeat(i)}[${"1,".repeat(5000)}?, 1]`)),
    );
    answers.forEach((answer, i) =>
      assertRefused(answer, 400, RegExp(`line ${i + 1}, column 10002`)),
    );
  });

  test("no long list is read by position, which takes its length squared", async (t) => {
    const env = {
      GEMMWATCH_ADMIN_TOKEN: TOKEN,
      LD_PRELOAD: join(BUILD, "probes/list-indexing.so"),
      ASAN_OPTIONS: "verify_asan_link_order=0",
    };
    const database = await server.createDatabase("indexing");
    const watched = await serverForTest(t).start({ database, env });
    const sizes = Array.from({ length: 500 }, (_, i) => i + 1);
    const results = sizes.map((m) => gemm(m, m === 1 ? sizes : m));
    const cases = results.map(({ op, params }) => ({ op, params }));
    const id = await watched.post({ suite: "long", ancestry: sizes.map(String), results });
    for (const [path, body] of [
      ["/api/import", { suite: "long", results }],
      ["/api/suites", { name: "long", cases }],
      ["/api/devices", { name: "short", aliases: ["first", "second"] }],
    ]) {
      const answer = await watched.request("POST", path, body);
      assert.equal(answer.status, 201, answer.text);
    }
    for (const path of [`runs/${id}`, "suites/long", "compare?suite=long", "history?suite=long"]) {
      await watched.read(`/api/${path}`);
    }
    await watched.stop();

    const walks = [...watched.process.output.stderr.matchAll(/walked to item (\d+)/g)];
    const furthest = Math.max(...walks.map((walk) => Number(walk[1])));
    assert.ok(furthest >= 1 && furthest < 10, `walked to item ${furthest}`);
  });

  test("a locale with a decimal comma changes no number", async () => {
    const LOCPATH = scratchDirectory();
    const numbers =
      'LC_NUMERIC\ndecimal_point ","\nthousands_sep ""\ngrouping -1\nEND LC_NUMERIC\n';
    await start("localedef", ["-c", "-i", scratchFile("comma", numbers), join(LOCPATH, "comma")])
      .finished;
    // glibc's newlocale leaks its copy of LOCPATH.
    const known = scratchFile("known-leaks", "leak:__argz_add_sep\n");
    const LSAN_OPTIONS = `suppressions=${known}:print_suppressions=0`;
    const env = { LOCPATH, LC_ALL: "", LANG: "C", LC_NUMERIC: "comma", LSAN_OPTIONS };
    assert.equal((await start("locale", ["decimal_point"], { env }).finished).stdout, ",\n");

    const path = scratchFile("run.json", { results: [gemm(1, 1.5)] });
    for (const args of [
      ["convert", path],
      ["compare", path],
      ["compare", path, "--format=csv"],
    ]) {
      assert.equal(await succeeded(gemmwatch(args, { env })), await succeeded(gemmwatch(args)));
    }
  });

  test("a connection outlives its answers, refusals included", async () => {
    const line = await open(server);
    const kept = { Connection: "keep-alive" };
    line.socket.write(
      `${head("POST", "/api/nothing", { ...kept, "Content-Length": 2 })}{}` +
        head("GET", "/healthz", kept) +
        head("GET", "/api/runs/0", {}),
    );
    await line.closed;
    assert.deepEqual(line.heard.match(/(?<=HTTP\/1.1 )\d+/g), ["404", "200", "404"]);
  });

  test("a query's plus, bare name and escaped slash are not misread", async () => {
    await server.post({ impl: "c++", branch: "a/b", results: [gemm(1, 5)] });
    const count = async (query) =>
      (await send(server, "GET", `/api/runs?${query}`)).json.runs.length;
    assert.equal(await count("impl=c%2B%2B&branch=a%2Fb&node"), 1);
    assertRefused(await send(server, "GET", "/api/compare?sutie"), 400, /"sutie"/);
    assertRefused(await send(server, "GET", "/api/runs?impl=%ff"), 400, /UTF-8/);

    const path = "/api/import?time=2026-03-01T14:00:00+02:00";
    const { json } = await server.request("POST", path, `{${RESULTS}}`);
    assert.equal((await server.get(`/api/runs/${json.id}`)).time, "2026-03-01T12:00:00Z");
  });

  test("a path is not cut short at %00", async () => {
    const id = await server.post({ key: "spared", results: [gemm(1, 5)] });
    assertRefused(await send(server, "DELETE", `/api/runs/${id}%00x`, AS_ADMIN), 400, /%00/);
    assert.equal((await server.get(`/api/runs/${id}`)).key, "spared");
  });

  test("curl's form content type does not make a form of the body", async () => {
    const headers = { ...AS_ADMIN, "Content-Type": "application/x-www-form-urlencoded" };
    const { json } = await send(
      server,
      "POST",
      "/api/runs",
      headers,
      `{"impl": "a+b&c=%41", ${RESULTS}}`,
    );
    assert.equal((await server.get(`/api/runs/${json.id}`)).impl, "a+b&c=%41");
  });

  test("stopping turns newcomers away, and finishes an upload that is under way", async () => {
    const leaving = await new Server().start({ database: server.databaseUrl() });
    const body = `{"key": "late", ${RESULTS}}`;
    const line = await open(leaving);
    const headers = {
      "Content-Length": body.length,
      Expect: "100-continue",
      Connection: "keep-alive",
    };
    line.socket.write(head("POST", "/api/runs", headers));
    await waitFor(
      () => line.heard.includes("100 Continue"),
      () => line.heard,
    );

    const stopped = leaving.stop();
    const isRefused = () =>
      open(leaving).then(
        ({ socket }) => !socket.destroy(),
        () => true,
      );
    await waitFor(isRefused, () => "the port to close");
    line.socket.write(body);
    const answer = await line.closed;
    assert.deepEqual([answer.status, answer.headers.connection], [201, "close"]);
    await stopped;
  });
});
