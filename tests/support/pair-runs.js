/** Run documents of made-up pairs of nodes, for fleets too large to write as logs. */

const SIZES = [2 ** 25, 2 ** 26, 2 ** 27];

/** Rounds of disjoint pairs of positions. `count` is a power of two, and count - 1 rounds give all. */
export function pairsInRounds(count, rounds) {
  const nodes = Array.from({ length: count }, (_, node) => node);
  return Array.from({ length: rounds }, (_, round) => 1 + ((round * 389) % (count - 1))).flatMap(
    (mask) => nodes.filter((node) => node < (node ^ mask)).map((node) => [node, node ^ mask]),
  );
}

/** One line of JSON. */
export function pairRun(nodes, slowdown = 1, rest = {}) {
  const results = SIZES.map((bytes) => ({
    op: "all_reduce",
    params: { bytes, ranks: 2 },
    unit: "s",
    value: Number(((slowdown * bytes) / 20e9).toPrecision(5)),
  }));
  return JSON.stringify({ device: "sim", origin: "simulated", nodes, results, ...rest });
}
