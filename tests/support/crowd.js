/** Many real agents working through a long queue, on two servers that share a database. */
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { setPriority } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { submitJob } from "./agent-protocol.js";
import { Agent } from "./agent.js";
import { gemm } from "./documents.js";
import { scratchFile } from "./programs.js";
import { Project } from "./project.js";
import { Server } from "./server.js";

const STALL_MS = 900_000;

/** Gives each job's id as often as it was run, and the times of comparisons before and meanwhile. */
export async function runCrowd(server, agentCount, jobCount) {
  const project = new Project(server, "watched");
  await project.advance(20);
  const timeComparison = async () => {
    const startedMs = performance.now();
    assert.equal((await project.judge()).rows.length, 90);
    return performance.now() - startedMs;
  };
  const idleMs = [];
  while (idleMs.length < 21) {
    idleMs.push(await timeComparison());
  }

  const ledger = scratchFile("ledger", "");
  const results = JSON.stringify({ results: [gemm(1, 100)] });
  const command = ["sh", "-c", `echo "$0" >>"$1"; echo "$2"`, "{job}", ledger, results];
  const config = { recipes: { crowd: { command } }, poll_s: 1, lease_s: 600, when_busy: "measure" };
  const servers = [server, await new Server().start({ database: server.databaseUrl() })];
  const ids = [];
  while (ids.length < jobCount) {
    ids.push((await submitJob(server, { suite: "crowd", recipe: "crowd" })).id);
  }

  // Held back until all have registered, so that they all compete.
  await server.sql("UPDATE jobs SET not_before = 'infinity'");
  const agents = await Promise.all(
    Array.from({ length: agentCount }, (_, i) =>
      new Agent(servers[i % 2], `n${i}`, config).start(),
    ),
  );
  // Real agents would have machines of their own.
  agents.forEach((agent) => setPriority(agent.process.child.pid, 19));
  await server.sql("UPDATE jobs SET not_before = now()");
  const startedMs = performance.now();
  const busyMs = [];
  while ((await server.get("/api/jobs", { state: "queued,running", limit: 1 })).jobs.length > 0) {
    assert.ok(performance.now() - startedMs < STALL_MS, "the queue has stalled");
    busyMs.push(await timeComparison());
    await sleep(100);
  }
  const tookMs = performance.now() - startedMs;
  await Promise.all(agents.map((agent) => agent.stop()));
  await servers[1].stop();
  const executed = readFileSync(ledger, "utf8").trim().split("\n").map(Number);
  return { ids, executed: executed.sort((a, b) => a - b), idleMs, busyMs, tookMs };
}
