/** /compare: summary first, then the chart, then every row. */
import { useMemo } from "preact/hooks";
import { SpeedupChart } from "../charts/speedup.js";
import { Pending } from "../components/pending.js";
import { QueryForm } from "../components/query-form.js";
import { RowsTable } from "../components/rows-table.js";
import { Sides } from "../components/sides.js";
import { Summary } from "../components/summary.js";
import { compareUrl, useComparison } from "../lib/api.js";
import { describeCase, passOf } from "../lib/format.js";
import { html } from "../lib/html.js";
import { navigate } from "../lib/location.js";

/** @import { Comparison, Query, Row } from "../lib/types.js" */

const PATH = "/compare";
const FIELDS = [
  { name: "baseline", label: "Baseline", hint: "history, or run:42, dtype:fp32…", isWide: true },
  { name: "candidate", label: "Candidate", hint: "newest, or impl:ck,config:v3…", isWide: true },
  { name: "threshold", label: "Threshold", hint: "from the noise" },
];

/**
 * Every word must occur. One with "=" must be a whole parameter, so that m=512 is not m=5120.
 * @param {Row[]} rows
 * @param {string} filter
 */
function filterRows(rows, filter) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  return rows.filter((row) => {
    const verdict = row.counted ? row.verdict : "";
    const parts = [
      row.label,
      describeCase(row),
      `pass=${passOf(row)}`,
      verdict,
      row.candidate?.config,
    ];
    const text = ` ${parts.join(" ")} `.toLowerCase();
    return words.every((word) => text.includes(word.includes("=") ? ` ${word} ` : word));
  });
}

/** @param {{comparison: Comparison, query: Query}} props */
function Cases({ comparison, query }) {
  const filter = query.filter ?? "";
  const rows = useMemo(() => filterRows(comparison.rows, filter), [comparison, filter]);
  /** @param {Event & {currentTarget: HTMLInputElement}} event */
  const setFilter = (event) =>
    navigate(PATH, { ...query, filter: event.currentTarget.value }, { replace: true });
  /** @param {string} sort */
  const setSort = (sort) => navigate(PATH, { ...query, sort }, { replace: true });

  return html`
    <${SpeedupChart} rows=${rows}  />
    <div class="controls">
      <label class="wide">
        Filter
        <input type="search" value=${filter} onInput=${setFilter} placeholder="slower m=512 Mixtral" />
      </label>
      <p class="quiet others">
        ${rows.length} of ${comparison.rows.length} rows. All as
        ${["text", "markdown", "csv", "json"].map(
          (format) => html`<a href=${compareUrl(query, format)}>${format}</a>`,
        )}
      </p>
    </div>
    <${RowsTable} rows=${rows} sort=${query.sort ?? "rank"} onSort=${setSort} />
  `;
}

/** @param {{query: Query}} props */
export function ComparePage({ query }) {
  const answer = useComparison(query);
  const comparison = answer.data;
  const swap = () =>
    navigate(PATH, { ...query, baseline: query.candidate, candidate: query.baseline });
  return html`
    <h1>Compare</h1>
    <${QueryForm} path=${PATH} query=${query} fields=${FIELDS} action="Compare">
      ${query.baseline && query.candidate && html`<button type="button" onClick=${swap}>Swap sides</button>`}
    <//>
    ${
      comparison
        ? html`
          <${Sides} comparison=${comparison} query=${query} />
          <${Summary} comparison=${comparison} />
          <${Cases} comparison=${comparison} query=${query} />`
        : html`<${Pending} answer=${answer} />`
    }
  `;
}
