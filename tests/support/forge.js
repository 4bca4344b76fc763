/** A stand-in for GitHub and GitLab: their comment routes, and jobs that run the recipes' steps. */
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { load } from "js-yaml";
import { BUILD, ROOT, finish, scratchDirectory, scratchFile, start } from "./programs.js";
import { checkoutAt } from "./repository.js";

export const WRITE_TOKEN = "may-write";
export const readYaml = (path) => load(readFileSync(path, "utf8"));

const ROUTES = {
  github: {
    list: /^\/repos\/team\/kernels\/issues\/(\d+)\/comments$/,
    edit: /^PATCH \/repos\/team\/kernels\/issues\/comments\/(\d+)$/,
  },
  gitlab: {
    list: /^\/projects\/7\/merge_requests\/(\d+)\/notes$/,
    edit: /^PUT \/projects\/7\/merge_requests\/\d+\/notes\/(\d+)$/,
  },
};

export class Forge {
  /** Each has an `id`, a `body` and the `number` of its pull request. */
  comments = [];
  defaultBranch = "main";

  /** `origin` is a checkout that stands for the hosted repository. `depth` 0 clones all of it. */
  constructor(kind, origin, depth) {
    Object.assign(this, { kind, origin, depth });
  }

  async start() {
    this.http = createServer(async (request, response) => {
      const [status, body] = await this.answer(request);
      response.writeHead(status).end(JSON.stringify(body));
    });
    await once(this.http.listen(0, "127.0.0.1").unref(), "listening");
    this.url = `http://127.0.0.1:${this.http.address().port}`;
    return this;
  }

  async answer(request) {
    const { pathname, searchParams } = new URL(request.url, this.url);
    const number = Number(pathname.match(ROUTES[this.kind].list)?.[1]);
    if (request.method === "GET" && number) {
      const [size, page] = ["per_page", "page"].map((name) => Number(searchParams.get(name)));
      return [200, this.commentsOn(number).slice(size * (page - 1), size * page)];
    }
    const { body } = await json(request);
    if (request.headers.authorization !== `Bearer ${WRITE_TOKEN}`) {
      return [403, { message: "forbidden" }];
    }
    if (request.method === "POST" && number) {
      return [201, this.comment(number, body)];
    }
    const id = `${request.method} ${pathname}`.match(ROUTES[this.kind].edit)?.[1];
    return id ? [200, Object.assign(this.comments[id - 1], { body })] : [404, {}];
  }

  comment(number, body) {
    this.comments.push({ id: this.comments.length + 1, number, body });
    return this.comments.at(-1);
  }

  commentsOn(number) {
    return this.comments.filter((comment) => comment.number === number);
  }

  /** GitHub checks out a pull request's merge into its target, and GitLab its own tip. */
  async checkOut({ branch, target, number }) {
    const { git } = this.origin;
    let commit = await git("rev-parse", branch);
    if (number && this.kind === "github") {
      const tree = await git("merge-tree", "--write-tree", target, branch);
      commit = await git("commit-tree", tree, "-p", target, "-p", branch, "-m", "merge");
    }
    const ref = number ? `pull/${number}` : `origin/${branch}`;
    if (number) {
      await git("update-ref", `refs/${ref}`, commit);
    }
    const job = checkoutAt(scratchDirectory());
    await job.git("init", "-b", "unborn");
    await job.git("remote", "add", "origin", `file://${this.origin.cwd}`);
    const extent = this.depth ? [`--depth=${this.depth}`] : [];
    await job.git("fetch", ...extent, "origin", `+${commit}:refs/remotes/${ref}`);
    if (!this.depth) {
      await job.git("fetch", "origin");
    }
    const isOnBranch = !number && this.kind === "github";
    await job.git("checkout", ...(isOnBranch ? ["-B", branch] : ["--detach"]), commit);
    return { ...job, commit };
  }

  /** `inputs` are the action's, which GitLab has as variables. Gives a `result` and the `report`. */
  async job(event, inputs, env = {}) {
    const checkout = await this.checkOut(event);
    await event.afterCheckout?.(checkout);
    const run = (script, variables) =>
      finish(
        start("bash", ["-e", "-o", "pipefail", "-c", script], {
          cwd: checkout.cwd,
          env: { PATH: `${BUILD}:${process.env.PATH}`, no_proxy: "*", ...variables, ...env },
        }),
      );
    const outcome = await this[this.kind](event, inputs, checkout, run);
    const report = existsSync(outcome.reportPath) ? readFileSync(outcome.reportPath, "utf8") : "";
    return { ...outcome, report, gate: report.match(/^## Gate: (\w+)/)?.[1] };
  }

  async github({ branch, target, number, isFork }, inputs, { commit }, run) {
    const path = join(ROOT, "deploy/ci/github");
    const action = readYaml(join(path, "action.yml"));
    const valueOf = (expression) => {
      const name = expression.match(/^\$\{\{ inputs\.([\w-]+) \}\}$/)[1];
      const value = inputs[name] ?? action.inputs[name].default;
      return value.replace("${{ github.token }}", isFork ? "may-read" : WRITE_TOKEN);
    };
    const [step] = action.runs.steps;
    const [reportPath, outputPath] = [scratchFile("summary", ""), scratchFile("output", "")];
    const outcome = await run(step.run, {
      ...Object.fromEntries(Object.entries(step.env).map(([name, text]) => [name, valueOf(text)])),
      GITHUB_ACTION_PATH: path,
      GITHUB_API_URL: this.url,
      GITHUB_REPOSITORY: "team/kernels",
      GITHUB_SHA: commit,
      GITHUB_REF_NAME: number ? `${number}/merge` : branch,
      GITHUB_BASE_REF: target ?? "",
      GITHUB_EVENT_PATH: scratchFile("event.json", {
        repository: { default_branch: this.defaultBranch },
        ...(number && { pull_request: { number } }),
      }),
      GITHUB_STEP_SUMMARY: reportPath,
      GITHUB_OUTPUT: outputPath,
      RUNNER_TEMP: scratchDirectory(),
    });
    const passed = /^::warning/m.test(outcome.stdout) ? "warning" : "success";
    const outputs = readFileSync(outputPath, "utf8");
    return { ...outcome, reportPath, outputs, result: outcome.status === 0 ? passed : "failure" };
  }

  async gitlab({ branch, target, number, isFork }, inputs, { cwd, commit }, run) {
    const job = readYaml(join(ROOT, "deploy/ci/gitlab-ci.yml"))[".gemmwatch"];
    const named = Object.entries(inputs).map(([name, value]) => [
      `GEMMWATCH_${name === "build" ? "BUILD_COMMAND" : name.toUpperCase()}`,
      value,
    ]);
    const outcome = await run(job.script.join("\n"), {
      ...Object.fromEntries(named),
      ...(!isFork && { GEMMWATCH_FORGE_TOKEN: WRITE_TOKEN }),
      CI_API_V4_URL: this.url,
      CI_COMMIT_SHA: commit,
      CI_COMMIT_REF_NAME: branch,
      CI_DEFAULT_BRANCH: this.defaultBranch,
      ...(number && {
        CI_MERGE_REQUEST_IID: String(number),
        CI_MERGE_REQUEST_PROJECT_ID: "7",
        CI_MERGE_REQUEST_TARGET_BRANCH_NAME: target,
      }),
    });
    const results = { 0: "success", [job.allow_failure.exit_codes]: "warning" };
    const reportPath = join(cwd, job.artifacts.paths[0]);
    return { ...outcome, reportPath, result: results[outcome.status] ?? "failure" };
  }
}
