import { html } from "../lib/html.js";
import { navigate, urlOf } from "../lib/location.js";

/** @import { ComponentChildren } from "preact" */
/** @import { Query } from "../lib/types.js" */

/**
 * A link within the dashboard. It is a real one, so it opens in a new tab as any other does.
 * @param {{path: string, query: Query, children: ComponentChildren}} props
 */
export function Link({ path, query, children, ...attributes }) {
  /** @param {MouseEvent} event */
  function follow(event) {
    if (!event.metaKey && !event.ctrlKey && !event.shiftKey && !event.altKey) {
      event.preventDefault();
      navigate(path, query);
    }
  }
  return html`<a href=${urlOf(path, query)} onClick=${follow} ...${attributes}>${children}</a>`;
}
