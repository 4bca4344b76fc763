/** What every chart shares: axes, theme and size, and a mark to point at or step to with the keys. */
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import uPlot from "uplot";
import { open } from "../components/link.js";
import { html } from "../lib/html.js";
import { theme } from "../lib/theme.js";
import { formatterOf, ticksOf } from "./axes.js";
import { createPen, cssValue, shapePath } from "./pen.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Target } from "../lib/types.js" */
/** @import { Axis } from "./axes.js" */
/** @import { Look, Pen, Spot } from "./pen.js" */

/**
 * The plot is drawn again whenever this is another object.
 * @template {Spot} Mark
 * @typedef {object} Chart
 * @property {string} label
 * @property {Axis} x
 * @property {Axis} y
 * @property {number} heightPx
 * @property {(pen: Pen) => void} draw
 * @property {Mark[]} marks in the order that the arrow keys take
 * @property {(mark: Mark) => ComponentChildren} describe
 * @property {(mark: Mark) => Target | undefined} [targetOf]
 * @property {boolean} [followsX] the pointer picks by x, and by y only between lines
 * @property {(min: number, max: number) => void} [onZoom]
 */

const X_LABEL_PX = 95;
const Y_LABEL_PX = 36;
const Y_AXIS_PX = 54;
const DRAG_MIN_PX = 6;

/** @type {(axis: Axis, value: number) => number} */
const toScale = (axis, value) =>
  axis.isLog ? Math.log2(Math.max(value, Number.MIN_VALUE)) : value;

/**
 * @param {Axis} axis
 * @param {(plot: uPlot) => number} roomOf
 * @returns {uPlot.Axis}
 */
function axisOptions(axis, roomOf) {
  const font = `11px ${cssValue("font")}`;
  /** @param {uPlot} plot */
  const ticks = (plot) => ticksOf(axis, Math.max(Math.floor(roomOf(plot)), 2));
  return {
    label: axis.label,
    stroke: cssValue("quiet"),
    font,
    labelFont: font,
    labelSize: 18,
    gap: 2,
    grid: { show: !axis.hasNoGrid, stroke: cssValue("grid"), width: 1 },
    ticks: { stroke: cssValue("line"), width: 1, size: 4 },
    splits: (plot) => ticks(plot).map((tick) => toScale(axis, tick)),
    values: (plot) => ticks(plot).map(formatterOf(axis)),
  };
}

/**
 * From the plot's area's top left corner, in CSS pixels.
 * @param {uPlot} plot
 * @param {Chart<any>} chart
 * @returns {(spot: Spot) => Spot}
 */
const locator = (plot, chart) => (spot) => ({
  x: plot.valToPos(toScale(chart.x, spot.x), "x"),
  y: plot.valToPos(toScale(chart.y, spot.y), "y"),
});

/** @type {(plot: uPlot, chart: Chart<any>) => void} */
function paint(plot, chart) {
  const { ctx: canvas, bbox: area } = plot;
  canvas.save();
  canvas.beginPath();
  canvas.rect(area.left, area.top, area.width, area.height);
  canvas.clip();
  canvas.translate(area.left, area.top);
  canvas.scale(uPlot.pxRatio, uPlot.pxRatio);
  chart.draw(createPen(canvas, locator(plot, chart)));
  canvas.restore();
}

/** @type {(host: HTMLElement, chart: Chart<any>) => uPlot} */
function createPlot(host, chart) {
  const { x, y, heightPx, onZoom } = chart;
  /** @type {(axis: Axis) => [number, number]} */
  const range = (axis) => [toScale(axis, axis.min), toScale(axis, axis.max)];
  /** @param {uPlot} plot */
  function zoom(plot) {
    const { left, width } = plot.select;
    if (width >= DRAG_MIN_PX) {
      onZoom?.(plot.posToVal(left, "x"), plot.posToVal(left + width, "x"));
    }
  }
  /** @type {uPlot.Options} */
  const options = {
    width: host.clientWidth,
    height: heightPx,
    padding: [8, 24, 0, 0],
    legend: { show: false },
    cursor: {
      x: false,
      y: false,
      points: { show: false },
      drag: { x: Boolean(onZoom), setScale: false, dist: DRAG_MIN_PX },
    },
    scales: { x: { time: false, range: range(x) }, y: { range: range(y) } },
    axes: [
      { ...axisOptions(x, (plot) => (plot.width - Y_AXIS_PX) / X_LABEL_PX), size: 22 },
      { ...axisOptions(y, () => (heightPx - 48) / Y_LABEL_PX), size: Y_AXIS_PX },
    ],
    series: [{}, { paths: () => null, points: { show: false } }],
    hooks: { draw: [(plot) => paint(plot, chart)], setSelect: [zoom] },
  };
  return new uPlot(options, [range(x), range(y)], host);
}

/** @type {(plot: uPlot, chart: Chart<any>, event: MouseEvent) => number} */
function nearestMark(plot, chart, event) {
  const area = plot.over.getBoundingClientRect();
  const pointer = { x: event.clientX - area.left, y: event.clientY - area.top };
  if (pointer.x < 0 || pointer.x > area.width || pointer.y < 0 || pointer.y > area.height) {
    return -1;
  }
  const locate = locator(plot, chart);
  const yWeight = chart.followsX ? 0.02 : 1;
  let nearest = { position: -1, distance: Infinity };
  chart.marks.forEach((mark, position) => {
    const { x, y } = locate(mark);
    const distance = Math.hypot(x - pointer.x, yWeight * (y - pointer.y));
    nearest = distance < nearest.distance ? { position, distance } : nearest;
  });
  return nearest.position;
}

/** @param {{plot: uPlot, chart: Chart<any>, mark: Spot}} props */
function Tip({ plot, chart, mark }) {
  const { x, y } = locator(plot, chart)(mark);
  const left = plot.over.offsetLeft + x;
  const top = plot.over.offsetTop + Math.min(Math.max(y, 0), plot.over.offsetHeight);
  const [side, room] = left > plot.width / 2 ? ["right", left] : ["left", plot.width - left];
  const place = {
    [side]: `${plot.width - room + 12}px`,
    maxWidth: `${Math.min(room - 12, 380)}px`,
    ...(top > plot.height / 2 ? { bottom: `${plot.height - top + 8}px` } : { top: `${top + 8}px` }),
  };
  return html`
    <div class="ring" style=${{ left: `${left}px`, top: `${top}px` }} />
    <div class="tip" role="tooltip" style=${place}>${chart.describe(mark)}</div>
  `;
}

/** @param {{chart: Chart<any>}} props */
export function Plot({ chart }) {
  const host = useRef(/** @type {HTMLElement | null} */ (null));
  const plot = useRef(/** @type {uPlot | null} */ (null));
  const [pointed, setPointed] = useState(-1);

  // A canvas does not follow CSS, so a change of theme means drawing it again.
  useLayoutEffect(() => {
    const element = /** @type {HTMLElement} */ (host.current);
    const created = (plot.current = createPlot(element, chart));
    const observer = new ResizeObserver(() => {
      if (element.clientWidth !== created.width) {
        created.setSize({ width: element.clientWidth, height: chart.heightPx });
      }
    });
    observer.observe(element);
    setPointed(-1);
    return () => {
      observer.disconnect();
      created.destroy();
    };
  }, [chart, theme.use()]);

  /** @param {MouseEvent} event */
  const under = (event) => (plot.current ? nearestMark(plot.current, chart, event) : -1);

  /** @param {number} position */
  function follow(position) {
    const target = chart.marks[position] && chart.targetOf?.(chart.marks[position]);
    if (target) {
      open(target);
    }
  }

  // A finger cannot hover, so its first tap only points.
  const isArmed = useRef(false);
  /** @param {PointerEvent} event */
  const arm = (event) =>
    (isArmed.current = event.pointerType !== "touch" || under(event) === pointed);

  /** @param {KeyboardEvent} event */
  function press(event) {
    const last = chart.marks.length - 1;
    const stride = event.shiftKey ? Math.ceil(last / 20) : 1;
    const from = pointed < 0 && event.key === "ArrowLeft" ? last + 1 : pointed;
    const next = { ArrowLeft: from - stride, ArrowRight: from + stride, Home: 0, End: last }[
      event.key
    ];
    if (next !== undefined && !event.altKey && !event.metaKey) {
      event.preventDefault();
      setPointed(Math.min(Math.max(next, 0), last));
    } else if (event.key === "Enter") {
      follow(pointed);
    } else if (event.key === "Escape") {
      setPointed(-1);
    }
  }

  const mark = chart.marks[pointed];
  return html`
    <div class=${mark && chart.targetOf?.(mark) ? "plot leads" : "plot"} tabindex="0" role="group"
      aria-roledescription="chart" aria-label=${chart.label} onKeyDown=${press} onPointerDown=${arm}
      onMouseMove=${(/** @type {MouseEvent} */ event) => setPointed(under(event))}
      onClick=${(/** @type {MouseEvent} */ event) => isArmed.current && follow(under(event))}
      onMouseLeave=${() => setPointed(-1)} onBlur=${() => setPointed(-1)}>
      <div class="canvas" ref=${host} style=${{ height: `${chart.heightPx}px` }} />
      <div aria-live="polite">
        ${mark && plot.current && html`<${Tip} plot=${plot.current} chart=${chart} mark=${mark} />`}
      </div>
    </div>
  `;
}

/** @param {{look: Look & {isArea?: boolean}}} props */
export function Swatch({ look: { colour, shape, dash, alpha, isArea } }) {
  const style = { color: `var(--${colour})`, opacity: alpha };
  return html`
    <svg class="swatch" viewBox="-8 -6 16 12" style=${style} aria-hidden="true">
      ${shape && html`<path d=${shapePath(shape)} transform="scale(3.5)" />`}
      ${isArea && html`<rect x="-8" y="-5" width="16" height="10" />`}
      ${!shape && !isArea && html`<line x1="-8" x2="8" stroke-dasharray=${dash?.join(" ")} />`}
    </svg>
  `;
}

/** @param {{entries: ([text: ComponentChildren, look: Look & {isArea?: boolean}] | false)[]}} props */
export function Legend({ entries }) {
  return html`
    <ul class="legend" aria-label="Legend">
      ${entries.map((entry) => entry && html`<li><${Swatch} look=${entry[1]} />${entry[0]}</li>`)}
    </ul>
  `;
}
