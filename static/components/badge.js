import { html } from "../lib/html.js";

/** @type {Record<string, [tone: string, symbol: string]>} */
const LOOKS = {
  faster: ["good", "▲"],
  slower: ["bad", "▼"],
  slow: ["bad", "▼"],
  healthy: ["good", "✓"],
  "not judged": ["warn", "?"],
  same: ["plain", "="],
  new: ["plain", "+"],
  missing: ["warn", "?"],
  failed: ["bad", "✕"],
  pass: ["good", "✓"],
  fail: ["bad", "✕"],
  inconclusive: ["warn", "?"],
  passed: ["good", "✓"],
  skipped: ["warn", "?"],
  open: ["bad", "●"],
  acknowledged: ["warn", "◐"],
  expected: ["plain", "="],
  resolved: ["good", "✓"],
  impossible: ["bad", "✕"],
  suspect: ["warn", "?"],
  outlier: ["warn", "!"],
  assumed: ["warn", "≈"],
  calibrated: ["good", "✓"],
  running: ["busy", "▶"],
  working: ["busy", "▶"],
  rerunning: ["busy", "▶"],
  done: ["good", "✓"],
  offline: ["bad", "✕"],
  "no agent": ["warn", "!"],
  good: ["good", "✓"],
  bad: ["bad", "✕"],
  noisy: ["warn", "?"],
  found: ["good", "✓"],
  predicted: ["note", "≈"],
  simulated: ["note", "≈"],
};

/**
 * A verdict or a state, in a word and a symbol as well as a colour.
 * @param {{word: string, count?: number, text?: string}} props `text` stands in for the word
 */
export function Badge({ word, count, text = word }) {
  const [tone, symbol] = LOOKS[word] ?? ["plain", ""];
  return html`
    <span class="badge ${tone}">
      ${symbol && html`<span class="symbol" aria-hidden="true">${symbol}</span>`}
      ${count === undefined ? text : `${count.toLocaleString("en")} ${text}`}
    </span>
  `;
}

/**
 * Marks figures that were not measured here.
 * @param {{origin?: string}} props
 */
export function Origin({ origin }) {
  return origin && origin !== "measured" ? html`<${Badge} word=${origin} />` : null;
}
