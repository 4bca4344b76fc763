/** The queries by which the page's parts and actions mean exactly what it shows. */
import { SLOW_READS } from "../../lib/api.js";

/** @import { Comparison, Query } from "../../lib/types.js" */

/** @type {(comparison: Comparison, query: Query) => Query} */
export const askedWhole = ({ snapshot }, query) => ({
  ...SLOW_READS["/compare"].askedBy(query),
  snapshot,
});

/** @param {Query} query */
export const filtersOf = ({ filter, cases, verdict }) => ({
  filter: filter?.trim() || undefined,
  cases: cases || undefined,
  verdict: verdict || undefined,
});

/** @param {Query} query */
export const isFiltered = (query) => Object.values(filtersOf(query)).some(Boolean);

/** @type {(comparison: Comparison, query: Query) => Query} */
export const askedShown = (comparison, query) => ({
  ...askedWhole(comparison, query),
  ...filtersOf(query),
});
