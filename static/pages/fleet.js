/** /fleet: which nodes are slower than their peers, and what the agents are doing. */
import { Badge, Origin } from "../components/badge.js";
import { Choice, SuiteChoice } from "../components/controls.js";
import { CopyButton } from "../components/copy-button.js";
import { FleetMap } from "../components/fleet-map.js";
import { AgentsCard, UnfinishedJobsCard } from "../components/jobs/cards.js";
import { Card, PageHead, Tile } from "../components/layout.js";
import { Link } from "../components/link.js";
import { Empty, Loaded, Warnings } from "../components/pending.js";
import { useAnswer } from "../lib/api.js";
import { counted } from "../lib/format.js";
import { html } from "../lib/html.js";
import { urlOf } from "../lib/location.js";
import { comparisonOf } from "../lib/selector.js";

/** @import { Fleet } from "../lib/hardware-types.js" */
/** @import { PageProps } from "../lib/types.js" */

const API_PATH = "/api/fleet";
const SLOW_NODES_SHOWN = 12;

/** @param {{slow: Fleet["slow_nodes"][number], fleet: Fleet}} props */
function SlowNode({ slow: { node, device_index: index, reason }, fleet }) {
  const member = fleet.nodes.find(
    (known) =>
      known.slow && known.node === node && (index === null || known.device_index === index),
  );
  const healthy = fleet.nodes.filter((known) => !known.slow && known.effect !== null);
  const typical = healthy[healthy.length >> 1];
  const tools = html`
    <${Badge} word="slower" text="slow" />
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

/** @param {{fleet: Fleet}} props */
function FleetView({ fleet }) {
  const { nodes, pairs, slow_nodes: slowNodes } = fleet;
  const isJudged = fleet.cases.length + fleet.pair_cases.length > 0;
  return html`
    <p class="tools subject"><strong>${fleet.device ?? "An unnamed device"}</strong><${Origin} origin=${fleet.origin} /></p>
    <${Warnings} warnings=${fleet.warnings} />
    ${
      isJudged
        ? html`
          <div class="tiles">
            <${Tile} title="Slow" value=${slowNodes.length} tone=${slowNodes.length > 0 ? "bad" : "good"}>beyond their peers' scatter<//>
            <${Tile} title="Nodes or devices" value=${nodes.length}>${pairs.length > 0 ? `and ${counted(pairs.length, "pair")}` : "with recent runs"}<//>
            <${Tile} title="Cases" value=${fleet.cases.length + fleet.pair_cases.length}>that three or more ran<//>
          </div>`
        : html`<${NoFleet} title="Too few nodes to compare" others=${fleet.devices.filter((device) => device && device !== fleet.device)} />`
    }
    ${
      slowNodes.length > 0 &&
      html`<div class="columns">${slowNodes.slice(0, SLOW_NODES_SHOWN).map((slow) => html`<${SlowNode} slow=${slow} fleet=${fleet} />`)}</div>`
    }
    <${FleetMap} title="Nodes against cases" noun="node" members=${nodes} cases=${fleet.cases} />
    <${FleetMap} title="Pairs against cases" noun="pair" members=${pairs} cases=${fleet.pair_cases} />
  `;
}

/** @param {{title: string, others?: string[]}} props */
const NoFleet = ({ title, others = [] }) => html`
  <${Empty} title=${title} commands=${["gemmwatch run --suite smoke    # on each node"]}>
    ${
      others.length > 0 &&
      html`Try another device: ${others.map((device) => html`<${Link} path="/fleet" query=${{ device }}>${device}<//>${"\u2002"}`)}<br />`
    }
    Run one suite on three or more nodes with the same device, and the slow ones will show here.
  <//>
`;

/** @param {PageProps} props */
export function FleetPage({ query }) {
  const asked = { device: query.device, suite: query.suite, runs: query.runs, days: query.days };
  const answer = useAnswer(API_PATH, asked);
  /** @type {Fleet | undefined} */
  const fleet = answer.data;
  const devices = [["", "The newest run's"], ...(fleet?.devices ?? []).filter(Boolean)];
  return html`
    <${PageHead} title="Fleet">
      <${SuiteChoice} query=${query} clears=${["device"]} />
      <${Choice} label="Device" name="device" value=${query.device} choices=${devices} />
      <${CopyButton} title="curl" url=${urlOf(API_PATH, { ...asked, format: "text" })} />
    <//>
    ${
      answer.error?.code === "not_found"
        ? html`<${NoFleet} title="No such run names its node" />`
        : html`<${Loaded} answer=${answer}>${() => html`<${FleetView} fleet=${fleet} />`}<//>`
    }
    <${AgentsCard} />
    <${UnfinishedJobsCard} />
  `;
}
