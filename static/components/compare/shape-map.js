/** Where in the space of shapes the speedups lie. */
import { HeatMap } from "../../charts/heat-map.js";
import { counted, describeCase, formatBytes, formatSpeedup } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Choice } from "../controls.js";
import { Card } from "../layout.js";

/** @import { Cell } from "../../charts/heat-map.js" */
/** @import { Bin, Query, ShapeCell, ShapeGrid } from "../../lib/types.js" */

const HOTTEST_SPEEDUP = 1.5;

/** The worst of more cases than this says more about chance than about the cell. */
const WORST_OF_MAX = 20;

/** @type {Record<string, string | undefined>} */
const SYMBOLS = { slower: "▼", faster: "▲" };

/** @type {(name: string, bin: Bin) => string} */
function titleOf(name, { first, last }) {
  /** @param {string} value */
  const word = (value) => (name === "bytes" ? formatBytes(Number(value)) : value);
  return first === last ? word(first) : `${word(first)}–${word(last)}`;
}

/** The filter's words for a bin; none where it has no way to say so. @type {(name: string, bin: Bin) => string[]} */
function wordsFor(name, { first, last }) {
  if (first === last) {
    return [name === "op" ? first : `${name}=${first}`];
  }
  return /^\d+ \d+$/.test(`${first} ${last}`) ? [`${name}=${first}..${last}`] : [];
}

/** The median, with the verdict that most of the cases have. @param {ShapeCell} cell */
function typicalOf({ count, slower_count: slower, faster_count: faster, median_speedup: speedup }) {
  return { speedup, verdict: slower > count / 2 ? "slower" : faster > count / 2 ? "faster" : "" };
}

/** @type {(cell: ShapeCell, showsMedian: boolean, words: string[], query: Query) => Cell} */
function cellOf(cell, showsMedian, words, query) {
  const { worst, count } = cell;
  const { speedup, verdict } = showsMedian ? typicalOf(cell) : worst;
  const symbol = SYMBOLS[verdict];
  const filter = [...new Set([...(query.filter ?? "").split(/\s+/), ...words])].join(" ").trim();
  return {
    text: `${symbol ?? ""}${speedup.toFixed(2)}`,
    about: showsMedian
      ? `${counted(count, "case")}: ${cell.slower_count} slower, ${cell.faster_count} faster. ` +
        `The worst, at ${formatSpeedup(worst.speedup)}, is ${describeCase(worst)}`
      : `${worst.verdict}: ${describeCase(worst)}, the worst of ${counted(count, "case")}`,
    heat: symbol ? Math.log(speedup) / Math.log(HOTTEST_SPEEDUP) : 0,
    target: words.length > 0 ? { path: "/compare", query: { ...query, filter } } : undefined,
  };
}

/** @param {{map: ShapeGrid, query: Query}} props */
export function ShapeMap({ map: { params, x, y, cells }, query }) {
  const showsMedian = cells.flat().some((cell) => cell && cell.count > WORST_OF_MAX);
  const lines = y.bins.map((line, down) => ({
    title: titleOf(y.name, line),
    cells: x.bins.map((column, across) => {
      const cell = cells[down][across];
      const words = [...wordsFor(x.name, column), ...wordsFor(y.name, line)];
      return cell ? cellOf(cell, showsMedian, words, query) : undefined;
    }),
  }));
  const columns = x.bins
    .map((bin) => titleOf(x.name, bin))
    .map((title) => (title.length > 6 ? title.replace("–", "–\n") : title));
  const tools = html`
    <${Choice} label="Rows" name="y" value=${y.name} choices=${params.filter((name) => name !== x.name)} />
    <${Choice} label="Columns" name="x" value=${x.name} choices=${params} />
  `;
  const meaning = showsMedian
    ? "its cases' median speedup (×): ▼ most are slower, ▲ most are faster"
    : "its worst case's speedup (×): ▼ slower, ▲ faster";
  return html`
    <${Card} title="Speedup by shape" tools=${tools} caption="Each cell is ${meaning}. Choose one to see its cases.">
      <${HeatMap} label="Heat map" corner="${y.name} ╲ ${x.name}" columns=${columns} rows=${lines} />
    <//>
  `;
}
