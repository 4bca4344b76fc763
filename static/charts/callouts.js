/** Short labels for a few marks among many, each in the clearest place nearby, with a line to it. */

/** @import { Pen, Spot } from "./pen.js" */

/** @typedef {{text: string, mark: Spot}} Callout */

const DISTANCES_PX = [20, 30, 42, 56, 72];
const DIRECTIONS = 16;
const LABEL_RADIUS_PX = 11;
const MARK_RADIUS_PX = 5;
const LOOK = { colour: "text", width: 1 };

/** @type {(from: Spot, to: Spot) => number} */
const distance = (from, to) => Math.hypot(from.x - to.x, from.y - to.y);

/** Nearest first. @param {Spot} centre */
const placesAround = (centre) =>
  DISTANCES_PX.flatMap((radius) =>
    Array.from({ length: DIRECTIONS }, (_, step) => {
      const angle = (2 * Math.PI * step) / DIRECTIONS;
      return { x: centre.x + radius * Math.cos(angle), y: centre.y + radius * Math.sin(angle) };
    }),
  );

/**
 * All in pixels.
 * @param {Spot[]} anchors
 * @param {Spot[]} marks
 * @param {Spot} corner the bottom right one of the plot
 * @returns {Spot[]} the centre of each anchor's label
 */
export function placeLabels(anchors, marks, corner) {
  /** @type {Spot[]} */
  const labels = [];
  for (const anchor of anchors) {
    const near = marks.filter((mark) => distance(mark, anchor) < 2 * Math.max(...DISTANCES_PX));
    /** @param {Spot} place */
    function crowding(place) {
      const margin = Math.min(place.x, place.y, corner.x - place.x, corner.y - place.y);
      const isFree =
        margin >= LABEL_RADIUS_PX &&
        labels.every((label) => distance(label, place) >= 2 * LABEL_RADIUS_PX);
      return isFree
        ? near.filter((mark) => distance(mark, place) < LABEL_RADIUS_PX + MARK_RADIUS_PX).length
        : Infinity;
    }
    const places = placesAround(anchor);
    const crowds = places.map(crowding);
    labels.push(places[crowds.indexOf(Math.min(...crowds))]);
  }
  return labels;
}

/**
 * @param {Pen} pen
 * @param {Callout[]} callouts
 * @param {Spot[]} marks all that a label should not cover
 * @param {Spot} corner the bottom right one of the plot
 */
export function drawCallouts(pen, callouts, marks, corner) {
  const anchors = callouts.map(({ mark }) => pen.toPixels(mark));
  const labels = placeLabels(anchors, marks.map(pen.toPixels), pen.toPixels(corner));
  const offsets = labels.map(({ x, y }, i) => ({ dx: x - anchors[i].x, dy: y - anchors[i].y }));
  callouts.forEach(({ mark }, i) =>
    pen.pointer(mark, { ...LOOK, ...offsets[i], size: MARK_RADIUS_PX, gap: LABEL_RADIUS_PX - 1 }),
  );
  callouts.forEach(({ text, mark }, i) =>
    pen.text(text, mark, { ...LOOK, ...offsets[i], align: "centre" }),
  );
}
