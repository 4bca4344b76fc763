/** A real gemmwatchd on its own PostgreSQL, on a free port of this machine. */
import assert from "node:assert/strict";
import { join } from "node:path";
import { after, before } from "node:test";
import {
  BUILD,
  TOKEN,
  finish,
  gemmwatch,
  scratchDirectory,
  start,
  succeeded,
  waitFor,
} from "./programs.js";

export class Server {
  dataDir = scratchDirectory();

  async start({ database, args = [], port = 0, env = { GEMMWATCH_ADMIN_TOKEN: TOKEN } } = {}) {
    const storage = database ? ["--database", database] : ["--data-dir", this.dataDir];
    const flags = ["--listen", `127.0.0.1:${port}`, ...storage, ...args];
    this.process = start(join(BUILD, "gemmwatchd"), flags, { env });
    const { child, output } = this.process;
    this.url = await waitFor(
      () => {
        assert.equal(child.exitCode, null, output.stderr);
        return output.stderr.match(/listening on (\S+)\n/)?.[1];
      },
      () => output.stderr,
    );
    return this;
  }

  async stop() {
    this.process.child.kill("SIGTERM");
    await succeeded(finish(this.process));
  }

  /** Another database in this server's PostgreSQL, or its own. */
  databaseUrl(name = "postgres") {
    return `host=${this.dataDir}/postgres port=5432 user=gemmwatch dbname=${name}`;
  }

  async sql(statement, name) {
    const psql = start("psql", ["-XAt", "-c", statement, this.databaseUrl(name)]);
    return (await succeeded(psql.finished)).trim();
  }

  async request(method, path, body, { token = TOKEN } = {}) {
    const isRaw = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
    const response = await fetch(this.url + path, {
      method,
      body: isRaw ? body : JSON.stringify(body),
      headers: token ? { Authorization: `Bearer ${token}` } : {},
    });
    const text = await response.text();
    const isJson = response.headers.get("content-type") === "application/json";
    return {
      status: response.status,
      headers: response.headers,
      text,
      json: isJson && JSON.parse(text),
    };
  }

  async get(path, query = {}) {
    const answer = await this.request("GET", `${path}?${new URLSearchParams(query)}`, undefined, {
      token: null,
    });
    assert.equal(answer.status, 200, answer.text);
    return answer.json || answer.text;
  }

  compare(query) {
    return this.get("/api/compare", query);
  }

  /** Gives the new run's id. */
  async post(run) {
    const answer = await this.request("POST", "/api/runs", run);
    assert.equal(answer.status, 201, answer.text);
    return answer.json.id;
  }

  client(args, options = {}) {
    const env = { GEMMWATCH_URL: this.url, GEMMWATCH_TOKEN: TOKEN, ...options.env };
    return gemmwatch(args, { ...options, env });
  }
}

/** Call within a `describe`: Node 18 runs no hooks outside one. */
export function serverForSuite() {
  const server = new Server();
  before(() => server.start());
  after(() => server.stop());
  return server;
}

export function assertRefused(answer, status, pattern) {
  assert.equal(answer.status, status, answer.text);
  assert.match(answer.json.error.code, /^[a-z_]+$/);
  assert.match(answer.json.error.message, pattern);
}
