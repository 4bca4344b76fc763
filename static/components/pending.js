import { html } from "../lib/html.js";

/** @import { Answer } from "../lib/api.js" */

/**
 * What stands in for an answer that is still loading, or that failed.
 * @param {{answer: Answer<unknown>}} props
 */
export function Pending({ answer }) {
  if (!answer.error) {
    return html`<p class="notice" role="status">Loading…</p>`;
  }
  const isMerelyEmpty = answer.error.code === "not_found";
  return html`
    <div class=${isMerelyEmpty ? "notice" : "notice bad"} role="alert">
      <strong>${isMerelyEmpty ? "Nothing to show" : "This could not be shown"}</strong>
      <p>${answer.error.message}</p>
    </div>
  `;
}
