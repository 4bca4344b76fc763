/** Requests that fetch will not make: with any headers, or a piece at a time. */
import { once } from "node:events";
import { request } from "node:http";
import { connect } from "node:net";
import { TOKEN } from "./programs.js";

export const AS_ADMIN = { Authorization: `Bearer ${TOKEN}` };

function answerOf(status, headers, bytes) {
  const text = bytes.toString();
  const isJson = headers["content-type"] === "application/json" && !headers["content-encoding"];
  return { status, headers, bytes, text, json: isJson && text && JSON.parse(text) };
}

/** On a connection of its own. The answer's body is left as it came. */
export async function send(server, method, path, headers = {}, body = undefined) {
  const { hostname: host, port } = new URL(server.url);
  const sent = request({ host, port, method, path, headers, agent: false });
  const [response] = await once(sent.end(body), "response");
  return answerOf(response.statusCode, response.headers, Buffer.concat(await response.toArray()));
}

/** `heard` is all that the server has said so far, and `closed` gives its last answer. */
export async function open(server) {
  const { hostname, port } = new URL(server.url);
  const socket = connect(port, hostname).on("error", () => {});
  await once(socket, "connect");
  const line = { socket, heard: "" };
  socket.on("data", (bytes) => (line.heard += bytes));
  line.closed = new Promise((done) => socket.on("close", done)).then(() => {
    const [head, body = ""] = line.heard
      .slice(line.heard.lastIndexOf("HTTP/1.1 "))
      .split("\r\n\r\n");
    const [first, ...rest] = head.split("\r\n");
    const headers = Object.fromEntries(rest.map((header) => header.toLowerCase().split(": ")));
    return answerOf(Number(first.split(" ")[1]), headers, body);
  });
  return line;
}

export function head(method, path, headers) {
  const all = { Host: "localhost", Connection: "close", ...AS_ADMIN, ...headers };
  const lines = Object.entries(all).map(([name, value]) => `${name}: ${value}\r\n`);
  return `${method} ${path} HTTP/1.1\r\n${lines.join("")}\r\n`;
}

/** Each sample of /metrics, by its name with its labels. */
export async function metrics(server) {
  const { text } = await send(server, "GET", "/metrics", AS_ADMIN);
  const samples = [...text.matchAll(/^([^#].*) (\S+)$/gm)];
  return Object.fromEntries(samples.map(([, name, value]) => [name, Number(value)]));
}
