/** What `make run` starts. */
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { BUILD, ROOT, finish, scratchDirectory, start, waitFor } from "../support/programs.js";

test("the demo measures, compares and serves until Ctrl-C, which leaves no process", async () => {
  const dataDir = scratchDirectory();
  const args = [BUILD, "--listen", "127.0.0.1:0", "--data-dir", dataDir];
  const demo = start(join(ROOT, "deploy/demo.sh"), args, { detached: true });
  const url = await waitFor(
    () => {
      assert.equal(demo.child.exitCode, null, demo.output.stderr);
      return demo.output.stdout.match(/Dashboard +(\S+)\n/)?.[1];
    },
    () => demo.output.stderr,
  );
  const smoke = await (await fetch(`${url}api/compare?suite=smoke`)).json();

  // A terminal signals the whole process group.
  process.kill(-demo.child.pid, "SIGINT");
  const { stdout } = await finish(demo);
  assert.equal(smoke.summary.checks.candidate.passed, 40);
  assert.match(stdout, /fwd +280\.57 -> 321\.68/);
  assert.match(stdout, /Candidate +cpu on .*dtype:bf16/);
  assert.equal(existsSync(join(dataDir, "postgres/postmaster.pid")), false);
  await assert.rejects(fetch(url));
});
