/** Nodes against cases. */
import { HeatMap } from "../../charts/heat-map.js";
import {
  caseWords,
  counted,
  describeCase,
  formatChange,
  formatQuantity,
  passOf,
} from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { samplesOf } from "../../lib/selector.js";
import { Badge } from "../badge.js";
import { Card } from "../layout.js";
import { Link } from "../link.js";

/** @import { Cell } from "../../charts/heat-map.js" */
/** @import { FleetCase, Member } from "../../lib/fleet-types.js" */

const MEMBERS_SHOWN = 128;
const CASES_SHOWN = 40;
const HEADING_LINES = 4;
const SHADED_FROM = 0.03;
const HOTTEST_EFFECT = 0.1;

/**
 * Only what sets each case apart from the others, a line for each.
 * @param {FleetCase[]} cases
 */
function headingsOf(cases) {
  const words = cases.map((subject) =>
    [...caseWords(subject), passOf(subject), subject.impl, subject.config].filter(Boolean),
  );
  const shared = words[0].filter(
    (word) => cases.length > 1 && words.every((own) => own.includes(word)),
  );
  const headings = words.map((own, position) => {
    const lines = own.filter((word) => !shared.includes(word)).slice(0, HEADING_LINES);
    return html`<div title=${describeCase(cases[position])}>${lines.map((line) => html`<div>${line?.replace(/^dtype=/, "")}</div>`)}</div>`;
  });
  return { headings, shared: shared.join(" ") };
}

/** @type {(effect: number | null, about: string, target?: Cell["target"]) => Cell | undefined} */
function cellOf(effect, about, target) {
  if (effect === null) {
    return undefined;
  }
  const heat = Math.abs(effect) < SHADED_FROM ? 0 : -effect / HOTTEST_EFFECT;
  return { text: formatChange(100 * effect).replace("%", ""), about, heat, target };
}

/** @param {{members: Member[], cases: FleetCase[]}} props */
export function NodeMap({ members, cases }) {
  if (members.length === 0 || cases.length === 0) {
    return null;
  }

  // When there are too many, those that show a slow member are the ones kept.
  const telling = new Set([
    ...members.flatMap((member) => member.evidence.slice(0, CASES_SHOWN / 4)),
    ...cases.keys(),
  ]);
  const positions = [...telling].slice(0, CASES_SHOWN).sort((left, right) => left - right);
  const { headings, shared } = headingsOf(positions.map((position) => cases[position]));

  /** @type {(member: Member, position: number) => Cell | undefined} */
  function caseCell({ name, runs, effects }, position) {
    const subject = cases[position];
    const about = `${name}: ${describeCase(subject)}, typically ${formatQuantity(subject.typical, subject.unit)}`;
    return cellOf(
      effects[position],
      about,
      runs.length === 1 ? samplesOf(runs[0], subject) : undefined,
    );
  }
  const rows = members.slice(0, MEMBERS_SHOWN).map((member) => ({
    title: html`
      ${member.state !== "healthy" && html`<${Badge} word=${member.state} /> `}
      ${member.runs.length > 0 ? html`<${Link} path="/runs/${member.runs[0]}">${member.name}<//>` : member.name}`,
    cells: [
      cellOf(member.effect, `${member.name}: the median case`),
      ...positions.map((position) => caseCell(member, position)),
    ],
  }));
  const caption = [
    "Time against the typical node, in %: + is slower. The worst come first.",
    members.length > MEMBERS_SHOWN &&
      `${MEMBERS_SHOWN} of ${counted(members.length, "node")} are shown.`,
    cases.length > CASES_SHOWN && `${CASES_SHOWN} of ${counted(cases.length, "case")} are shown.`,
  ];
  return html`
    <${Card} title="Nodes against cases" tools=${html`<span class="quiet">${shared}</span>`} caption=${caption.filter(Boolean).join(" ")}>
      <${HeatMap} label="Nodes against cases" corner="node" columns=${["all cases", ...headings]} rows=${rows} look="dense" />
    <//>
  `;
}
