// usage: serve.ts ARTIFACTS_DIR STATE_DIR DEBIAN_REPO_DIR
// The lab's internet: everything that machines and pods download, on port 80. Port 443 leads to AWS.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { connect } from "node:net";
import { join, posix, resolve } from "node:path";
import { pipeline } from "node:stream";
import { createServer as createTlsServer } from "node:tls";
import { MACHINES_PORT } from "../cloud/api";
import { INTERNET_HOST } from "../network/addresses";
import { folder } from "./server/files";
import { git } from "./server/git";
import { type Handler, reply } from "./server/http";
import { registry } from "./server/registry";
import { seedRepositories } from "./server/seed";

const [artifacts, state, debian] = process.argv.slice(2).map((path) => resolve(path));
if (!artifacts || !state || !debian) {
  console.error("usage: serve.ts ARTIFACTS_DIR STATE_DIR DEBIAN_REPO_DIR");
  process.exit(2);
}

const repositories = join(state, "git");
const password = seedRepositories(repositories);
const routes = new Map<string, Handler>([
  ["debian", folder(debian)],
  ["debian-updates", folder(join(artifacts, "debian-updates"))],
  ["kubernetes", folder(join(artifacts, "kubernetes"))],
  ["charts", folder(join(artifacts, "charts"))],
  ["v2", registry(join(artifacts, "registry"))],
  ["git", git(repositories, password)],
]);

const server = createServer(async (request, response) => {
  response.on("close", () => console.log(`${response.statusCode} ${request.method} ${request.url}`));
  try {
    const url = new URL(`http://host${request.url}`);
    // Normalised after decoding, so that no handler sees a ".." or a second spelling of a path.
    const [, first = "", ...rest] = posix.normalize(decodeURIComponent(url.pathname)).split("/");
    const handler = routes.get(first);
    if (handler) await handler({ request, response, path: rest.join("/"), query: url.searchParams });
    else reply(response, 404);
  } catch (error) {
    console.error(`${request.url}: ${String(error)}`);
    if (response.headersSent) response.destroy();
    else reply(response, error instanceof URIError ? 400 : 500);
  }
});
// apt on a busy machine can pause for longer than the default between two requests.
server.keepAliveTimeout = 120_000;
server.listen(80, "0.0.0.0", () => console.log("listening on port 80"));

const [cert, key] = ["cert.pem", "key.pem"].map((name) => readFileSync(join(artifacts, "tls", name)));
createTlsServer({ cert, key }, (near) => {
  const far = connect(MACHINES_PORT, INTERNET_HOST);
  pipeline(near, far, near, () => undefined);
}).listen(443, "0.0.0.0");
