/** How many nodes and pairs are in each state, and which they are. */
import { useMemo } from "preact/hooks";
import { counted, describeCase } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Card, Tile } from "../layout.js";
import { Link } from "../link.js";
import { Table, textColumn } from "../table.js";
import { reveal } from "./pairs.js";

/** @import { Counts as Tally, Fleet, FleetChoice, Member, State } from "../../lib/fleet-types.js" */
/** @import { Column } from "../table.js" */

/** @type {[key: keyof Tally, title: string, tone: string][]} */
const TILES = [
  ["failed", "Failed", "bad"],
  ["slow", "Slow", "bad"],
  ["not_judged", "Not judged", "warn"],
  ["not_measured", "Never measured", "warn"],
  ["healthy", "Healthy", "good"],
];

/** @param {Tally} counts */
const totalOf = (counts) => Object.values(counts).reduce((sum, count) => sum + count, 0);

/** @param {{fleet: Fleet}} props */
export function Counts({ fleet }) {
  const { nodes, pairs, larger_runs_failed: largerRuns } = fleet.counts;
  const hasDevices = fleet.nodes.some((member) => member.device_index !== null);
  const kinds = [
    { counts: nodes, noun: hasDevices ? "device" : "node" },
    { counts: pairs, noun: "pair" },
  ].filter(({ counts }) => totalOf(counts) > 0);
  const isJudged = fleet.cases.length + fleet.pair_cases.length > 0;

  const tiles = TILES.filter(([key]) => key !== "not_measured" || totalOf(pairs) > 0).map(
    ([key, title, tone]) => {
      const others = key === "failed" ? largerRuns : 0;
      const count = nodes[key] + pairs[key] + others;
      const about = kinds.map(
        ({ counts, noun }) =>
          `${kinds.length > 1 || others > 0 ? counts[key] : ""} of ${counted(totalOf(counts), noun)}`,
      );
      if (others > 0) {
        about.push(`${counted(others, "run")} on more nodes`);
      }
      return key === "slow" && count === 0 && !isJudged
        ? html`<${Tile} title=${title} value="?">nothing could be compared<//>`
        : html`<${Tile} title=${title} value=${count.toLocaleString("en")} tone=${count > 0 ? tone : ""}>${about.join(", ")}<//>`;
    },
  );
  return html`<div class="tiles">${tiles}</div>`;
}

/** @param {Member} member */
const howOf = ({ failures }) => [...new Set(failures.map(({ kind }) => kind))].join(", ");

/** In words, by each failed pair's nodes in either order. @param {Fleet} fleet */
function failedSweepsOf({ matrix, sweeps }) {
  const words = new Map();
  for (const { index = 0 } of matrix.states.matchAll(/f/g)) {
    const ends = [matrix.rows[index], matrix.columns[index]].map((node) => matrix.nodes[node]);
    const failed = sweeps.filter(({ states }) => states[index] === "f");
    const measured = sweeps.filter(({ states }) => states[index] !== "-");
    const text =
      failed.length > 1 ? `${failed.length} of its ${measured.length} sweeps` : failed[0]?.name;
    words.set(ends.join(), text).set(ends.reverse().join(), text);
  }
  return words;
}

/** @type {(fleet: Fleet, state: State, change: FleetChoice["change"]) => Column<Member>[]} */
function columnsOf(fleet, state, change) {
  const failedSweeps = state === "failed" ? failedSweepsOf(fleet) : undefined;
  /** @param {Member} member */
  function explain({ nodes, reason, failures: [first] }) {
    const text =
      failedSweeps?.get(nodes?.join()) ??
      (first ? [describeCase(first), first.reason].filter(Boolean).join(": ") : reason);
    return text && html`<span title=${text}>${text}</span>`;
  }
  /** @param {Member} member */
  function show({ name, nodes, runs }) {
    if (nodes) {
      const open = () => reveal(change, { pair: nodes.join(","), sweep: undefined });
      return html`<button class="link" onClick=${open}>${name}</button>`;
    }
    return runs.length > 0 ? html`<${Link} path="/runs/${runs[0]}">${name}<//>` : name;
  }
  return [
    { name: "name", title: "Which", show },
    textColumn("how", "How", howOf),
    { name: "reason", title: state === "failed" ? "In" : "Why", style: "rest", show: explain },
  ];
}

/**
 * Slow nodes are left to their own cards.
 * @param {{title: string, state: State, fleet: Fleet, choice: FleetChoice}} props
 */
export function MemberList({ title, state, fleet, choice: { change } }) {
  const isSlow = state === "slow";
  const rows = useMemo(
    () => [...(isSlow ? [] : fleet.nodes), ...fleet.pairs].filter((each) => each.state === state),
    [fleet, state],
  );
  const columns = useMemo(() => columnsOf(fleet, state, change), [fleet, state, change]);
  const key = state === "not judged" ? "not_judged" : state;
  const count = fleet.counts.pairs[key] + (isSlow ? 0 : fleet.counts.nodes[key]);
  const tools = html`<span class="quiet">${rows.length < count && `${rows.length.toLocaleString("en")} of `}${count.toLocaleString("en")}</span>`;
  return (
    rows.length > 0 &&
    html`<${Card} title=${title} tools=${tools} look="flush brief"><${Table} label=${title} rows=${rows} columns=${columns} /><//>`
  );
}

/** @param {{files?: {file: string, reason: string}[]}} props */
export const UnreadFiles = ({ files = [] }) =>
  files.length > 0 &&
  html`
    <section class="notice warn small" aria-label="Not read">
      <div class="bounded" tabindex="0">
        ${files.length > 1 && html`<strong>${counted(files.length, "file")} were not read</strong>`}
        ${files.map(({ file, reason }) => html`<p>${files.length === 1 && html`<strong>Not read: </strong>`}${file}: <span class="quiet">${reason}</span></p>`)}
      </div>
    </section>`;
