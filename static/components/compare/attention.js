/** What keeps the gate from passing, and what a reader can do about it here. */
import { useAnswer, write } from "../../lib/api.js";
import { counted, describeCase } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { selectorOf } from "../../lib/selector.js";
import { FormButton } from "../dialog.js";
import { Card } from "../layout.js";
import { Link } from "../link.js";
import { askedWhole } from "./asked.js";

/** @import { Comparison, Query, Row } from "../../lib/types.js" */

const ROWS_SHOWN = 8;

/** @param {Row} row */
const reasonOf = (row) =>
  row.reason ?? row.note ?? row.candidate?.reason ?? "the candidate lacks this case";

/**
 * The page's selector may pick a newer run by the time it is sent, so this adds the code that is shown.
 * @param {Comparison} comparison
 * @param {Query} query
 */
function shownCandidate({ candidate }, query) {
  const [{ id, impl, device, commit }] = candidate.runs;
  const asked = query.candidate ?? "";
  const shown = candidate.runs.length > 1 && commit ? { impl, device, commit } : { run: `${id}` };
  const added = Object.entries(shown).filter(
    ([field]) => !new RegExp(`(^|,)\\s*${field}:`).test(asked),
  );
  return [asked, selectorOf(Object.fromEntries(added))].filter(Boolean).join(",");
}

/** @param {{comparison: Comparison, query: Query, count: number}} props */
function AcceptRemoval({ comparison, query, count }) {
  const send = () =>
    write("POST", "/api/removals", {
      suite: query.suite,
      candidate: shownCandidate(comparison, query),
    });
  return html`
    <${FormButton} title="Accept the removal" action="Accept" send=${send}>
      <p class="quiet">
        The gate will stop expecting ${counted(count, "missing case")} of this suite, implementation
        and device. A case that comes back is expected again.
      </p>
    <//>
  `;
}

/** @param {{comparison: Comparison, query: Query}} props */
export function Attention({ comparison, query }) {
  const { findings, open_alerts: alerts } = comparison;
  const codes = findings.filter(({ gate }) => gate && gate !== "pass").map(({ code }) => code);
  const { data, error } = useAnswer(codes.length > 0 ? "/api/compare/rows" : null, {
    ...askedWhole(comparison, query),
    code: codes.join(),
    sort: "code",
    limit: `${ROWS_SHOWN}`,
  });
  /** @type {{count: number, rows: Row[]}} */
  const { count, rows } = data ?? { count: 0, rows: [] };
  if (count + alerts.length === 0 && !error) {
    return null;
  }
  const missing = findings.find(({ code }) => code === "missing");
  const tools =
    missing &&
    !query.baseline &&
    html`<${AcceptRemoval} comparison=${comparison} query=${query} count=${missing.count} />`;
  return html`
    <${Card} title="Needs attention" tools=${tools}>
      ${error && html`<p class="small" role="alert">${error.message}</p>`}
      ${rows.map(
        (row) => html`<p class="small"><strong>${describeCase(row)}</strong>: ${reasonOf(row)}</p>`,
      )}
      ${count > ROWS_SHOWN && html`<p class="quiet small">And ${(count - ROWS_SHOWN).toLocaleString("en")} more, in the table below.</p>`}
      ${alerts.map(
        (id) =>
          html`<p class="small">Main is still slow: <${Link} path="/alerts/${id}">alert ${id}<//></p>`,
      )}
    <//>
  `;
}
