/** A real git repository, on its main branch. */
import { scratchDirectory, start, succeeded } from "./programs.js";

export async function repository() {
  const cwd = scratchDirectory();
  const identity = [
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.invalid",
    "-c",
    "commit.gpgsign=false",
  ];
  const git = async (...args) =>
    (await succeeded(start("git", [...identity, ...args], { cwd }).finished)).trim();
  await git("init", "-b", "main");
  let count = 0;
  const commit = async () => {
    await git("commit", "--allow-empty", "-am", `change ${++count}`);
    return git("rev-parse", "HEAD");
  };
  return { cwd, git, commit };
}
