/** How fast 50 agents empty a queue of 1,000 trivial jobs, and what that does to comparisons. */
import { runCrowd } from "../support/crowd.js";
import { Server } from "../support/server.js";

const quantile = (values, share) =>
  [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))];

const server = await new Server().start();
const { ids, idleMs, busyMs, tookMs } = await runCrowd(server, 50, 1000);
await server.stop();
const [idle, busy] = [quantile(idleMs, 0.5), quantile(busyMs, 0.5)];
console.log(`${ids.length} jobs in ${(tookMs / 1000).toFixed(1)} s`);
console.log(
  `Compare 90 cases: ${idle.toFixed(0)} ms idle; meanwhile ${busy.toFixed(0)} ms ` +
    `(${(busy / idle).toFixed(1)}×), and at worst ${quantile(busyMs, 1).toFixed(0)} ms of ${busyMs.length}`,
);
