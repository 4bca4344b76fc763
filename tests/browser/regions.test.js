import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { browserForSuite, card, follow, giveToken, press, shows } from "../support/browser.js";
import { serverForSuite } from "../support/server.js";
import { SLOW_CORNER, sweep } from "../support/sweep.js";

describe("regions on the comparison page", () => {
  const server = serverForSuite();
  const visit = browserForSuite(server);
  before(async () => {
    await server.post({ suite: "sweep", impl: "old", results: sweep(1) });
    await server.post({ suite: "sweep", impl: "new", results: sweep(2, SLOW_CORNER) });
  });

  test("a region filters the table, shows its worst cases and is saved as a suite", () =>
    visit("/compare?baseline=impl:old&candidate=impl:new", async (page) => {
      await shows(
        card(page, "Regions"),
        /\d+% slower.*fp8 with m ≥ 512 and k not a multiple of 64 \(60 cases\)/,
      );
      await follow(card(page, "Regions"), "fp8 with m");
      await page.getByText("60 of 720 rows").waitFor();
      await shows(card(page, "Regions"), /slower gemm .*m=\d+/);

      await press(page, "Save the region as a suite…");
      await page.getByLabel("Name", { exact: true }).fill("corner");
      await press(page, "Save");
      await giveToken(page);
      await shows(card(page, "Regions"), /Saved 60 cases as corner/);
      assert.equal((await server.get("/api/suites/corner")).cases.length, 60);
    }));
});
