import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { AWKWARD, fillAwkwardly } from "../support/awkward.js";
import { browserForSuite } from "../support/browser.js";
import { serverForSuite } from "../support/server.js";

describe("users' text in the dashboard", () => {
  const server = serverForSuite();
  const visit = browserForSuite(server);

  test("is shown on every page, and never becomes an element", async () => {
    const { runId, jobId } = await fillAwkwardly(server, AWKWARD);
    const text = encodeURIComponent(AWKWARD);
    const paths = [
      ...[
        "",
        "runs",
        `runs/${runId}`,
        "alerts?state=acknowledged",
        "alerts/1",
        "jobs",
        `jobs/${jobId}`,
        "devices",
        "devices/odd",
      ],
      `compare?candidate=run:${runId}`,
      `history?select=run:${runId}&by=node`,
      `collectives?run=${runId}`,
      `roofline?run=${runId}`,
      `workload?candidate=run:${runId}`,
      `fleet?device=${text}&days=36500`,
    ];
    async function readEach(page) {
      for (const path of paths) {
        await page.goto(`${server.url}/${path}`);
        await page.locator("main", { hasText: "<img src=x id=leak>" }).waitFor();
        await page.locator(".loading").first().waitFor({ state: "detached" });
        assert.equal(await page.locator("#leak").count(), 0, path);
      }
    }

    // No selector can name a parameter with a comma in its name, so that case's history is refused.
    await visit("/", readEach, { expected: /status of 400/ });
  });
});
