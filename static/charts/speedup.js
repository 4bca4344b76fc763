/** Each case's speedup as a bar from 1×, on a log axis so that half and double look alike. */
import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { describeCase, formatSpeedup, passOf } from "../lib/format.js";
import { html } from "../lib/html.js";

/** @import { Row } from "../lib/types.js" */

const HEIGHT_PX = 240;
const VERDICT_COLOURS = { slower: "--bad", same: "--neutral", faster: "--good" };

/** @param {string} name */
const cssColour = (name) => getComputedStyle(document.documentElement).getPropertyValue(name);

/**
 * Round speedups within a range of log2 values, far enough apart to label.
 * @param {number} low
 * @param {number} high
 */
function ticksWithin(low, high) {
  const ratios = [1.01, 1.02, 1.05, 1.1, 1.2, 1.5, 2, 3, 5, 10, 20, 50, 100, 1e3, 1e4, 1e6];
  const fractions = [0.99, 0.98, 0.95, 0.9, 0.8, 0.7, 0.5, 0.3, 0.2, 0.1, 0.05, 0.01, 1e-3, 1e-6];
  const ticks = [0];
  for (const tick of [...ratios, ...fractions].map(Math.log2)) {
    const hasRoom = ticks.every((other) => Math.abs(other - tick) > (high - low) / 8);
    if (tick >= low && tick <= high && hasRoom) {
      ticks.push(tick);
    }
  }
  return ticks.sort((left, right) => left - right);
}

/** @param {Row} row */
const boundOf = (row) => Math.log2(1 + (row.smallest_change ?? 0));

/**
 * @param {Row[]} rows
 * @returns {(plot: uPlot) => void}
 */
const drawBounds = (rows) => (plot) => {
  plot.ctx.fillStyle = cssColour("--band");
  rows.forEach((row, position) => {
    const [left, right] = [-0.5, 0.5].map((side) =>
      Math.round(plot.valToPos(position + side, "x", true)),
    );
    const [top, bottom] = [0, -boundOf(row)].map((value) => plot.valToPos(value, "y", true));
    plot.ctx.fillRect(
      left,
      top,
      right - left,
      Math.min(bottom, plot.bbox.top + plot.bbox.height) - top,
    );
  });
};

/**
 * @param {HTMLElement} host
 * @param {Row[]} rows
 * @param {(position: number | null) => void} onPoint
 */
function createPlot(host, rows, onPoint) {
  const values = rows.map((row) => Math.log2(row.speedup ?? 1));
  const margin = 1.5 * Math.max(boundOf(rows[rows.length >> 1]), 0.015);
  const low = Math.min(values[0] * 1.1, -margin);
  const high = Math.max(values[values.length - 1] * 1.1, margin);
  const text = {
    stroke: cssColour("--quiet"),
    font: "12px system-ui",
    labelFont: "12px system-ui",
  };

  /** @type {uPlot.Options} */
  const options = {
    width: host.clientWidth,
    height: HEIGHT_PX,
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false } },
    scales: { x: { time: false, range: [-0.6, rows.length - 0.4] }, y: { range: [low, high] } },
    axes: [
      { show: false },
      {
        ...text,
        label: "baseline time ÷ candidate time",
        grid: { stroke: cssColour("--line"), width: 1 },
        ticks: { show: false },
        splits: () => ticksWithin(low, high),
        values: (_plot, ticks) => ticks.map((tick) => `${Number((2 ** tick).toPrecision(3))}×`),
      },
    ],
    series: [
      {},
      ...Object.values(VERDICT_COLOURS).map((colour) => ({
        paths: uPlot.paths.bars?.({ size: [0.75, 40, 1] }),
        fill: cssColour(colour),
        width: 0,
        points: { show: false },
      })),
    ],
    hooks: {
      drawClear: [drawBounds(rows)],
      setCursor: [(plot) => onPoint(plot.cursor.idx ?? null)],
    },
  };

  // Zero, not null, elsewhere: uPlot sizes bars by the gaps between those that are present.
  const byVerdict = Object.keys(VERDICT_COLOURS).map((verdict) =>
    rows.map((row, position) => (row.verdict === verdict ? values[position] : 0)),
  );
  return new uPlot(options, [rows.map((_row, position) => position), ...byVerdict], host);
}

/** @param {{rows: Row[]}} props */
export function SpeedupChart({ rows }) {
  const host = useRef(/** @type {HTMLElement | null} */ (null));
  const [pointed, setPointed] = useState(/** @type {number | null} */ (null));
  const paired = useMemo(
    () =>
      rows
        .filter((row) => row.counted && row.speedup !== null)
        .sort((left, right) => (left.speedup ?? 1) - (right.speedup ?? 1)),
    [rows],
  );

  useEffect(() => {
    const element = host.current;
    if (!element) {
      return undefined;
    }
    let plot = createPlot(element, paired, setPointed);
    const observer = new ResizeObserver(() =>
      plot.setSize({ width: element.clientWidth, height: HEIGHT_PX }),
    );
    observer.observe(element);

    // A canvas does not follow CSS, so a change of theme means drawing it again.
    const theme = matchMedia("(prefers-color-scheme: dark)");
    theme.onchange = () => {
      plot.destroy();
      plot = createPlot(element, paired, setPointed);
    };
    return () => {
      theme.onchange = null;
      observer.disconnect();
      plot.destroy();
    };
  }, [paired]);

  if (paired.length === 0) {
    return null;
  }
  const row = pointed === null ? undefined : paired[pointed];
  return html`
    <figure class="card">
      <h2>Speedup of each case, worst to best</h2>
      <div ref=${host} class="plot" role="img"
        aria-label="Bar chart of ${paired.length} speedups; the table below has the same figures"></div>
      <figcaption class="quiet">
        ${
          row
            ? html`<strong>${formatSpeedup(row.speedup)} ${row.verdict}</strong> · rank ${row.rank}${" "}
              ${row.label} · ${describeCase(row)} ${passOf(row)}`
            : "Above 1× is faster. The shading is how much slower each case may be before it counts. Point at a bar to see its case."
        }
      </figcaption>
    </figure>
  `;
}
