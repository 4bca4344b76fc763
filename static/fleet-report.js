/** The Fleet page within the file that `gemmwatch fleet --format html` writes. */
import { render } from "preact";
import { FleetView } from "./components/fleet/view.js";
import { PageHead } from "./components/layout.js";
import { html } from "./lib/html.js";
import { createStore } from "./lib/store.js";

/** @import { Fleet, Member } from "./lib/fleet-types.js" */
/** @import { Query } from "./lib/types.js" */

/** @param {string} id */
const dataOf = (id) => JSON.parse(document.getElementById(id)?.textContent ?? "null");

/** @type {Fleet} */
const fleet = dataOf("fleet");

/** @type {Member[]} */
const asked = dataOf("pair")?.pairs ?? [];
fleet.pairs.push(...asked.filter(({ name }) => !fleet.pairs.some((pair) => pair.name === name)));

// With no server behind the file, a link to a run would lead nowhere.
[...fleet.nodes, ...fleet.pairs].forEach((member) => (member.runs = []));

/** @returns {Query} */
const readFragment = () =>
  location.hash
    ? Object.fromEntries(new URLSearchParams(location.hash.slice(1)))
    : { pair: asked[0]?.nodes?.join(",") };

const query = createStore(readFragment());
addEventListener("hashchange", () => query.set(readFragment()));

/** @param {Query} changes */
function change(changes) {
  const { sweep = "", pair = "" } = { ...query.get(), ...changes };
  location.hash = String(new URLSearchParams({ sweep, pair }));
}

/** @param {{pair: string}} props */
const Unlisted = ({ pair }) => html`
  <p class="quiet">
    This file has the curves of the ${fleet.pairs.length.toLocaleString("en")} worst pairs. For this one's,
    make the report again with <code>--pair</code> and <code>${pair}</code>.
  </p>
`;

const Report = () => html`
  <${PageHead} title="Fleet" about="A report by gemmwatch" />
  <${FleetView} fleet=${fleet} choice=${{ query: query.use(), change }} Unlisted=${Unlisted} />
`;

// The words stay if drawing fails.
render(html`<${Report} />`, document.body.appendChild(document.createElement("main")));
document.getElementById("words")?.remove();
