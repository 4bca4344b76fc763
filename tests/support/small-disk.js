/** A filesystem that can really be filled. It is mounted in a namespace, and so ends with its test. */
import assert from "node:assert/strict";
import { closeSync, openSync, rmSync, writeSync } from "node:fs";
import { join } from "node:path";
import { scratchDirectory, start, waitFor } from "./programs.js";

/** Skips the test and gives null where this user may mount nothing. */
export async function mountSmallDisk(context, sizeMib) {
  const mountPoint = scratchDirectory();
  const script = `mount -t tmpfs -o size=${sizeMib}m tmpfs "$0" && echo ready && exec sleep 3600`;
  const namespaces = process.getuid() === 0 ? "-m" : "-Urm";
  const { child, output, finished } = start("unshare", [
    namespaces,
    "sh",
    "-c",
    script,
    mountPoint,
  ]);
  let hasEnded = false;
  finished.catch(() => {}).then(() => (hasEnded = true));
  await waitFor(
    () => hasEnded || output.stdout,
    () => output.stderr,
  );
  if (hasEnded) {
    context.skip(`a small filesystem cannot be mounted here: ${output.stderr || "no unshare"}`);
    return null;
  }
  context.after(() => child.kill());

  const path = join(`/proc/${child.pid}/root`, mountPoint);
  const ballast = join(path, "ballast");
  const fill = () => {
    const file = openSync(ballast, "a");
    const block = Buffer.alloc(1 << 20);
    assert.throws(() => {
      for (let writtenMib = 0; writtenMib <= sizeMib; writtenMib++) {
        writeSync(file, block);
      }
    }, /ENOSPC/);
    closeSync(file);
  };
  return { path, fill, makeRoom: () => rmSync(ballast) };
}
