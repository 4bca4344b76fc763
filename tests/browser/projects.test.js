import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { ScriptedAgent, submitJob } from "../support/agent-protocol.js";
import { browserForSuite, choose, follow, giveToken, press, shows } from "../support/browser.js";
import { gemm } from "../support/documents.js";
import { TOKEN } from "../support/programs.js";
import { Server, addProject, serverForSuite } from "../support/server.js";

describe("projects in a browser", () => {
  const server = serverForSuite();
  const visit = browserForSuite(server);
  const expected = /status of 40[14]/;
  const teams = {};

  test("a server with one team does not mention them, and asks for a token to show a log", async () => {
    const { id } = await submitJob(server, { suite: "smoke" });
    const agent = await new ScriptedAgent(server, "n1").register();
    await agent.beat({ held: [{ lease: (await agent.nextClaim()).lease, log: "building\n" }] });
    await visit(`/jobs/${id}`, async (page) => {
      await shows(page.locator("main"), /reading it needs a token/);
      await press(page, "Give a token");
      await giveToken(page);
      await shows(page.locator("main pre"), /building/);
      assert.doesNotMatch(await page.locator("body").innerHTML(), /project/i);
    });
  });

  describe("with two private ones", () => {
    before(async () => {
      for (const name of ["alpha", "beta"]) {
        teams[name] = await addProject(server, name);
        const run = {
          key: "k",
          suite: "kernels",
          device: `chip-of-${name}`,
          results: [gemm(1, 5)],
        };
        teams[name].runId = await teams[name].post(run);
      }
    });

    test("a shared link asks for a token, and every link and write stays in the project", async () => {
      const extra = await teams.alpha.post({ suite: "doomed", results: [gemm(1, 1)] });
      const use = async (page) => {
        await shows(page.locator("main"), /project alpha needs a token/);
        await giveToken(page, teams.alpha.token);
        await shows(page.locator("main"), /chip-of-alpha/);
        for (const link of await page.getByRole("link").all()) {
          assert.match(await link.getAttribute("href"), /[?&]project=alpha$/);
        }
        await follow(page, `${extra}`);
        await press(page, "Delete…");
        await press(page, `Delete run ${extra}`);
        await page.waitForURL("**/runs?project=alpha");

        await page.goto(`${server.url}/runs`);
        await page.waitForURL("**/runs?project=alpha");
        await page.goto(`${server.url}/runs?project=beta`);
        await shows(page.locator("main"), /cannot reach a project named beta You can open alpha/);
      };
      await visit("/runs?project=alpha", use, { expected });
      assert.equal((await teams.alpha.get("/api/runs")).runs.length, 1);
    });

    test("whoever reaches both switches between them", async () => {
      const use = async (page) => {
        await giveToken(page, TOKEN);
        await shows(page.locator("main"), /chip-of-beta/);
        await choose(page, "Project", "alpha");
        await page.waitForURL("**/?project=alpha");
        await shows(page.locator("main"), /chip-of-alpha/);
        assert.doesNotMatch(await page.locator("main").innerText(), /beta/);
      };
      await visit("/?project=beta", use, { expected });
    });

    test("someone whom a proxy has signed in writes with no token", async () => {
      const secret = "a secret between the two";
      const behind = await new Server().start({
        database: server.databaseUrl(),
        args: ["--trusted-proxy", "127.0.0.1"],
        env: { GEMMWATCH_ADMIN_TOKEN: TOKEN, GEMMWATCH_PROXY_SECRET: secret },
      });
      await teams.beta.request("PUT", "/api/members/ada", { scope: "admin" });
      const extraHTTPHeaders = { "X-Forwarded-User": "ada", "Gemmwatch-Proxy-Secret": secret };
      const use = async (page) => {
        await shows(page.getByRole("banner"), /ada/);
        await press(page, "Delete…");
        await press(page, `Delete run ${teams.beta.runId}`);
        await page.waitForURL("**/runs?project=beta");
      };
      await visit(`/runs/${teams.beta.runId}?project=beta`, use, { at: behind, extraHTTPHeaders });
      await behind.stop();
      assert.deepEqual((await teams.beta.get("/api/runs")).runs, []);
    });
  });
});
