/** A grid of figures, shaded by how far each is from even. Every cell also says it in digits. */
import { html } from "../lib/html.js";
import { Link } from "../components/link.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Target } from "../lib/types.js" */

/**
 * @typedef {object} Cell
 * @property {string} text
 * @property {string} about
 * @property {number} heat from -1, the worst, to 1
 * @property {Target} [target]
 */

const TINT_MIN_PERCENT = 10;
const TINT_MAX_PERCENT = 48; // any more, and the digits would lack contrast

/** @param {{cell: Cell | undefined}} props */
function HeatCell({ cell }) {
  if (!cell) {
    return html`<td class="absent" />`;
  }
  const { text, about, heat, target } = cell;
  const tint =
    TINT_MIN_PERCENT + Math.min(Math.abs(heat), 1) * (TINT_MAX_PERCENT - TINT_MIN_PERCENT);
  const style = heat === 0 ? {} : { "--tint": `${tint.toFixed(0)}%` };
  const keepsScroll = target?.path === location.pathname;

  // The Tab key passes over even cells, of which there may be thousands.
  return html`
    <td class=${heat < 0 ? "worse" : heat > 0 ? "better" : "even"} style=${style} title=${about}>
      ${target ? html`<${Link} ...${target} keepsScroll=${keepsScroll} tabindex=${heat === 0 ? -1 : undefined}>${text}<//>` : text}
    </td>
  `;
}

/**
 * @param {object} props
 * @param {string} props.label
 * @param {string} props.corner what the rows and the columns are
 * @param {ComponentChildren[]} props.columns
 * @param {{title: ComponentChildren, cells: (Cell | undefined)[]}[]} props.rows
 * @param {string} [props.look]
 */
export function HeatMap({ label, corner, columns, rows, look = "" }) {
  return html`
    <div class="heat ${look}" tabindex="0" role="group" aria-label="${label}, scrollable">
      <table aria-label=${label}>
        <thead>
          <tr><th>${corner}</th>${columns.map((title) => html`<th scope="col">${title}</th>`)}</tr>
        </thead>
        <tbody>
          ${rows.map(
            ({ title, cells }) => html`
              <tr><th scope="row">${title}</th>${cells.map((cell) => html`<${HeatCell} cell=${cell} />`)}</tr>`,
          )}
        </tbody>
      </table>
    </div>
  `;
}
