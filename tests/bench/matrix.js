/**
 * The matrix at 1,024 nodes beside 64, in the HTML report, which runs the Fleet page's code.
 * Times are the CPU time of the page's main thread. With a folder as its argument, it keeps the reports.
 */
import { appendFileSync, mkdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { launchChromium } from "../support/browser.js";
import { pairRun, pairsInRounds } from "../support/pair-runs.js";
import { gemmwatch, scratchDirectory } from "../support/programs.js";
import { median } from "./measure.js";

const REPEATS = 5;
const RUNS_PER_FILE = 20_000;
const FLEETS = [
  { name: "64 nodes, all pairs", count: 64, rounds: 63 },
  { name: "1,024 nodes, 8 rounds", count: 1024, rounds: 8 },
  { name: "1,024 nodes, all pairs", count: 1024, rounds: 1023 },
];

/** One pair is slow. */
async function writeReport(path, { count, rounds }) {
  const folder = scratchDirectory();
  const pairs = pairsInRounds(count, rounds);
  for (let first = 0; first < pairs.length; first += RUNS_PER_FILE) {
    const lines = pairs.slice(first, first + RUNS_PER_FILE).map((pair, offset) => {
      const nodes = pair.map((node) => `gpu${String(node).padStart(4, "0")}`);
      return pairRun(nodes, first + offset === 777 ? 3 : 1 + (offset % 7) / 1000);
    });
    appendFileSync(join(folder, `${first}.jsonl`), lines.join("\n"));
  }
  writeFileSync(path, (await gemmwatch(["fleet", folder, "--format", "html"])).stdout);
}

async function measure(browser, path) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  let spentS = 0;
  async function cpuMs(action) {
    await action;
    await page.evaluate(() => new Promise((done) => requestAnimationFrame(() => setTimeout(done))));
    const { metrics } = await session.send("Performance.getMetrics");
    const beforeS = spentS;
    spentS = metrics.find(({ name }) => name === "TaskDuration").value;
    return 1000 * (spentS - beforeS);
  }
  const load = await cpuMs(page.goto(pathToFileURL(path).href));
  await cpuMs(page.focus(".matrix"));
  const move = await cpuMs(page.keyboard.press("ArrowRight"));
  const open = await cpuMs(page.keyboard.press("Enter"));
  await cpuMs(page.focus(".sweeps button:last-child"));
  const sweep = await cpuMs(page.keyboard.press("Enter"));
  await page.close();
  return { load, move, open, sweep };
}

const folder = process.argv[2] ?? scratchDirectory();
mkdirSync(folder, { recursive: true });
const browser = await launchChromium();
for (const fleet of FLEETS) {
  const path = join(folder, `${fleet.count}-${fleet.rounds}.html`);
  await writeReport(path, fleet);
  const times = [];
  while (times.length < REPEATS) {
    times.push(await measure(browser, path));
  }
  const figures = Object.keys(times[0]).map(
    (step) => `${step} ${median(times.map((each) => each[step])).toFixed(0)} ms`,
  );
  console.log(`${fleet.name}: ${(statSync(path).size / 1e6).toFixed(1)} MB, ${figures.join(", ")}`);
}
await browser.close();
