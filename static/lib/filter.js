/** The words typed above a table of cases. */
import { caseWords, passOf } from "./format.js";

/** @import { Case } from "./types.js" */

/** @type {WeakMap<object, string>} */
const texts = new WeakMap();

/**
 * Every word must occur. One with "=" must be a whole parameter, so that m=512 is not m=5120,
 * or a range, such as m=512..2048.
 * @template {Case} T
 * @param {T[]} rows
 * @param {string} filter
 * @param {(row: T) => (string | undefined)[]} [moreWords] what a row has besides its case and label
 */
export function filterCases(rows, filter, moreWords = () => []) {
  const words = filter.toLowerCase().split(/\s+/).filter(Boolean);
  /** @param {T} row */
  function textOf(row) {
    if (!texts.has(row)) {
      const parts = [row.label, ...caseWords(row), `pass=${passOf(row)}`, ...moreWords(row)];
      texts.set(row, ` ${parts.join(" ")} `.toLowerCase());
    }
    return texts.get(row) ?? "";
  }
  /** @type {(word: string) => (row: T) => boolean} */
  function testFor(word) {
    const [, name, low, high] = word.match(/^(.+)=([\d.]*\d)\.\.(\d[\d.]*)$/) ?? [];
    const sought = word.includes("=") ? ` ${word} ` : word;
    return name
      ? ({ params }) => Number(params[name]) >= Number(low) && Number(params[name]) <= Number(high)
      : (row) => textOf(row).includes(sought);
  }
  const tests = words.map(testFor);
  return words.length === 0 ? rows : rows.filter((row) => tests.every((passes) => passes(row)));
}
