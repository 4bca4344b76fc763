import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { after, before, describe, test } from "node:test";
import { chromium } from "playwright-core";
import { EXAMPLE, gemm } from "../support/documents.js";
import { serverForSuite } from "../support/server.js";

function findChromium() {
  const directories = process.env.PATH.split(delimiter);
  const paths = ["chromium", "chromium-browser", "google-chrome"].flatMap((name) =>
    directories.map((directory) => join(directory, name)),
  );
  return process.env.CHROMIUM ?? paths.find((path) => existsSync(path));
}

describe("the dashboard", () => {
  const server = serverForSuite();
  let browser;
  before(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: ["--disable-quic"] });
  });
  after(() => browser.close());

  /** Fails on any script error, and on any request that leaves the server. */
  async function visit(path, use, { expected = /^$/, ...options } = {}) {
    const page = await browser.newPage(options);
    const problems = [];
    page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
    page.on("pageerror", (error) => problems.push(error.message));
    page.on(
      "request",
      (request) => request.url().startsWith(server.url) || problems.push(request.url()),
    );
    await page.goto(server.url + path);
    await use(page);
    await page.close();
    assert.deepEqual(
      problems.filter((problem) => !expected.test(problem)),
      [],
    );
  }

  const card = (page, name) => page.getByRole("region", { name, exact: true }).innerText();
  const caseRows = (page) => page.getByRole("table", { name: "Cases" }).locator("tbody tr");

  test("an empty server says how to post a first result", () =>
    visit("/", async (page) => {
      assert.match(await page.locator("pre").innerText(), /gemmwatch run --suite smoke/);
    }));

  test("the run list leads to a comparison with its figures, and back", async () => {
    await server.post(EXAMPLE);
    await visit("/", async (page) => {
      const row = page.getByRole("row", { name: /bf16-worst30/ });
      assert.match(await row.innerText(), /ck\s+published[^]*360/);
      await row.getByRole("link", { name: "Compare" }).click();
      assert.match(await card(page, "Speedup"), /1\.257×[^]*60 pairs[^]*1 slower[^]*47 faster/);
      assert.match(await card(page, "Mean TFLOPS"), /fwd\s+280\.57\s+321\.68\s+\+14\.7%/);
      assert.match(await card(page, "Baseline"), /primus-turbo[^]*Credit/);
      assert.equal(await caseRows(page).count(), 120);
      await page.goBack();
      await page.getByRole("table", { name: "Runs" }).waitFor();
    });
  });

  test("a selector typed into the form changes the comparison and the URL", () =>
    visit("/compare?suite=bf16-worst30", async (page) => {
      await page.getByRole("textbox", { name: "Candidate" }).fill("impl:ck,config:compute_v3");
      await page.keyboard.press("Enter");
      await page.getByText("1.136×", { exact: true }).first().waitFor();
      assert.match(await card(page, "Mean TFLOPS"), /bwd\s+220\.25\s+275\.59/);
      assert.ok(page.url().endsWith("?suite=bf16-worst30&candidate=impl:ck,config:compute_v3"));
    }));

  test("the table sorts and filters, and a reload keeps both", () =>
    visit("/compare?suite=bf16-worst30", async (page) => {
      const sortedBy = (order) =>
        page.locator(`th[aria-sort=${order}]`, { hasText: "Speedup" }).waitFor();
      await page.getByRole("button", { name: "Speedup" }).click();
      await sortedBy("ascending");
      assert.match(await caseRows(page).first().innerText(), /^17\s[^]*0\.892×[^]*slower/);
      await page.getByRole("button", { name: "Speedup" }).click();
      await page.getByRole("searchbox").fill("mixtral m=1024 pass=fwd");
      await page.reload();
      await sortedBy("descending");
      assert.deepEqual(
        (await caseRows(page).allInnerTexts()).map((text) => parseInt(text)),
        [15, 26],
      );
    }));

  test("the chart draws a bar for each pair, and names the one pointed at", () =>
    visit("/compare?suite=bf16-worst30", async (page) => {
      await page
        .getByRole("img", { name: /60 speedups/ })
        .locator(".u-over")
        .hover({ position: { x: 8, y: 50 } });
      await page.locator("figcaption", { hasText: "0.892× slower · rank 17" }).waitFor();
      const barCount = await page.locator("canvas").evaluate((canvas) => {
        const { data, width } = canvas
          .getContext("2d")
          .getImageData(0, 0, canvas.width, canvas.height);
        const columns = new Set();
        for (let i = 0; i < data.length; i += 4) {
          if (data[i + 3] === 255 && data[i + 1] > data[i] + 60) {
            columns.add((i / 4) % width);
          }
        }
        return [...columns].filter((column) => !columns.has(column - 1)).length;
      });
      assert.equal(barCount, 47);
    }));

  test("two runs are picked from the list, and users' text stays text", async () => {
    const label = '<img src=x onerror="alert(1)">专家';
    const baseline = await server.post({
      suite: "<b>s</b>",
      results: [gemm(1, 100, { label }), gemm(2, 5)],
    });
    await server.post({ suite: "<b>s</b>", results: [gemm(1, 150, { label })] });
    await visit("/", async (page) => {
      await page.getByRole("combobox").selectOption("<b>s</b>");
      await page.getByRole("row", { name: /bf16-worst30/ }).waitFor({ state: "detached" });
      await page.getByRole("checkbox", { name: `Use run ${baseline} ` }).check();
      await page.getByRole("link", { name: `Compare with run:${baseline}` }).click();
      assert.match(await card(page, "Speedup"), /0\.667×[^]*1 missing[^]*Gate[^]*inconclusive/);
      assert.ok((await caseRows(page).first().innerText()).includes(label));
      assert.equal(await page.locator("main img, main b").count(), 0);
    });
  });

  test("a mistake shows the server's own message", () =>
    visit(
      "/compare?candidate=nonsense",
      async (page) => {
        assert.match(await page.getByRole("alert").innerText(), /"nonsense" is not field:value/);
      },
      { expected: /status of 400/ },
    ));

  test("a narrow dark screen does not scroll sideways", () =>
    visit(
      "/compare?suite=bf16-worst30",
      async (page) => {
        await page.locator("canvas").waitFor();
        assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 390);
      },
      { viewport: { width: 390, height: 800 }, colorScheme: "dark" },
    ));
});
