/** Drawing the matrix. Each state has a mark of its own, as well as a colour. */
import { formatSlowdown } from "../../lib/format.js";
import { cssValue } from "../pen.js";
import { sideOf } from "./blocks.js";

/** @import { Matrix } from "../../lib/fleet-types.js" */
/** @import { Block, Frame } from "./blocks.js" */

/** @typedef {CanvasRenderingContext2D} Canvas */
/** @typedef {{frame: Frame, blocks: Block[], blockPx: number}} Grid */

export const LABEL_PX = 13;
export const GROUP_BAR_PX = 20;

const MARKS_FROM_PX = 5;
const DIGITS_FROM_PX = 27;
const DEEPEST_RATIO = 8;
const PALEST_SLOW = 0.4;

/** So few blocks that are not healthy could be overlooked, if they are small. */
const RINGED_MAX = 24;
const RINGED_BELOW_PX = 10;

/** Strokes in a square of side 1 around the origin. */
const MARKS = {
  f: new Path2D("M-.22 -.22L.22 .22M.22 -.22L-.22 .22"),
  s: new Path2D("M-.2 -.14H.2L0 .2Z"),
  n: new Path2D("M-.5 .5L.5 -.5M-.5 0L0 -.5M0 .5L.5 0"),
};

/** @param {number} [weight] */
export const labelFont = (weight = 400) => `${weight} 11px ${cssValue("font")}`;

/** Sizes it in CSS pixels, and clears it. @type {(element: HTMLCanvasElement, width: number, height: number) => Canvas} */
export function prepare(element, width, height) {
  element.width = Math.round(width * devicePixelRatio);
  element.height = Math.round(height * devicePixelRatio);
  Object.assign(element.style, { width: `${width}px`, height: `${height}px` });
  const canvas = /** @type {Canvas} */ (element.getContext("2d"));
  canvas.scale(devicePixelRatio, devicePixelRatio);
  return canvas;
}

/** From 0 to 1: how slow a pair is, or how much of a larger block is sick. @param {Block} block */
function depthOf({ pairs, measured, sick, percent }) {
  const ratio = Math.max(1 + (percent ?? 0) / 100, 1);
  return pairs > 1
    ? 0.3 + (0.7 * sick) / measured
    : Math.min(Math.log(ratio) / Math.log(DEEPEST_RATIO), 1);
}

/** @type {(canvas: Canvas, block: Block, sizePx: number, colours: Record<string, string>) => void} */
function paintMark(canvas, { state, percent, pairs, measured }, sizePx, colours) {
  canvas.fillStyle = canvas.strokeStyle = colours[`on-${state}`];
  if (state === "s" && sizePx >= DIGITS_FROM_PX && percent !== null) {
    canvas.fillText(formatSlowdown(percent), 0, 0.5, sizePx - 3);
  } else if (state === "f" || state === "s" || state === "n") {
    canvas.scale(sizePx, sizePx);
    canvas.lineWidth = state === "f" ? Math.max(0.08, 1.1 / sizePx) : 1 / sizePx;
    canvas[state === "s" ? "fill" : "stroke"](MARKS[state]);
  } else if (measured < pairs) {
    const dotPx = sizePx < RINGED_BELOW_PX ? 1 : 3;
    canvas.fillRect(-dotPx / 2, -dotPx / 2, dotPx, dotPx);
  }
}

/** From the canvas's origin. @type {(canvas: Canvas, grid: Grid) => void} */
export function paintBlocks(canvas, { frame, blocks, blockPx }) {
  const names = { f: "failed", s: "slow", n: "not-judged", h: "healthy", "-": "absent" };
  const colours = Object.fromEntries(
    Object.entries(names).flatMap(([state, name]) => [
      [state, cssValue(`cell-${name}`)],
      [`on-${state}`, cssValue(`on-cell-${name}`)],
    ]),
  );
  const side = sideOf(frame);
  const sizePx = blockPx - Number(blockPx >= RINGED_BELOW_PX);
  const notable = [...blocks.keys()].filter((position) => "fsn".includes(blocks[position].state));
  const areRinged = frame.step > 1 && blockPx < RINGED_BELOW_PX && notable.length <= RINGED_MAX;
  const origin = canvas.getTransform();
  /** @param {number} position */
  function centreOn(position) {
    const [across, down] = [position % side, Math.floor(position / side)];
    canvas.setTransform(origin);
    canvas.translate(across * blockPx + sizePx / 2, down * blockPx + sizePx / 2);
  }
  Object.assign(canvas, { font: labelFont(600), textAlign: "center", textBaseline: "middle" });
  blocks.forEach((block, position) => {
    if (block.pairs > 0) {
      centreOn(position);
      canvas.globalAlpha =
        block.state === "s" && !areRinged ? PALEST_SLOW + (1 - PALEST_SLOW) * depthOf(block) : 1;
      canvas.fillStyle = colours[block.state];
      canvas.fillRect(-sizePx / 2, -sizePx / 2, sizePx, sizePx);
      canvas.globalAlpha = 1;
      if (blockPx >= MARKS_FROM_PX) {
        paintMark(canvas, block, sizePx, colours);
      }
    }
  });

  if (areRinged) {
    Object.assign(canvas, { strokeStyle: cssValue("text"), lineWidth: 1.25 });
    for (const position of notable) {
      centreOn(position);
      canvas.beginPath();
      canvas.arc(0, 0, 1.6 * blockPx, 0, 2 * Math.PI);
      canvas.stroke();
    }
  }
  canvas.setTransform(origin);
}

/** The runs of nodes of one group, in pixels. @type {(groups: number[], first: number, grid: Grid) => {group: number, from: number, to: number}[]} */
function stretchesOf(groups, first, { frame, blockPx }) {
  const shown = groups.slice(first, first + frame.span);
  return [...new Set(shown)].map((group) => ({
    group,
    from: (shown.indexOf(group) * blockPx) / frame.step,
    to: ((shown.lastIndexOf(group) + 1) * blockPx) / frame.step,
  }));
}

/** Each group's own square is outlined, and named below. @type {(canvas: Canvas, grid: Grid, matrix: Matrix) => void} */
export function paintGroups(canvas, grid, { groups }) {
  const bottom = sideOf(grid.frame) * grid.blockPx;
  const downs = stretchesOf(groups, grid.frame.top, grid);
  canvas.fillStyle = canvas.strokeStyle = cssValue("text");
  Object.assign(canvas, { font: labelFont(600), textAlign: "center", lineWidth: 1.5 });
  for (const { group, from, to } of stretchesOf(groups, grid.frame.left, grid)) {
    const down = downs.find((other) => other.group === group);
    if (down) {
      canvas.strokeRect(from - 0.5, down.from - 0.5, to - from, down.to - down.from);
    }
    const name = [`Group ${group + 1}`, `${group + 1}`].find(
      (text) => canvas.measureText(text).width < to - from - 2,
    );
    canvas.fillText(name ?? "", (from + to) / 2, bottom + GROUP_BAR_PX / 2 + 2);
  }
}

/**
 * To the left of the origin and above it. Where not all have room, marked nodes come first.
 * @param {Canvas} canvas
 * @param {Grid} grid
 * @param {{rows: string[], columns: string[], marked: boolean[], isTurned: boolean}} labels by node
 */
export function paintLabels(canvas, { frame, blockPx }, { rows, columns, marked, isTurned }) {
  const nodePx = blockPx / frame.step;
  const looks = [
    { font: labelFont(), fillStyle: cssValue("quiet") },
    { font: labelFont(700), fillStyle: cssValue("bad") },
  ];
  /** @type {(first: number, write: (node: number, atPx: number) => void) => void} */
  function along(first, write) {
    const stride = nodePx >= LABEL_PX ? 1 : 2 ** Math.ceil(Math.log2((2 * LABEL_PX) / nodePx));
    const offsets = Array.from({ length: frame.span }, (_, offset) => offset);
    /** @type {number[]} */
    const taken = [];
    for (const offset of [
      ...offsets.filter((each) => marked[first + each]),
      ...offsets.filter((each) => each % stride === 0),
    ]) {
      if (taken.every((other) => Math.abs(other - offset) * nodePx >= LABEL_PX)) {
        taken.push(offset);
        Object.assign(canvas, looks[Number(marked[first + offset])]);
        write(first + offset, (offset + 0.5) * nodePx);
      }
    }
  }
  Object.assign(canvas, { textAlign: "right", textBaseline: "middle" });
  along(frame.top, (node, y) => canvas.fillText(rows[node], -6, y));
  canvas.save();
  canvas.textAlign = isTurned ? "left" : "center";
  canvas.rotate(isTurned ? -Math.PI / 2 : 0);
  along(frame.left, (node, x) =>
    isTurned ? canvas.fillText(columns[node], 6, x) : canvas.fillText(columns[node], x, -10),
  );
  canvas.restore();
}
