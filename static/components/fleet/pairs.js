/** The matrix of pairs, with a small one for each sweep to choose by. */
import { useMemo } from "preact/hooks";
import { findPair, worstPair } from "../../charts/matrix/blocks.js";
import { MatrixChart, MatrixLegend, Thumbnail } from "../../charts/matrix/chart.js";
import { html } from "../../lib/html.js";
import { Card } from "../layout.js";
import { PairCard } from "./pair.js";

/** @import { Cells, Counts, Fleet, FleetChoice } from "../../lib/fleet-types.js" */
/** @import { Query } from "../../lib/types.js" */
/** @import { UnlistedPair } from "./pair.js" */

const WORST = "Worst of all sweeps";

/** With more nodes than this, cells are too small to name, so the open pair gets a close-up. */
const NODES_NAMED_MAX = 40;
const CLOSE_UP_NODES = 16;

/**
 * Changes the choice from elsewhere on the page, and brings the matrix into view.
 * @type {(change: FleetChoice["change"], changes: Query) => void}
 */
export function reveal(change, changes) {
  change(changes);
  const section = document.getElementById("pairs");
  section?.focus({ preventScroll: true });
  section?.scrollIntoView();
}

/** @param {Counts} counts */
function describeCounts({ failed, slow, not_judged: notJudged, healthy }) {
  const parts = Object.entries({ failed, slow, "not judged": notJudged })
    .filter(([, count]) => count > 0)
    .map(([state, count]) => `${count.toLocaleString("en")} ${state}`);
  return parts.join(", ") || `${healthy.toLocaleString("en")} healthy`;
}

/** @param {{fleet: Fleet, choice: FleetChoice, Unlisted: UnlistedPair}} props */
export function Pairs({ fleet, choice, Unlisted }) {
  const { matrix, sweeps, exclude } = fleet;
  const { query, change } = choice;
  const sweep = sweeps.find(({ name }) => name === query.sweep);
  const asked = useMemo(() => findPair(matrix, query.pair ?? ""), [matrix, query.pair]);
  const pair = useMemo(() => asked ?? worstPair(matrix, sweep ?? matrix), [asked, matrix, sweep]);
  const nodeCount = matrix.nodes.length;

  /** @type {(name: string | undefined, cells: Cells, counts: Counts) => unknown} */
  const option = (name, cells, counts) => html`
    <button aria-pressed=${name === sweep?.name} onClick=${() => change({ sweep: name })}>
      <${Thumbnail} matrix=${matrix} cells=${cells} />
      <span>${name ?? WORST}</span><span class="quiet">${describeCounts(counts)}</span>
    </button>`;
  /** @type {(row: number, column: number) => void} */
  const onOpen = (row, column) => change({ pair: `${matrix.nodes[row]},${matrix.nodes[column]}` });
  const shared = { matrix, cells: sweep ?? matrix, marked: exclude, chosen: pair, onOpen };

  /** @param {number} node */
  const startNear = (node) =>
    Math.min(Math.max(node - CLOSE_UP_NODES / 2, 0), nodeCount - CLOSE_UP_NODES);
  const closeUp =
    nodeCount > NODES_NAMED_MAX &&
    html`
      <${Card} title="Close-up">
        <${MatrixChart} label="Close-up of the matrix" ...${shared} span=${CLOSE_UP_NODES}
          top=${startNear(pair.row)} left=${startNear(pair.column)} />
      <//>`;
  return html`
    <div id="pairs" class="stack" tabindex="-1">
      <div class="card sweeps" role="group" aria-label="Sweep">
        ${option(undefined, matrix, fleet.counts.pairs)}${sweeps.map((each) => option(each.name, each, each.counts))}
      </div>
      ${query.sweep && !sweep && html`<p class="notice warn">This fleet has no sweep ${query.sweep}.</p>`}
      <div class="columns pairs">
        <${Card} title="Node by node" look="wide" tools=${html`<strong>${sweep?.name ?? WORST}</strong>`}
          caption="A figure is the time against the healthy level. Choose a cell for its curve. By keyboard, the arrows move, N and P go to the next and previous sick cell, and Enter opens it.">
          <${MatrixChart} label="Matrix of pairs" ...${shared} span=${nodeCount} />
          <${MatrixLegend} hasMarked=${exclude.length > 0} />
        <//>
        <div class="stack">
          ${query.pair && !asked && html`<p class="notice warn">This fleet has no pair ${query.pair}.</p>`}
          <${PairCard} fleet=${fleet} pair=${pair} sweep=${sweep} choice=${choice} Unlisted=${Unlisted} />
          ${closeUp}
        </div>
      </div>
    </div>
  `;
}
