/** What make does about a missing package, with stand-ins for apt-get and sudo that only take notes. */
import assert from "node:assert/strict";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, test } from "node:test";
import { ROOT, scratchDirectory, start } from "../support/programs.js";

const AT_A_TERMINAL = "import os, pty, sys; sys.exit(pty.spawn(sys.argv[1:]) != 0)";

/** No compiler is found, and the stand-in's installing fails, so nothing is ever built. */
async function make(args, { typed, env } = {}) {
  const bin = scratchDirectory();
  const notes = join(bin, "notes");
  for (const [name, script] of Object.entries({
    "apt-get": `echo "$*" >>'${notes}'; false`,
    "apt-cache": "true",
    sudo: 'exec "$@"',
  })) {
    writeFileSync(join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  }
  const command = ["make", "-s", "CC=no-such-cc", "CXX=no-such-c++", ...args];
  const [program, ...words] = typed ? ["python3", "-c", AT_A_TERMINAL, ...command] : command;
  const { status, stdout, stderr } = await start(program, words, {
    cwd: ROOT,
    input: typed,
    env: {
      PATH: `${bin}:${process.env.PATH}`,
      MAKEFLAGS: "",
      CI: "",
      INSTALL_PACKAGES: "",
      ...env,
    },
  }).finished;
  assert.notEqual(status, 0);
  return { said: stdout + stderr, apt: existsSync(notes) ? readFileSync(notes, "utf8") : "" };
}

describe("a missing package", () => {
  test("is only named by a build", async () => {
    for (const args of [[], ["runner"], ["install"], ["bundle"], ["packages"], ["headers"]]) {
      const { said, apt } = await make(args);
      assert.match(said, /apt-get install .*g(cc|\+\+)/);
      assert.equal(apt, "");
    }
  });

  test("is installed by the README's two commands, and by any that is told to", async () => {
    for (const args of [["run"], ["test"], ["INSTALL_PACKAGES=yes"]]) {
      assert.match((await make(args)).apt, /^install -y .* gcc/m);
    }
    assert.equal((await make(["test", "INSTALL_PACKAGES=no"])).apt, "");
    assert.match((await make(["INSTALL_PACKAGES=1"])).said, /takes yes or no/);
  });

  test("is asked about at a terminal, where only a yes installs it", async () => {
    const declined = await make(["run"], { typed: "\n" });
    assert.match(declined.said, /missing: gcc[^]*\[y\/N\]/);
    assert.equal(declined.apt, "");
    assert.match((await make(["run"], { typed: "y\n" })).apt, /^install -y/m);
    assert.match((await make(["run"], { typed: "\n", env: { CI: "true" } })).apt, /^install -y/m);
  });
});
