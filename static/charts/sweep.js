/** A collective against its size: time, bus bandwidth, or what the fit leaves unexplained. */
import { useMemo } from "preact/hooks";
import { Badge } from "../components/badge.js";
import {
  formatBandwidth,
  formatBytes,
  formatChange,
  formatRound,
  formatRoundTime,
  formatTime,
} from "../lib/format.js";
import { html } from "../lib/html.js";
import { powerTicks, rangeOf } from "./axes.js";
import { seriesLook } from "./pen.js";
import { Legend, Plot } from "./plot.js";

/** @import { Fit, FitPoint } from "../lib/hardware-types.js" */
/** @import { Target } from "../lib/types.js" */
/** @import { Axis } from "./axes.js" */
/** @import { Look, Spot } from "./pen.js" */
/** @import { Chart } from "./plot.js" */

/** @typedef {{name: string, fit: Fit, targetOf: (point: FitPoint) => Target}} Sweep */
/** @typedef {"time" | "bandwidth" | "residual"} Measure */
/** @typedef {Spot & {sweep: Sweep, point: FitPoint}} Mark */

const CURVE_STEPS = 32;

/** A kernel that does nothing would otherwise squash every true figure into a corner. */
const LINK_RATES_SHOWN = 10;

/** @type {Look} */
const FLAG_LOOK = { colour: "bad", shape: "cross", size: 4 };
const LINK_LOOK = { colour: "text", dash: [5, 4], width: 1, alpha: 0.7 };

/** @type {Record<Measure, (point: FitPoint) => number | null>} */
const VALUE_OF = {
  time: (point) => point.time_s,
  bandwidth: (point) => point.bus_bytes_per_s && point.bus_bytes_per_s / 1e9,
  residual: (point) => point.residual && 100 * point.residual,
};

/** @type {(fit: Fit, measure: Measure) => Spot[]} */
function curveOf({ regimes, points }, measure) {
  const known = points.find((point) => point.bytes > 0 && point.bus_bytes_per_s);
  const busFactor = known ? ((known.bus_bytes_per_s ?? 0) * known.time_s) / known.bytes : 0;
  return (measure === "residual" ? [] : regimes).flatMap((regime) =>
    Array.from({ length: CURVE_STEPS + 1 }, (_, step) => {
      const least = Math.max(regime.min_bytes, 1);
      const x = least * (regime.max_bytes / least) ** (step / CURVE_STEPS);
      const timeS = regime.latency_s + regime.s_per_byte * x;
      return { x, y: measure === "time" ? timeS : (busFactor * x) / timeS / 1e9 };
    }).filter((spot) => spot.y > 0),
  );
}

/** @type {(measure: Measure, values: number[]) => Axis} */
function valueAxis(measure, values) {
  if (measure === "residual") {
    const reach = 1.2 * Math.max(5, ...values.map(Math.abs));
    return { min: -reach, max: reach, label: "measured less fitted (%)" };
  }
  const range = rangeOf(values, { isLog: true, margin: 0.08 });
  if (measure === "bandwidth") {
    return { ...range, label: "bus bandwidth (GB/s)" };
  }
  return { ...range, label: "time", format: formatRoundTime };
}

/** @param {Mark} mark */
const describe = ({ sweep, point }) => html`
  <p><strong>${formatBytes(point.bytes)}</strong> ${point.flag && html`<${Badge} word=${point.flag} />`}</p>
  <p>${formatTime(point.time_s)} · ${formatBandwidth(point.bus_bytes_per_s)} on the bus</p>
  ${point.residual !== null && html`<p class="quiet">${formatChange(100 * point.residual)} from the fit's ${formatTime(point.fitted_s)}</p>`}
  <p class="quiet">${sweep.name}</p>
`;

/**
 * @param {Sweep[]} sweeps
 * @param {Measure} measure
 * @param {number[]} linkRates in GB/s
 * @returns {Chart<Mark> | null}
 */
function chartOf(sweeps, measure, linkRates) {
  const ceiling = linkRates.length > 0 ? LINK_RATES_SHOWN * Math.max(...linkRates) : Infinity;
  const marksBySweep = sweeps.map((sweep) =>
    sweep.fit.points.flatMap((point) => {
      const y = VALUE_OF[measure](point);
      const fits = point.bytes > 0 && y !== null && (y > 0 || measure === "residual");
      return fits ? [{ x: point.bytes, y: Math.min(y, ceiling), sweep, point }] : [];
    }),
  );
  const marks = marksBySweep.flat();
  if (marks.length === 0) {
    return null;
  }
  const x = rangeOf(
    marks.map((mark) => mark.x),
    { isLog: true, margin: 0.04 },
  );
  /** @param {number} y */
  const across = (y) => [x.min, x.max].map((end) => ({ x: end, y }));
  return {
    label: `Chart of ${measure} against size`,
    heightPx: measure === "residual" ? 220 : 290,
    x: { ...x, label: "size", ticks: (room) => powerTicks(x, room + 1, 2), format: formatBytes },
    y: valueAxis(measure, [...marks.map((mark) => mark.y), ...linkRates]),
    marks,
    describe,
    targetOf: ({ sweep, point }) => sweep.targetOf(point),
    draw(pen) {
      for (const rate of linkRates) {
        pen.line(across(rate), LINK_LOOK);
        pen.text(
          `link ${formatRound(rate)} GB/s`,
          { x: x.min, y: rate },
          { colour: "quiet", dx: 6, dy: 10 },
        );
      }
      if (measure === "residual") {
        pen.line(across(0), { colour: "neutral", width: 1 });
      }
      for (const [position, own] of [...marksBySweep.entries()].reverse()) {
        const look = seriesLook(position);
        pen.line(curveOf(sweeps[position].fit, measure), { ...look, alpha: 0.7 });
        pen.dots(
          own.filter((mark) => !mark.point.flag),
          { ...look, size: 3.2 },
        );
        pen.dots(
          own.filter((mark) => mark.point.flag),
          FLAG_LOOK,
        );
      }
    },
  };
}

/** @param {{sweeps: Sweep[], measure: Measure}} props */
export function SweepChart({ sweeps, measure }) {
  const links =
    measure === "bandwidth" ? sweeps.map(({ fit }) => (fit.link_bytes_per_s ?? 0) / 1e9) : [];
  const linkRates = [...new Set(links)].filter(Boolean);
  const chart = useMemo(() => chartOf(sweeps, measure, linkRates), [sweeps, measure]);
  if (!chart) {
    return html`<p class="quiet">This takes the sweep's sizes and ranks.</p>`;
  }
  const isCut = chart.marks.some(({ y, point }) => y !== VALUE_OF[measure](point));
  const entries = [
    ...sweeps.map(
      ({ name, fit }, position) =>
        fit.points.some(({ flag }) => !flag) && [name, seriesLook(position)],
    ),
    measure !== "residual" &&
      sweeps.some(({ fit }) => fit.regimes.length > 0) && ["fit", { colour: "series-0" }],
    linkRates.length > 0 && ["the link, one way", LINK_LOOK],
    chart.marks.some(({ point }) => point.flag) && [
      `flagged, not fitted${isCut ? "; the top ones are off the scale" : ""}`,
      FLAG_LOOK,
    ],
  ];
  return html`<${Plot} chart=${chart} /><${Legend} entries=${entries} />`;
}
