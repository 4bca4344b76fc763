import { html } from "../lib/html.js";
import { Link } from "./link.js";

/** @import { Comparison, Query, Side } from "../lib/types.js" */

/** @param {{title: string, side: Side}} props */
function SideCard({ title, side }) {
  const credit = side.runs[0]?.credit;
  return html`
    <section class="card" aria-label=${title}>
      <h2>${title}</h2>
      <p class="lead">${side.description}</p>
      <p class="quiet sentence">${side.reason}</p>
      ${credit && html`<p class="quiet">Credit: ${credit}</p>`}
    </section>
  `;
}

/** @param {{comparison: Comparison, query: Query}} props */
function Others({ comparison, query }) {
  const shown = [...comparison.baseline.runs, ...comparison.candidate.runs];
  const others = comparison.available.filter(
    ({ impl, device }) =>
      !shown.some(
        (run) => run.id && (run.impl ?? null) === impl && (run.device ?? null) === device,
      ),
  );
  if (others.length === 0) {
    return null;
  }
  return html`
    <p class="quiet others">
      Other candidates:
      ${others.map(
        ({ impl, device, newest_run: run }) => html`
          <${Link} path="/compare" query=${{ ...query, candidate: `run:${run}` }}>
            ${[impl, device].filter(Boolean).join(" on ") || `run ${run}`}
          <//>`,
      )}
    </p>
  `;
}

/**
 * What each side resolved to and why, and what else differs between them.
 * @param {{comparison: Comparison, query: Query}} props
 */
export function Sides({ comparison, query }) {
  const changes = comparison.env_changes.map(
    ({ name, baseline, candidate }) => `${name} ${baseline ?? "(none)"} → ${candidate ?? "(none)"}`,
  );
  return html`
    <div class="columns">
      <${SideCard} title="Baseline" side=${comparison.baseline} />
      <${SideCard} title="Candidate" side=${comparison.candidate} />
    </div>
    ${changes.length > 0 && html`<p class="quiet">Environment: ${changes.join("; ")}</p>`}
    <${Others} comparison=${comparison} query=${query} />
    ${comparison.warnings.map((warning) => html`<p class="notice warn sentence">${warning}</p>`)}
  `;
}
