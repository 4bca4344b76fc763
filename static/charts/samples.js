/** One result's samples in the order that they were taken, which shows warm-up and throttling. */
import { useMemo } from "preact/hooks";
import { counted, formatQuantity, timeUnit } from "../lib/format.js";
import { html } from "../lib/html.js";
import { evenTicks, rangeOf } from "./axes.js";
import { seriesLook } from "./pen.js";
import { Legend, Plot } from "./plot.js";

/** @import { Result } from "../lib/types.js" */
/** @import { Spot } from "./pen.js" */
/** @import { Chart } from "./plot.js" */

const MEDIAN_LOOK = { colour: "text", width: 1, alpha: 0.6 };

/**
 * @param {Result} result
 * @returns {Chart<Spot>}
 */
function chartOf({ samples, unit, median }) {
  const { name, perS } = unit === "s" ? timeUnit(samples[0]) : { name: unit, perS: 1 };
  const marks = samples.map((sample, position) => ({ x: position + 1, y: sample * perS }));
  const x = { min: 0.5, max: samples.length + 0.5 };
  return {
    label: `Chart of ${counted(samples.length, "sample")}`,
    heightPx: 190,
    x: {
      ...x,
      label: "sample",
      hasNoGrid: true,
      ticks: (room) => evenTicks(x, room).filter(Number.isInteger),
    },
    y: {
      ...rangeOf(
        marks.map((mark) => mark.y),
        { margin: 0.15 },
      ),
      label: unit === "s" ? `time (${name})` : name,
    },
    marks,
    followsX: true,
    describe: (mark) =>
      html`Sample ${mark.x}: <strong>${formatQuantity(samples[mark.x - 1], unit)}</strong>`,
    draw(pen) {
      if (median !== null) {
        pen.line(
          [x.min, x.max].map((end) => ({ x: end, y: median * perS })),
          MEDIAN_LOOK,
        );
      }
      pen.dots(marks, seriesLook(0));
    },
  };
}

/** @param {{result: Result}} props with at least one sample */
export function SamplesChart({ result }) {
  const chart = useMemo(() => chartOf(result), [result]);
  const entries = [
    [counted(result.samples.length, "sample"), seriesLook(0)],
    result.median !== null && [`median ${formatQuantity(result.median, result.unit)}`, MEDIAN_LOOK],
  ];
  return html`<${Plot} chart=${chart} /><${Legend} entries=${entries} />`;
}
