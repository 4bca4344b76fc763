/** Node against node on a canvas, with a cell to point at or move to with the keys. */
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { Badge } from "../../components/badge.js";
import { counted, formatSlowdown } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { theme } from "../../lib/theme.js";
import { blockAt, blocksOf, isSick, sideOf, STATES } from "./blocks.js";
import {
  GROUP_BAR_PX,
  labelFont,
  paintBlocks,
  paintGroups,
  paintLabels,
  prepare,
} from "./paint.js";

/** @import { Cells, Matrix } from "../../lib/fleet-types.js" */
/** @import { Block, Place } from "./blocks.js" */
/** @import { Grid } from "./paint.js" */

const BLOCK_MIN_PX = 6;
const BLOCK_MAX_PX = 44;
const SIDE_MAX_PX = 680;
const EDGE_PX = 10; // room for a ring around the last block
const NAME_LETTERS_MAX = 22;
const THUMBNAIL_PX = 102;
const THUMBNAIL_BLOCK_MIN_PX = 3;
const SWATCH_PX = 16;

/** @type {(matrix: Matrix, cells: Cells, part: {top: number, left: number, span: number}, sidePx: number, minPx: number) => Grid} */
function gridOf(matrix, cells, part, sidePx, minPx) {
  const frame = { ...part, step: Math.ceil(part.span / Math.max(Math.floor(sidePx / minPx), 1)) };
  const blockPx = Math.min(Math.max(Math.floor(sidePx / sideOf(frame)), minPx), BLOCK_MAX_PX);
  return { frame, blocks: blocksOf(matrix, cells, frame), blockPx };
}

/** Columns go by the number alone where all names start alike. @param {string[]} nodes */
function labelsOf(nodes) {
  const stem = nodes[0].replace(/\d+$/, "");
  const areNumbered = nodes.every(
    (name) => name.startsWith(stem) && /^\d+$/.test(name.slice(stem.length)),
  );
  const rows = nodes.map((name) =>
    name.length > NAME_LETTERS_MAX ? `${name.slice(0, 12)}…${name.slice(-9)}` : name,
  );
  const columns = areNumbered ? nodes.map((name) => name.slice(stem.length)) : rows;
  const canvas = prepare(document.createElement("canvas"), 1, 1);
  canvas.font = labelFont(700);
  const [rowPx, columnPx] = [rows, columns].map((texts) =>
    Math.ceil(texts.reduce((most, text) => Math.max(most, canvas.measureText(text).width), 0)),
  );
  return { rows, columns, rowPx, columnPx };
}

/** @param {{current: HTMLElement | null}} host */
function useWidth(host) {
  const [width, setWidth] = useState(0);
  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (host.current);
    const observer = new ResizeObserver(() => setWidth(element.clientWidth));
    observer.observe(element);
    setWidth(element.clientWidth);
    return () => observer.disconnect();
  }, []);
  return width;
}

/** @param {{block: Block, nodes: string[]}} props */
function BlockWords({ block: { row, column, state, percent, pairs, measured, sick }, nodes }) {
  if (pairs === 0) {
    return html`<strong>${nodes[row]}</strong>`;
  }
  const isTimed = percent !== null && (state === "s" || state === "h");
  return html`
    <p><strong>${nodes[row]} + ${nodes[column]}</strong></p>
    <p><${Badge} word=${STATES[state].name} /> ${isTimed && `${formatSlowdown(percent)} against the healthy time`}</p>
    ${pairs > 1 && html`<p class="quiet">The worst of ${counted(pairs, "pair")} here: ${sick} sick, ${pairs - measured} never measured</p>`}
  `;
}

/** Where a key leads, if anywhere. @type {(event: KeyboardEvent, from: number, grid: Grid) => number | undefined} */
function moveOf({ key, shiftKey }, from, { frame, blocks }) {
  const side = sideOf(frame);
  const stride = from < 0 ? 0 : shiftKey ? Math.ceil(side / 8) : 1;
  const [down, across] = from < 0 ? [0, 1] : [Math.floor(from / side), from % side];
  /** @param {number} value */
  const within = (value) => Math.min(Math.max(value, 0), side - 1);

  // Of the whole matrix, the lower half repeats the upper.
  const sick = [...blocks.keys()].filter(
    (at) =>
      isSick(blocks[at].state) && (frame.top !== frame.left || at % side >= Math.floor(at / side)),
  );
  return {
    arrowleft: down * side + within(across - stride),
    arrowright: down * side + within(across + stride),
    arrowup: within(down - stride) * side + across,
    arrowdown: within(down + stride) * side + across,
    home: down * side,
    end: down * side + side - 1,
    n: sick.find((at) => at > from) ?? sick[0],
    p: sick.filter((at) => at < from).at(-1) ?? sick.at(-1),
    escape: -1,
  }[key.toLowerCase()];
}

/**
 * @param {object} props
 * @param {string} props.label
 * @param {Matrix} props.matrix
 * @param {Cells} props.cells
 * @param {string[]} props.marked nodes whose names stand out
 * @param {Place} [props.chosen]
 * @param {(row: number, column: number) => void} props.onOpen
 * @param {number} props.span how many nodes to show along each side, from `top` and `left`
 * @param {number} [props.top]
 * @param {number} [props.left]
 */
export function MatrixChart({
  label,
  matrix,
  cells,
  marked,
  chosen,
  onOpen,
  span,
  top = 0,
  left = 0,
}) {
  const host = useRef(/** @type {HTMLElement | null} */ (null));
  const element = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  const [pointed, setPointed] = useState(-1);
  const labels = useMemo(() => labelsOf(matrix.nodes), [matrix]);
  const x = labels.rowPx + 8;
  const roomPx = Math.min(useWidth(host) - x - EDGE_PX, SIDE_MAX_PX);
  const grid = useMemo(
    () => gridOf(matrix, cells, { top, left, span }, roomPx, BLOCK_MIN_PX),
    [matrix, cells, top, left, span, roomPx],
  );
  const { frame, blocks, blockPx } = grid;
  const side = sideOf(frame);
  const isTurned = labels.columnPx + 3 > blockPx;
  const y = isTurned ? labels.columnPx + 8 : 20;

  useLayoutEffect(() => {
    const hasGroups = matrix.groups.some(Boolean);
    const canvas = prepare(
      /** @type {HTMLCanvasElement} */ (element.current),
      x + side * blockPx + EDGE_PX,
      y + side * blockPx + (hasGroups ? GROUP_BAR_PX : EDGE_PX),
    );
    const names = new Set(marked);
    canvas.translate(x, y);
    paintBlocks(canvas, grid);
    paintLabels(canvas, grid, {
      ...labels,
      isTurned,
      marked: matrix.nodes.map((name) => names.has(name)),
    });
    if (hasGroups) {
      paintGroups(canvas, grid, matrix);
    }
  }, [grid, theme.use()]);
  useLayoutEffect(() => setPointed(-1), [top, left, side]);

  /** @param {MouseEvent} event */
  function under({ offsetX, offsetY }) {
    const [across, down] = [offsetX - x, offsetY - y].map((px) => Math.floor(px / blockPx));
    return Math.min(across, down) < 0 || Math.max(across, down) >= side ? -1 : down * side + across;
  }
  /** @param {number} position */
  const open = (position) =>
    blocks[position]?.pairs > 0 && onOpen(blocks[position].row, blocks[position].column);
  const chosenAt = chosen ? blockAt(frame, chosen.row, chosen.column) : -1;

  /** @param {KeyboardEvent} event */
  function press(event) {
    if (event.altKey || event.ctrlKey || event.metaKey) {
      return;
    }
    const next = moveOf(event, pointed < 0 ? chosenAt : pointed, grid);
    if (next !== undefined) {
      event.preventDefault();
      setPointed(next);
    } else if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      open(pointed);
    }
  }

  /** @param {number} position */
  const boxOf = (position) => ({
    left: x + (position % side) * blockPx,
    top: y + Math.floor(position / side) * blockPx,
    width: blockPx,
    height: blockPx,
  });
  /** @type {(look: string, box: Record<string, number>) => unknown} */
  const outline = (look, box) =>
    html`<div class=${look} style=${Object.fromEntries(Object.entries(box).map(([name, px]) => [name, `${px}px`]))} />`;
  const box = boxOf(pointed);
  const isOnRight = pointed % side > side / 2;
  const tipPlace = {
    left: `${box.left + (isOnRight ? 0 : blockPx)}px`,
    top: `${box.top + blockPx + 4}px`,
    translate: isOnRight ? "-100%" : "0",
  };
  return html`
    <div ref=${host}>
      <div class="matrix" tabindex="0" role="application" aria-roledescription="matrix" aria-label=${label}
        onKeyDown=${press} onBlur=${() => setPointed(-1)}>
        <canvas ref=${element} class=${blocks[pointed]?.pairs > 0 ? "leads" : ""}
          onMouseMove=${(/** @type {MouseEvent} */ event) => setPointed(under(event))}
          onClick=${(/** @type {MouseEvent} */ event) => open(under(event))} onMouseLeave=${() => setPointed(-1)} />
        ${chosenAt >= 0 && outline("outline chosen", boxOf(chosenAt))}
        <div aria-live="polite">
          ${
            blocks[pointed] &&
            html`
              ${outline("guide", { ...box, left: x, width: box.left - x })}
              ${outline("guide", { ...box, top: y, height: box.top - y })}
              ${outline("outline", box)}
              <div class="tip" role="tooltip" style=${tipPlace}><${BlockWords} block=${blocks[pointed]} nodes=${matrix.nodes} /></div>`
          }
        </div>
      </div>
      ${
        frame.step > 1 &&
        html`<p class="caption">A cell has up to ${frame.step} × ${frame.step} pairs, and shows the worst. A slow one is deeper
          where more of them are sick, and a healthy one has a dot if some were never measured.</p>`
      }
    </div>
  `;
}

/** @param {{grid: Grid, sidePx: number}} props */
function Picture({ grid, sidePx }) {
  const element = useRef(/** @type {HTMLCanvasElement | null} */ (null));
  useLayoutEffect(() => {
    const canvas = prepare(/** @type {HTMLCanvasElement} */ (element.current), sidePx, sidePx);
    const margin = Math.floor((sidePx - sideOf(grid.frame) * grid.blockPx) / 2);
    canvas.translate(margin, margin);
    paintBlocks(canvas, grid);
  }, [grid, theme.use()]);
  return html`<canvas ref=${element} aria-hidden="true" />`;
}

/** @param {{matrix: Matrix, cells: Cells}} props */
export function Thumbnail({ matrix, cells }) {
  const whole = { top: 0, left: 0, span: matrix.nodes.length };
  const grid = useMemo(
    () => gridOf(matrix, cells, whole, THUMBNAIL_PX, THUMBNAIL_BLOCK_MIN_PX),
    [matrix, cells],
  );
  return html`<${Picture} grid=${grid} sidePx=${THUMBNAIL_PX} />`;
}

const SWATCHES = Object.entries(STATES).map(([state, { name }]) => {
  const measured = Number(state !== "-");
  const block = { row: 0, column: 1, index: 0, state, percent: 200, pairs: 1, measured, sick: 0 };
  const frame = { top: 0, left: 1, span: 1, step: 1 };
  return { name, grid: { frame, blocks: [block], blockPx: SWATCH_PX } };
});

/** @param {{hasMarked: boolean}} props */
export const MatrixLegend = ({ hasMarked }) => html`
  <ul class="legend cells" aria-label="Legend">
    ${SWATCHES.map(({ name, grid }) => html`<li><${Picture} grid=${grid} sidePx=${SWATCH_PX} />${name}</li>`)}
    ${hasMarked && html`<li><strong class="bad">name</strong> to drain or exclude</li>`}
  </ul>
`;
