/** The shapes of the API's answers, as far as the dashboard reads them. See docs/api.md. */

/** @typedef {Record<string, string | undefined>} Query */
/** @typedef {"failed" | "slower" | "missing" | "new" | "faster" | "same"} Verdict */
/** @typedef {"baseline" | "candidate"} SideName */

/**
 * @typedef {object} Run
 * @property {number} id
 * @property {string} time
 * @property {string} [suite]
 * @property {string} [impl]
 * @property {string} [device]
 * @property {string} [node]
 * @property {string[]} [nodes]
 * @property {string} [commit]
 * @property {string} [branch]
 * @property {boolean} [dirty]
 * @property {string} [origin]
 * @property {string} [credit]
 * @property {number} result_count
 * @property {number} failed_count
 */

/**
 * @typedef {object} Suite
 * @property {string} name
 * @property {number} run_count
 */

/**
 * @typedef {object} Figure
 * @property {number | null} [time_s]
 * @property {number | null} [value]
 * @property {string} [unit]
 * @property {number} [tflops]
 * @property {number} [bus_bytes_per_s]
 * @property {string} [config]
 * @property {number} config_count
 * @property {string} check
 */

/**
 * @typedef {object} Row
 * @property {number} rank
 * @property {string} op
 * @property {Record<string, unknown>} params
 * @property {string} [metric]
 * @property {string} [label]
 * @property {Figure | null} baseline
 * @property {Figure | null} candidate
 * @property {number | null} speedup
 * @property {Verdict} verdict
 * @property {boolean} counted
 * @property {string} [note]
 * @property {number | null} [smallest_change]
 * @property {string} [evidence]
 * @property {string} [reason]
 */

/**
 * @typedef {object} Rates
 * @property {number} paired
 * @property {number | null} baseline_mean_tflops
 * @property {number | null} candidate_mean_tflops
 * @property {number | null} change_percent
 */

/**
 * @typedef {object} Summary
 * @property {number} paired
 * @property {number | null} geomean_speedup
 * @property {Record<Verdict, number>} verdicts
 * @property {Record<string, Rates>} by_pass
 * @property {Rates} overall
 * @property {Row[]} best
 * @property {Row[]} worst
 * @property {Record<SideName, Record<string, number>>} checks
 * @property {Record<SideName, Record<string, number>>} config_wins
 * @property {Record<SideName, Record<string, Record<string, number>>>} tags
 */

/** @typedef {{description: string, reason: string, runs: Run[]}} Side */

/**
 * @typedef {object} Comparison
 * @property {Side} baseline
 * @property {Side} candidate
 * @property {"pass" | "fail" | "inconclusive" | null} gate
 * @property {string} gate_reason
 * @property {string[]} warnings
 * @property {{name: string, baseline: string | null, candidate: string | null}[]} env_changes
 * @property {{impl: string | null, device: string | null, newest_run: number}[]} available
 * @property {Summary} summary
 * @property {Row[]} rows
 */

export {};
