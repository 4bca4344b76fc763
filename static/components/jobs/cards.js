/** Agents and jobs, kept up to date. */
import { useAnswer } from "../../lib/api.js";
import { html } from "../../lib/html.js";
import { Badge } from "../badge.js";
import { Card } from "../layout.js";
import { Link } from "../link.js";
import { Loaded } from "../pending.js";
import { AgentsTable, JobsTable } from "./tables.js";

/** @import { Agent, Job } from "../../lib/job-types.js" */

export const JOBS_REFRESH = { refreshS: 5 };

export function AgentsCard() {
  const answer = useAnswer("/api/agents", {}, JOBS_REFRESH);
  /** @type {Agent[]} */
  const agents = answer.data?.agents ?? [];
  const tools = ["offline", "working", "idle"].map((word) => {
    const count = agents.filter(({ state }) => state === word).length;
    return count > 0 && html`<${Badge} word=${word} count=${count} />`;
  });
  return html`
    <${Card} title="Agents" look="flush brief" tools=${tools}>
      <${Loaded} answer=${answer}>${() => html`<${AgentsTable} agents=${agents} />`}<//>
    <//>
  `;
}

export function UnfinishedJobsCard() {
  const answer = useAnswer("/api/jobs", { state: "queued,running" }, JOBS_REFRESH);
  return html`
    <${Card} title="Queued and running jobs" look="flush brief" tools=${html`<${Link} path="/jobs">All jobs<//>`}>
      <${Loaded} answer=${answer}>
        ${(/** @type {{jobs: Job[]}} */ { jobs }) => html`<${JobsTable} jobs=${jobs} empty="None just now." />`}
      <//>
    <//>
  `;
}
