/** An invented sweep of 720 GEMMs, with 3% of noise. */
import { gemm } from "./documents.js";
import { seededNormal } from "./project.js";

/** Doubles the times of 60 of them. */
export const SLOW_CORNER = ({ dtype, m, k }) =>
  dtype === "fp8" && m >= 512 && k % 64 !== 0 ? 2 : 1;

export function sweep(seed, slowdown = () => 1) {
  const normal = seededNormal(seed);
  const results = [];
  for (const dtype of ["bf16", "fp8"]) {
    for (const m of [16, 32, 64, 128, 256, 512, 1024, 2048, 4096]) {
      for (const n of [256, 512, 1024, 2048, 4096]) {
        for (const k of [96, 192, 256, 480, 512, 1000, 1024, 2048]) {
          const params = { dtype, m, n, k };
          results.push(gemm(m, 500 * slowdown(params) * (1 + 0.03 * normal()), { params }));
        }
      }
    }
  }
  return results;
}
