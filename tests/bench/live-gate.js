/** The gate on real measurements of this machine: unchanged code, then OpenBLAS on its SSE3 kernels. */
import { Server } from "../support/server.js";

const UNCHANGED_RUNS = 20;
const SLOWED_RUNS = 1;

const server = await new Server().start();
for (let number = 1; number <= UNCHANGED_RUNS + SLOWED_RUNS; number++) {
  const isSlowed = number > UNCHANGED_RUNS;
  const args = ["run", "--suite", "smoke", "--gate", "--json", "--set", `commit=live-${number}`];
  const { stdout, stderr } = await server.client(args, {
    env: isSlowed ? { OPENBLAS_CORETYPE: "Prescott" } : {},
  });
  const { gate, gate_reason: reason } = JSON.parse(stdout);
  const rerun = stderr.match(/measuring (.*) again/)?.[1] ?? "none";
  console.log(
    `${number} ${isSlowed ? "slowed" : "unchanged"}: ${gate} (measured again: ${rerun}) ${reason}`,
  );
}
await server.stop();
