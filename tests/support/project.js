/** An invented project: a line of commits, each measured with seeded noise. */
import { gemm, seededRandom } from "./documents.js";

export function seededNormal(seed) {
  const random = seededRandom(seed * 7919 + 104729);
  return () => Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());
}

export const commitName = (number) => `c${String(number).padStart(3, "0")}`;

export class Project {
  /** The number of the newest commit on the main branch. */
  tip = 0;
  #posted = 0;

  constructor(server, suite, { caseCount = 90, noise = 0.01, sharedNoise = 0, seed = 1 } = {}) {
    Object.assign(this, {
      server,
      suite,
      caseCount,
      noise,
      sharedNoise,
      normal: seededNormal(seed),
    });
  }

  /** Commits carry the suite's name, because a server keeps one ancestry for all its suites. */
  commit(number) {
    return `${commitName(number)}-${this.suite}`;
  }

  /** `slowdown` gives each case's factor, by its number from 1. */
  document(number, { slowdown = () => 1, cases, ...fields } = {}) {
    const shared = 1 + this.sharedNoise * this.normal();
    const numbers = cases ?? Array.from({ length: this.caseCount }, (_, i) => i + 1);
    const results = numbers.map((m) =>
      gemm(m, 100 * m * slowdown(m) * shared * (1 + this.noise * this.normal()), {
        params: { k: m % 3 === 0 ? 64 : 1000 },
      }),
    );
    const ancestry = Array.from({ length: number - 1 }, (_, i) => this.commit(number - 1 - i));
    const time = new Date(Date.UTC(2026, 0, 1, ++this.#posted)).toISOString();
    return {
      suite: this.suite,
      impl: this.suite,
      commit: this.commit(number),
      ancestry,
      time,
      results,
      ...fields,
    };
  }

  measure(number, options) {
    return this.server.post(this.document(number, options));
  }

  /** Measures so many new commits, and gives the last run's id. */
  async advance(count = 1, options = {}) {
    let id;
    for (let i = 0; i < count; i++) {
      id = await this.measure(++this.tip, options);
    }
    return id;
  }

  judge(runId, query = {}) {
    return this.server.compare({
      suite: this.suite,
      ...(runId && { candidate: `run:${runId}` }),
      ...query,
    });
  }
}

/** Slows the cases that `isSlow` picks. */
export const slower = (factor, isSlow = () => true) => ({
  slowdown: (m) => (isSlow(m) ? factor : 1),
});
export const slowRows = ({ rows }) =>
  rows.filter((row) => row.verdict === "slower").map((row) => row.params.m);
