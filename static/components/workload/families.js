/** A step's time by family, and within a family by op, as bars on one scale. */
import { counted, formatShare, formatSpeedup, formatTime } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { Card } from "../layout.js";
import { Link } from "../link.js";
import { showTimeChange } from "./step.js";

/** @import { Query, SideName } from "../../lib/types.js" */
/** @import { Step, StepSum } from "../../lib/workload-types.js" */

const OPS_SHOWN = 5;

/** @param {{sum: StepSum, side: SideName, longestS: number}} props */
function Bar({ sum, side, longestS }) {
  const timeS = sum[`${side}_s`];
  const lacking = sum.unseen_count[side];
  const absence = lacking > 0 ? "unknown" : "none";
  return html`
    <div class="step-bar ${side}">
      <span class="step-track" aria-hidden="true"><span style=${{ width: `${(100 * (timeS ?? 0)) / longestS}%` }} /></span>
      <span title=${lacking > 0 ? `${side}, without ${counted(lacking, "case")}` : side}>
        ${timeS === null ? absence : `${lacking > 0 ? "> " : ""}${formatTime(timeS)}`}
      </span>
    </div>
  `;
}

/** @param {{step: Step, sides: SideName[], query: Query}} props */
export function Families({ step, sides, query }) {
  const hasBaseline = sides.length > 1;
  const longestS = Math.max(
    ...step.families.flatMap((sum) => sides.map((side) => sum[`${side}_s`] ?? 0)),
  );
  /** @type {(sum: StepSum, style: string) => unknown} */
  const line = (sum, style) => html`
    <tr class=${style}>
      <th scope="row">
        <${Link} class="plain" path="/workload" query=${{ ...query, filter: sum.name }} title=${sum.name} keepsScroll>${sum.name}<//>
      </th>
      <td>${sides.map((side) => html`<${Bar} sum=${sum} side=${side} longestS=${longestS} />`)}</td>
      <td class="number">
        ${
          hasBaseline
            ? sum.change_s !== null &&
              html`${showTimeChange(sum.change_s)}<div class="quiet small">${sum.speedup && formatSpeedup(sum.speedup)}</div>`
            : sum.candidate_s !== null && formatShare(sum.candidate_s / (step.candidate_s ?? 1))
        }
      </td>
    </tr>`;
  const legend =
    hasBaseline && sides.map((side) => html`<span class="step-key ${side} small">${side}</span>`);
  return html`
    <${Card} title="By family" tools=${legend}>
      <table class="families" aria-label="Families">
        <tbody>
          ${step.families.map((family) => [
            line(family, "family"),
            family.ops.length > 1 && family.ops.slice(0, OPS_SHOWN).map((op) => line(op, "op")),
            family.ops.length > OPS_SHOWN &&
              html`<tr class="op quiet"><th colspan="3">and ${family.ops.length - OPS_SHOWN} more</th></tr>`,
          ])}
        </tbody>
      </table>
    <//>
  `;
}
