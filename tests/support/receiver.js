/** Somewhere for webhooks to go, which answers each with `status` and keeps it in `received`. */
import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";

export async function startReceiver(status = 204, headers = {}) {
  const received = [];
  const server = createServer(async (request, response) => {
    received.push({ headers: request.headers, body: JSON.parse(await text(request)) });
    response.writeHead(status, headers).end();
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const url = `http://127.0.0.1:${server.address().port}/hook`;
  return { url, received, close: () => server.close() };
}
