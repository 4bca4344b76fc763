/** The real programs, run as a user would, each with a scratch home of its own. */
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const BUILD = resolve(ROOT, process.env.GEMMWATCH_BUILD ?? "build");
export const TOKEN = "test-token";

const scratchRoot = mkdtempSync(join(tmpdir(), "gemmwatch-test-"));
const running = new Set();
process.on("exit", () => {
  running.forEach((child) => child.kill());
  rmSync(scratchRoot, { recursive: true, force: true, maxRetries: 10 });
});

export const scratchDirectory = () => mkdtempSync(join(scratchRoot, "d"));
export const fixture = (name) => join(ROOT, "tests/fixtures", name);

export function scratchFile(name, content) {
  const path = join(scratchDirectory(), name);
  const isRaw = typeof content === "string" || Buffer.isBuffer(content);
  writeFileSync(path, isRaw ? content : JSON.stringify(content));
  return path;
}

/** No setting of the developer's reaches a test, and no test reaches the developer's server. */
function environment(overrides) {
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(GEMMWATCH_(?!POSTGRES_BIN)|GIT|CI_|BRANCH_|CHANGE_)/.test(name),
  );
  return {
    ...Object.fromEntries(inherited),
    XDG_CONFIG_HOME: join(scratchRoot, "config"),
    XDG_DATA_HOME: join(scratchRoot, "data"),
    XDG_STATE_HOME: join(scratchRoot, "state"),
    GEMMWATCH_URL: "http://127.0.0.1:0",
    // Open MPI keeps its memory until exit, and unloads the code that allocated it.
    OMPI_MCA_mca_base_env_list: "ASAN_OPTIONS=detect_leaks=0",
    ...overrides,
  };
}

export function start(program, args, { env = {}, input, ...options } = {}) {
  const child = spawn(program, args, { env: environment(env), cwd: scratchRoot, ...options });
  const output = { stdout: "", stderr: "" };
  child.stdout.setEncoding("utf8").on("data", (text) => (output.stdout += text));
  child.stderr.setEncoding("utf8").on("data", (text) => (output.stderr += text));
  child.stdin.on("error", () => {}).end(input);
  running.add(child);
  const finished = new Promise((done, fail) => {
    child.on("error", fail).on("close", (status, signal) => {
      running.delete(child);
      done({ status, signal, ...output });
    });
  });
  return { child, output, finished };
}

/** A sanitizer's exit status is 1, like a failed gate's, so its report is looked for instead. */
export async function finish(started) {
  const outcome = await started.finished;
  assert.doesNotMatch(outcome.stderr, /Sanitizer|runtime error|CRITICAL|GLib-WARNING/);
  return outcome;
}

export const gemmwatch = (args, options) => finish(start(join(BUILD, "gemmwatch"), args, options));
export const gemmwatchd = (args, options) =>
  finish(start(join(BUILD, "gemmwatchd"), args, options));

export async function succeeded(promise) {
  const outcome = await promise;
  assert.equal(outcome.status, 0, outcome.stderr);
  return outcome.stdout;
}

export async function waitFor(condition, describe, patienceMs = 180_000) {
  for (const deadlineMs = performance.now() + patienceMs; performance.now() < deadlineMs;) {
    const value = await condition();
    if (value) {
      return value;
    }
    await sleep(20);
  }
  throw new Error(`gave up waiting: ${describe()}`);
}
