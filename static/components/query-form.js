import { useSuites } from "../lib/api.js";
import { html } from "../lib/html.js";
import { navigate } from "../lib/location.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Query } from "../lib/types.js" */

/** @param {{selected: string}} props */
function SuiteSelect({ selected }) {
  const names = useSuites().data?.suites.map((suite) => suite.name) ?? [];
  /** @param {Event & {currentTarget: HTMLSelectElement}} event */
  const submit = (event) => event.currentTarget.form?.requestSubmit();
  return html`
    <select name="suite" value=${selected} onChange=${submit}>
      ${[...new Set(["", ...names, selected])].map(
        (name) => html`<option key=${name} value=${name}>${name || "Any"}</option>`,
      )}
    </select>
  `;
}

/**
 * A suite and some text fields, which become the page's query.
 * @param {object} props
 * @param {string} props.path
 * @param {Query} props.query
 * @param {{name: string, label: string, hint?: string, isWide?: boolean}[]} props.fields
 * @param {string} props.action
 * @param {ComponentChildren} [props.children]
 */
export function QueryForm({ path, query, fields, action, children }) {
  /** @param {SubmitEvent & {currentTarget: HTMLFormElement}} event */
  function submit(event) {
    event.preventDefault();
    const entries = [...new FormData(event.currentTarget)];
    navigate(
      path,
      Object.fromEntries(entries.map(([name, value]) => [name, String(value).trim()])),
    );
  }

  // Each key changes with its value, so that going back refills a field that was typed in.
  return html`
    <form class="controls" onSubmit=${submit}>
      <label>Suite<${SuiteSelect} selected=${query.suite ?? ""} /></label>
      ${fields.map(
        ({ name, label, hint, isWide }) => html`
          <label class=${isWide ? "wide" : ""} key="${name}=${query[name]}">
            ${label}
            <input name=${name} defaultValue=${query[name] ?? ""} placeholder=${hint}
              spellcheck=${false} autocomplete="off" />
          </label>`,
      )}
      <button class="primary">${action}</button>
      ${children}
    </form>
  `;
}
