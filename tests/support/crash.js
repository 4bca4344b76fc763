/** Servers for tests that break things, which must not outlive a test that fails. */
import { finish } from "./programs.js";
import { Server } from "./server.js";

export function serverForTest(context, dataDir) {
  const server = new Server();
  server.dataDir = dataDir ?? server.dataDir;
  context.after(() => server.process && kill(server));
  return server;
}

/** Its port may pass to another program, so its address is forgotten first. */
export async function kill(server) {
  server.url = null;
  server.process.child.kill("SIGKILL");
  await finish(server.process);
}
