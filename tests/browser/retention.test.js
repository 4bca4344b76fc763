import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { browserForSuite, rowsOf, shows } from "../support/browser.js";
import { gemm } from "../support/documents.js";
import { serverForSuite } from "../support/server.js";

describe("a run whose samples were dropped", () => {
  const server = serverForSuite();
  const visit = browserForSuite(server);

  test("its page says so, and gives their count and spread", async () => {
    const reduced = gemm(1, 200, { dropped_samples: { count: 20, deviation: 4 } });
    const id = await server.post({ results: [reduced, gemm(2, 300)] });
    await visit(`/runs/${id}`, async (page) => {
      await shows(rowsOf(page, "Results").first(), /200\.0 µs .* 20, dropped ± 4\.000 µs/);
      await page.getByText("The samples of 1 result were dropped").waitFor();
      assert.equal(await page.getByRole("link", { name: /Show \d+ samples/ }).count(), 0);
    });
  });
});
