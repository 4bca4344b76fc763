/** Whether health, uploads and small reads go on while sixteen readers ask for large answers. */
import assert from "node:assert/strict";
import { request } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { Server } from "../support/server.js";
import { cpuMs, inventedRun, judged, median, peakMib } from "./measure.js";

const READERS = 16;
const CASES = 30_000;
const SMALL_CASES = 100;
const PROBE_GAP_MS = 200;

const server = await new Server().start();
await server.post(inventedRun(1, CASES, { suite: "large" }));
const largeId = await server.post(inventedRun(2, CASES, { suite: "large" }));
await judged(server);
await server.sql("ANALYZE");

/** Keeps none of the answer, so that this process stays quick enough to time the others. */
function statusOf(path, body) {
  return new Promise((resolve, reject) => {
    const options = { method: body ? "POST" : "GET", agent: false };
    request(server.url + path, options, (answer) =>
      answer.resume().on("end", () => resolve(answer.statusCode)),
    )
      .on("error", reject)
      .end(body);
  });
}

let commit = 0;

/** The seconds that a health check and a small upload take together, and then a small comparison. */
async function probe() {
  const body = JSON.stringify(inventedRun(++commit, SMALL_CASES, { suite: "small" }));
  const startMs = performance.now();
  assert.equal(await statusOf("/healthz"), 200);
  await server.post(body);
  const postedMs = performance.now();
  assert.equal(await statusOf("/api/compare?suite=small"), 200);
  return [(postedMs - startMs) / 1000, (performance.now() - postedMs) / 1000];
}

async function crowd(name, ask, expectedStatus = 200) {
  const probes = [];
  async function work() {
    let isDone = false;
    const answers = Promise.all(Array.from({ length: READERS }, (_, i) => ask(i)));
    answers.finally(() => (isDone = true));
    while (!isDone) {
      await sleep(PROBE_GAP_MS);
      probes.push(await probe());
    }
    assert.deepEqual(await answers, Array(READERS).fill(expectedStatus));
  }
  let peak;
  const usedMs = await cpuMs(server, async () => (peak = await peakMib(server, work)));
  const [writes, reads] = [0, 1].map((at) => Math.max(...probes.map((times) => times[at])));
  console.log(
    `${name.padEnd(34)}${`${peak}`.padStart(5)} MiB ${(usedMs / 1000).toFixed(1).padStart(6)} CPU-s; at worst ` +
      `${writes.toFixed(2)} s for health and an upload (${(writes / idleS).toFixed(0)} x idle), ` +
      `${reads.toFixed(2)} s for a small comparison`,
  );
}

const idle = [];
while (idle.length < 9) {
  idle.push((await probe())[0]);
}
const idleS = median(idle);
const table = gzipSync(`m,n,k,dtype,time_us\n${"8,8,8,bf16,5\n".repeat(2e6)}`);

console.log(`${READERS} at once, of ${CASES} cases with 20 samples:`);
await crowd("Comparisons as JSON", () => statusOf("/api/compare?suite=large"));
await crowd("A run's document", () => statusOf(`/api/runs/${largeId}`));
await crowd("Histories", () => statusOf("/api/history?suite=large"));
await crowd("Previews of too many rows", () => statusOf("/api/preview", table), 413);
await crowd("Compare pages, all different", (i) =>
  statusOf(`/api/compare/summary?suite=large&threshold=${i + 1}%25`),
);
await server.stop();
