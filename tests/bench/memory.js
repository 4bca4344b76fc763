/**
 * The server's resident memory, without PostgreSQL's: idle, under 64 uploads at once, and over a
 * soak. Usage: memory.js [SOAK_SECONDS]
 */
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { gemm, seededRandom } from "../support/documents.js";
import { Server } from "../support/server.js";
import { AS_ADMIN, send } from "../support/sockets.js";
import { median, mib, peakMib } from "./measure.js";

const CLIENTS = 64;
const SOAK_S = Number(process.argv[2] ?? 60);
const SETTLE_MS = 5000;
const NO_BUDGET = ["--request-memory", "1000000"];

const random = seededRandom(1);
const report = (name, text) => console.log(`${name.padEnd(52)}${text}`);

async function settledMib(server) {
  await sleep(SETTLE_MS);
  return mib(server);
}

function runOf(suite, resultCount, sampleCount, sample = () => 100 + random()) {
  const samples = () => Array.from({ length: sampleCount }, sample);
  const results = Array.from({ length: resultCount }, (_, i) => gemm(i + 1, samples()));
  return Buffer.from(JSON.stringify({ key: "0".repeat(12), suite, results }));
}

let keyCount = 0;
let retryCount = 0;

/** Under a new key, and again after a 503, as the client would. */
async function upload(server, run) {
  const body = Buffer.from(run);
  body.write(`${++keyCount}`.padStart(12, "0"), '{"key":"'.length);
  for (;;) {
    const { status, headers, text, json } = await send(server, "POST", "/api/runs", AS_ADMIN, body);
    if (status !== 503) {
      assert.equal(status, 201, text);
      return json.id;
    }
    retryCount++;
    await sleep(1000 * headers["retry-after"]);
  }
}

async function crowd(name, run, args = []) {
  const server = await new Server().start({ args });
  const one = await peakMib(server, () => upload(server, run));
  retryCount = 0;
  const startMs = performance.now();
  const uploads = () => Promise.all(Array.from({ length: CLIENTS }, () => upload(server, run)));
  const all = await peakMib(server, uploads);
  const seconds = ((performance.now() - startMs) / 1000).toFixed(0);
  report(
    `${name}, ${(run.length / 2 ** 20).toFixed(1)} MiB`,
    `one ${one} MiB; ${CLIENTS} at once ${all} MiB, in ${seconds} s with ${retryCount} retries; ` +
      `afterwards ${await settledMib(server)} MiB`,
  );
  await server.stop();
}

async function soak() {
  const server = await new Server().start();
  report("Idle", `${await settledMib(server)} MiB`);
  const { token } = (await server.request("POST", "/api/tokens", { name: "soak", scope: "admin" }))
    .json;
  const run = runOf("soak", 200, 20);
  const endMs = performance.now() + 1000 * SOAK_S;
  let requestCount = 0;
  async function work() {
    while (performance.now() < endMs) {
      const id = await upload(server, run);
      const reads = [
        `/api/compare?candidate=run:${id}`,
        `/api/runs/${id}`,
        "/api/history?suite=soak&limit=50",
        "/api/tokens",
        "/metrics",
        "/",
        "/nothing",
      ];
      for (const path of reads) {
        const { status } = await send(server, "GET", path, { Authorization: `Bearer ${token}` });
        assert.equal(status, path === "/nothing" ? 404 : 200);
      }
      await send(server, "POST", "/api/runs", AS_ADMIN, run.subarray(0, -1));
      requestCount += reads.length + 2;
    }
  }
  const samples = [];
  const timer = setInterval(() => samples.push(mib(server)), 250);
  await Promise.all([work(), work(), work(), work()]);
  clearInterval(timer);
  const quarter = samples.length >> 2;
  const medians = [0, 1, 2, 3].map((i) => median(samples.slice(i * quarter, (i + 1) * quarter)));
  report(
    `Soak of ${SOAK_S} s, ${requestCount} requests`,
    `by quarter ${medians.join(", ")} MiB; afterwards ${await settledMib(server)} MiB`,
  );
  await server.stop();
}

await soak();
const suite = runOf("suite", 14_000, 20);
await crowd("14,000 results of 20 samples, no budget", suite, NO_BUDGET);
await crowd("14,000 results of 20 samples", suite);
await crowd("10,000 results of 100 samples", runOf("largest", 10_000, 100));
