/** The matrix in square blocks of pairs. A block stands for its worst pair, so none is lost. */

/** @import { Cells, Matrix } from "../../lib/fleet-types.js" */

/** @typedef {{row: number, column: number, index: number}} Place `index` is -1 if never measured */

/**
 * @typedef {object} Frame the part of the matrix that is shown
 * @property {number} top the first row's node
 * @property {number} left
 * @property {number} span nodes along a side
 * @property {number} step nodes along a block's side
 */

/**
 * @typedef {Place & {state: string, percent: number | null, pairs: number, measured: number, sick: number}} Block
 *   the place, state and percent are its worst pair's
 */

/** By the report's letters. @type {Record<string, {name: string, rank: number}>} */
export const STATES = {
  f: { name: "failed", rank: 4 },
  s: { name: "slow", rank: 3 },
  n: { name: "not judged", rank: 2 },
  h: { name: "healthy", rank: 1 },
  "-": { name: "never measured", rank: 0 },
};

/** @param {string} state */
export const isSick = (state) => state === "f" || state === "s";

/** The state's rank, and a fraction that grows with the time. @type {(cells: Cells, index: number) => number} */
const badnessOf = ({ states, percents }, index) =>
  STATES[states[index]].rank + 1 - 100 / (201 + (percents[index] ?? 0));

/** Slow comes before failed here, since it has a curve to show. @type {typeof badnessOf} */
export const interestOf = (cells, index) =>
  badnessOf(cells, index) + (cells.states[index] === "s" ? STATES.f.rank : 0);

/** @param {Frame} frame */
export const sideOf = ({ span, step }) => Math.ceil(span / step);

/** @type {(frame: Frame, row: number, column: number) => number} -1 outside the frame */
export function blockAt(frame, row, column) {
  const { top, left, span, step } = frame;
  const [down, across] = [row - top, column - left];
  return down < 0 || across < 0 || down >= span || across >= span
    ? -1
    : Math.floor(down / step) * sideOf(frame) + Math.floor(across / step);
}

/** @type {(frame: Frame, position: number) => Block} */
function emptyBlock(frame, position) {
  const { top, left, span, step } = frame;
  const row = top + Math.floor(position / sideOf(frame)) * step;
  const column = left + (position % sideOf(frame)) * step;
  const height = Math.min(step, top + span - row);
  const width = Math.min(step, left + span - column);
  const isDiagonal = row === column;
  const pairs = isDiagonal ? (height * (height - 1)) / 2 : height * width;
  return {
    row,
    column: column + Number(isDiagonal),
    index: -1,
    state: "-",
    percent: null,
    pairs,
    measured: 0,
    sick: 0,
  };
}

/** Row by row. @type {(matrix: Matrix, cells: Cells, frame: Frame) => Block[]} */
export function blocksOf({ rows, columns }, cells, frame) {
  const blocks = Array.from({ length: sideOf(frame) ** 2 }, (_, at) => emptyBlock(frame, at));
  const worst = new Float64Array(blocks.length);

  /** @type {(position: number, index: number, row: number, column: number) => void} */
  function add(position, index, row, column) {
    const block = blocks[position];
    const state = cells.states[index];
    const badness = badnessOf(cells, index);
    block.measured += Number(state !== "-");
    block.sick += Number(isSick(state));
    if (badness > worst[position]) {
      worst[position] = badness;
      Object.assign(block, { row, column, index, state, percent: cells.percents[index] });
    }
  }
  for (let index = 0; index < rows.length; index++) {
    const above = blockAt(frame, rows[index], columns[index]);
    const below = blockAt(frame, columns[index], rows[index]);
    if (above >= 0) {
      add(above, index, rows[index], columns[index]);
    }
    if (below >= 0 && below !== above) {
      add(below, index, columns[index], rows[index]);
    }
  }
  return blocks;
}

/**
 * @param {Matrix} matrix
 * @param {string} text two names with a comma between, which may hold commas themselves
 * @returns {Place | undefined}
 */
export function findPair({ nodes, rows, columns }, text) {
  for (const { index: comma = 0 } of text.matchAll(/,/g)) {
    const [row, column] = [text.slice(0, comma), text.slice(comma + 1)].map((name) =>
      nodes.indexOf(name),
    );
    if (row >= 0 && column >= 0 && row !== column) {
      const [first, second] = [Math.min(row, column), Math.max(row, column)];
      const index = rows.findIndex((own, at) => own === first && columns[at] === second);
      return { row, column, index };
    }
  }
  return undefined;
}

/**
 * The slowest pair, or if none is slow, the worst.
 * @type {(matrix: Matrix, cells: Cells) => Place}
 */
export function worstPair({ rows, columns }, cells) {
  let [index, worst] = [0, 0];
  for (let other = 0; other < rows.length; other++) {
    const interest = interestOf(cells, other);
    if (interest > worst) {
      [index, worst] = [other, interest];
    }
  }
  return { row: rows[index], column: columns[index], index };
}
