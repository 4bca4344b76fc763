/** Real PostgreSQL clusters and PgBouncers, each on a socket in a directory of its own. */
import { chownSync, existsSync, mkdtempSync, readFileSync, readdirSync } from "node:fs";
import { rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { start, succeeded, waitFor } from "./programs.js";
import { psql, waitForSql } from "./server.js";

/** Neither program runs as root. */
const NOBODY = 65534;
const account = process.getuid() === 0 ? { uid: NOBODY, gid: NOBODY } : {};

const directories = [];
process.on("exit", () =>
  directories.forEach((path) => rmSync(path, { recursive: true, force: true, maxRetries: 10 })),
);

function ownDirectory() {
  const path = mkdtempSync(join(tmpdir(), "gemmwatch-test-"));
  chownSync(path, account.uid ?? -1, account.gid ?? -1);
  directories.push(path);
  return path;
}

function postgresProgram(name) {
  const packaged = (parent, prefix) =>
    (existsSync(parent) ? readdirSync(parent) : [])
      .filter((entry) => entry.startsWith(prefix))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((entry) => join(parent, entry, "bin"));
  const places = [
    process.env.GEMMWATCH_POSTGRES_BIN,
    ...packaged("/usr/lib/postgresql", ""),
    ...packaged("/usr", "pgsql-"),
  ];
  const directory = places.find((place) => place && existsSync(join(place, "initdb")));
  return directory ? join(directory, name) : name;
}

/** A process's children, which for a postmaster are the rest of its cluster. */
export function childrenOf(pid) {
  const parentOf = (entry) => {
    try {
      return Number(readFileSync(`/proc/${entry}/stat`, "utf8").match(/.*\) \S (\d+)/s)[1]);
    } catch {
      return 0;
    }
  };
  const pids = readdirSync("/proc").filter((entry) => /^\d+$/.test(entry));
  return pids.filter((entry) => parentOf(entry) === pid).map(Number);
}

/** Passes over those that have ended meanwhile. */
export function signalAll(pids, signal) {
  for (const pid of pids) {
    try {
      process.kill(pid, signal);
    } catch (error) {
      if (error.code !== "ESRCH") {
        throw error;
      }
    }
  }
}

export const privatePostgresPid = (server) =>
  parseInt(readFileSync(join(server.dataDir, "postgres/postmaster.pid"), "utf8"));

export const waitForBlocked = (url, count) =>
  waitForSql(
    url,
    `SELECT count(*) >= ${count} FROM pg_stat_activity
     WHERE wait_event_type = 'Lock' AND datname = current_database()`,
  );

/** Runs a statement that takes a lock, and keeps that until the function it gives is called. */
export async function holdLock(url, statement) {
  const script = `BEGIN; ${statement}; SELECT pg_sleep(3600)`;
  const holder = start("psql", ["-X", "-c", script, url]);
  const sleeper = "pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()";
  await waitForSql(url, `SELECT EXISTS (SELECT FROM ${sleeper})`);
  return async () => {
    await psql(url, `SELECT pg_cancel_backend(pid) FROM ${sleeper}`);
    await holder.finished;
  };
}

class Daemon {
  directory = ownDirectory();

  urlOf(database) {
    return `host=${this.directory} port=5432 user=gemmwatch dbname=${database}`;
  }

  /** A file and not a pipe, so that a statement is there before it has been answered. */
  get log() {
    return readFileSync(join(this.directory, "log"), "utf8");
  }

  run(program, args) {
    return start(program, args, { ...account, cwd: this.directory });
  }

  async launch(words, readyUrl, probe) {
    this.process = this.run("sh", ["-c", 'exec "$@" 2>>log', "sh", ...words]);
    await waitFor(
      () => {
        if (this.process.child.exitCode !== null) {
          throw new Error(this.log);
        }
        return psql(readyUrl, probe).catch(() => false);
      },
      () => this.log,
    );
    return this;
  }

  async end(signal) {
    this.process?.child.kill(signal);
    await this.process?.finished;
  }
}

export class Cluster extends Daemon {
  data = join(this.directory, "data");
  url = this.urlOf("postgres");
  frozen = [];

  async create() {
    const flags = ["-D", this.data, "-U", "gemmwatch", "-A", "trust", "-E", "UTF8", "--locale=C"];
    await succeeded(this.run(postgresProgram("initdb"), [...flags, "--no-sync"]).finished);
    return this.start();
  }

  /** Makes it a replica that is already streaming, and that logs every statement. */
  async follow(primary) {
    const flags = ["-d", primary.url, "-D", this.data, "-R", "--checkpoint=fast", "--no-sync"];
    await succeeded(this.run(postgresProgram("pg_basebackup"), flags).finished);
    this.flags = ["-c", "log_statement=all", "-c", "wal_retrieve_retry_interval=100ms"];
    await this.start();
    await waitForSql(this.url, "SELECT status = 'streaming' FROM pg_stat_wal_receiver");
    return this;
  }

  start() {
    const flags = ["-D", this.data, "-k", this.directory, "-p", "5432", "-h", ""];

    // Or one replica's base backup would make the primary drop the log that another still needs.
    const keepingLog = ["-c", "wal_keep_size=1GB"];
    const words = [postgresProgram("postgres"), ...flags, ...keepingLog, ...(this.flags ?? [])];
    return this.launch(words, this.url, "SELECT 1");
  }

  /** `mode` is one of pg_ctl's. */
  stop(mode = "immediate") {
    this.thaw();
    return this.end({ fast: "SIGINT", immediate: "SIGQUIT" }[mode]);
  }

  /** Its connections stay open and nothing answers, as when its machine hangs. */
  freeze() {
    const { pid } = this.process.child;
    signalAll([pid], "SIGSTOP");
    this.frozen = [pid, ...childrenOf(pid)];
    signalAll(this.frozen, "SIGSTOP");
  }

  thaw() {
    signalAll(this.frozen.splice(0), "SIGCONT");
  }

  sql(statement) {
    return psql(this.url, statement);
  }

  /** From now on, a commit waits for its replica. */
  async replicateSynchronously() {
    await this.sql("ALTER SYSTEM SET synchronous_standby_names = '*'");
    await this.sql("SELECT pg_reload_conf()");
    await waitForSql(this.url, "SELECT bool_or(sync_state = 'sync') FROM pg_stat_replication");
  }
}

/** A new one, or a replica of `primary`. */
export function clusterForTest(context, primary) {
  const cluster = new Cluster();
  context.after(() => cluster.stop());
  return primary ? cluster.follow(primary) : cluster.create();
}

/** In transaction mode, with fewer connections than its clients have, so that they are shared. */
export class Bouncer extends Daemon {
  url = this.urlOf("gemmwatch");
  console = this.urlOf("pgbouncer");

  configure(cluster) {
    writeFileSync(join(this.directory, "users"), '"gemmwatch" ""\n');
    const lines = [
      "[databases]",
      `gemmwatch = ${cluster.url}`,
      "[pgbouncer]",
      `unix_socket_dir = ${this.directory}`,
      "listen_port = 5432",
      "auth_type = trust",
      "auth_file = users",
      "admin_users = gemmwatch",
      "pool_mode = transaction",
      "default_pool_size = 6",
      "server_round_robin = 1",
      "server_login_retry = 1",
    ];
    writeFileSync(join(this.directory, "pgbouncer.ini"), `${lines.join("\n")}\n`);
  }

  start(cluster) {
    this.configure(cluster);
    const program = existsSync("/usr/sbin/pgbouncer") ? "/usr/sbin/pgbouncer" : "pgbouncer";
    return this.launch([program, "pgbouncer.ini"], this.console, "SHOW VERSION");
  }

  async pointAt(cluster) {
    this.configure(cluster);
    await psql(this.console, "RELOAD");
  }

  stop() {
    return this.end("SIGKILL");
  }
}
