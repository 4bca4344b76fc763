/** Clients that post runs without pause, and try each again until it is acknowledged. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { gemm } from "./documents.js";
import { waitFor } from "./programs.js";

const CLIENT_COUNT = 4;
const RESULT_COUNT = 60;
const RETRY_PAUSE_MS = 50;

/** Each counts what a fault must never leave behind. */
const DAMAGE = {
  "runs that lack results": `FROM runs
    WHERE result_count IS DISTINCT FROM (SELECT sum(cardinality(slots)) FROM results WHERE run_id = id)`,
  "results without a run or a slot": `FROM results LEFT JOIN runs ON id = run_id, unnest(slots) AS number
    WHERE NOT EXISTS (SELECT FROM slots WHERE (case_set_id, slot) = (runs.case_set_id, number))`,
  "runs that lack medians": `FROM runs LEFT JOIN run_medians ON run_id = id
    WHERE length(medians) IS DISTINCT FROM 8 * result_count`,
  "counts that differ from the runs": `FROM streams
    WHERE run_count <> (SELECT count(*) FROM runs WHERE stream_id = streams.id)`,
  "ancestry that no run tells of": "FROM commits WHERE run_id NOT IN (SELECT id FROM runs)",
};

export async function assertUndamaged(sql) {
  const counts = Object.entries(DAMAGE).map(
    ([name, rows]) => `SELECT '${name}' ${rows} HAVING count(*) > 0`,
  );
  assert.equal(await sql(counts.join(" UNION ALL ")), "");
}

export class Load {
  suite = `load-${randomUUID()}`;
  acknowledged = new Map();
  refusals = [];
  sentCount = 0;

  /** A server is passed over while it has no `url`. The load ends with the test at the latest. */
  constructor(context, servers) {
    this.servers = servers;
    this.clients = Promise.all(Array.from({ length: CLIENT_COUNT }, () => this.postUntilDone()));
    this.clients.catch((error) => (this.failure = error));
    context.after(() => (this.isAbandoned = true));
  }

  /** Every other one has no key, and each brings a case that is new. */
  runOf(number) {
    const results = Array.from({ length: RESULT_COUNT }, (_, i) =>
      gemm(i > 0 ? i : 1000 + number, [100 + i, 101 + i, 102 + i]),
    );
    const key = number % 2 === 0 ? { key: `${this.suite}-${number}` } : {};
    return { ...key, suite: this.suite, impl: `i${number % 3}`, env: { number }, results };
  }

  async postUntilDone() {
    while (!this.isFinishing && !this.isAbandoned) {
      const number = this.sentCount++;
      for (let turn = number; !this.isAbandoned && !(await this.attempt(number, turn)); turn++) {
        await sleep(RETRY_PAUSE_MS);
      }
    }
  }

  async attempt(number, turn) {
    const server = this.servers[turn % this.servers.length];
    const answer =
      server.url && (await server.request("POST", "/api/runs", this.runOf(number)).catch(() => {}));
    if (answer?.status === 503) {
      assert.ok(answer.headers.has("retry-after"));
      this.refusals.push(answer.json.error.message);
    } else if (answer) {
      assert.ok([200, 201].includes(answer.status), answer.text);
      this.acknowledged.set(number, answer.json.id);
    }
    return this.acknowledged.has(number);
  }

  until(condition) {
    return waitFor(
      () => {
        assert.ifError(this.failure);
        return condition();
      },
      () => `${this.acknowledged.size} runs, and then: ${this.refusals.at(-1)}`,
    );
  }

  /** Waits until more runs have been acknowledged than can have been under way. */
  progress() {
    const wanted = this.acknowledged.size + 3 * CLIENT_COUNT;
    return this.until(() => this.acknowledged.size >= wanted);
  }

  /** Waits for a new 503. */
  refusal(pattern = /database/) {
    const known = this.refusals.length;
    return this.until(() => this.refusals.slice(known).some((message) => pattern.test(message)));
  }

  /** Ends it, and holds that each run is there once, whole, under the id that its client got. */
  async assertAllStoredOnce(sql) {
    this.isFinishing = true;
    await this.until(() => this.acknowledged.size === this.sentCount);
    const stored = await sql(`SELECT env->>'number', id, result_count FROM runs
      WHERE suite = '${this.suite}' ORDER BY (env->>'number')::int`);
    const expected = [...this.acknowledged].sort(([a], [b]) => a - b);
    assert.deepEqual(
      stored.split("\n"),
      expected.map(([number, id]) => `${number}|${id}|${RESULT_COUNT}`),
    );
    await assertUndamaged(sql);
  }
}
