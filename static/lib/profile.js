/** A device profile as a list of named figures. */
import { formatRound } from "./format.js";

/** @import { Profile, Spec } from "./hardware-types.js" */

/** @typedef {{group: string, name: string, spec: Spec}} NamedSpec */

/** @param {Spec} spec */
export const formatSpec = ({ value, unit }) =>
  unit === "%" ? `${formatRound(value)}%` : `${formatRound(value)} ${unit === "us" ? "µs" : unit}`;

/** @param {string} name */
export const profilePath = (name) => `/devices/${encodeURIComponent(name)}`;

/**
 * @param {Profile} profile
 * @returns {NamedSpec[]}
 */
export function specsOf(profile) {
  /** @type {(specs: Record<string, Spec> | undefined, what: string) => [string, Spec][]} */
  const each = (specs, what) =>
    Object.entries(specs ?? {}).map(([kind, spec]) => [`${kind} ${what}`, spec]);

  /** @type {Record<string, [string, Spec | undefined][]>} */
  const groups = {
    Compute: [
      ...each(profile.matrix_peaks, "matrix peak"),
      ...each(profile.vector_peaks, "vector peak"),
      ["efficiency", profile.compute_efficiency],
      ...each(profile.type_efficiencies, "efficiency"),
    ],
    "Memory and calls": [
      ["memory size", profile.memory_size],
      ["memory bandwidth", profile.memory_bandwidth],
      ["memory efficiency", profile.memory_efficiency],
      ...each(profile.type_memory_efficiencies, "memory efficiency"),
      ["overlap of compute and memory", profile.overlap],
      ...each(profile.static_costs, "call's static cost"),
    ],
    Links: (profile.grid ?? []).flatMap(
      ({ between, size, topology, bandwidth, latency, efficiency }) => [
        [`${size} ${between}, ${topology.replace("_", " ")}: each way`, bandwidth],
        [`latency between ${between}`, latency],
        [`efficiency between ${between}`, efficiency],
      ],
    ),
  };
  return Object.entries(groups).flatMap(([group, specs]) =>
    specs.flatMap(([name, spec]) => (spec ? [{ group, name, spec }] : [])),
  );
}
