/** Each case's speedup as a bar from 1×, on a log axis so that half and double look alike. */
import { useMemo } from "preact/hooks";
import { Badge } from "../components/badge.js";
import { counted, describeCase, formatSpeedup, formatValue } from "../lib/format.js";
import { html } from "../lib/html.js";
import { evenTicks } from "./axes.js";
import { Legend, Plot } from "./plot.js";

/** @import { Charts, Row, Target } from "../lib/types.js" */
/** @import { Chart } from "./plot.js" */

/** @typedef {{x: number, y: number, row: Row}} Bar */

const VERDICT_COLOURS = { slower: "bad", same: "neutral", faster: "good" };
const BOUND_LOOK = { colour: "neutral", alpha: 0.22, isArea: true };

/**
 * Round speedups within a range, far enough apart to label.
 * @param {number} min
 * @param {number} max
 * @param {number} room
 */
function ticksWithin(min, max, room) {
  const ratios = [2, 10, 1.5, 5, 1.2, 1.1, 3, 1.05, 1.02, 1.01, 20, 50, 100, 1e3, 1e4, 1e6];
  const fractions = [0.5, 0.1, 0.8, 0.9, 0.7, 0.95, 0.98, 0.99, 0.3, 0.2, 0.05, 0.01, 1e-3, 1e-6];
  const ticks = [1];
  for (const tick of [...ratios, ...fractions]) {
    const gap = Math.log(max / min) / (room + 3);
    if (
      tick >= min &&
      tick <= max &&
      ticks.every((other) => Math.abs(Math.log(other / tick)) > gap)
    ) {
      ticks.push(tick);
    }
  }
  return ticks.sort((left, right) => left - right);
}

/** @param {Row} row */
const boundOf = (row) => 1 + (row.smallest_change ?? 0);

/** @param {Row} row */
export const describeRow = (row) => html`
  <p><strong>${formatSpeedup(row.speedup)}</strong> <${Badge} word=${row.verdict} /></p>
  <p>${row.label}</p>
  <p class="quiet">${describeCase(row)}</p>
  <p class="quiet">${formatValue(row.baseline)} → ${formatValue(row.candidate)}</p>
`;

/**
 * @param {Charts["bars"]} given from the worst; of many pairs, some at even steps
 * @param {(row: Row) => Target | undefined} targetOf
 * @returns {Chart<Bar>}
 */
function chartOf(given, targetOf) {
  const bars = given.map(({ position, row }) => ({ x: position, y: row.speedup ?? 1, row }));
  const count = bars[bars.length - 1].x;
  const width = count / bars.length;
  const margin = Math.max(boundOf(bars[bars.length >> 1].row), 1.015) ** 1.5;
  const min = Math.min(bars[0].y ** 1.1, 1 / margin);
  const max = Math.max(bars[bars.length - 1].y ** 1.1, margin);
  const spare = Math.max(12 - count, 0) / 2 + 0.6 * width;
  const x = { min: 1 - spare, max: count + spare };
  return {
    label: `Bar chart of ${counted(count, "speedup")}`,
    heightPx: 280,
    x: {
      ...x,
      label: "cases, from the worst to the best",
      hasNoGrid: true,
      ticks: (room) =>
        evenTicks(x, room).filter((tick) => Number.isInteger(tick) && tick >= 1 && tick <= count),
    },
    y: {
      min,
      max,
      isLog: true,
      label: "speedup over the baseline",
      ticks: (room) => ticksWithin(min, max, room),
      format: (tick) => `${tick}×`,
    },
    marks: bars,
    followsX: true,
    describe: ({ row }) => describeRow(row),
    targetOf: ({ row }) => targetOf(row),
    draw(pen) {
      /** @type {(bar: Bar, half: number, y: number) => [import("./pen.js").Spot, import("./pen.js").Spot]} */
      const box = (bar, half, y) => [
        { x: bar.x - half, y: 1 },
        { x: bar.x + half, y },
      ];
      pen.boxes(
        bars.map((bar) => box(bar, width / 2, 1 / boundOf(bar.row))),
        BOUND_LOOK,
      );
      for (const [verdict, colour] of Object.entries(VERDICT_COLOURS)) {
        const own = bars.filter((bar) => bar.row.verdict === verdict);
        pen.boxes(
          own.map((bar) => box(bar, width * (bars.length > 150 ? 0.5 : 0.36), bar.y)),
          { colour },
        );
      }
    },
  };
}

/** @param {{bars: Charts["bars"], targetOf: (row: Row) => Target | undefined}} props */
export function SpeedupChart({ bars, targetOf }) {
  const chart = useMemo(() => chartOf(bars, targetOf), [bars, targetOf]);
  const entries = [
    ["slower", { colour: "bad", shape: "wedge" }],
    ["same", { colour: "neutral", shape: "square" }],
    ["faster", { colour: "good", shape: "triangle" }],
    ["how much slower a case may be before it counts", BOUND_LOOK],
  ];
  return html`<${Plot} chart=${chart} /><${Legend} entries=${entries} />`;
}
