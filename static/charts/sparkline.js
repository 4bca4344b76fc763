/** Charts the size of a word. */
import { html } from "../lib/html.js";
import { rangeOf } from "./axes.js";

const WIDTH_PX = 120;
const HEIGHT_PX = 20;
const SAMPLES_DRAWN = 40;

/** The least range drawn, as a share of the level, so that quiet figures look quiet. */
const SPAN_MIN = 0.1;

/**
 * From 0 for the least value to 1 for the greatest.
 * @param {number[]} values
 * @returns {(value: number) => number}
 */
function scaleOf(values) {
  const { min, max } = rangeOf(values, { margin: 1e-9 });
  const middle = (min + max) / 2;
  const span = Math.max(max - min, Math.abs(middle) * SPAN_MIN);
  return (value) => 0.5 + (value - middle) / span;
}

/** @param {{values: number[], label: string}} props */
export function Sparkline({ values, label }) {
  if (values.length < 2) {
    return null;
  }
  const scale = scaleOf(values);
  const points = values.map((value, position) => [
    3 + (position / (values.length - 1)) * (WIDTH_PX - 6),
    3 + (1 - scale(value)) * (HEIGHT_PX - 6),
  ]);
  const [x, y] = points[points.length - 1];
  return html`
    <svg class="sparkline" width=${WIDTH_PX} height=${HEIGHT_PX} role="img" aria-label=${label}>
      <polyline points=${points.join(" ")} />
      <circle cx=${x} cy=${y} r="2.2" />
    </svg>
  `;
}

/**
 * A tick for each sample, from the least at the left to the greatest.
 * @param {{values: number[]}} props
 */
export function Strip({ values }) {
  const scale = scaleOf(values);
  const stride = Math.ceil(values.length / SAMPLES_DRAWN);
  const ticks = values
    .filter((_value, position) => position % stride === 0)
    .map((value) => `M${(2 + scale(value) * (WIDTH_PX - 4)).toFixed(1)} 4v12`);
  return html`
    <svg class="sparkline" width=${WIDTH_PX} height=${HEIGHT_PX} aria-hidden="true">
      <path d=${ticks.join("")} />
    </svg>
  `;
}

/** @param {{share: number, text: string}} props */
export function Meter({ share, text }) {
  const width = `${100 * Math.min(Math.max(share, 0), 1)}%`;
  return html`${text}<span class="meter" aria-hidden="true"><span style=${{ width }} /></span>`;
}
