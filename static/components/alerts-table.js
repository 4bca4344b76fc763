import { describePlace, formatShare } from "../lib/format.js";
import { html } from "../lib/html.js";
import { comparisonOf, selectorOf } from "../lib/selector.js";
import { Badge, Origin } from "./badge.js";
import { BisectionBadge } from "./jobs/bisection.js";
import { Age, Commit, Link } from "./link.js";
import { Table, numberColumn, textColumn } from "./table.js";

/** @import { Alert, Edge, Line, Query } from "../lib/types.js" */
/** @import { Column } from "./table.js" */

/** @param {Edge} edge */
const nameEdge = ({ run, commit }) => (commit ? html`<${Commit} hash=${commit} />` : `run ${run}`);

/**
 * Two runs, as a link to their comparison.
 * @param {object} props
 * @param {Edge} props.before
 * @param {Edge} props.after
 * @param {Line} [props.line] of an index, whose points stand for all of a commit's shards
 */
export function Between({ before, after, line }) {
  const target = comparisonOf(before.run, after.run);
  if (line && before.commit && after.commit && before.commit !== after.commit) {
    const { suite, impl, device, node } = line;
    target.query = {
      baseline: selectorOf({ suite, impl, device, node, commit: before.commit }),
      candidate: selectorOf({ suite, impl, device, node, commit: after.commit }),
    };
  }
  return html`<${Link} ...${target}>${nameEdge(before)} → ${nameEdge(after)}<//>`;
}

/** @type {Column<Alert>[]} */
const COLUMNS = [
  numberColumn("id", "Alert", (alert) => alert.id, String, "quiet"),
  {
    name: "state",
    title: "State",
    show: ({ state }) => html`<${Badge} word=${state} />`,
    sortKey: ({ state }) => state,
  },
  {
    name: "title",
    title: "What got slower",
    style: "wraps",
    show: ({ id, title, origin }) =>
      html`<${Link} path="/alerts/${id}">${title}<//> <${Origin} origin=${origin} />`,
  },
  numberColumn("change", "Slower by", (alert) => alert.change, formatShare, "strong"),
  textColumn("suite", "Suite", (alert) => alert.suite),
  textColumn("place", "Where", (alert) =>
    [describePlace(alert), alert.node].filter(Boolean).join(", "),
  ),
  {
    name: "between",
    title: "Last good → first bad",
    show: (alert) => html`<${Between} before=${alert.last_good} after=${alert.first_bad} />`,
  },
  {
    name: "bisection",
    title: "Bisection",
    show: ({ bisection }) => bisection && html`<${BisectionBadge} bisection=${bisection} />`,
  },
  {
    name: "created",
    title: "Raised",
    style: "quiet",
    show: ({ created }) => html`<${Age} time=${created} />`,
    sortKey: ({ id }) => id,
  },
  textColumn("note", "Note", (alert) => alert.note, "quiet"),
];

/** @param {{alerts: Alert[], query?: Query}} props */
export const AlertsTable = ({ alerts, query }) =>
  html`<${Table} label="Alerts" rows=${alerts} columns=${COLUMNS} query=${query} />`;
