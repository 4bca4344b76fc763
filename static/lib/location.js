/** The URL, which holds all of a view's state, so that it can be shared and gone back to. */
import { useLayoutEffect, useState } from "preact/hooks";
import { inProject } from "./project.js";

/** @import { Query } from "./types.js" */

/**
 * @param {string} path
 * @param {Query} query names without a value are left out
 */
export function urlOf(path, query) {
  // Selectors stay readable: a colon and a comma need no escaping in a query.
  const escape = (/** @type {string} */ text) =>
    encodeURIComponent(text).replaceAll("%3A", ":").replaceAll("%2C", ",");
  const pairs = Object.entries(query).flatMap(([name, value]) =>
    value ? [`${escape(name)}=${escape(value)}`] : [],
  );
  return inProject(pairs.length > 0 ? `${path}?${pairs.join("&")}` : path);
}

/**
 * @param {string} path
 * @param {Query} query
 * @param {{replace?: boolean}} [options] `replace` keeps each keystroke out of the history
 */
export function navigate(path, query, { replace = false } = {}) {
  const url = urlOf(path, query);
  const isSame = url === location.pathname + location.search;
  history[replace || isSame ? "replaceState" : "pushState"](null, "", url);
  dispatchEvent(new PopStateEvent("popstate"));
}

/**
 * Stays on the page, and keeps the rest of its query.
 * @param {Query} changes
 * @param {{replace?: boolean}} [options]
 */
export function changeQuery(changes, options) {
  const { path, query } = currentLocation();
  navigate(path, { ...query, ...changes }, options);
}

/** @returns {{path: string, query: Query}} */
function currentLocation() {
  const query = new URLSearchParams(location.search);
  query.delete("project");
  return { path: location.pathname, query: Object.fromEntries(query) };
}

export function useLocation() {
  const [current, setCurrent] = useState(currentLocation);
  useLayoutEffect(() => {
    const update = () => setCurrent(currentLocation());
    addEventListener("popstate", update);
    return () => removeEventListener("popstate", update);
  }, []);
  return current;
}
