/** Where in the space of shapes the speedups lie. */
import { useMemo } from "preact/hooks";
import { HeatMap } from "../../charts/heat-map.js";
import { counted, describeCase, formatBytes, inParamOrder, textOf } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Choice } from "../controls.js";
import { Card } from "../layout.js";

/** @import { Query, Row } from "../../lib/types.js" */

/** @typedef {{title: string, values: string[]}} Bin */

const VALUES_MAX = 14;
const BIN_COUNT = 9;
const ROWS_SAMPLED = 300;
const PARAMS_TRIED = 6;
const NAME_WEIGHT = 0.3;
const HOTTEST_SPEEDUP = 1.5;
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

/** @type {(row: Row, name: string) => string} */
const valueOf = (row, name) => (name === "op" ? row.op : (textOf(row.params[name]) ?? ""));

/**
 * The values of each parameter that has more than one.
 * @param {Row[]} rows
 */
function varyingParams(rows) {
  /** @type {Map<string, Set<string>>} */
  const found = new Map([["op", new Set(rows.map((row) => row.op))]]);
  for (const row of rows) {
    for (const name in row.params) {
      found.set(name, (found.get(name) ?? new Set()).add(valueOf(row, name)));
    }
  }
  const names = inParamOrder([...found.keys()]).filter(
    (name) => name !== "shapes" && (found.get(name)?.size ?? 0) > 1,
  );
  return new Map(names.map((name) => [name, [...(found.get(name) ?? [])].sort(COLLATOR.compare)]));
}

/**
 * Neighbouring values share a bin when there are too many.
 * @param {string} name
 * @param {string[]} values
 * @returns {Bin[]}
 */
function binsOf(name, values) {
  const size = values.length > VALUES_MAX ? Math.ceil(values.length / BIN_COUNT) : 1;
  /** @param {string} value */
  const word = (value) => (name === "bytes" ? formatBytes(Number(value)) : value);
  return Array.from({ length: Math.ceil(values.length / size) }, (_, position) => {
    const own = values.slice(position * size, (position + 1) * size);
    return {
      title: own.length > 1 ? `${word(own[0])}–${word(own[own.length - 1])}` : word(own[0]),
      values: own,
    };
  });
}

/**
 * Unless the query says otherwise, the two that make the fullest map: n and k often go together.
 * @param {Row[]} rows
 * @param {Map<string, string[]>} params
 * @param {(string | undefined)[]} asked
 */
function chooseAxes(rows, params, asked) {
  const stride = Math.ceil(rows.length / ROWS_SAMPLED);
  const sample =
    stride > 1 ? rows.filter((_row, position) => ((position * 0.618) % 1) * stride < 1) : rows;
  /** @type {(...names: string[]) => number} */
  const distinct = (...names) =>
    new Set(sample.map((row) => names.map((name) => valueOf(row, name)).join())).size;
  /** Sizes make better axes than names do. @param {string} name */
  const weight = (name) => (Number.isNaN(Number(params.get(name)?.[0])) ? NAME_WEIGHT : 1);
  const [xs, ys] = asked.map((name, axis) =>
    name && params.has(name) && (axis === 0 || name !== asked[0])
      ? [name]
      : [...params.keys()].slice(0, PARAMS_TRIED),
  );
  const pairs = xs.flatMap((x) =>
    ys
      .filter((y) => y !== x)
      .map((y) => ({
        names: [x, y],
        worth: (weight(x) * weight(y) * distinct(x, y) ** 2) / (distinct(x) * distinct(y)),
      })),
  );
  return pairs.sort((left, right) => right.worth - left.worth)[0]?.names ?? ["", ""];
}

/** @type {(rows: Row[], names: string[], bins: Bin[][]) => Row[][][]} */
function sortIntoCells(rows, [x, y], [columns, lines]) {
  const [columnOf, lineOf] = [columns, lines].map(
    (bins) =>
      new Map(bins.flatMap(({ values }, position) => values.map((value) => [value, position]))),
  );
  const cells = lines.map(() => columns.map(() => /** @type {Row[]} */ ([])));
  for (const row of rows) {
    cells[lineOf.get(valueOf(row, y)) ?? -1]?.[columnOf.get(valueOf(row, x)) ?? -1]?.push(row);
  }
  return cells;
}

/** The filter's words for a bin; none where it has no way to say so. @type {(name: string, bin: Bin) => string[]} */
function wordsFor(name, { values }) {
  if (values.length === 1) {
    return [name === "op" ? values[0] : `${name}=${values[0]}`];
  }
  return values.every((value) => /^\d+$/.test(value))
    ? [`${name}=${values[0]}..${values.at(-1)}`]
    : [];
}

/** @type {(rows: Row[], words: string[], query: Query) => import("../../charts/heat-map.js").Cell | undefined} */
function cellOf(rows, words, query) {
  if (rows.length === 0) {
    return undefined;
  }
  const slower = rows.filter((row) => row.verdict === "slower");
  const worst = (slower.length > 0 ? slower : rows).reduce((held, row) =>
    (row.speedup ?? 1) < (held.speedup ?? 1) ? row : held,
  );
  const speedup = worst.speedup ?? 1;
  const symbol = { slower: "▼", faster: "▲" }[/** @type {string} */ (worst.verdict)];
  const filter = [...new Set([...(query.filter ?? "").split(/\s+/), ...words])].join(" ").trim();
  return {
    text: `${symbol ?? ""}${speedup.toFixed(2)}`,
    about: `${worst.verdict}: ${describeCase(worst)}, the worst of ${counted(rows.length, "case")}`,
    heat: symbol ? Math.log(speedup) / Math.log(HOTTEST_SPEEDUP) : 0,
    target: words.length > 0 ? { path: "/compare", query: { ...query, filter } } : undefined,
  };
}

/** @param {{all: Row[], rows: Row[], query: Query}} props `all` the pairs, and those that the filter leaves */
export function ShapeMap({ all, rows, query }) {
  const params = useMemo(() => varyingParams(all), [all]);
  const names = useMemo(() => chooseAxes(all, params, [query.x, query.y]), [all, query.x, query.y]);
  const grid = useMemo(() => {
    const bins = names.map((name) => binsOf(name, params.get(name) ?? []));
    return { bins, cells: sortIntoCells(rows, names, bins) };
  }, [rows, ...names]);
  if (params.size < 2) {
    return null;
  }

  const [x, y] = names;
  const lines = grid.bins[1].map((line, down) => ({
    title: line.title,
    cells: grid.bins[0].map((column, across) =>
      cellOf(grid.cells[down][across], [...wordsFor(x, column), ...wordsFor(y, line)], query),
    ),
  }));
  const tools = html`
    <${Choice} label="Rows" name="y" value=${y} choices=${[...params.keys()].filter((name) => name !== x)} />
    <${Choice} label="Columns" name="x" value=${x} choices=${[...params.keys()]} />
  `;
  return html`
    <${Card} title="Speedup by shape" tools=${tools}
      caption="Each cell is its worst case's speedup (×): ▼ slower, ▲ faster. Choose one to see its cases.">
      <${HeatMap} label="Heat map" corner="${y} ╲ ${x}" columns=${grid.bins[0].map((bin) => (bin.title.length > 6 ? bin.title.replace("–", "–\n") : bin.title))} rows=${lines} />
    <//>
  `;
}
