/** A real nginx, which listens on a socket file of its own so that no port need be found. */
import { chmodSync, existsSync, writeFileSync } from "node:fs";
import { once } from "node:events";
import { request } from "node:http";
import { join } from "node:path";
import { finish, scratchDirectory, start, waitFor } from "./programs.js";

const PROGRAM = existsSync("/usr/sbin/nginx") ? "/usr/sbin/nginx" : "nginx";

/** `site` is given the directory and the `listen` line, and gives a `server` block. */
export async function startNginx(site) {
  const directory = scratchDirectory();
  chmodSync(directory, 0o755);
  const socketPath = join(directory, "socket");
  const places = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map(
    (name) => `${name}_temp_path ${directory}/${name};`,
  );
  writeFileSync(
    join(directory, "nginx.conf"),
    `daemon off; pid ${directory}/pid; events {}
    http { access_log off; ${places.join(" ")} ${site(directory, `listen unix:${socketPath};`)} }`,
  );
  const process = start(PROGRAM, ["-e", "stderr", "-c", join(directory, "nginx.conf")]);
  await waitFor(
    () => existsSync(socketPath),
    () => process.output.stderr,
  );
  return {
    async send(method, path, headers = {}, body = undefined) {
      const sent = request({ socketPath, method, path, headers, agent: false });
      const [response] = await once(sent.end(body), "response");
      const text = String(Buffer.concat(await response.toArray()));
      const isJson = response.headers["content-type"] === "application/json";
      return { status: response.statusCode, text, json: isJson && JSON.parse(text) };
    },
    stop() {
      process.child.kill("SIGTERM");
      return finish(process);
    },
  };
}
