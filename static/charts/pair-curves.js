/** One pair's sweep over the healthy band: its times, and the same against the healthy level. */
import { useMemo } from "preact/hooks";
import {
  formatBytes,
  formatChange,
  formatQuantity,
  formatRound,
  formatRoundTime,
} from "../lib/format.js";
import { html } from "../lib/html.js";
import { powerTicks, rangeOf } from "./axes.js";
import { Legend, Plot } from "./plot.js";

/** @import { FleetCase, FleetSweep, Member } from "../lib/fleet-types.js" */
/** @import { Look, Spot } from "./pen.js" */
/** @import { Chart } from "./plot.js" */

/** @typedef {{x: number, subject: FleetCase, effect: number | null, isInPlace: boolean}} Point */

const BAND_LOOK = { colour: "healthy-band", width: 4, isArea: true };
const BOUND_LOOK = { colour: "bad", dash: [5, 4], width: 1 };

/** @type {Look[]} */
const PLACEMENT_LOOKS = [
  { colour: "series-0", shape: "circle" },
  { colour: "series-2", shape: "triangle" },
];

/** A rate is lower where a time is higher. @param {FleetCase} subject */
const isRate = (subject) => subject.better === "higher";

/** @type {(subject: FleetCase, effect: number) => number} */
const valueOf = (subject, effect) => subject.typical * (1 + effect) ** (isRate(subject) ? -1 : 1);

/** @type {(subject: FleetCase, value: number) => number} */
const ratioOf = (subject, value) => (value / subject.typical) ** (isRate(subject) ? -1 : 1);

/** @param {Point} point */
const describe = ({ x, subject, effect, isInPlace }) => html`
  <p><strong>${formatBytes(x)}</strong>${isInPlace && ", in place"}</p>
  <p>${formatQuantity(valueOf(subject, effect ?? 0), subject.unit)}, ${formatChange(100 * (effect ?? 0))} against healthy</p>
  <p class="quiet">healthy from ${formatQuantity(subject.low, subject.unit)} to ${formatQuantity(subject.high, subject.unit)}</p>
`;

/**
 * @param {Point[]} points
 * @param {FleetSweep["ranges"]} ranges
 * @param {boolean} isRatio
 * @returns {Chart<Point & Spot>}
 */
function chartOf(points, ranges, isRatio) {
  const { unit } = points[0].subject;
  const place = isRatio ? ratioOf : (/** @type {FleetCase} */ _, /** @type {number} */ y) => y;
  const marks = points.flatMap((point) =>
    point.effect === null
      ? []
      : [{ ...point, y: place(point.subject, valueOf(point.subject, point.effect)) }],
  );
  const bands = [false, true].map((isInPlace) => {
    const own = points.filter((point) => point.isInPlace === isInPlace);
    /** @param {"low" | "high"} side */
    const edge = (side) =>
      own.map(({ x, subject }) => ({ x, y: place(subject, subject[side] ?? subject.typical) }));
    return [...edge("low"), ...edge("high").reverse()];
  });
  const bounds = (isRatio ? ranges : []).flatMap(({ min_bytes: from, max_bytes: to, bound }) =>
    bound === null ? [] : [Math.max(from, 1), to].map((x) => ({ x, y: 1 + bound })),
  );

  const x = rangeOf(
    points.map((point) => point.x),
    { isLog: true, margin: 0.04 },
  );
  const y = rangeOf(
    [...marks, ...bands.flat(), ...bounds].map((spot) => spot.y),
    { isLog: true },
  );
  const isTime = unit === "s";
  return {
    label: isRatio ? "Chart of the pair against the healthy level" : "Chart of the pair's curve",
    heightPx: isRatio ? 170 : 230,
    x: { ...x, label: "size", ticks: (room) => powerTicks(x, room + 1, 2), format: formatBytes },
    y: isRatio
      ? {
          ...y,
          ticks: y.max > 4 ? (room) => powerTicks(y, room + 2, 2) : undefined,
          label: "time against healthy",
          format: (ratio) => `${formatRound(ratio)}×`,
        }
      : {
          ...y,
          label: isTime ? "time" : unit,
          format: isTime ? formatRoundTime : undefined,
        },
    marks,
    describe,
    followsX: true,
    draw(pen) {
      bands.forEach((band) => pen.area(band, BAND_LOOK));
      pen.line(bounds, BOUND_LOOK);
      for (const isInPlace of [true, false]) {
        const own = marks.filter((mark) => mark.isInPlace === isInPlace);
        pen.line(own, PLACEMENT_LOOKS[Number(isInPlace)]);
        pen.dots(own, PLACEMENT_LOOKS[Number(isInPlace)]);
      }
    },
  };
}

/** @param {{sweep: FleetSweep, cases: FleetCase[], member: Member}} props */
export function PairCurves({ sweep, cases, member }) {
  const charts = useMemo(() => {
    const points = sweep.cases
      .map((position) => ({
        x: Number(cases[position].params.bytes),
        subject: cases[position],
        effect: member.effects[position],
        isInPlace: cases[position].params.in_place === true,
      }))
      .filter(({ x }) => x > 0);
    return points.some(({ effect }) => effect !== null)
      ? [false, true].map((isRatio) => chartOf(points, sweep.ranges, isRatio))
      : [];
  }, [sweep, cases, member]);
  if (charts.length === 0) {
    return html`<p class="quiet">It has no curve to hold against its peers' in ${sweep.name}.</p>`;
  }
  const { marks } = charts[0];
  const entries = [
    marks.some((mark) => !mark.isInPlace) && ["this pair", PLACEMENT_LOOKS[0]],
    marks.some((mark) => mark.isInPlace) && ["this pair, in place", PLACEMENT_LOOKS[1]],
    ["nine in ten healthy pairs", BAND_LOOK],
    ["slow beyond", BOUND_LOOK],
  ];
  return html`${charts.map((chart) => html`<${Plot} chart=${chart} />`)}<${Legend} entries=${entries} />`;
}
