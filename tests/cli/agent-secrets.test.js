/** What an agent sends and logs holds none of the secrets that it knows. */
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, before, describe, test } from "node:test";
import { jobInState, submitJob, waitAt } from "../support/agent-protocol.js";
import { Agent } from "../support/agent.js";
import { gemm } from "../support/documents.js";
import { TOKEN, scratchFile } from "../support/programs.js";
import { serverForSuite } from "../support/server.js";

const OWN = { DEPLOY: "own-Zq81-value", PIN: "x7Qz" };
const ENV = {
  HUB_TOKEN: "hub/Kd93+Lm20 Pw77-Rt45-Yu18",
  SIGNER: "line-one-Hh31\nline-two-Jj42",
  HEADER: "Bearer-Vv55-{job}",
  LIBRARY: "cutlass",
  THREADS: "1",
};
const PRINTED = `gw_${"5e".repeat(24)}`;
const LEAKS = new RegExp(`Zq81|x7Qz|Kd93|Yu18|Hh31|Jj42|Vv55|Nn64|5e5e|${TOKEN}`);
const shell = (script, ...words) => ["sh", "-c", script, ...words];

describe("an agent's secrets", () => {
  const server = serverForSuite();
  const document = scratchFile("results.json", {
    env: { command: `bench --as ${OWN.DEPLOY}` },
    results: [
      { ...gemm(1, 100), config: "cutlass", label: ENV.HUB_TOKEN },
      { op: "gemm", params: { m: 2, n: 2, k: 2 }, check: "skipped", reason: `no ${OWN.DEPLOY}` },
    ],
  });
  const recipes = {
    prints: {
      checkout: ["true", "https://bot:Nn64pass@git.example.com/kernels.git"],
      build: [
        ["env"],
        shell(`cat /proc/$PPID/environ | grep -az ^GEMMWATCH_TOKEN; echo; echo ${PRINTED}`),
        shell(`printf 'coded '; printf %s "$HUB_TOKEN" | base64`),
      ],
      command: ["cat", document],
      env: ENV,
    },
    halts: {
      command: shell(
        `printf 'split %.8s' "$DEPLOY"; echo started >&2; sleep 0.4; echo "\${DEPLOY#????????}"`,
      ),
      output: "none.json",
    },
    overflows: { command: shell(`yes "$DEPLOY" | head -5000 | tr -d '\\n' >&2; exit 1`) },
    misreads: { command: shell(`echo '{"results": [{"op": "gemm", "'"$DEPLOY"'": 1}]}'`) },
    absent: { command: [`./${OWN.DEPLOY}`] },
  };
  let agent;
  before(async () => (agent = await new Agent(server, "n1", { recipes }, OWN).start()));
  after(() => agent.stop());
  const submit = (recipe) =>
    submitJob(server, { suite: "secrets", recipe, commit: "abcdef1", max_attempts: 1 });

  test("are masked in a log that stays readable, and in the run", async () => {
    const job = await jobInState(server, (await submit("prints")).id, "done");
    const run = await server.get(`/api/runs/${job.run}`);
    assert.doesNotMatch(JSON.stringify([job, run]), LEAKS);
    for (const line of [
      "+ true https://***@git.example.com/kernels.git",
      "HUB_TOKEN=***",
      "PIN=***",
      "coded ***",
      "THREADS=1",
      `PATH=${process.env.PATH}`,
    ]) {
      assert.ok(job.log.split("\n").includes(line), `${line} in ${job.log}`);
    }
    assert.deepEqual([run.env.command, run.results[0].config], ["bench --as ***", "cutlass"]);
  });

  test("are masked while half printed, when the log is cut, and in errors", async () => {
    const logs = {};
    for (const recipe of ["halts", "overflows", "misreads", "absent"]) {
      await waitAt(server, `/api/jobs/${(await submit(recipe)).id}`, (job) => {
        assert.doesNotMatch(JSON.stringify(job), /own-|Zq81|-value/);
        logs[recipe] = job.log;
        return job.ended;
      });
    }
    assert.match(logs.halts, /^started\nsplit \*\*\*$/m);
    assert.match(logs.absent, /\.\/\*\*\*.*No such file/);
    assert.doesNotMatch(agent.process.output.stderr, LEAKS);
  });
});

test("an agent waits while its name is in use, and logs no password of the server's", async (t) => {
  const answers = [[502], [409, { error: { message: "another agent is online as n1" } }]];
  const stub = createServer((request, response) => {
    const [status, body = {}] = answers.shift() ?? [200];
    request.resume().on("end", () => response.writeHead(status).end(JSON.stringify(body)));
  });
  await once(stub.listen(0, "127.0.0.1"), "listening");
  t.after(() => stub.close());
  const url = `http://bot:Nn64pass@127.0.0.1:${stub.address().port}`;
  const agent = await new Agent({ url }, "n1").start();
  await agent.stop();
  const { stderr } = agent.process.output;
  assert.match(stderr, /HTTP 502[^]*could not register as n1: another agent .*; waiting until/);
  assert.doesNotMatch(stderr, LEAKS);
});
