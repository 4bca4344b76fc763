import assert from "node:assert/strict";
import { join } from "node:path";
import { before, describe, test } from "node:test";
import markdownIt from "markdown-it";
import { AWKWARD, awkwardRun, fillAwkwardly } from "../support/awkward.js";
import { BUILD, TOKEN, gemmwatch, scratchFile, start, succeeded } from "../support/programs.js";
import { serverForSuite } from "../support/server.js";
import { send } from "../support/sockets.js";

const CONTROL = /(?!\n)\p{Cc}/u;
const STARTS = [
  "- x",
  "+ x",
  "1. x",
  "2) x",
  "---",
  "===",
  "> x",
  "    x",
  "```",
  "</details>",
  "![a](b)",
];

async function report(text, format) {
  const [before, after] = [100, 200].map((timeUs) =>
    scratchFile("run.json", awkwardRun(text, 1, "a", timeUs)),
  );
  return succeeded(gemmwatch(["compare", before, after, "--format", format]));
}

const tagsOf = (markup) => markup.match(/<\/?[\w-]+/g).join("");

describe("users' text stays text", () => {
  const server = serverForSuite();
  let runId, jobId;
  before(async () => ({ runId, jobId } = await fillAwkwardly(server, AWKWARD)));

  test("in SQL: it is stored whole, and found by being equal", async () => {
    const sent = awkwardRun(AWKWARD, 17, "a", 200);
    const { results, ...header } = await server.get(`/api/runs/${runId}`);
    for (const name of ["key", "suite", "impl", "device", "node", "commit", "credit", "env"]) {
      assert.deepEqual(header[name], sent[name]);
    }
    const { label, metric, tags } = results.find(({ op }) => op.includes("专家"));
    assert.deepEqual([label, metric, tags], [AWKWARD, AWKWARD, { [AWKWARD]: AWKWARD }]);

    const count = async (query) => (await server.get("/api/runs", query)).runs.length;
    assert.equal(await count({ suite: AWKWARD, impl: AWKWARD, key: sent.key }), 1);
    for (const text of ["%", "_______", "%%%%%%%", "' OR ''='", "\\", '{"a"}']) {
      for (const name of ["suite", "impl", "device", "node", "commit", "branch", "key", "env.x"]) {
        assert.equal(await count({ [name]: text }), 0, `${name}=${text}`);
      }
    }
  });

  test("in every query of every route: none fails the server, or reaches a header", async () => {
    const { routes } = await server.get("/api/routes");
    const text = encodeURIComponent(AWKWARD);
    const selector = encodeURIComponent(`impl:"${AWKWARD.replaceAll('"', "")}"`);
    for (const { path, query } of routes.filter(({ method }) => method === "GET")) {
      const queries = [text, ...query].flatMap((name) => [
        `?${name}=${text}`,
        `?${name}=${selector}`,
      ]);
      for (const rest of ["", ...queries]) {
        const { status, headers } = await send(server, "GET", path.replace("*", text) + rest);
        assert.ok(status < 500, path + rest);
        assert.doesNotMatch(JSON.stringify(headers), /leak|html/);
        assert.equal(headers["x-content-type-options"], "nosniff");
      }
    }
  });

  test("in what each command prints", async () => {
    const file = scratchFile("run.json", awkwardRun(AWKWARD, 1, "a", 100));
    const shown = [
      ...["runs", "suite", "alert", "pin", "threshold", "token", "agent", "schedule", "device"].map(
        (noun) => [noun, "list"],
      ),
      ["alert", "show", "1"],
      ["suite", "show", "odd"],
      ["device", "show", "odd"],
      ["job", "show", `${jobId}`],
      ["job", "wait", `${jobId}`],
      ["compare", "--candidate", `run:${runId}`],
      ["compare", "--candidate", `run:${runId}`, "--format", "markdown"],
      ["compare", "--candidate", `run:${runId}`, "--format", "junit"],
      ["compare", file, file],
      ["fit", "--run", `${runId}`],
      ["fit", file, file],
      ["roofline", "--candidate", `run:${runId}`],
      ["workload", "--candidate", `run:${runId}`],
      ["fleet", AWKWARD, "--days", "36500"],
      ["tuning"],
      ["job", "list"],
      ["device", "calibrate", "odd"],
      ["predict", "--device", AWKWARD, AWKWARD],
      ["suite", "show", `x${AWKWARD}`],
      ["convert", AWKWARD],
    ];
    for (const args of shown) {
      const { stdout, stderr } = await server.client(args);
      assert.doesNotMatch(stdout + stderr, CONTROL, args.join(" "));
      assert.doesNotMatch(stdout + stderr, /^# e/m, args.join(" "));
      assert.match(stdout + stderr, /id=leak|专家|odd/, args.join(" "));
    }
  });

  test("in CSV and JSON that go to a terminal, though a pipe gets every byte", async () => {
    const env = {
      GEMMWATCH_URL: server.url,
      GEMMWATCH_TOKEN: TOKEN,
      PROGRAM: join(BUILD, "gemmwatch"),
    };
    for (const words of [
      `compare --candidate run:${runId} --format csv`,
      `runs show ${runId}`,
      `agent list --json`,
    ]) {
      const onTerminal = start("script", ["-qec", `"$PROGRAM" ${words}`, "/dev/null"], { env });
      const seen = (await succeeded(onTerminal.finished)).replaceAll("\r\n", "\n");
      assert.match(seen, /专家/);
      assert.doesNotMatch(seen, CONTROL);
      assert.match(await succeeded(server.client(words.split(" "))), /\u009b2J/);
    }
  });

  test("in Markdown: no text adds an element", async () => {
    const render = async (text) =>
      markdownIt({ html: true }).render(await report(text, "markdown"));
    const plain = tagsOf(await render("plain"));
    for (const text of [AWKWARD, ...STARTS]) {
      assert.equal(tagsOf(await render(text)), plain, text);
    }
    assert.ok((await render(AWKWARD)).includes("&lt;img src=x id=leak&gt;&amp;lt;[a](b)|`c`*d*"));
  });

  test("in JUnit's XML: no text adds an element, or a character that XML lacks", async () => {
    const xml = await report(AWKWARD, "junit");
    assert.equal(tagsOf(xml), tagsOf(await report("plain", "junit")));
    assert.doesNotMatch(xml, /[\ufffe\uffff]|&(?!(amp|lt|gt|quot|apos|#39);)/);
  });

  test("in CSV: no cell is a formula", async () => {
    for (const text of [
      "=1+1",
      "+1+1",
      "-1+1",
      "@SUM(1)",
      "\t=1",
      "\r=1",
      "\n=1",
      " =1",
      AWKWARD,
    ]) {
      const csv = await report(text, "csv");
      const cells = [...csv.matchAll(/(?:"((?:[^"]|"")*)"|([^,\n]*))[,\n]/gy)];
      assert.ok(cells.length > 200);
      for (const [, quoted, bare] of cells) {
        assert.ok(
          /^(?![\s=+@-])/.test(quoted ?? bare) || (/^-[\d.e+-]+$/.test(bare) && !isNaN(bare)),
          quoted ?? bare,
        );
      }
    }
  });

  test("in the Python that is exported for msmodeling", async () => {
    const python = await succeeded(
      server.client(["device", "export", "odd", "--format", "msmodeling"]),
    );
    assert.doesNotMatch(python, /^# e/m);
    assert.doesNotMatch(python, /\r/);
  });
});
