/** /compare: summary first, then the charts, then every row. */
import { useCallback, useMemo } from "preact/hooks";
import { SpeedupChart } from "../charts/speedup.js";
import { Attention } from "../components/compare/attention.js";
import { RowsTable, ShapesTable, rowHistory } from "../components/compare/rows-table.js";
import { SaveWorst } from "../components/compare/save-worst.js";
import { ShapeMap } from "../components/compare/shape-map.js";
import { Sides } from "../components/compare/sides.js";
import { Summary } from "../components/compare/summary.js";
import { Choice, FilterBox, SuiteChoice } from "../components/controls.js";
import { CopyButton } from "../components/copy-button.js";
import { Card, PageHead, Tabs } from "../components/layout.js";
import { Link } from "../components/link.js";
import { Loaded } from "../components/pending.js";
import { QueryForm, TextField } from "../components/query-form.js";
import { SelectorField } from "../components/selector-field.js";
import { SLOW_READS, useAnswer } from "../lib/api.js";
import { filterCases } from "../lib/filter.js";
import { counted, passOf } from "../lib/format.js";
import { html } from "../lib/html.js";
import { changeQuery, urlOf } from "../lib/location.js";
import { selectorOf } from "../lib/selector.js";

/** @import { Comparison, PageProps, Query, Row } from "../lib/types.js" */

const API_PATH = "/api/compare";
const VIEWS = [
  ["", "Each case"],
  ["passes", "Forward and backward"],
];

const askedBy = SLOW_READS["/compare"];

/** @param {Row} row */
const isPair = (row) => row.counted && row.speedup !== null;

/** @param {Row} row */
const moreWords = (row) => [row.counted ? row.verdict : "", row.candidate?.config];

/** @param {{comparison: Comparison, query: Query}} props */
function Cases({ comparison, query }) {
  const { filter = "", verdict } = query;
  const rows = useMemo(
    () =>
      filterCases(comparison.rows, filter, moreWords).filter(
        (row) => !verdict || (row.counted && row.verdict === verdict),
      ),
    [comparison, filter, verdict],
  );
  const allPairs = useMemo(() => comparison.rows.filter(isPair), [comparison]);
  const pairs = useMemo(() => rows.filter(isPair), [rows]);
  const targetOf = useCallback(
    (/** @type {Row} */ row) => rowHistory(comparison, row),
    [comparison],
  );
  const hasBackward = useMemo(
    () => comparison.rows.some((row) => passOf(row) === "bwd"),
    [comparison],
  );
  const Rows = hasBackward && query.view === "passes" ? ShapesTable : RowsTable;

  const verdicts = [["", "Any verdict"], ...Object.keys(comparison.summary.verdicts)];
  const tools = html`
    ${Rows === ShapesTable && html`<span class="quiet">Rates in TFLOPS</span>`}
    ${hasBackward && html`<${Tabs} label="Rows" name="view" query=${query} choices=${VIEWS} />`}
  `;
  return html`
    <div class="tools filters">
      <${FilterBox} query=${query} hint="m=512 pass=fwd Mixtral" />
      <${Choice} label="Verdict" name="verdict" value=${verdict} choices=${verdicts} />
      <span class="quiet" role="status">${rows.length.toLocaleString("en")} of ${counted(comparison.rows.length, "row")}</span>
      ${
        (filter || verdict) &&
        html`<${Link} path="/compare" query=${{ ...query, filter: "", verdict: "" }} keepsScroll>Show all<//>`
      }
    </div>
    ${
      pairs.length > 0 &&
      html`
      <div class="columns roomy">
        <${Card} title="Speedup of each case"><${SpeedupChart} rows=${pairs} targetOf=${targetOf} /><//>
        <${ShapeMap} all=${allPairs} rows=${pairs} query=${query} />
      </div>`
    }
    <${Card} title="Cases" look="flush" tools=${tools}>
      <${Rows} comparison=${comparison} rows=${rows} query=${query} />
    <//>
  `;
}

/**
 * A side that was left to its default has to be named before it can change places. One run's id
 * would leave its commit's other shards behind.
 * @param {Comparison | undefined} comparison
 * @param {"baseline" | "candidate"} side
 */
function selectorFor(comparison, side) {
  const [run, ...shards] = comparison?.[side].runs ?? [];
  if (!comparison || !run?.id) {
    return run && "reference";
  }
  const { suite, impl, device, commit } = run;
  const endsHistory =
    commit !== comparison.candidate.runs[0]?.commit &&
    comparison.rows.some((row) => row.evidence === "history");
  return commit && (shards.length > 0 || endsHistory)
    ? selectorOf({ suite, impl, device, commit })
    : `run:${run.id}`;
}

/** @param {{query: Query, comparison?: Comparison}} props */
function Pickers({ query, comparison }) {
  const swapped = {
    baseline: query.candidate || selectorFor(comparison, "candidate"),
    candidate: query.baseline || selectorFor(comparison, "baseline"),
    verdict: undefined,
  };
  return html`
    <${QueryForm} action="Compare">
      <${SuiteChoice} query=${query} clears=${["filter", "verdict", "x", "y"]} />
      <${SelectorField} label="Baseline" name="baseline" value=${query.baseline} suite=${query.suite}
        hint="its history, or pick any axis" />
      <button type="button" aria-label="Swap sides" title="Swap sides" onClick=${() => changeQuery(swapped)}
        disabled=${!swapped.baseline || !swapped.candidate}>⇄</button>
      <${SelectorField} label="Candidate" name="candidate" value=${query.candidate} suite=${query.suite}
        hint="the newest run, or pick any axis" />
      <${TextField} label="Threshold" name="threshold" query=${query} hint="from the noise" />
    <//>
  `;
}

/** @param {PageProps} props */
export function ComparePage({ query }) {
  const answer = useAnswer(API_PATH, askedBy(query));
  /** @param {string} format */
  const urlAs = (format) => urlOf(API_PATH, { ...askedBy(query), format });
  return html`
    <${PageHead} title="Compare">
      ${
        answer.data &&
        html`
        <${SaveWorst} query=${query} />
        <${CopyButton} title="Markdown" url=${urlAs("markdown")} />
        <${CopyButton} title="CSV" url=${urlAs("csv")} />
        <${CopyButton} title="curl" url=${urlAs("text")} />`
      }
    <//>
    <${Pickers} query=${query} comparison=${answer.data} />
    <${Loaded} answer=${answer}>
      ${(/** @type {Comparison} */ comparison) => html`
        <${Sides} comparison=${comparison} query=${query} />
        <${Summary} comparison=${comparison} query=${query} />
        <${Attention} comparison=${comparison} query=${query} />
        <${Cases} comparison=${comparison} query=${query} />`}
    <//>
  `;
}
