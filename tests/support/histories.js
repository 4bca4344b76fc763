/** Invented histories, with steps of known size. */
import { gemm, onDay } from "./documents.js";

export const commitOn = (day) => String(day).padStart(2, "0").repeat(20);

/** Noise of up to 0.2% whose median, over any five days running, is none. */
const wobble = (day) => 1 + 0.001 * (((2 * day) % 5) - 2);

/** One run for each day from 1. `timeUsOf(m, day)` is the level of each of three GEMMs. */
export async function postHistory(server, days, timeUsOf, fieldsOf) {
  const ids = [];
  for (let day = 1; day <= days; day++) {
    const results = [100, 200, 300].map((m) => {
      const timeUs = timeUsOf(m, day) * wobble(day);
      return gemm(m, [timeUs * 0.99, timeUs, timeUs * 1.02], { label: `layer-${m}` });
    });
    const run = { origin: "simulated", commit: commitOn(day), time: onDay(day), results };
    ids[day] = await server.post({ ...run, ...fieldsOf(day) });
  }
  return ids;
}

/** Thirty days of "mine": the driver changes on day 8, and m=200 is 25% slower from day 21. */
export const postRegression = (server, suite) =>
  postHistory(
    server,
    30,
    (m, day) => (m === 200 && day >= 21 ? 1.25 * m : m),
    (day) => ({
      suite,
      impl: "mine",
      device: "X1",
      node: "n1",
      env: { driver: day < 8 ? "1.0" : "2.0" },
    }),
  );
