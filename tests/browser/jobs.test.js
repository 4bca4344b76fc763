import { randomUUID } from "node:crypto";
import { describe, test } from "node:test";
import { ScriptedAgent } from "../support/agent-protocol.js";
import {
  browserForSuite,
  card,
  follow,
  giveToken,
  press,
  rowsOf,
  shows,
} from "../support/browser.js";
import { gemm } from "../support/documents.js";
import { commitOn } from "../support/histories.js";
import { waitFor } from "../support/programs.js";
import { serverForSuite } from "../support/server.js";

const COMMITS = Array.from({ length: 9 }, (_, number) => commitOn(10 + number));

/** Commit 3 of 8, which is 13131313, makes it 30% slower. */
function runOf(commit) {
  const number = COMMITS.indexOf(commit);
  const code = { commit, ancestry: COMMITS.slice(0, number).reverse() };
  const place = { suite: "k", impl: "k", node: "n1", origin: "simulated" };
  return { key: randomUUID(), ...code, ...place, results: [gemm(1, number >= 3 ? 130 : 100)] };
}

describe("agents and their jobs", () => {
  const server = serverForSuite();
  const visit = browserForSuite(server);
  const recipes = [{ name: "k", impl: "k", backend: "cuda", checks_out: true, imports: true }];
  const agent = new ScriptedAgent(server, "n1", { recipes, lease_s: 600 });

  function finish(claim) {
    const measure = (commit) =>
      commit ? Array.from({ length: claim.job.repeats }, () => runOf(commit)) : [];
    return agent.report(claim, {
      runs: measure(claim.job.commit),
      baseline_runs: measure(claim.job.baseline),
    });
  }

  test("a job that no agent can take says so, and is cancelled", () =>
    visit("/jobs", async (page) => {
      await shows(card(page, "Agents"), /None has registered/);
      await press(page, "Queue a job…");
      await page.getByRole("dialog").getByLabel("Suite").fill("smoke");
      await press(page, "Queue");
      await giveToken(page);
      await shows(card(page, "Progress"), /no agent.*none has registered/);
      await press(page, "Cancel the job");
      await shows(card(page, "Progress"), /cancelled/);
    }));

  test("an alert follows its bisection to the first bad commit", async () => {
    for (let i = 0; i < 8; i++) {
      await server.post(runOf(COMMITS[0]));
    }
    await agent.register();
    await server.post(runOf(COMMITS[8]));
    const bisection = async () => (await server.get("/api/alerts")).alerts[0]?.bisection;
    let claim = await agent.nextClaim();
    while ((await bisection())?.commits_left !== 4) {
      await finish(claim);
      claim = await agent.nextClaim();
    }
    await agent.beat({
      held: [{ lease: claim.lease, log: "<b>building</b> 内核\n" }],
    });

    await visit("/fleet", async (page) => {
      await shows(rowsOf(page, "Agents"), /n1 .*working 1 × NVIDIA H100 PCIe k job \d/);
      await follow(rowsOf(page, "Jobs"), String(claim.id));
      await press(page, "Give a token");
      await giveToken(page);
      await shows(card(page, "The end of its log"), /<b>building<\/b> 内核/);
      await follow(page, "alert 1");
      await shows(card(page, "Bisection"), /4 of 8 commits may be the first bad one/);
      await shows(rowsOf(page, "Steps"), /4 14141414 ✕ ?bad \+30\.0%/);

      await finish(claim);
      await waitFor(
        async () => {
          const next = await agent.claim();
          return next ? (await finish(next)) && false : (await bisection()).state === "found";
        },
        () => "the bisection",
      );
      await shows(card(page, "Bisection"), /The first bad commit is 13131313/);
      await shows(card(page, "What happened"), /12121212 → 13131313/);
    });
  });
});
