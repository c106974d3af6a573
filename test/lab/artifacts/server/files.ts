// Static files.
import { createReadStream, existsSync, statSync } from "node:fs";
import type { OutgoingHttpHeaders } from "node:http";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { type Exchange, type Handler, reply } from "./http";

export async function sendFile(exchange: Exchange, file: string, headers: OutgoingHttpHeaders = {}): Promise<void> {
  const { request, response } = exchange;
  if (request.method !== "GET" && request.method !== "HEAD") return reply(response, 405, { Allow: "GET, HEAD" });
  const stat = existsSync(file) ? statSync(file) : undefined;
  if (!stat?.isFile()) return reply(response, 404);

  response.writeHead(200, { "Content-Type": "application/octet-stream", "Content-Length": stat.size, ...headers });
  if (request.method === "HEAD") response.end();
  // Large reads, because each machine downloads hundreds of megabytes.
  else await pipeline(createReadStream(file, { highWaterMark: 1 << 20 }), response);
}

export function folder(root: string): Handler {
  return (exchange) => sendFile(exchange, join(root, exchange.path));
}
