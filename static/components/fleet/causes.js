/** What explains the sick nodes and pairs, and what to do about them. */
import { useState } from "preact/hooks";
import { html } from "../../lib/html.js";
import { CopyButton } from "../copy-button.js";
import { Card } from "../layout.js";
import { reveal } from "./pairs.js";

/** @import { Cause, Fleet, FleetChoice } from "../../lib/fleet-types.js" */

const SHOWN_OF_A_KIND = 6;

/** @type {Record<string, string>} */
const HEADINGS = {
  fleet: "Fleet",
  groups: "Groups",
  node: "Node",
  nic: "NIC or rail",
  link: "Link",
  unexplained: "Unexplained",
};

/** Neighbours that call for the same test share it. @param {Cause[]} causes */
function batchesOf(causes) {
  /** @type {Cause[][]} */
  const batches = [];
  for (const cause of causes) {
    const last = batches.at(-1);
    const isAlike = last?.[0].kind === cause.kind && last[0].certain === cause.certain;
    if (isAlike && last[0].test === cause.test) {
      last.push(cause);
    } else {
      batches.push([cause]);
    }
  }
  return batches;
}

/** @param {{cause: Cause, fleet: Fleet, choice: FleetChoice}} props */
function Finding({ cause: { kind, nodes, groups, sweeps, summary }, fleet, choice }) {
  const isLink = kind === "link";
  const isOfFewSweeps = !isLink && kind !== "unexplained" && sweeps.length < fleet.sweeps.length;
  const show = () =>
    reveal(choice.change, {
      sweep: isOfFewSweeps ? fleet.sweeps[sweeps[0]].name : undefined,
      pair: isLink ? nodes.join(",") : undefined,
    });
  return html`
    <p>${summary}. ${sweeps.length > 0 && html`<button class="link" aria-label="Show: ${summary}" onClick=${show}>Show</button>`}</p>
    ${groups.map(({ hostlist }, position) => html`<p class="group"><span class="quiet">Group ${position + 1}</span> <code title=${hostlist}>${hostlist}</code></p>`)}
  `;
}

/** @param {{fleet: Fleet, choice: FleetChoice}} props */
export function Causes({ fleet, choice }) {
  const [isWhole, setWhole] = useState(false);

  // Many of one kind must not push another kind out of sight.
  const kinds = [...new Set(fleet.causes.map(({ kind }) => kind))];
  const first = new Set(
    kinds.flatMap((own) =>
      fleet.causes.filter(({ kind }) => kind === own).slice(0, SHOWN_OF_A_KIND),
    ),
  );
  const shown = fleet.causes.filter((cause) => isWhole || first.has(cause));
  const toggle =
    first.size < fleet.causes.length &&
    html`<button onClick=${() => setWhole(!isWhole)}>${isWhole ? "Show fewer" : `Show all ${fleet.causes.length}`}</button>`;
  const entries = batchesOf(shown).map((batch) => {
    const [{ kind, certain, test }] = batch;
    return html`
      <dt>${HEADINGS[kind]}${!certain && kind !== "unexplained" && html`<div class="warn small">suspected</div>`}</dt>
      <dd>
        ${batch.map((cause) => html`<${Finding} cause=${cause} fleet=${fleet} choice=${choice} />`)}
        <p class="quiet small">Next: ${test}</p>
      </dd>`;
  });
  return (
    entries.length > 0 &&
    html`<${Card} title="Causes" tools=${toggle} look="wide"><dl class="causes">${entries}</dl><//>`
  );
}

/** @param {{fleet: Fleet}} props */
export function Drain({ fleet: { causes, drain, exclude, exclude_hostlist: hostList } }) {
  // The server gives no list if a name could be more than a name in a command, so none is offered.
  /** @type {(title: string, text: string) => unknown} */
  const hosts = (title, text) => html`
    <p class="hosts"><code>${text}</code>${hostList !== null && html`<${CopyButton} title=${title} text=${text} />`}</p>`;
  const hasMore = exclude.length > drain.length;
  const drained = (hasMore ? null : hostList) ?? drain.join(",");
  return (
    causes.length > 0 &&
    html`
      <${Card} title="Drain">
        ${drain.length > 0 ? hosts("hosts to drain", drained) : html`<p>No node is surely at fault.</p>`}
        ${
          hasMore &&
          html`<p class="caption">To keep jobs off the suspects and the bad links too, exclude:</p>
            ${hosts("hosts to exclude", hostList ?? exclude.join(","))}`
        }
      <//>`
  );
}
