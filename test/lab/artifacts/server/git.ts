// Git's smart HTTP protocol, for fetching only. Tests push to the repositories by path.
import { spawn } from "node:child_process";
import { buffer } from "node:stream/consumers";
import { type Exchange, type Handler, reply } from "./http";

/** Runs `git http-backend`, a CGI program. The repositories are small enough to hold its answer in memory. */
async function runBackend(root: string, { request, response, path, query }: Exchange): Promise<void> {
  const backend = spawn("git", ["http-backend"], {
    stdio: ["pipe", "pipe", "inherit"],
    env: {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: root,
      GIT_HTTP_EXPORT_ALL: "1",
      PATH_INFO: `/${path}`,
      QUERY_STRING: query.toString(),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers["content-type"],
      HTTP_CONTENT_ENCODING: request.headers["content-encoding"],
      HTTP_GIT_PROTOCOL: request.headers["git-protocol"]?.toString(),
    },
  });
  // A backend that refuses a request does not read it, and its answer says why.
  backend.stdin.on("error", () => request.resume());
  request.on("error", () => backend.kill()).pipe(backend.stdin);

  const output = await buffer(backend.stdout);
  const end = output.indexOf("\r\n\r\n");
  if (end < 0) throw new Error("git http-backend gave no answer");
  for (const line of output.subarray(0, end).toString().split("\r\n")) {
    const [name = "", value = ""] = line.split(/: (.*)/);
    if (name === "Status") response.statusCode = parseInt(value);
    else response.setHeader(name, value);
  }
  response.end(output.subarray(end + 4));
}

export function git(root: string, password: string): Handler {
  const credentials = `Basic ${Buffer.from(`git:${password}`).toString("base64")}`;
  return async (exchange) => {
    if (exchange.path.startsWith("private/") && exchange.request.headers.authorization !== credentials) {
      return reply(exchange.response, 401, { "WWW-Authenticate": 'Basic realm="git"' });
    }
    await runBackend(root, exchange);
  };
}
