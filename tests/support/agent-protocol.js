/** Speaks to a server as an agent does, one step at a time, so that a test decides what happens. */
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { waitFor } from "./programs.js";

export class ScriptedAgent {
  session = randomUUID();

  constructor(server, node, registration = {}) {
    const devices = [{ backend: "cuda", index: 0, model: "NVIDIA H100 PCIe" }];
    this.registration = { version: "0", devices, ...registration };
    Object.assign(this, { server, node });
  }

  async call(method, path, body) {
    const answer = await this.server.request(method, path, body);
    assert.equal(answer.status, 200, answer.text);
    return answer.json;
  }

  async register() {
    const body = { ...this.registration, session: this.session, is_starting: true };
    await this.call("PUT", `/api/agents/${this.node}`, body);
    return this;
  }

  beat(body = {}) {
    const path = `/api/agents/${this.node}/heartbeat`;
    return this.call("POST", path, { session: this.session, ...body });
  }

  /** Gives null if there is no job for it. */
  async claim(body = {}) {
    const free = this.registration.devices.map((_, position) => position);
    return (await this.beat({ free, is_idle: true, ...body })).claim;
  }

  nextClaim() {
    return waitFor(
      () => this.claim(),
      () => `a job for ${this.node}`,
    );
  }

  /** Gives whether it counted. */
  async report({ id, lease, device }, body) {
    const { backend, index, model } = this.registration.devices[device];
    const report = { node: this.node, device: { backend, index, model }, lease, outcome: "done" };
    return (await this.call("POST", `/api/jobs/${id}/report`, { ...report, ...body })).counted;
  }
}

/** Gives the new job. */
export async function submitJob(server, job) {
  const answer = await server.request("POST", "/api/jobs", job);
  assert.equal(answer.status, 201, answer.text);
  return answer.json;
}

/** Gives what is at the path, once `isReady` accepts it. */
export function waitAt(server, path, isReady) {
  let last;
  return waitFor(
    async () => {
      last = await server.request("GET", path);
      return last.status === 200 && isReady(last.json) && last.json;
    },
    () => `${path}: ${last.text}`,
  );
}

export const jobInState = (server, id, state) =>
  waitAt(server, `/api/jobs/${id}`, (job) => job.state === state);
