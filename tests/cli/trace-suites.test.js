/** Suites made from traces and from models' configs, and the late rank among several traces. */
import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertRefused } from "../support/convert.js";
import { gemmwatch, scratchFile, succeeded } from "../support/programs.js";
import { collective, kernel, linear, op, step, tensor, traceOf } from "../support/traces.js";

const rows = ({ cases }) =>
  cases.map(({ op: name, params, calls }) =>
    [calls, name, ...Object.entries(params).map(([key, value]) => `${key}=${value}`)].join(" "),
  );
const make = (command, input, ...flags) =>
  gemmwatch(["suite", command, "mine", "-", "--no-submit", ...flags], { input });

describe("a suite from a trace", () => {
  const calls = [
    linear(16, 32, 8, 30),
    linear(16, 32, 8, 30),
    op("aten::silu", [tensor([16, 32])], kernel(25)),
    linear(16, 8, 32, 10),
    linear(4, 4, 4, 5),
  ];
  const trace = traceOf([step(1, ...calls), step(2, ...calls)]);
  const suiteOf = async (...flags) =>
    JSON.parse(await succeeded(make("from-trace", trace, ...flags)));
  const longest = [
    "2 gemm dtype=bf16 k=8 layout=rc m=16 n=32",
    "1 aten::silu dtype=bf16 inputs=16x32",
    "1 gemm dtype=bf16 k=32 layout=rc m=16 n=8",
  ];

  test("has the fewest cases that hold the share of its time", async () => {
    assert.deepEqual(rows(await suiteOf()), longest);
    assert.deepEqual(rows(await suiteOf("--share=60%")), longest.slice(0, 1));
    assert.equal((await suiteOf("--only=op:gemm", "--share=100")).cases.length, 3);
    await assertRefused(make("from-trace", trace, "--share=0.95"), /such as 95%/);
    await assertRefused(make("from-trace", trace, "--only=op:attention"), /no time of a case/);
  });

  test("is measured with its calls, and what cannot be run is named", async () => {
    const path = scratchFile("mine.json", await suiteOf());
    const outcome = await gemmwatch(["run", "--suite", path, "--no-submit", "--budget=0.01"]);
    assert.deepEqual(
      JSON.parse(outcome.stdout).results.map((result) => [result.op, result.calls, result.check]),
      [
        ["gemm", 2, "passed"],
        ["aten::silu", 1, "skipped"],
        ["gemm", 1, "passed"],
      ],
    );
    assert.match(outcome.stderr, /aten::silu .*skipped/);
  });
});

describe("a suite from a model", () => {
  const dense = {
    model_type: "llama",
    hidden_size: 4096,
    intermediate_size: 14336,
    num_hidden_layers: 32,
    num_attention_heads: 32,
    num_key_value_heads: 8,
    vocab_size: 128256,
    hidden_act: "silu",
  };
  const latent = {
    model_type: "deepseek_v3",
    hidden_size: 7168,
    intermediate_size: 18432,
    num_hidden_layers: 61,
    num_attention_heads: 128,
    q_lora_rank: 1536,
    kv_lora_rank: 512,
    qk_nope_head_dim: 128,
    qk_rope_head_dim: 64,
    v_head_dim: 128,
    n_routed_experts: 256,
    n_shared_experts: 1,
    num_experts_per_tok: 8,
    moe_intermediate_size: 2048,
    first_k_dense_replace: 3,
  };
  const attempt = (config, flags) =>
    make("from-model", JSON.stringify(config), ...flags.split(" "));
  const suiteOf = async (config, flags) => JSON.parse(await succeeded(attempt(config, flags)));
  const brief = async (config, flags) =>
    rows(await suiteOf(config, flags)).map((row) => row.replace(/ (dtype=bf16|pass=fwd)/g, ""));
  const builtIn = async (name) =>
    JSON.parse(await succeeded(gemmwatch(["suite", "show", name, "--json"]))).cases;

  test("is one GPU's share of each layer", async () => {
    assert.deepEqual(await brief(dense, "--tokens=64 --batch=2 --tp=16"), [
      "32 gemm k=4096 m=64 n=512",
      "32 attention batch=2 causal=true head_dim=128 heads=2 kv_heads=1 kv_len=32 q_len=32",
      "32 gemm k=256 m=64 n=4096",
      "32 gemm k=4096 m=64 n=1792",
      "32 gemm k=896 m=64 n=4096",
      "64 all_reduce bytes=524288 ranks=16",
      "1 gemm k=4096 m=2 n=8016",
    ]);
  });

  test("has the shapes that the built-in suites have for the same models", async () => {
    for (const [config, flags, name, label, groups] of [
      [dense, "", "dense-llm", /Llama-3.1-8B-/, undefined],
      [latent, " --ep=32", "moe", /^DeepSeek-V3-/, 8],
    ]) {
      const wanted = (await builtIn(name)).filter(
        (entry) =>
          label.test(entry.label) && entry.params.m === 4096 && entry.params.groups === groups,
      );
      const { cases } = await suiteOf(config, `--tokens=4096 --training${flags}`);
      const made = cases.map(({ params }) => JSON.stringify(params));
      assert.equal(wanted.length, groups ? 6 : 12);
      wanted.forEach(({ params }) => assert.ok(made.includes(JSON.stringify(params)), params));
    }
  });

  test("decodes with MLA's one latent head, and only the experts that get a token", async () => {
    const made = await brief(latent, "--tokens=2 --batch=2 --context=999 --ep=8 --dtype=fp8");
    const fp8 = (k, n, calls = 61) => `${calls} gemm dtype=fp8 k=${k} m=2 n=${n} out_dtype=bf16`;
    assert.deepEqual(made, [
      fp8(7168, 2112),
      fp8(1536, 24576),
      "61 gemm batch=128 k=128 m=2 n=512",
      "61 attention batch=2 causal=true head_dim=576 heads=128 kv_heads=1 kv_len=1000 q_len=1 v_head_dim=512",
      "61 gemm batch=128 k=512 m=2 n=128",
      fp8(16384, 7168),
      fp8(7168, 36864, 3),
      fp8(18432, 7168, 3),
      "58 gemm k=7168 m=2 n=256",
      "58 grouped_gemm dtype=fp8 groups=16 k=7168 m=1 n=4096 out_dtype=bf16",
      "58 grouped_gemm dtype=fp8 groups=16 k=2048 m=1 n=7168 out_dtype=bf16",
      fp8(7168, 4096, 58),
      fp8(2048, 7168, 58),
      "116 alltoall bytes=229376 ranks=8",
    ]);
  });

  test("adds up equal shapes, and reads a nested config with windows", async () => {
    const text = { ...dense, model_type: "gemma3_text", head_dim: 128, sliding_window: 16 };
    const made = await brief({ text_config: text }, "--tokens=64 --unfused");
    const attention = "attention causal=true head_dim=128 heads=32 kv_heads=8 kv_len=64 q_len=64";
    assert.deepEqual(made.slice(0, 5), [
      "64 gemm k=4096 m=64 n=4096",
      "64 gemm k=4096 m=64 n=1024",
      `5 ${attention}`,
      `27 ${attention} window=16`,
      "64 gemm k=4096 m=64 n=14336",
    ]);
  });

  test("reads ChatGLM's key heads and the first Qwen's MLP in their own terms", async () => {
    const plain = { ...dense, num_key_value_heads: null };
    const expected = await brief(dense, "--tokens=8");
    for (const config of [
      { ...plain, multi_query_attention: true, multi_query_group_num: 8 },
      { ...dense, model_type: "qwen", intermediate_size: 2 * dense.intermediate_size },
    ]) {
      assert.deepEqual(await brief(config, "--tokens=8"), expected);
    }
  });

  test("is refused where a size is missing or cannot be split", async () => {
    for (const [config, flags, pattern] of [
      [{ ...dense, num_attention_heads: null }, "--tokens=8", /no num_attention_heads/],
      [{ ...dense, model_type: "gemma2" }, "--tokens=8", /no head_dim/],
      [{ ...dense, mamba_d_state: 16 }, "--tokens=8", /a model with mamba_d_state/],
      [{ ...dense, model_type: "bert" }, "--tokens=8", /not a decoder-only transformer/],
      [{ ...dense, architectures: ["MPNetForMaskedLM"] }, "--tokens=8", /not a decoder-only/],
      [dense, "--tokens=8 --tp=3", /--tp 3 does not divide the heads, 32/],
      [dense, "--tokens=8 --ep=2", /no experts/],
      [latent, "--tokens=8 --ep=24", /--ep 24 does not divide the experts, 256/],
      [dense, "--tp=2", /--tokens 8192/],
    ]) {
      await assertRefused(attempt(config, flags), pattern);
    }
  });
});

describe("stragglers", () => {
  const rankFile =
    (worldSize) =>
    ([computeUs, ...waitsUs], rank) =>
      scratchFile(
        `${rank}.json`,
        traceOf(
          [
            step(
              1,
              linear(8, 8, 8, computeUs),
              ...waitsUs.map((us) => collective("allreduce", 8, 8, 3, us)),
            ),
          ],
          { distributedInfo: { rank, world_size: worldSize } },
        ),
      );
  const find = (text, worldSize = 3, ...flags) => {
    const ranks = text.split(", ").map((times) => times.split(" ").map(Number));
    return gemmwatch(["stragglers", "--gate", ...flags, ...ranks.map(rankFile(worldSize))]);
  };

  test("names the rank that waits least, and says whether its GPU is why", async () => {
    const slowGpu = await find("100 60, 150 10, 100 61");
    assert.equal(slowGpu.status, 1);
    assert.match(slowGpu.stdout, /^Rank 1 is late: others wait 50.*us.*takes 50.*us longer/);
    assert.match((await find("100 10, 100 60, 100 61")).stdout, /^Rank 0 is late.*its host/);
    assert.match(
      (await find("100 10, 100 60, 100 11")).stdout,
      /^Rank 0 is late.*\nRank 2 is late/,
    );
    const { ranks } = JSON.parse((await find("100 60, 100 10", 2, "--json")).stdout);
    assert.deepEqual(
      ranks.map((rank) => rank.late_s && Math.round(rank.late_s * 1e6)),
      [null, 50],
    );
  });

  test("passes only when it has seen every rank wait alike", async () => {
    for (const [text, status, pattern] of [
      ["100 10, 100 12, 100 11", 0, /^No rank is late/],
      ["100 10, 100 12", 3, /another may be[^]*2 of the job's 3 ranks/],
      ["100, 100, 100", 3, /no collectives/],
      ["100 10, 100 50 50, 100 50 50", 3, /different numbers of collectives/],
    ]) {
      const outcome = await find(text);
      assert.equal(outcome.status, status);
      assert.match(outcome.stdout, pattern);
    }
    await assertRefused(find("100 10"), /two or more ranks/);
  });
});
