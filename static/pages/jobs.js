/** /jobs: the queue, the agents that serve it, and its schedules. */
import { SuiteChoice } from "../components/controls.js";
import { FormButton } from "../components/dialog.js";
import { AgentsCard, JOBS_REFRESH } from "../components/jobs/cards.js";
import { JobsTable, SchedulesTable } from "../components/jobs/tables.js";
import { Card, PageHead, Pager, Tabs } from "../components/layout.js";
import { Link, open } from "../components/link.js";
import { Loaded } from "../components/pending.js";
import { TextField } from "../components/query-form.js";
import { useAnswer, write } from "../lib/api.js";
import { html } from "../lib/html.js";

/** @import { Agent, Job } from "../lib/job-types.js" */
/** @import { PageProps, Query, Suite } from "../lib/types.js" */

const STATES = [
  ["", "All"],
  ["queued,running", "Unfinished"],
  ["failed", "Failed"],
  ["done", "Done"],
];

/** @param {{query: Query}} props */
function JobFields({ query }) {
  /** @type {Suite[]} */
  const suites = useAnswer("/api/suites").data?.suites ?? [];
  /** @type {Agent[]} */
  const agents = useAnswer("/api/agents").data?.agents ?? [];
  const recipes = new Set(agents.flatMap((agent) => agent.recipes.map(({ name }) => name)));
  return html`
    <${TextField} label="Suite" name="suite" query=${query} values=${suites.map(({ name }) => name)} />
    <${TextField} label="Node" name="node" query=${query} hint="any" values=${agents.map(({ node }) => node)} />
    <${TextField} label="Recipe" name="recipe" query=${query} hint="none" values=${[...recipes]} />
    <${TextField} label="Commit" name="commit" query=${query} hint="takes a recipe" />
    <label class="check"><input type="checkbox" name="every" />On every matching node, as a fleet check</label>
  `;
}

/** @param {Record<string, string>} fields */
function queueJob({ every, ...fields }) {
  const given = Object.entries(fields).filter(([, value]) => value);
  return write("POST", "/api/jobs", {
    ...Object.fromEntries(given),
    every: every ? true : undefined,
  });
}

function Schedules() {
  const schedules = useAnswer("/api/schedules", {}, JOBS_REFRESH).data?.schedules ?? [];
  return (
    schedules.length > 0 &&
    html`<${Card} title="Schedules" look="flush brief"><${SchedulesTable} schedules=${schedules} /><//>`
  );
}

/** @param {PageProps} props */
export function JobsPage({ query }) {
  const { state, suite, node, parent, purpose, cursor } = query;
  const answer = useAnswer(
    "/api/jobs",
    { state, suite, node, parent, purpose, cursor },
    JOBS_REFRESH,
  );
  const title = `Jobs${node ? ` on ${node}` : ""}${parent ? ` of fleet check ${parent}` : ""}, newest first`;
  const tools = html`
    ${(node || parent) && html`<${Link} path="/jobs">Show all<//>`}
    <${Tabs} label="State" name="state" query=${query} choices=${STATES} />
  `;
  return html`
    <${PageHead} title="Jobs">
      <${SuiteChoice} query=${query} />
      <${FormButton} title="Queue a job" action="Queue" send=${queueJob}
        onDone=${(/** @type {Job} */ job) => open({ path: `/jobs/${job.id}`, query: {} })}>
        <${JobFields} query=${query} />
      <//>
    <//>
    <${AgentsCard} />
    <${Schedules} />
    <${Card} title=${title} look="flush" tools=${tools}>
      <${Loaded} answer=${answer}>
        ${(/** @type {{jobs: Job[]}} */ { jobs }) => html`<${JobsTable} jobs=${jobs} empty="No such job. Queue one above, or from CI." />`}
      <//>
    <//>
    <${Pager} query=${query} next=${answer.data?.next_cursor} />
  `;
}
