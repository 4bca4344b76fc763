/** The only module that talks to the server. */
import { useEffect, useState } from "preact/hooks";
import { urlOf } from "./location.js";

/** @import { Comparison, Query, Run, Suite } from "./types.js" */

/**
 * With neither `data` nor `error`, it is still loading.
 * @template T
 * @typedef {{data?: T, error?: {code: string, message: string}}} Answer
 */

const UNREACHABLE = {
  code: "unavailable",
  message: "The server did not answer. Check that gemmwatchd is running, then reload.",
};

/**
 * @template T
 * @param {string} url
 * @returns {Answer<T>}
 */
function useAnswer(url) {
  const [latest, setLatest] = useState({ url: "", answer: {} });
  useEffect(() => {
    let isWanted = true;
    fetch(url)
      .then(async (response) => {
        const body = await response.json();
        return response.ok ? { data: body } : { error: body.error ?? UNREACHABLE };
      })
      .catch(() => ({ error: UNREACHABLE }))
      .then((answer) => isWanted && setLatest({ url, answer }));
    return () => {
      isWanted = false;
    };
  }, [url]);
  return latest.url === url ? latest.answer : {};
}

/**
 * @param {Query} query the page's, which also has names that only the page uses
 * @param {string} [format]
 */
export function compareUrl({ suite, baseline, candidate, threshold }, format) {
  return urlOf("/api/compare", { suite, baseline, candidate, threshold, format });
}

/**
 * @param {Query} query
 * @returns {Answer<Comparison>}
 */
export function useComparison(query) {
  return useAnswer(compareUrl(query));
}

/**
 * @param {Query} query
 * @returns {Answer<{runs: Run[], next_cursor: string | null}>}
 */
export function useRuns({ suite, impl, device, node, commit, branch, cursor, limit }) {
  return useAnswer(
    urlOf("/api/runs", { suite, impl, device, node, commit, branch, cursor, limit }),
  );
}

/** @returns {Answer<{suites: Suite[]}>} */
export function useSuites() {
  return useAnswer("/api/suites");
}
