import { html } from "../lib/html.js";

/** @type {Record<string, [tone: string, symbol: string]>} */
const LOOKS = {
  faster: ["good", "▲"],
  slower: ["bad", "▼"],
  same: ["plain", "="],
  new: ["plain", "+"],
  missing: ["warn", "?"],
  failed: ["bad", "✕"],
  pass: ["good", "✓"],
  fail: ["bad", "✕"],
  inconclusive: ["warn", "?"],
};

/**
 * A verdict or a gate, in a word and a symbol as well as a colour.
 * @param {{word: string, count?: number}} props
 */
export function Badge({ word, count }) {
  const [tone, symbol] = LOOKS[word] ?? ["plain", ""];
  return html`
    <span class="badge ${tone}">
      ${symbol && html`<span class="symbol" aria-hidden="true">${symbol}</span>`}
      ${count === undefined ? word : `${count} ${word}`}
    </span>
  `;
}
