/** nccl-tests logs of made-up pairs of nodes. */

export const LOG_SIZES = Array.from({ length: 8 }, (_, step) => 2 ** (25 + step));

export const nodeNames = (count) =>
  Array.from({ length: count }, (_, index) => `gpu${String(index + 1).padStart(2, "0")}`);

export const allPairs = (nodes) =>
  nodes.flatMap((second, index) => nodes.slice(0, index).map((first) => [first, second]));

/**
 * One all_reduce test. `ending` is "footer", "wrong", "crash" or "hang"; the last two come after
 * `rowCount` rows. `slowdown` applies from the size `slowFrom` on.
 */
export function pairLog(
  nodes,
  { gpus = 1, slowdown = 1, slowFrom = 0, ending = "footer", rowCount } = {},
) {
  const ranks = nodes.length * gpus;
  const half = (bytes) => {
    const timeUs = (30 + bytes / 20e3) * (bytes >= slowFrom ? slowdown : 1);
    const rate = bytes / timeUs / 1e3;
    const figures = [timeUs, rate, (rate * 2 * (ranks - 1)) / ranks];
    return `${figures.map((figure) => figure.toFixed(2)).join("  ")}  ${ending === "wrong" ? 5 : 0}`;
  };
  const endings = {
    footer: ["# Out of bounds values : 0 OK"],
    wrong: ["# Out of bounds values : 16 FAILED"],
    crash: [`${nodes[1]}: Test NCCL failure common.cu:7 'unhandled system error / '`],
    hang: [],
  };
  return [
    "# Collective test starting: all_reduce_perf",
    `# nThread 1 nGpus 1 minBytes ${LOG_SIZES[0]} maxBytes ${LOG_SIZES.at(-1)} step: 2(factor) warmup iters: 5 iters: 20`,
    ...Array.from(
      { length: ranks },
      (_, rank) =>
        `#  Rank ${rank} Group 0 Pid 1 on ${nodes[Math.floor(rank / gpus)]} device ${rank % gpus} [0x1b] NVIDIA H100 80GB HBM3`,
    ),
    "#  size  count  type  redop  root  time  algbw  busbw  #wrong  time  algbw  busbw  #wrong",
    ...LOG_SIZES.slice(0, rowCount).map(
      (bytes) => `  ${bytes}  ${bytes / 4}  float  sum  -1  ${half(bytes)}  ${half(bytes)}`,
    ),
    ...endings[ending],
    "",
  ].join("\n");
}
