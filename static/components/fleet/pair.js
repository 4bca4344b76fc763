/** One pair of nodes: its state in each sweep, its curve, and how it failed. */
import { interestOf, STATES } from "../../charts/matrix/blocks.js";
import { PairCurves } from "../../charts/pair-curves.js";
import { describeCase, formatSlowdown } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Badge } from "../badge.js";
import { Card } from "../layout.js";
import { RunLink } from "../link.js";

/** @import { ComponentChildren, FunctionComponent } from "preact" */
/** @import { Place } from "../../charts/matrix/blocks.js" */
/** @import { Fleet, FleetChoice, FleetSweep, Member } from "../../lib/fleet-types.js" */

/**
 * A large fleet's report lists only its worst pairs. This finds another's, or says how to.
 * @typedef {FunctionComponent<{pair: string, children: (report: Fleet) => ComponentChildren}>} UnlistedPair
 */

/** @param {{report: Fleet, member: Member, sweepName?: string}} props */
function Evidence({ report, member, sweepName }) {
  const sweep = report.sweeps.find(({ name }) => name === sweepName);
  return html`
    ${sweep && html`<${PairCurves} sweep=${sweep} cases=${report.pair_cases} member=${member} />`}
    <div class="sources small" tabindex="0">
      ${(!sweep || member.state === "not judged") && html`<p>${member.reason}</p>`}
      ${member.failures.map(
        (failure) =>
          html`<p><strong class="bad">${failure.kind}</strong> ${describeCase(failure)}: <span class="quiet">${failure.reason}</span></p>`,
      )}
      ${member.env_differences.map(
        ({ name, value, peers }) =>
          html`<p>${name} is <strong>${value ?? "(none)"}</strong>, where its peers have ${peers ?? "none"}</p>`,
      )}
      <p class="tools">${member.runs.map((id) => html`<${RunLink} id=${id} />`)}</p>
      ${member.files?.map((file) => html`<p class="quiet">${file}</p>`)}
    </div>
  `;
}

/** @param {{fleet: Fleet, pair: Place, sweep?: FleetSweep, choice: FleetChoice, Unlisted: UnlistedPair}} props */
export function PairCard({ fleet, pair, sweep, choice, Unlisted }) {
  const { matrix, sweeps } = fleet;
  const { index } = pair;
  const ends = [matrix.nodes[pair.row], matrix.nodes[pair.column]].sort((left, right) =>
    left.localeCompare(right, "en", { numeric: true }),
  );
  const title = ends.join(" + ");
  const tools = html`<${Badge} word=${STATES[matrix.states[index] ?? "-"].name} />`;
  if (index < 0) {
    return html`<${Card} title=${title} tools=${tools}><p>No run has this pair, so nothing is known of it.</p><//>`;
  }

  const shown =
    sweep ??
    [...sweeps].sort((left, right) => interestOf(right, index) - interestOf(left, index))[0];
  const member = fleet.pairs.find(({ nodes }) => ends.every((end) => nodes?.includes(end)));
  /** @type {(report: Fleet, own?: Member) => ComponentChildren} */
  const evidence = (report, own = report.pairs[0]) =>
    html`<${Evidence} report=${report} member=${own} sweepName=${shown?.name} />`;
  return html`
    <${Card} title=${title} tools=${tools}>
      <div class="pair-sweeps">
        ${sweeps.map((each) => {
          const [state, percent] = [each.states[index], each.percents[index]];
          const text = state === "s" ? `slow, ${formatSlowdown(percent)}` : undefined;
          return html`
            <button aria-pressed=${each === shown} onClick=${() => choice.change({ sweep: each.name, pair: ends.join(",") })}>
              <span>${each.name}</span><${Badge} word=${STATES[state].name} text=${text} />
            </button>`;
        })}
      </div>
      ${member ? evidence(fleet, member) : html`<${Unlisted} pair=${ends.join(",")}>${evidence}<//>`}
    <//>
  `;
}
