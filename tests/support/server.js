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

export async function psql(url, statement) {
  return (await succeeded(start("psql", ["-XAt", "-c", statement, url]).finished)).trim();
}

export const waitForSql = (url, condition) =>
  waitFor(
    async () => (await psql(url, condition)) === "t",
    () => condition,
  );

export class Server {
  dataDir = scratchDirectory();

  /** Starts it without waiting until it is ready. */
  launch({ database, args = [], port = 0, env = { GEMMWATCH_ADMIN_TOKEN: TOKEN } }) {
    const storage = database ? ["--database", database] : ["--data-dir", this.dataDir];
    const flags = ["--listen", `127.0.0.1:${port}`, ...storage, ...args];
    this.database = database;
    this.process = start(join(BUILD, "gemmwatchd"), flags, { env });
    return this;
  }

  async start(options = {}) {
    this.url = (await this.launch(options).said(/listening on ([^\s"]+)["\n]/))[1];
    return this;
  }

  /** Gives the match, once its log has one. */
  said(pattern) {
    const { child, output } = this.process;
    return waitFor(
      () => {
        assert.equal(child.exitCode, null, output.stderr);
        return output.stderr.match(pattern);
      },
      () => output.stderr,
    );
  }

  async stop() {
    this.process.child.kill("SIGTERM");
    await succeeded(finish(this.process));
  }

  /** Another database in this server's PostgreSQL, or its own. */
  databaseUrl(name = "postgres") {
    return `host=${this.dataDir}/postgres port=5432 user=gemmwatch dbname=${name}`;
  }

  /** Gives its URL. */
  async createDatabase(name) {
    await this.sql(`CREATE DATABASE ${name}`);
    return this.databaseUrl(name);
  }

  sql(statement, name) {
    return psql(name || !this.database ? this.databaseUrl(name) : this.database, statement);
  }

  waitForSql(condition) {
    return waitForSql(this.database ?? this.databaseUrl(), condition);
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

  /** Like `get`, with the token, and with the query in the path. */
  async read(path) {
    const answer = await this.request("GET", path);
    assert.equal(answer.status, 200, `${path}: ${answer.text}`);
    return answer.json;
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

/** A server as the holder of one token sees it. */
export function holding(server, token) {
  return Object.assign(Object.create(server), {
    token,
    request: (method, path, body) => server.request(method, path, body, { token }),
    get(path, query = {}) {
      return this.read(`${path}?${new URLSearchParams(query)}`);
    },
    client: (args, options = {}) =>
      server.client(args, { ...options, env: { GEMMWATCH_TOKEN: token, ...options.env } }),
  });
}

/** Adds a project, and gives the server as that project's admin sees it. */
export async function addProject(server, name, isPrivate = true) {
  const added = await server.request("POST", "/api/projects", { name, private: isPrivate });
  assert.equal(added.status, 201, added.text);
  const wanted = { name: "lead", scope: "admin", project: name };
  const { token } = (await server.request("POST", "/api/tokens", wanted)).json;
  return Object.assign(holding(server, token), { schema: added.json.schema });
}

export function assertRefused(answer, status, pattern) {
  assert.equal(answer.status, status, answer.text);
  assert.match(answer.json.error.code, /^[a-z_]+$/);
  assert.match(answer.json.error.message, pattern);
}
