/** A card for each node that is slow by itself, with what sets it apart. */
import { html } from "../../lib/html.js";
import { comparisonOf } from "../../lib/selector.js";
import { Badge } from "../badge.js";
import { Card } from "../layout.js";
import { Link } from "../link.js";

/** @import { Fleet } from "../../lib/fleet-types.js" */

const SHOWN = 12;

/** @param {{slow: Fleet["slow_nodes"][number], fleet: Fleet}} props */
function SlowNode({ slow: { node, device_index: index, reason }, fleet }) {
  const member = fleet.nodes.find(
    (known) =>
      known.slow && known.node === node && (index === null || known.device_index === index),
  );
  const healthy = fleet.nodes.filter((known) => known.state === "healthy" && known.runs.length > 0);
  const typical = healthy[healthy.length >> 1];
  const tools = html`
    <${Badge} word="slow" />
    ${member && typical && html`<${Link} ...${comparisonOf(typical.runs[0], member.runs[0])}>Compare with ${typical.name}<//>`}
  `;
  return html`
    <${Card} title=${index === null ? node : `${node} device ${index}`} tools=${tools}>
      <p>${reason}</p>
      <dl>
        ${member?.env_differences.map(
          ({ name, value, peers }) =>
            html`<dt class="as-written">${name}</dt><dd><strong>${value ?? "(none)"}</strong>, where its peers have ${peers ?? "none"}</dd>`,
        )}
      </dl>
    <//>
  `;
}

/** A node that only its pairs show up is among the causes. @param {{fleet: Fleet}} props */
export function SlowNodes({ fleet }) {
  const names = new Set(fleet.nodes.filter(({ slow }) => slow).map(({ node }) => node));
  const shown = fleet.slow_nodes.filter(({ node }) => names.has(node)).slice(0, SHOWN);
  return (
    shown.length > 0 &&
    html`<div class="columns">${shown.map((slow) => html`<${SlowNode} slow=${slow} fleet=${fleet} />`)}</div>`
  );
}
