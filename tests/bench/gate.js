/**
 * How often the gate gives each verdict, through a real server.
 * Usage: node tests/bench/gate.js [FILE], where FILE has real histories as JSON lines of
 * {"history": [...], "candidate": the next value, "effect": 0}.
 */
import { readFileSync } from "node:fs";
import { gemm, seededRandom } from "../support/documents.js";
import { Project, slower } from "../support/project.js";
import { Server } from "../support/server.js";

const CASES = 90;
const REAL_TRIALS = 200;
const SIMULATED_TRIALS = 150;
const HISTORY_RUNS = 30;

const server = await new Server().start();
const outcomes = new Map();
const record = (name, { gate }) => outcomes.set(name, [...(outcomes.get(name) ?? []), gate]);

async function tryRealHistories(path) {
  const lines = readFileSync(path, "utf8").trim().split("\n");
  const clean = lines.map((line) => JSON.parse(line)).filter(({ effect }) => effect === 0);
  const random = seededRandom(12345);
  for (let trial = 0; trial < REAL_TRIALS; trial++) {
    const chosen = Array.from({ length: CASES }, () => clean[Math.floor(random() * clean.length)]);
    const post = (fields, valueOf) => {
      const results = chosen.flatMap((series, i) =>
        valueOf(series) ? [gemm(i + 1, valueOf(series))] : [],
      );
      return (
        results.length > 0 &&
        server.post({ suite: `real-${trial}`, impl: `real-${trial}`, results, ...fields })
      );
    };
    for (let age = 50; age >= 1; age--) {
      await post({ key: `${trial}-${age}` }, ({ history }) => history.at(-age));
    }
    const id = await post({ branch: "topic" }, ({ candidate }) => candidate);
    record(
      "Real histories, unchanged",
      await server.compare({ suite: `real-${trial}`, candidate: `run:${id}` }),
    );
  }
}

async function trySimulated(trial) {
  const project = new Project(server, `simulated-${trial}`, { caseCount: CASES, seed: trial + 1 });
  await project.advance(HISTORY_RUNS);
  const one = slower(1.2, (m) => m === 7);
  for (const [name, runs] of Object.entries({
    "1% noise, unchanged": [{}],
    "1% noise, all 4% slower": [slower(1.04)],
    "1% noise, one 20% slower": [one],
    "  and again in a rerun": [one, one],
    "  but not in a rerun": [one, {}],
  })) {
    let id;
    for (const options of runs) {
      id = await project.measure(HISTORY_RUNS + 1, {
        ...options,
        branch: "topic",
        commit: `${trial}${name}`,
      });
    }
    record(name, await project.judge(id));
  }
}

if (process.argv[2]) {
  await tryRealHistories(process.argv[2]);
}
for (let trial = 0; trial < SIMULATED_TRIALS; trial++) {
  await trySimulated(trial);
}
for (const [name, gates] of outcomes) {
  const counts = ["pass", "inconclusive", "fail"].map(
    (word) => `${gates.filter((gate) => gate === word).length} ${word}`,
  );
  console.log(`${name.padEnd(28)}${counts.join(", ")}`);
}
await server.stop();
