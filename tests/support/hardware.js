/** Simulated results whose true figures are known. */

/** Standard normal numbers, by Box and Muller. */
export const normalFrom = (random) => () =>
  Math.sqrt(-2 * Math.log(random())) * Math.cos(2 * Math.PI * random());

/** 1 MiB to 8 GiB. */
export const SIZES = Array.from({ length: 14 }, (_, step) => 2 ** (20 + step));

export const sweep = (op, timeS, params = { ranks: 8 }, sizes = SIZES) =>
  sizes.map((bytes) => ({
    op,
    params: { bytes, dtype: "bf16", in_place: false, ...params },
    unit: "s",
    value: timeS(bytes),
  }));

/** A cube of this side, at that rate. */
export const cube = (side, tflops, { params = {}, ...rest } = {}) => ({
  op: "gemm",
  params: { m: side, n: side, k: side, dtype: "bf16", layout: "rc", ...params },
  unit: "TFLOPS",
  value: tflops,
  ...rest,
});
