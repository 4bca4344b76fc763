import { useAnswer } from "../lib/api.js";
import { html } from "../lib/html.js";
import { changeQuery } from "../lib/location.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Query } from "../lib/types.js" */

/**
 * What selectors can name in a suite: each field's values, newest first.
 * @param {string | undefined} suite
 * @returns {Record<string, string[]>}
 */
export const useValues = (suite) => useAnswer("/api/values", { suite }).data?.values ?? {};

/** @param {HTMLFormElement} form */
export const fieldsOf = (form) =>
  Object.fromEntries([...new FormData(form)].map(([name, value]) => [name, String(value).trim()]));

/**
 * @param {{label: string, name: string, query: Query, hint?: string, values?: string[], look?: string}} props
 */
export function TextField({ label, name, query, hint, values, look }) {
  // The key changes with the value, so that going back refills a field that was typed in.
  return html`
    <label class=${look}>
      <span>${label}</span>
      <input key=${query[name]} name=${name} defaultValue=${query[name] ?? ""} placeholder=${hint}
        aria-label=${label} list=${values && `${name}-values`} spellcheck=${false} autocomplete="off" />
      ${values && html`<datalist id="${name}-values">${values.map((value) => html`<option value=${value} />`)}</datalist>`}
    </label>
  `;
}

/**
 * Its named fields become part of the page's query.
 * @param {{action: string, clears?: string[], children: ComponentChildren}} props
 */
export function QueryForm({ action, clears = [], children }) {
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function submit(event) {
    event.preventDefault();
    const cleared = ["cursor", ...clears].map((name) => [name, undefined]);
    changeQuery({ ...Object.fromEntries(cleared), ...fieldsOf(event.currentTarget) });
  }
  return html`
    <form class="controls" onSubmit=${submit}>
      ${children}
      <button class="primary">${action}</button>
    </form>
  `;
}
