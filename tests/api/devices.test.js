import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { assertClose, gemm } from "../support/documents.js";
import { assertRefused, serverForSuite } from "../support/server.js";

describe("device profiles", () => {
  const server = serverForSuite();
  const find = (name) => server.request("GET", `/api/devices/${encodeURIComponent(name)}`);
  const create = (body) => server.request("POST", "/api/devices", body);
  const predict = (device, op, params) => server.get("/api/predict", { device, op, ...params });

  test("names as drivers print them find their profile, and near misses find none", async () => {
    const expected = {
      "NVIDIA A100-SXM4-80GB": "A100_SXM",
      "NVIDIA H100 80GB HBM3": "H100_SXM",
      "NVIDIA H100 PCIe": "H100_PCIE",
      "NVIDIA H200": "H200_SXM",
      "NVIDIA B200": "B200_SXM",
      "AMD Instinct MI300X": "MI300X",
      "AMD Instinct MI325X": "MI325X",
      "AMD Instinct MI355X": "MI355X",
      Ascend910B3: "ATLAS_800_A2_313T_64G",
      Ascend910_9392: "ATLAS_800_A3_752T_128G_DIE",
      "NVIDIA H100 NVL": "H100_NVL",
      "NVIDIA H100 80GB HBM3 MIG 1g.10gb": undefined,
      "AMD Instinct MI250X/MI250": undefined,
      "STAND-IN NVIDIA H100": undefined,
    };
    for (const [name, profile] of Object.entries(expected)) {
      assert.equal((await find(name)).json.name, profile, name);
    }
  });

  test("the list has every profile with its source, and says which runs have none", async () => {
    await server.post({ device: "Mystery", results: [gemm(1, 1)] });
    await server.post({ device: "h100", results: [gemm(1, 1)] });
    const { devices, in_use } = await server.get("/api/devices");
    assert.equal(devices.filter((device) => device.built_in && device.source).length, 35);
    assert.deepEqual(in_use, [
      { device: "Mystery", profile: null, run_count: 1 },
      { device: "h100", profile: "H100_SXM", run_count: 1 },
    ]);
  });

  test("a profile is added, found by an alias, replaced and deleted", async () => {
    const bandwidth = { value: 800, unit: "GB/s", direction: "both" };
    const profile = { name: "昇腾 X", aliases: ["x-one"], grid: [{ size: 4, bandwidth }] };
    assert.equal((await create(profile)).status, 201);
    assert.equal((await create(profile)).status, 200);
    assert.deepEqual((await find("X ONE")).json.grid[0].bandwidth, {
      value: 400,
      unit: "GB/s",
      direction: "one",
      status: "confirmed",
    });
    assertRefused(await create({ name: "昇腾 X" }), 409, /other figures/);
    assertRefused(await create({ name: "Y", aliases: ["X_One"] }), 409, /昇腾 X already answers/);
    assertRefused(await server.request("PUT", "/api/devices/Z", profile), 400, /^name:/);
    assert.equal((await server.request("PUT", "/api/devices/昇腾 X", {})).status, 200);
    assert.equal((await find("x-one")).status, 404);
    assert.equal((await server.request("DELETE", "/api/devices/昇腾 X")).status, 200);
    assertRefused(await find("昇腾 X"), 404, /no profile answers/);
    assert.equal(
      (await server.request("POST", "/api/devices", profile, { token: null })).status,
      401,
    );
  });

  test("a stored profile stands in for a built-in one, under all of its names", async () => {
    await server.request("PUT", "/api/devices/H200_SXM", { vendor: "ours" });
    assert.equal((await find("NVIDIA H200")).json.vendor, "ours");
    await server.request("DELETE", "/api/devices/H200");
    assert.equal((await find("NVIDIA H200")).json.vendor, "NVIDIA");
    assertRefused(await server.request("DELETE", "/api/devices/H200"), 409, /built in/);
  });

  test("a malformed profile is refused with the place of its fault", async () => {
    const faults = [
      [{ name: "--" }, /^name:/],
      [{ memory_size: 96 }, /^memory_size: must be an object/],
      [{ memory_size: { value: 96, unit: "GB/s" } }, /^memory_size: unit: must be one of GB/],
      [{ memory_size: { value: "96", unit: "GB" } }, /^memory_size: value:/],
      [{ matrix_peaks: { bf15: {} } }, /^matrix_peaks: unknown field "bf15"/],
      [{ compute_efficiency: { value: 70, unit: "fraction" } }, /at most 200%/],
      [
        { grid: [{ size: 8, bandwidth: { value: 1, unit: "GB/s" } }] },
        /^grid\[0\]: bandwidth: direction/,
      ],
      [{ grid: [{ size: 2, between: "dies" }, { size: 8 }] }, /^grid\[1\]: levels go/],
      [{ aliases: [3] }, /^aliases:/],
    ];
    for (const [fault, pattern] of faults) {
      assertRefused(await create({ name: "bad", ...fault }), 400, pattern);
    }
  });

  test("the export for msmodeling is in its units, or names what it lacks", async () => {
    const module = await server.get("/api/devices/ATLAS_800_A2_376T_64G", { format: "msmodeling" });
    assert.match(module, /torch\.bfloat16: 353900000000000,/);
    assert.match(module, /memory_size_bytes=68719476736,/);
    assert.match(module, /1: InterconnectTopology[^)]*=196000000000,[^)]*FULL_MESH/);
    assert.match(module, /torch\.arange\(128 \* 8\)\.reshape\(128, 8\)/);
    const lacking = await server.request("GET", "/api/devices/H100_PCIE?format=msmodeling");
    assertRefused(lacking, 400, /bandwidth between cards/);
  });

  test("GEMMs are predicted as worked by hand", async () => {
    const shape = { groups: 2, m: 512, n: 2048, k: 1408, dtype: "bf16" };
    const grouped = await predict("ATLAS_800_A3_560T_128G_DIE", "grouped_gemm", shape);
    assertClose(grouped.time_s, 39.323e-6, 1e-4);
    assertClose(grouped.memory_s, 17.633e-6, 1e-4);
    assert.equal(grouped.bound, "compute");
    const types = { dtype: "float8_e4m3fn", out_dtype: "fp32" };
    const thin = await predict("H100", "gemm", {
      m: 2,
      n: 1000,
      k: 3000,
      ...types,
      pass: "grad_b",
    });
    assertClose(thin.time_s, (6000 + 2000 + 4 * 3e6) / (3.35e12 * 0.8) + 5e-6);
    assert.equal(thin.bound, "memory");
  });

  test("collectives are priced by the outermost level that they span", async () => {
    const bytes = 2 ** 26;
    const cases = [
      ["all_reduce", { ranks: 8, bytes }, 872.98e-6, "link"],
      ["all_reduce", { ranks: 8, bytes: 8 }, 6 * 0.5e-6 + 10e-6, "latency"],
      ["all_gather", { ranks: 2, bytes }, 0.5e-6 + bytes / 2 / (137.2e9 / 7) + 10e-6, "link"],
      ["alltoall", { ranks: 16, bytes }, 4 * 1.5e-6 + (bytes * 15) / 16 / 17.5e9 + 10e-6, "link"],
      ["sendrecv", { ranks: 2, nodes: 2, bytes }, 1.5e-6 + bytes / 17.5e9 + 10e-6, "link"],
      ["all_reduce", { ranks: 1, bytes }, (2 * bytes) / (1.6 * 2 ** 40 * 0.6) + 10e-6, "memory"],
    ];
    for (const [op, params, timeS, bound] of cases) {
      const prediction = await predict("ATLAS_800_A2_376T_64G", op, params);
      assertClose(prediction.time_s, timeS, 1e-4);
      assert.equal(prediction.bound, bound);
    }
  });

  test("what cannot be predicted is an error, and never a time", async () => {
    const ask = (query) => server.request("GET", `/api/predict?${query}`);
    const shape = "op=gemm&m=8&n=8&k=8";
    assertRefused(await ask(`device=A100&${shape}&dtype=fp8`), 400, /lacks: matrix peak, fp8/);
    assertRefused(await ask(`device=A100&${shape}`), 400, /dtype/);
    assertRefused(await ask(`device=A100&${shape}&dtype=bf16&bach=4`), 400, /no parameter "bach"/);
    assertRefused(await ask("device=A100&op=all_reduce&ranks=64&bytes=8"), 400, /joins 8 devices/);
    assertRefused(await ask("device=A100&op=softmax"), 400, /no model of softmax/);
    assertRefused(await ask(`device=nope&${shape}`), 404, /no profile/);
    assertRefused(await ask(shape), 400, /^device:/);
  });
});
