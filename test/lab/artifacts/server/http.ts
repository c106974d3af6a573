import { type IncomingMessage, type OutgoingHttpHeaders, type ServerResponse, STATUS_CODES } from "node:http";

export interface Exchange {
  request: IncomingMessage;
  response: ServerResponse;
  /** What follows the route's own folder: decoded, normalised and with no leading slash. */
  path: string;
  query: URLSearchParams;
}

export type Handler = (exchange: Exchange) => Promise<void>;

/** Answers with nothing but a status. */
export function reply(response: ServerResponse, status: number, headers: OutgoingHttpHeaders = {}): void {
  const body = `${STATUS_CODES[status]}\n`;
  response.writeHead(status, { "Content-Length": body.length, ...headers }).end(body);
}
