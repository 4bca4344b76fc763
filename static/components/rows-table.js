import { useMemo, useState } from "preact/hooks";
import {
  caseWords,
  describeCase,
  formatRate,
  formatSpeedup,
  formatValue,
  passOf,
} from "../lib/format.js";
import { html } from "../lib/html.js";
import { Badge } from "./badge.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Figure, Row, SideName } from "../lib/types.js" */

/**
 * @typedef {object} Column
 * @property {string} name in the URL's `sort`
 * @property {string} title
 * @property {(row: Row) => ComponentChildren} show
 * @property {(row: Row) => number | string | null | undefined} sortKey
 * @property {string} [style]
 */

const ROWS_AT_A_TIME = 500;
const VERDICT_ORDER = ["failed", "slower", "missing", "new", "same", "faster"];
const COLLATOR = new Intl.Collator(undefined, { numeric: true });

/** Only where there was a choice to make. @param {Figure | null} figure */
const chosenConfig = (figure) => (figure && figure.config_count > 1 ? figure.config : undefined);

/**
 * @param {SideName} side
 * @param {string} title
 * @returns {Column[]}
 */
function sideColumns(side, title) {
  return [
    {
      name: side,
      title,
      style: "number",
      show: (row) => formatValue(row[side]),
      sortKey: (row) => row[side]?.time_s ?? row[side]?.value,
    },
    {
      name: `${side}_rate`,
      title: "Rate",
      style: "number quiet",
      show: (row) => formatRate(row[side]),
      sortKey: (row) => row[side]?.tflops ?? row[side]?.bus_bytes_per_s,
    },
  ];
}

/**
 * @param {string} name
 * @param {string} title
 * @param {(row: Row) => string | undefined} text
 * @param {string} [style]
 * @returns {Column}
 */
const textColumn = (name, title, text, style) => ({
  name,
  title,
  style,
  show: text,
  sortKey: text,
});

/** @type {Column[]} */
const COLUMNS = [
  {
    name: "rank",
    title: "Rank",
    style: "number quiet",
    show: (row) => row.rank,
    sortKey: (row) => row.rank,
  },
  textColumn("label", "Label", (row) => row.label, "name"),
  textColumn("case", "Case", describeCase, "case"),
  textColumn("pass", "Pass", passOf),
  ...sideColumns("baseline", "Baseline"),
  ...sideColumns("candidate", "Candidate"),
  {
    name: "speedup",
    title: "Speedup",
    style: "number strong",
    show: (row) => formatSpeedup(row.speedup),
    sortKey: (row) => row.speedup,
  },
  {
    name: "verdict",
    title: "Verdict",
    show: (row) =>
      row.counted || row.speedup !== null || row.verdict === "failed"
        ? html`<span title=${row.reason}><${Badge} word=${row.verdict} /></span>`
        : html`<span class="quiet">${passOf(row) === "bwd" ? "derived" : "in bwd"}</span>`,
    sortKey: (row) => VERDICT_ORDER.indexOf(row.verdict),
  },
  {
    name: "bound",
    title: "Bound",
    style: "number quiet",
    show: (row) =>
      row.smallest_change &&
      `${(100 * row.smallest_change).toFixed(1)}%${row.evidence === "history" ? "" : ", weak"}`,
    sortKey: (row) => row.smallest_change,
  },
  textColumn("config", "Config", (row) => chosenConfig(row.candidate), "quiet wraps"),
  textColumn(
    "baseline_config",
    "Baseline config",
    (row) => chosenConfig(row.baseline),
    "quiet wraps",
  ),
  textColumn("note", "Note", (row) => row.note, "quiet wraps"),
];

/**
 * Rows with nothing in the column come last, whichever the direction.
 * @param {Row[]} rows
 * @param {string} sort a column's name, after "-" for descending
 */
function sortRows(rows, sort) {
  const column = COLUMNS.find(({ name }) => name === sort.replace(/^-/, "")) ?? COLUMNS[0];
  const direction = sort.startsWith("-") ? -1 : 1;
  const keyed = rows.map((row) => ({ row, key: column.sortKey(row) ?? "" }));
  keyed.sort(({ key: left }, { key: right }) => {
    if (left === "" || right === "") {
      return Number(left === "") - Number(right === "");
    }
    const areNumbers = typeof left === "number" && typeof right === "number";
    return direction * (areNumbers ? left - right : COLLATOR.compare(String(left), String(right)));
  });
  return keyed.map(({ row }) => row);
}

/**
 * The columns that have anything to show. The op and type that every row has are said only once.
 * @param {Row[]} rows
 */
function layOut(rows) {
  const words = rows.map(caseWords);
  const shared = (words[0] ?? []).filter(
    (word, position) =>
      (position === 0 || word.startsWith("dtype=")) && words.every((own) => own.includes(word)),
  );
  /** @param {Row} row */
  const showCase = (row) =>
    caseWords(row)
      .filter((word) => !shared.includes(word))
      .join(" ");
  return COLUMNS.filter((column) => rows.some(column.show)).map((column) =>
    column.name === "case"
      ? {
          ...column,
          title: shared.length > 0 ? `Case: ${shared.join(" ")}` : "Case",
          show: showCase,
        }
      : column,
  );
}

/** @param {{column: Column, sort: string, onSort: (sort: string) => void}} props */
function Heading({ column, sort, onSort }) {
  const order = { [column.name]: "ascending", [`-${column.name}`]: "descending" }[sort];
  return html`
    <th class=${column.style?.includes("number") ? "number" : ""} aria-sort=${order}>
      <button onClick=${() => onSort(order === "ascending" ? `-${column.name}` : column.name)}>
        ${column.title}
      </button>
    </th>
  `;
}

/** @param {{rows: Row[], sort: string, onSort: (sort: string) => void}} props */
export function RowsTable({ rows, sort, onSort }) {
  const [limit, setLimit] = useState(ROWS_AT_A_TIME);
  const sorted = useMemo(() => sortRows(rows, sort), [rows, sort]);
  const columns = useMemo(() => layOut(rows), [rows]);
  if (rows.length === 0) {
    return html`<p class="notice">No case matches the filter.</p>`;
  }
  return html`
    <div class="scroller">
      <table aria-label="Cases">
        <thead>
          <tr>
            ${columns.map((column) => html`<${Heading} column=${column} sort=${sort} onSort=${onSort} />`)}
          </tr>
        </thead>
        <tbody>
          ${sorted.slice(0, limit).map(
            (row) => html`
              <tr class=${row.counted ? "" : "uncounted"}>
                ${columns.map((column) => html`<td class=${column.style}>${column.show(row)}</td>`)}
              </tr>`,
          )}
        </tbody>
      </table>
    </div>
    ${
      rows.length > limit &&
      html`<p><button onClick=${() => setLimit(limit + ROWS_AT_A_TIME)}>
      Show more (${rows.length - limit} left)
    </button></p>`
    }
  `;
}
