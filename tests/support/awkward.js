/** A server's worth of things, with one text in every field that takes any. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { gemm, onDay } from "./documents.js";
import { waitFor } from "./programs.js";

/** Something that means something to each of SQL, a shell, HTML, Markdown, printf and a terminal. */
export const AWKWARD =
  "=1+1');--$1%s%n\"\\{a,b}<img src=x id=leak>&lt;[a](b)|`c`*d*\u001b[2J\u009b2J\u0007\r\n# e\uffff专家";

export function awkwardRun(text, day, node, timeUs) {
  const named = { [text]: text };
  const result = { label: text, config: text, tags: named };
  const sweep = [1e6, 2e6, 4e6, 8e6, 16e6].map((bytes) => ({
    op: "all_reduce",
    params: { bytes, ranks: 8, ...named },
    unit: "us",
    value: 20 + bytes / 1e5,
    ...result,
  }));
  return {
    ...Object.fromEntries(["suite", "impl", "device", "credit"].map((name) => [name, text])),
    key: `${day} ${node} ${text}`,
    commit: `${day}${text}`,
    node: text + node,
    time: onDay(day),
    env: { [text]: `${text}${timeUs > 150}` },
    results: [
      gemm(512, timeUs, { params: named, calls: 2, ...result }),
      gemm(256, null, { check: "failed", reason: text, label: text }),
      {
        op: text,
        params: named,
        metric: text,
        unit: text,
        better: "lower",
        value: timeUs,
        ...result,
      },
      ...sweep,
    ],
  };
}

/** Gives the id of the last run, in which some cases have become slower. */
export async function fillAwkwardly(server, text) {
  async function add(method, path, body) {
    const answer = await server.request(method, path, body);
    assert.ok(answer.status < 300, `${path}: ${answer.text}`);
    return answer.json;
  }
  const profile = await server.get("/api/devices/H100");
  await add("POST", "/api/devices", {
    ...profile,
    name: "odd",
    aliases: [text.replace(/\p{Cc}/gu, "")],
    vendor: text,
    source: text,
  });
  for (const node of "bcd") {
    await server.post(awkwardRun(text, 1, node, 100));
  }
  let id;
  for (let day = 2; day < 18; day++) {
    id = await server.post(awkwardRun(text, day, "a", (day < 12 ? 100 : 200) + (day % 3) / 10));
  }
  await waitFor(
    async () => (await server.get("/api/alerts")).alerts.length,
    () => "an alert",
  );
  await add("PATCH", "/api/alerts/1", { state: "acknowledged", note: text });

  const cases = [{ op: text, params: { [text]: text }, label: text }];
  await add("POST", "/api/suites", { name: "odd", description: text, cases });
  await add("POST", "/api/thresholds", { suite: `${text}!`, threshold: "5%" });
  await add("POST", "/api/pins", { run: 1, suite: `${text}!` });
  await add("POST", "/api/tokens", { name: text, scope: "read" });

  const session = randomUUID();
  const labels = { [text]: text };
  const devices = [{ backend: text, index: 0, model: text, env: labels }];
  await add("PUT", "/api/agents/odd", {
    session,
    version: text,
    labels,
    devices,
    recipes: [],
  });
  await add("POST", "/api/jobs", { suite: "odd", key: text, node: "odd", labels, priority: 999 });
  await add("PUT", "/api/schedules/odd", { job: { suite: "odd", node: text }, at: "02:00" });
  const { claim: job } = await add("POST", "/api/agents/odd/heartbeat", {
    session,
    free: [0],
    is_idle: true,
  });
  const report = { lease: job.lease, node: "odd", outcome: "build_failed", error: text, log: text };
  await add("POST", `/api/jobs/${job.id}/report`, report);
  return { runId: id, jobId: job.id };
}
