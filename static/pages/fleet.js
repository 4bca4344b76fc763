/** /fleet: which nodes and links are sick, and what the agents are doing. */
import { Choice, SuiteChoice } from "../components/controls.js";
import { CopyButton } from "../components/copy-button.js";
import { useAction } from "../components/dialog.js";
import { FleetView } from "../components/fleet/view.js";
import { AgentsCard, UnfinishedJobsCard } from "../components/jobs/cards.js";
import { PageHead } from "../components/layout.js";
import { Link } from "../components/link.js";
import { Empty, Loaded } from "../components/pending.js";
import { read, useAnswer } from "../lib/api.js";
import { html } from "../lib/html.js";
import { changeQuery, urlOf, useLocation } from "../lib/location.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Fleet } from "../lib/fleet-types.js" */
/** @import { PageProps, Query } from "../lib/types.js" */

const API_PATH = "/api/fleet";

/** @param {Query} query */
const askedBy = ({ device, suite, runs, days }) => ({ device, suite, runs, days });

/** @param {{pair: string, children: (fleet: Fleet) => ComponentChildren}} props */
function Unlisted({ pair, children }) {
  const answer = useAnswer(API_PATH, { ...askedBy(useLocation().query), pair });
  return html`<${Loaded} answer=${answer}>${children}<//>`;
}

/** A plain link would not carry the token. @param {{url: string}} props */
function SaveReport({ url }) {
  const { run, isBusy, problem } = useAction();
  async function save() {
    const text = await run(read(url, {}, "text"));
    if (text) {
      const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
      Object.assign(document.createElement("a"), { href, download: "fleet.html" }).click();
      URL.revokeObjectURL(href);
    }
  }
  return html`<button type="button" disabled=${isBusy} onClick=${save}>Save as HTML</button>${problem}`;
}

/** @param {{title: string, others?: string[]}} props */
const NoFleet = ({ title, others = [] }) => html`
  <${Empty} title=${title} commands=${["gemmwatch run --suite smoke    # on each node", "gemmwatch submit logs/         # or nccl-tests logs of pairs of nodes"]}>
    ${
      others.length > 0 &&
      html`Try another device: ${others.map((device) => html`<${Link} path="/fleet" query=${{ device }}>${device}<//>${"\u2002"}`)}<br />`
    }
    Run one suite on three or more nodes with the same device, and the slow ones will show here.
  <//>
`;

/** @param {PageProps} props */
export function FleetPage({ query }) {
  const asked = askedBy(query);
  const answer = useAnswer(API_PATH, asked);
  /** @type {Fleet | undefined} */
  const fleet = answer.data;
  const devices = (fleet?.devices ?? []).filter(Boolean);
  const view = () => html`
    <${FleetView} fleet=${fleet} choice=${{ query, change: changeQuery }} Unlisted=${Unlisted}
      tooFew=${html`<${NoFleet} title="Too few nodes to compare" others=${devices.filter((device) => device !== fleet?.device)} />`} />`;
  return html`
    <${PageHead} title="Fleet">
      <${SuiteChoice} query=${query} clears=${["device", "sweep", "pair"]} />
      <${Choice} label="Device" name="device" value=${query.device} clears=${["sweep", "pair"]}
        choices=${[["", "The newest run's"], ...devices]} />
      <${CopyButton} title="curl" url=${urlOf(API_PATH, { ...asked, format: "text" })} />
      ${fleet && html`<${SaveReport} url=${urlOf(API_PATH, { ...asked, format: "html" })} />`}
    <//>
    ${
      answer.error?.code === "not_found"
        ? html`<${NoFleet} title="No such run names its node" />`
        : html`<${Loaded} answer=${answer}>${view}<//>`
    }
    <${AgentsCard} />
    <${UnfinishedJobsCard} />
  `;
}
