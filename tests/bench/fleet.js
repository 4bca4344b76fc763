/** How often fleet health names the right node, through a real server. */
import { gemm, seededRandom } from "../support/documents.js";
import { normalFrom } from "../support/hardware.js";
import { Server } from "../support/server.js";

const NODES = 64;
const CASES = 12;
const TRIALS = 100;

const normal = normalFrom(seededRandom(1));
const noise = () => 1 + 0.01 * normal();

/** Each node has a lasting offset, and each of its results has noise besides. */
async function namedNodes(server, device, slowdown) {
  const runs = Array.from({ length: NODES }, (_, index) => {
    const timeUs = 100 * noise() * (index === 0 ? 1 + slowdown : 1);
    const results = Array.from({ length: CASES }, (_, i) => gemm(i + 1, timeUs * noise()));
    return JSON.stringify({ device, node: `n${index}`, origin: "simulated", results });
  });
  await server.request("POST", "/api/import", runs.join("\n"));
  return (await server.get("/api/fleet", { device })).slow_nodes.map((slow) => slow.node);
}

const server = await new Server().start();
for (const slowdown of [0, 0.05, 0.08]) {
  let found = 0;
  let wronged = 0;
  for (let trial = 0; trial < TRIALS; trial++) {
    const named = await namedNodes(server, `${slowdown}/${trial}`, slowdown);
    const isFound = slowdown > 0 && named.includes("n0");
    found += Number(isFound);
    wronged += Number(named.length > Number(isFound));
  }
  console.log(
    `one node ${100 * slowdown}% slow: named in ${found} of ${TRIALS}; a healthy one in ${wronged}`,
  );
}
await server.stop();
