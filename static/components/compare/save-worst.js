import { useState } from "preact/hooks";
import { write } from "../../lib/api.js";
import { counted } from "../../lib/format.js";
import { html } from "../../lib/html.js";
import { FormButton } from "../dialog.js";
import { askedShown, isFiltered } from "./asked.js";

/** @import { Comparison, Query } from "../../lib/types.js" */

/** @param {{comparison: Comparison, query: Query}} props */
export function SaveWorst({ comparison, query }) {
  const [suite, setSuite] = useState(
    /** @type {{name: string, case_count: number} | null} */ (null),
  );
  const from = askedShown(comparison, query);
  /** @param {Record<string, string>} fields */
  const send = ({ name, worst }) =>
    write("POST", "/api/suites", { name, worst: Number(worst), from });
  return html`
    <span role="status" class="small">
      ${suite && html`✓ Saved ${counted(suite.case_count, "case")} as <code>${suite.name}</code>`}
    </span>
    <${FormButton} title="Save the worst as a suite" action="Save" send=${send} onDone=${setSuite}>
      <p class="quiet">
        Failed shapes come first, then the lowest speedups${" "}
        ${isFiltered(query) ? "among the rows that the filter leaves" : "of the whole comparison"}. Measure them with${" "}
        <code>gemmwatch run --suite NAME</code>.
      </p>
      <label><span>Name</span><input name="name" required autofocus autocomplete="off" /></label>
      <label><span>Number of shapes</span><input name="worst" type="number" min="1" defaultValue="10" required /></label>
    <//>
  `;
}
