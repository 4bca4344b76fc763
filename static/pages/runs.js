/** /: stored runs, newest first, with a way to compare any two. */
import { Badge } from "../components/badge.js";
import { Link } from "../components/link.js";
import { Pending } from "../components/pending.js";
import { QueryForm } from "../components/query-form.js";
import { useRuns } from "../lib/api.js";
import { formatWhen } from "../lib/format.js";
import { html } from "../lib/html.js";
import { navigate } from "../lib/location.js";

/** @import { Query, Run } from "../lib/types.js" */

const PATH = "/";
const COMMIT_DIGITS = 10;
const FIELDS = [
  { name: "impl", label: "Implementation" },
  { name: "device", label: "Device" },
  { name: "node", label: "Node" },
  { name: "commit", label: "Commit" },
  { name: "branch", label: "Branch" },
];

function FirstSteps() {
  return html`
    <div class="notice">
      <strong>No runs yet</strong>
      <p>Measure this machine, or post a benchmark's own output:</p>
      <pre>${[
        `export GEMMWATCH_URL=${location.origin}`,
        "gemmwatch run --suite smoke",
        "gemmwatch submit all_reduce_perf.log",
      ].join("\n")}</pre>
    </div>
  `;
}

/** @param {{run: Run, query: Query}} props */
function RunLine({ run, query }) {
  const selector = `run:${run.id}`;
  const isBaseline = query.baseline === selector;
  const toggle = () =>
    navigate(PATH, { ...query, baseline: isBaseline ? undefined : selector }, { replace: true });
  return html`
    <tr>
      <td class="number"><a href="/api/runs/${run.id}" title="The run document">${run.id}</a></td>
      <td class="name">${formatWhen(run.time)}</td>
      <td>${run.suite}</td>
      <td>${run.impl} ${run.origin && html`<${Badge} word=${run.origin} />`}</td>
      <td>${run.device}</td>
      <td>${run.node ?? (run.nodes && `${run.nodes.length} nodes`)}</td>
      <td>
        <code title=${run.commit}>${run.commit?.slice(0, COMMIT_DIGITS)}</code>
        ${run.dirty && html` <span class="quiet">changed</span>`}
      </td>
      <td>${run.branch}</td>
      <td class="number">
        ${run.failed_count > 0 && html`<${Badge} word="failed" count=${run.failed_count} />`} ${run.result_count}
      </td>
      <td><input type="checkbox" checked=${isBaseline} onChange=${toggle}
        aria-label="Use run ${run.id} as the baseline" /></td>
      <td class="name">
        ${
          !isBaseline &&
          html`<${Link} path="/compare" query=${{ suite: query.suite, baseline: query.baseline, candidate: selector }}>
          Compare${query.baseline && ` with ${query.baseline}`}
        <//>`
        }
      </td>
    </tr>
  `;
}

/** @param {{runs: Run[], nextCursor: string | null, query: Query}} props */
function RunsTable({ runs, nextCursor, query }) {
  if (runs.length === 0) {
    const isFiltered = Object.values(query).some(Boolean);
    return isFiltered
      ? html`<p class="notice">No run matches. <${Link} path=${PATH} query=${{}}>Show all runs<//></p>`
      : html`<${FirstSteps} />`;
  }
  const titles = ["Time", "Suite", "Implementation", "Device", "Node", "Commit", "Branch"];
  return html`
    <div class="scroller">
      <table aria-label="Runs">
        <thead>
          <tr>
            <th class="number">Run</th>
            ${titles.map((title) => html`<th>${title}</th>`)}
            <th class="number">Results</th>
            <th colspan="2">Baseline</th>
          </tr>
        </thead>
        <tbody>
          ${runs.map((run) => html`<${RunLine} key=${run.id} run=${run} query=${query} />`)}
        </tbody>
      </table>
    </div>
    <p class="others">
      ${query.cursor && html`<${Link} path=${PATH} query=${{ ...query, cursor: undefined }}>Newest<//>`}
      ${nextCursor && html`<${Link} path=${PATH} query=${{ ...query, cursor: nextCursor }}>Older<//>`}
    </p>
  `;
}

/** @param {{query: Query}} props */
export function RunsPage({ query }) {
  const answer = useRuns(query);
  return html`
    <h1>Runs</h1>
    <${QueryForm} path=${PATH} query=${query} fields=${FIELDS} action="Filter" />
    ${
      answer.data
        ? html`<${RunsTable} runs=${answer.data.runs} nextCursor=${answer.data.next_cursor} query=${query} />`
        : html`<${Pending} answer=${answer} />`
    }
  `;
}
