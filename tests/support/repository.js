/** Real git repositories, and a benchmark to keep in one. */
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { scratchDirectory, scratchFile, start, succeeded } from "./programs.js";

const IDENTITY = ["user.name=test", "user.email=test@example.invalid", "commit.gpgsign=false"];
let commitCount = 0;

/** `files` has the text of each path. */
export function checkoutAt(cwd) {
  const settings = IDENTITY.flatMap((setting) => ["-c", setting]);
  const git = async (...args) =>
    (await succeeded(start("git", [...settings, ...args], { cwd }).finished)).trim();
  const write = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), text);
    }
  };
  const commit = async (files) => {
    if (files) {
      write(files);
      await git("add", ...Object.keys(files));
    }
    await git("commit", "--allow-empty", "-am", `change ${++commitCount}`);
    return git("rev-parse", "HEAD");
  };
  return { cwd, git, write, commit };
}

export async function repository(branch = "main") {
  const checkout = checkoutAt(scratchDirectory());
  await checkout.git("init", "-b", branch);
  return checkout;
}

export async function cloneOf({ cwd }, ...flags) {
  const checkout = checkoutAt(scratchDirectory());
  await checkout.git("clone", ...flags, `file://${cwd}`, ".");
  return checkout;
}

/** `kernel.sh`, by which each of six cases takes its factor, or 1. */
export const kernel = (factors = {}) => ({
  "kernel.sh": `factors="${[1, 2, 3, 4, 5, 6].map((m) => factors[m] ?? 1).join(" ")}"\n`,
});

/** With that, `sh bench.sh` prints a table. Its noise is seeded by a count of its runs in $CALLS. */
export const benchmark = (noise = 0.005) => ({
  ...kernel(),
  "bench.sh": `. ./kernel.sh
echo "$PWD" >>"$CALLS"
awk -v factors="$factors" -v seed="$(wc -l <"$CALLS")" 'BEGIN {
  print "m,n,k,time_us"
  state = seed * 7919
  for (m = 1; m <= split(factors, factor); m++) {
    sum = -6
    for (i = 0; i < 12; i++) sum += (state = state * 48271 % 2147483647) / 2147483647
    printf "%d,64,64,%.3f\\n", m, 100 * m * factor[m] * (1 + ${noise} * sum)
  }
}'
`,
});

export const callLog = () => ({ CALLS: scratchFile("calls", "") });
