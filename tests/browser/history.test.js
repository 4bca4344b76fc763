import assert from "node:assert/strict";
import { before, describe, test } from "node:test";
import { waitAt } from "../support/agent-protocol.js";
import {
  browserForSuite,
  card,
  choose,
  follow,
  giveToken,
  press,
  rowsOf,
  shows,
  stepThrough,
} from "../support/browser.js";
import { onDay } from "../support/documents.js";
import { postHistory, postRegression } from "../support/histories.js";
import { waitFor } from "../support/programs.js";
import { Project, slower } from "../support/project.js";
import { serverForSuite } from "../support/server.js";

const CASE_PAGE = "/history?suite=s&select=impl:mine,m:200";

describe("from the overview to a regression's samples", () => {
  const server = serverForSuite();
  const visit = browserForSuite(server);
  let ids;
  before(async () => {
    ids = await postRegression(server, "s");
    await postHistory(
      server,
      10,
      (m, day) => (day === 10 ? 3 * m : 2 * m),
      () => ({ suite: "s", impl: "theirs", device: "X1" }),
    );
    await waitFor(
      async () => (await server.get("/api/alerts")).alerts.length > 0,
      () => "the alert",
    );
  });

  test("the overview has each place's gate, trend and alerts", () =>
    visit("/", async (page) => {
      await shows(
        rowsOf(page, "Suites").first(),
        /s mine ≈ ?simulated X1 ✓ ?pass 3 same 1\.002× ● ?1 alert/,
      );
      await shows(rowsOf(page, "Suites").last(), /theirs .*inconclusive ▼ ?3 slower 0\.668×/);
      await shows(card(page, "Passing"), /^Passing 1 of 2$/);
      await shows(rowsOf(page, "Alerts"), /open gemm m=200 .* 25\.\d% .* 20202020 → 21212121/);
      await follow(page, "3 slower");
      await shows(card(page, "Speedup"), /0\.668×/);
      await page.goBack();
      await follow(page, "History of 30 runs");
      await shows(card(page, "Last step"), /7\.7% slower/);
    }));

  test("a suite's history leads to the case that moved, and on to the runs on either side", () =>
    visit("/history?suite=s", async (page) => {
      await shows(page.locator(".subject"), /Index of 3 cases s · mine on X1 · n1 ≈ ?simulated/);
      await shows(rowsOf(page, "Cases").first(), /layer-200 .*25\.0% slower 2026-01-21/);
      await follow(rowsOf(page, "Cases").first(), "m=200");
      await shows(card(page, "Level"), /250\.0 µs 1\.60 TFLOPS over 10 runs/);
      await shows(card(page, "Noise"), /−1\.2% to \+1\.2%/);
      await shows(
        rowsOf(page, "Changes"),
        /01-21 .*25\.0% slower 200\.0 µs → 250\.0 µs .*\| .*01-08 .*driver: 1\.0 → 2\.0/,
      );
      await follow(card(page, "Last step"), "20202020 → 21212121");
      await shows(rowsOf(page, "Cases").nth(1), /m=200 .* 199\.6 µs .* 250\.0 µs .*slower/);
    }));

  test("an alert leads to the comparison of its two commits, in its own place", () =>
    visit("/alerts", async (page) => {
      await follow(rowsOf(page, "Alerts"), "20202020 → 21212121");
      await shows(rowsOf(page, "Cases").nth(1), /m=200 .* 199\.6 µs .* 250\.0 µs .*slower/);
      assert.equal(
        new URL(page.url()).searchParams.get("candidate"),
        `suite:s,impl:mine,device:X1,node:n1,commit:${"21".repeat(20)}`,
      );
    }));

  test("a point leads to its run's samples", () =>
    visit(CASE_PAGE, async (page) => {
      await shows(
        await stepThrough(page, /History of 30/, ["End"]),
        new RegExp(`249\\.5 µs.*run ${ids[30]} `),
      );
      await page.keyboard.press("Enter");
      await shows(card(page, "Samples"), /3 samples median 249\.5 µs/);
      await shows(await stepThrough(page, /3 samples/, ["End"]), /Sample 3: 254\.5 µs/);
      await shows(card(page, "Environment"), /driver 2\.0/);
      await shows(rowsOf(page, "Results"), /^layer-200 [^|]*$/);
    }));

  test("a zoom is dragged or pressed, is in the URL, and is undone by going back", () =>
    visit(CASE_PAGE, async (page) => {
      const area = page.locator(".u-over");
      await area.hover({ position: { x: 2, y: 40 } });
      const { x, y, width } = await area.boundingBox();
      await page.mouse.down();
      await page.mouse.move(x + width / 3, y + 40, { steps: 4 });
      await page.mouse.up();
      await card(page, "10 runs in view").waitFor();
      assert.ok(page.url().endsWith(`&to=${ids[10]}`), page.url());
      await press(page, "Later");
      await page.reload();
      await shows(rowsOf(page, "Runs").first(), new RegExp(`^${ids[15]} `));
      await page.goBack();
      await page.goBack();
      await card(page, "30 runs in view").waitFor();
    }));

  test("implementations are overlaid", () =>
    visit(CASE_PAGE, async (page) => {
      await choose(page, "Overlay", "impl");
      await shows(
        page.getByRole("list", { name: "Legend" }),
        /^mine \(simulated\) theirs \(simulated\) level of mine/,
      );
      await shows(
        await stepThrough(page, /History of 40/, ["Home", "ArrowRight"]),
        /400\.0 µs.*theirs/,
      );
    }));

  test("an alert shows its evidence, and is triaged with a token", () =>
    visit("/alerts", async (page) => {
      await follow(page, "gemm m=200");
      await shows(rowsOf(page, "Cases"), /layer-200 .* 200\.0 µs 250\.\d µs 25\.\d%/);
      await page.getByRole("group", { name: /History of 30/ }).waitFor();
      await page.getByLabel("Note").fill("safer rounding");
      await press(page, "Mark as expected");
      await press(page, "Cancel");
      await shows(page.getByRole("alert"), /Nothing was changed/);
      await press(page, "Mark as expected");
      await giveToken(page);
      await shows(card(page, "What happened"), /expected/);

      await follow(page, "Alerts");
      await shows(rowsOf(page, "Alerts"), /expected .*safer rounding/);
      await follow(page, "Open");
      await page.getByText("No open alerts").waitFor();
    }));
});

describe("an alert where the environment changed with the commit", () => {
  const server = serverForSuite();
  const visit = browserForSuite(server);

  test("leads to its two runs, since the good commit may have been measured again", async () => {
    const project = new Project(server, "driver", { caseCount: 3 });
    const updated = { ...slower(1.3), env: { driver: "2" } };
    await project.advance(20, { env: { driver: "1" } });
    await project.advance(2, updated);
    await waitAt(server, "/api/alerts", ({ alerts }) => alerts.length > 0);
    await project.measure(20, updated);
    await project.measure(20, updated);
    await visit("/alerts/1", async (page) => {
      await follow(page, /^c020.* → c021/);
      await shows(card(page, "Speedup"), /0\.7\d\d×/);
    });
  });
});

describe("a figure that is better when it is higher", () => {
  const server = serverForSuite();
  const visit = browserForSuite(server);

  test("its fall is a rise in the overview's trend, where up is slower", async () => {
    const rate = { op: "train", metric: "throughput", unit: "tokens/s", better: "higher" };
    await server.post({ time: onDay(1), results: [{ ...rate, value: 100 }] });
    await server.post({ time: onDay(2), results: [{ ...rate, value: 50 }] });
    await visit("/", async (page) => {
      const points = await page.locator(".sparkline polyline").getAttribute("points");
      const [firstDepth, lastDepth] = points.split(" ").map((point) => Number(point.split(",")[1]));
      assert.ok(lastDepth < firstDepth, points);
    });
  });
});
