import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { describe, test } from "node:test";
import { gzipSync } from "node:zlib";
import { EXAMPLE, gemm } from "../support/documents.js";
import { fixture, gemmwatch, scratchFile, succeeded } from "../support/programs.js";
import { serverForSuite } from "../support/server.js";
import { linear, traceOf } from "../support/traces.js";

describe("the client", () => {
  const server = serverForSuite();
  const client = (...args) => succeeded(server.client(args));

  test("submits, lists, shows and deletes runs", async () => {
    const input = readFileSync(fixture("primus-turbo/grouped.csv"));
    const submit = () =>
      succeeded(server.client(["submit", "-", "--set", "suite=套件"], { input }));
    assert.match(await submit(), /8 results stored as run 1/);
    assert.match(await submit(), /already stored as run 1/);
    assert.match(
      await client("runs", "list", "impl:primus-turbo"),
      /^ +1 .* 套件 +primus-turbo +TestGPU +8 +4$/m,
    );
    assert.equal(JSON.parse(await client("runs", "show", "1")).results.length, 8);
    assert.match(await client("runs", "delete", "1"), /deleted run 1/);
    assert.deepEqual(JSON.parse(await client("runs", "list", "--json")).runs, []);
  });

  test("compares on the server just as it does on the file", async () => {
    const path = scratchFile("example.json", EXAMPLE);
    await client("submit", path);
    const flags = ["--suite", "bf16-worst30", "--format", "csv"];
    assert.equal(
      await client("compare", ...flags),
      await succeeded(gemmwatch(["compare", path, ...flags])),
    );
  });

  test("takes the gate's status from the server", async () => {
    await server.post({ suite: "gated", results: [gemm(1, 100)] });
    assert.equal((await server.client(["compare", "--suite", "gated", "--gate"])).status, 3);
    await server.post({ suite: "gated", results: [gemm(1, 200)] });
    assert.equal(
      (await server.client(["compare", "--suite", "gated", "--gate", "--threshold=5%"])).status,
      1,
    );
  });

  test("adds a suite, measures it and shows the comparison", async () => {
    const cases = [{ op: "gemm", params: { m: 8, n: 8, k: 8 } }];
    assert.match(
      await client("suite", "add", scratchFile("s.json", { cases }), "--name", "tiny"),
      /1 cases/,
    );
    assert.match(await client("suite", "list"), /^tiny +1 +0$/m);
    const output = await client("run", "--suite", "tiny");
    assert.match(output, /gemm m=8 n=8 k=8 dtype=fp32 layout=rc .* new/);
    assert.ok(output.includes(`${server.url}/compare?candidate=run:`));
    assert.match(await client("suite", "delete", "tiny"), /deleted suite tiny/);
  });

  test("saves the worst shapes of a stored comparison, or of files", async () => {
    await client("suite", "worst", "stored", "--suite", "bf16-worst30", "--count", "1");
    assert.match(
      await client("suite", "show", "stored"),
      /1 +DeepSeek-V2-Lite-Down +grouped_gemm groups=2 m=2048 /,
    );
    const path = scratchFile("run.json", { results: [gemm(10, 1), gemm(20, 100)] });
    const definition = await succeeded(
      gemmwatch(["suite", "worst", "slow", path, "--count=1", "--no-submit"]),
    );
    assert.deepEqual(
      JSON.parse(definition).cases.map(({ params }) => params.m),
      [20],
    );
  });

  test("measures nothing that it could not post", async () => {
    const refused = await server.client(["run", "--suite", "smoke"], {
      env: { GEMMWATCH_TOKEN: "wrong" },
    });
    assert.equal(refused.status, 2);
    assert.match(refused.stderr, /^gemmwatch: nothing was measured.*not valid/);
    const away = await gemmwatch(["run", "--suite", "smoke"]);
    assert.equal(away.status, 4);
    assert.match(away.stderr, /could not reach the server/);
  });

  test("calls bad usage status 2", async () => {
    for (const args of [
      [],
      ["frobnicate"],
      ["runs"],
      ["convert"],
      ["convert", "absent.log"],
      ["run"],
      ["compare", "--bogus"],
      ["convert", "x", "--set", "impl"],
    ]) {
      const { status, stdout, stderr } = await gemmwatch(args);
      assert.deepEqual([status, stdout, stderr !== ""], [2, "", true], args.join(" "));
    }
  });

  test("makes a suite, with its calls, of a trace that the server imported", async () => {
    const trace = gzipSync(traceOf([linear(16, 32, 8, 30), linear(16, 32, 8, 31)]));
    const { json } = await server.request("POST", "/api/import?filename=wren.json.gz", trace);
    assert.doesNotMatch(await client("runs", "show", `${json.runs[0]}`), /wren/);
    await client("suite", "from-trace", "traced", "--run", `${json.runs[0]}`);
    assert.match(await client("suite", "show", "traced"), /aten::mm +2 +gemm m=16 n=32 k=8 /);
  });
});
