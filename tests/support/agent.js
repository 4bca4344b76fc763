/** A real `gemmwatch agent`, with a spool and a working directory of its own. */
import assert from "node:assert/strict";
import { join } from "node:path";
import {
  BUILD,
  TOKEN,
  finish,
  scratchDirectory,
  scratchFile,
  start,
  succeeded,
  waitFor,
} from "./programs.js";

export const FAULTY = join(BUILD, "test-backends/faulty.so");

export class Agent {
  spool = scratchDirectory();

  constructor(server, node, config = {}, env = {}) {
    const usual = { backends: [FAULTY], poll_s: 0.1, work_dir: scratchDirectory() };
    this.config = scratchFile("agent.json", { ...usual, ...config });
    Object.assign(this, { server, node, env });
  }

  async start() {
    const env = {
      GEMMWATCH_URL: this.server.url,
      GEMMWATCH_TOKEN: TOKEN,
      GEMMWATCH_SPOOL: this.spool,
    };
    const flags = ["agent", "--node", this.node, "--config", this.config];
    this.process = start(join(BUILD, "gemmwatch"), flags, { env: { ...env, ...this.env } });
    await this.said(/registered as/);
    return this;
  }

  said(pattern) {
    const { child, output } = this.process;
    return waitFor(
      () => {
        assert.equal(child.exitCode, null, output.stderr);
        return pattern.test(output.stderr);
      },
      () => output.stderr,
    );
  }

  async stop() {
    this.process.child.kill("SIGTERM");
    await succeeded(finish(this.process));
  }
}
