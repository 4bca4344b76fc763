import { describeCase, formatChange, formatSpeedup, formatTflops, passOf } from "../lib/format.js";
import { html } from "../lib/html.js";
import { Badge } from "./badge.js";

/** @import { Comparison, Row, SideName, Summary as SummaryData } from "../lib/types.js" */

const TALLIES_SHOWN = 8;

/** @param {{comparison: Comparison}} props */
function Headline({ comparison }) {
  const { paired, geomean_speedup: speedup, verdicts } = comparison.summary;
  return html`
    <section class="card" aria-label="Speedup">
      <h2>Speedup</h2>
      <p class="headline">${formatSpeedup(speedup)}</p>
      <p class="quiet">Geometric mean of ${paired} ${paired === 1 ? "pair" : "pairs"}</p>
      <p class="badges">
        ${Object.entries(verdicts).map(
          ([word, count]) => count > 0 && html`<${Badge} word=${word} count=${count} />`,
        )}
      </p>
      <p class="quiet">
        ${comparison.gate ? html`Gate <${Badge} word=${comparison.gate} /> ` : "No gate: "}
        ${comparison.gate_reason}
      </p>
    </section>
  `;
}

/** @param {{summary: SummaryData}} props */
function MeanRates({ summary }) {
  const lines = Object.entries({ ...summary.by_pass, overall: summary.overall }).filter(
    ([, rates]) => rates.baseline_mean_tflops !== null || rates.candidate_mean_tflops !== null,
  );
  if (lines.length === 0) {
    return null;
  }
  return html`
    <section class="card" aria-label="Mean TFLOPS">
      <h2>Mean TFLOPS</h2>
      <table class="compact">
        <thead>
          <tr>
            <th>Pass</th>
            ${["Baseline", "Candidate", "Change"].map((title) => html`<th class="number">${title}</th>`)}
          </tr>
        </thead>
        <tbody>
          ${lines.map(
            ([name, rates]) => html`
              <tr>
                <th scope="row">${name}</th>
                <td class="number">${formatTflops(rates.baseline_mean_tflops)}</td>
                <td class="number">${formatTflops(rates.candidate_mean_tflops)}</td>
                <td class="number">${formatChange(rates.change_percent)}</td>
              </tr>`,
          )}
        </tbody>
      </table>
    </section>
  `;
}

/** @param {Record<string, number>} counts */
function describeCounts(counts) {
  const present = Object.entries(counts).filter(([, count]) => count > 0);
  const shown = present.slice(0, TALLIES_SHOWN).map(([name, count]) => `${name} (${count})`);
  return shown.join(", ") + (present.length > TALLIES_SHOWN ? ", …" : "");
}

/** @param {Row | undefined} row */
function describeExtreme(row) {
  return (
    row &&
    `${formatSpeedup(row.speedup)} ${row.label ?? describeCase(row)} ${passOf(row)}, rank\u00a0${row.rank}`
  );
}

/** @param {{summary: SummaryData}} props */
function Details({ summary }) {
  /** @type {SideName[]} */
  const sides = ["candidate", "baseline"];
  const lines = [
    ["Best", describeExtreme(summary.best[0])],
    ["Worst", describeExtreme(summary.worst[0])],
    ...sides.flatMap((side) => {
      const whose = side === "baseline" ? "Baseline " : "";
      return [
        [`${whose}checks`, describeCounts(summary.checks[side])],
        [`${whose}config wins`, describeCounts(summary.config_wins[side])],
        ...Object.entries(summary.tags[side]).map(([name, counts]) => [
          `${whose}tag ${name}`,
          describeCounts(counts),
        ]),
      ];
    }),
  ];
  return html`
    <section class="card" aria-label="Details">
      <h2>Details</h2>
      <dl>
        ${lines.map(([term, text]) => text && html`<dt class="sentence">${term}</dt><dd>${text}</dd>`)}
      </dl>
    </section>
  `;
}

/** @param {{comparison: Comparison}} props */
export function Summary({ comparison }) {
  return html`
    <div class="columns">
      <${Headline} comparison=${comparison} />
      <${MeanRates} summary=${comparison.summary} />
      <${Details} summary=${comparison.summary} />
    </div>
  `;
}
