/** Figures and cases as people read them. */

/** @import { Figure, Row } from "./types.js" */

export const ABSENT = "–";

const PARAM_ORDER = ["groups", "batch", "m", "n", "k", "shapes", "bytes", "ranks", "dtype"];

/** @param {number} timeS */
function formatTime(timeS) {
  const units = ["s", "ms", "µs", "ns"];
  const step = Math.min(Math.max(-Math.floor(Math.log10(timeS) / 3), 0), units.length - 1);
  const scaled = timeS * 1000 ** step;
  return `${scaled >= 1000 ? scaled.toFixed(0) : scaled.toPrecision(4)} ${units[step]}`;
}

/** A CPU has fractions of a TFLOPS. @param {number | null | undefined} tflops */
export function formatTflops(tflops) {
  if (tflops === null || tflops === undefined) {
    return ABSENT;
  }
  return tflops >= 10 ? tflops.toFixed(2) : tflops.toPrecision(3);
}

/** @param {number | null} speedup */
export function formatSpeedup(speedup) {
  if (speedup === null) {
    return ABSENT;
  }
  return `${speedup < 0.1 ? speedup.toPrecision(3) : speedup.toFixed(3)}×`;
}

/** @param {number | null} percent */
export function formatChange(percent) {
  return percent === null ? ABSENT : `${percent < 0 ? "−" : "+"}${Math.abs(percent).toFixed(1)}%`;
}

/** @param {Figure | null} figure */
export function formatValue(figure) {
  if (figure?.check === "failed") {
    return "failed";
  }
  if (typeof figure?.time_s === "number") {
    return formatTime(figure.time_s);
  }
  return typeof figure?.value === "number"
    ? `${Number(figure.value.toPrecision(6))} ${figure.unit}`
    : ABSENT;
}

/** @param {Figure | null} figure */
export function formatRate(figure) {
  if (figure?.tflops !== undefined) {
    return `${formatTflops(figure.tflops)} TFLOPS`;
  }
  const busBytesPerS = figure?.bus_bytes_per_s;
  return busBytesPerS === undefined ? "" : `${(busBytesPerS / 1e9).toFixed(2)} bus GB/s`;
}

/** The pass of a GEMM, or "". @param {Row} row */
export function passOf(row) {
  return typeof row.params.pass === "string" ? row.params.pass : "";
}

/** The op and its parameters, less the pass, which is shown apart. @param {Row} row */
export function caseWords(row) {
  const place = (/** @type {string} */ name) =>
    PARAM_ORDER.includes(name) ? PARAM_ORDER.indexOf(name) : PARAM_ORDER.length;
  const params = Object.entries(row.params)
    .filter(([name]) => name !== "pass" || !passOf(row))
    .sort(([left], [right]) => place(left) - place(right))
    .map(([name, value]) => `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`);
  return [row.op, ...params, ...(row.metric ? [`(${row.metric})`] : [])];
}

/** @param {Row} row */
export function describeCase(row) {
  return caseWords(row).join(" ");
}

/** In the reader's own time zone. @param {string} isoTime */
export function formatWhen(isoTime) {
  return new Date(isoTime).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" });
}
