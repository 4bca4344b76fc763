/** The pieces that pages are built of. */
import { html } from "../lib/html.js";
import { Link } from "./link.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Query } from "../lib/types.js" */

/** @param {{title: ComponentChildren, about?: ComponentChildren, children?: ComponentChildren}} props */
export function PageHead({ title, about, children }) {
  return html`
    <header class="page-head">
      <h1>${title}</h1>
      <p class="quiet about">${about}</p>
      <div class="tools">${children}</div>
    </header>
  `;
}

/**
 * @param {object} props
 * @param {string} props.title
 * @param {ComponentChildren} [props.tools]
 * @param {ComponentChildren} [props.caption]
 * @param {string} [props.look] "flush" for a table that runs to the edges, "brief" to bound its height,
 *   "wide" for more of a row
 * @param {ComponentChildren} props.children
 */
export function Card({ title, tools, caption, look = "", children }) {
  return html`
    <section class="card ${look}" aria-label=${title}>
      <header><h2>${title}</h2>${tools && html`<div class="tools">${tools}</div>`}</header>
      ${children}
      ${caption && html`<p class="caption">${caption}</p>`}
    </section>
  `;
}

/**
 * One figure of a summary.
 * @param {{title: string, value: ComponentChildren, tone?: string, children?: ComponentChildren}} props
 */
export function Tile({ title, value, tone = "", children }) {
  return html`
    <section class="tile" aria-label=${title}>
      <h2>${title}</h2>
      <p class="figure ${tone}">${value}</p>
      <p class="quiet">${children}</p>
    </section>
  `;
}

/** @param {{facts: [term: string, text: ComponentChildren][]}} props those without text are left out */
export function Facts({ facts }) {
  return html`<dl>${facts.map(([term, text]) => text && html`<dt>${term}</dt><dd>${text}</dd>`)}</dl>`;
}

/**
 * Links that set one name in the query. The first choice is the one with no value.
 * @param {{label: string, name: string, query: Query, choices: [value: string, title: string][]}} props
 */
export function Tabs({ label, name, query, choices }) {
  const chosen = choices.find(([value]) => value === query[name]) ?? choices[0];
  return html`
    <nav class="tabs" aria-label=${label}>
      ${choices.map(
        ([value, title]) => html`
          <${Link} path=${location.pathname} query=${{ ...query, cursor: undefined, [name]: value }}
            keepsScroll aria-current=${value === chosen[0] ? "true" : undefined}>${title}<//>`,
      )}
    </nav>
  `;
}

/** @param {{query: Query, next: string | null, words?: [first: string, next: string]}} props */
export function Pager({ query, next, words = ["Newest", "Older"] }) {
  const path = location.pathname;
  return (
    (query.cursor || next) &&
    html`
      <p class="tools">
        ${query.cursor && html`<${Link} class="button" path=${path} query=${{ ...query, cursor: undefined }}>${words[0]}<//>`}
        ${next && html`<${Link} class="button" path=${path} query=${{ ...query, cursor: next }}>${words[1]}<//>`}
      </p>`
  );
}
