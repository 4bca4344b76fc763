/** A collective predicted at another scale, from the runs that the page shows and any others. */
import { useAnswer } from "../lib/api.js";
import {
  formatBandwidth,
  formatBytes,
  formatChange,
  formatShare,
  formatTime,
} from "../lib/format.js";
import { html } from "../lib/html.js";
import { changeQuery } from "../lib/location.js";
import { Badge } from "./badge.js";
import { Card, Tile } from "./layout.js";
import { Loaded } from "./pending.js";
import { nameOfFit } from "./sweep-tables.js";
import { Table, numberColumn } from "./table.js";

/** @import { Fit, Scaled, ScaledPoint } from "../lib/hardware-types.js" */
/** @import { Query } from "../lib/types.js" */
/** @import { Column } from "./table.js" */

/** @type {Column<ScaledPoint>[]} */
const COLUMNS = [
  numberColumn("size", "Size", (point) => point.bytes, formatBytes),
  numberColumn("time", "Predicted", (point) => point.time_s, formatTime),
  numberColumn("rate", "Bus bandwidth", (point) => point.bus_bytes_per_s, formatBandwidth),
  { name: "bound", title: "Bound by", show: (point) => point.bound },
];

/** @type {Column<ScaledPoint>[]} */
const CHECK_COLUMNS = [
  numberColumn("measured", "Measured", (point) => point.measured_s, formatTime, "quiet"),
  numberColumn(
    "error",
    "Error",
    (point) => point.error && 100 * point.error,
    formatChange,
    "quiet",
  ),
];

/** @param {{ranks: number, nodes: number}} scale */
const nameOfScale = ({ ranks, nodes }) =>
  `${ranks} ranks on ${nodes} ${nodes === 1 ? "node" : "nodes"}`;

/** @param {{answer: {ranks: number, nodes: number, predictions: Scaled[]}, fit: Fit}} props */
function Prediction({ answer, fit }) {
  const name = nameOfFit({ ...fit, params: { ...fit.params, ranks: answer.ranks } });
  const scaled = answer.predictions.find((known) => nameOfFit(known) === name);
  if (!scaled || scaled.undetermined) {
    const reason =
      scaled?.undetermined ?? "this sweep needs two ranks or more, as many on each node";
    return html`<p class="notice warn"><strong>Cannot tell ${nameOfScale(answer)}:</strong> ${reason}.</p>`;
  }
  const isChecked = scaled.max_relative_error !== null;
  return html`
    <p><strong>${nameOfScale(answer)}</strong>, from ${scaled.sources.map(nameOfScale).join(" and ")}</p>
    ${scaled.assumed.map((text) => html`<p><${Badge} word="assumed" /> ${text}.</p>`)}
    <div class="tiles">
      <${Tile} title="Predicted latency" value=${formatTime(scaled.latency_s)} />
      <${Tile} title="Predicted on the bus" value=${formatBandwidth(scaled.bus_bytes_per_s)}>at the largest size<//>
      ${isChecked && html`<${Tile} title="Error at the median size" value=${formatShare(scaled.median_relative_error)}>${formatShare(scaled.max_relative_error)} at worst, against sweeps that were not used<//>`}
    </div>
    <${Table} label="Predicted sizes" rows=${scaled.points} columns=${isChecked ? [...COLUMNS, ...CHECK_COLUMNS] : COLUMNS} />
  `;
}

/** @param {{fit: Fit, query: Query}} props */
export function ScaleCard({ fit, query }) {
  const { ranks, nodes, also, method, max_bytes } = query;
  const ids = [query.run, query.baseline, ...(also ?? "").split(/[\s,]+/)].filter(Boolean);
  const run = [...new Set(ids)].join();
  const answer = useAnswer(ranks ? "/api/fit/predict" : null, {
    run,
    ranks,
    nodes,
    method,
    max_bytes,
  });

  /** @type {(name: string, label: string, hint: string) => unknown} */
  const box = (name, label, hint) => html`
    <label>
      <span>${label}</span>
      <input type="text" size="10" placeholder=${hint} defaultValue=${query[name] ?? ""}
        onChange=${(/** @type {Event & {currentTarget: HTMLInputElement}} */ event) =>
          changeQuery({ [name]: event.currentTarget.value.trim() }, { replace: true })} />
    </label>
  `;
  return html`
    <${Card} title="At another scale">
      <div class="stack">
        <div class="controls">
          ${box("ranks", "Ranks in all", "16")} ${box("nodes", "Nodes", "fewest")}
          ${box("also", "Further runs", "4, 7")}
        </div>
        ${
          ranks
            ? html`<${Loaded} answer=${answer}>${(/** @type {any} */ data) => html`<${Prediction} answer=${data} fit=${fit} />`}<//>`
            : html`<p class="quiet">Give the ranks to predict this collective from the run, the overlay and any further runs.</p>`
        }
      </div>
    <//>
  `;
}
