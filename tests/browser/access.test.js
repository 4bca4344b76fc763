import assert from "node:assert/strict";
import { createServer } from "node:http";
import { once } from "node:events";
import { after, before, describe, test } from "node:test";
import { browserForSuite, giveToken, press, shows } from "../support/browser.js";
import { gemm } from "../support/documents.js";
import { TOKEN, waitFor } from "../support/programs.js";
import { Server } from "../support/server.js";

describe("access from a browser", () => {
  const server = new Server();
  const elsewhere = createServer((request, response) => response.end("another site"));
  const visit = browserForSuite(server);
  const runCount = () => server.sql("SELECT count(*) FROM runs");

  before(async () => {
    await server.start({ args: ["--private", "--log-requests"] });
    await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  });
  after(async () => {
    elsewhere.close().closeAllConnections();
    await server.stop();
  });

  test("a reader signs in, and is asked for a better token to delete a run", async () => {
    const id = await server.post({ results: [gemm(1, 5)] });
    const { json } = await server.request("POST", "/api/tokens", { name: "Wall", scope: "read" });
    await visit(
      `/runs/${id}`,
      async (page) => {
        await giveToken(page, json.token);
        await press(page, "Delete…");
        await press(page, `Delete run ${id}`);
        await shows(page.getByRole("alert"), /"Wall" has the scope read, and this needs admin/);
        assert.equal(await runCount(), "1");
        const asked = [];
        page.on("request", (request) => asked.push(request.url()));
        await giveToken(page);
        await page.waitForURL("**/runs");
        assert.ok(!asked.some((url) => url.includes("/api/figures")), "the run was read again");
        assert.equal(await runCount(), "0");
      },
      { expected: /status of 40[13]/ },
    );
  });

  test("another site's page cannot write, even with the token", async () => {
    const before = await runCount();
    const body = JSON.stringify({ results: [gemm(2, 5)] });
    await visit(
      "/healthz",
      async (page) => {
        await page.goto(`http://127.0.0.1:${elsewhere.address().port}/`);
        const post = (options) =>
          page.evaluate(
            ([url, init]) => fetch(url, init).then(({ type }) => type, String),
            [`${server.url}/api/runs`, { method: "POST", body, ...options }],
          );
        assert.match(await post({ headers: { Authorization: `Bearer ${TOKEN}` } }), /TypeError/);
        await post({ mode: "no-cors" });
        await waitFor(
          () => / method=POST path=\/api\/runs .*status=403/.test(server.process.output.stderr),
          () => server.process.output.stderr,
        );
      },
      { expected: /^http:\/\/127\.0\.0\.1:|CORS|Failed to load/ },
    );
    assert.equal(await runCount(), before);
  });
});
