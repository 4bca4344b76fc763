/** The URL names a zoom's ends by their runs, so that it means the same after more have come. */
import { wholeRange } from "../../charts/history.js";
import { html } from "../../lib/html.js";
import { changeQuery } from "../../lib/location.js";

/** @import { History, Query } from "../../lib/types.js" */

/** @param {History} history */
const pointsOf = (history) => history.lines.flatMap((line) => line.points);

/**
 * @param {History} history
 * @param {Query} query
 */
export function zoomedRange(history, { from, to }) {
  const whole = wholeRange(history);
  const points = from || to ? pointsOf(history) : [];
  const [min = whole.min, max = whole.max] = [from, to].map(
    (run) => points.find((point) => String(point.run) === run)?.position,
  );
  return min <= max ? { min, max } : whole;
}

/**
 * @param {History} history
 * @param {number} min
 * @param {number} max
 */
export function zoomTo(history, min, max) {
  const whole = wholeRange(history);
  const within = pointsOf(history)
    .filter(({ position }) => position >= min && position <= max)
    .sort((left, right) => left.position - right.position);
  if (within.length >= 2) {
    changeQuery({
      from: min > whole.min ? String(within[0].run) : undefined,
      to: max < whole.max ? String(within[within.length - 1].run) : undefined,
    });
  }
}

/**
 * The same as dragging across the chart, for keys and fingers.
 * @param {{history: History, range: {min: number, max: number}}} props
 */
export function ZoomButtons({ history, range: { min, max } }) {
  const whole = wholeRange(history);
  const half = Math.ceil((max - min) / 2);
  const [left, right] = [Math.min(half, min - whole.min), Math.min(half, whole.max - max)];
  /** @type {[title: string, symbol: string, from: number, to: number, isPossible: boolean][]} */
  const moves = [
    ["Earlier", "←", min - left, max - left, left > 0],
    ["Zoom in", "+", min + half, max, half > 1],
    ["Zoom out", "−", min - 2 * half, max + half, left + right > 0],
    ["Later", "→", min + right, max + right, right > 0],
    ["Show all", "All", whole.min, whole.max, left + right > 0],
  ];
  return html`
    <div class="joined" role="group" aria-label="Zoom">
      ${moves.map(
        ([title, symbol, from, to, isPossible]) => html`
          <button aria-label=${title} title=${title} aria-disabled=${!isPossible}
            onClick=${() => isPossible && zoomTo(history, from, to)}>${symbol}</button>`,
      )}
    </div>
  `;
}
