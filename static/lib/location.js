/** The URL, which holds all of a view's state, so that it can be shared and gone back to. */
import { useEffect, useState } from "preact/hooks";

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
  return pairs.length > 0 ? `${path}?${pairs.join("&")}` : path;
}

/**
 * @param {string} path
 * @param {Query} query
 * @param {{replace?: boolean}} [options] `replace` keeps each keystroke out of the history
 */
export function navigate(path, query, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", urlOf(path, query));
  dispatchEvent(new PopStateEvent("popstate"));
}

/** @returns {{path: string, query: Query}} */
function currentLocation() {
  return {
    path: location.pathname,
    query: Object.fromEntries(new URLSearchParams(location.search)),
  };
}

export function useLocation() {
  const [current, setCurrent] = useState(currentLocation);
  useEffect(() => {
    const update = () => setCurrent(currentLocation());
    addEventListener("popstate", update);
    update();
    return () => removeEventListener("popstate", update);
  }, []);
  return current;
}
