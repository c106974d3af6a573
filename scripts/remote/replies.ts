import type { Io, Reply, Server } from "./io";

/** Gives the object at a path, or undefined if there is none. */
export type Reader = <Kind>(path: string) => Promise<Kind | undefined>;

/** With one attempt for each. */
export function readerOf(io: Io, server: Server): Reader {
  return async <Kind>(path: string) => {
    const reply = await io.call(server, "GET", path);
    if (reply.status !== 200 && reply.status !== 404) throw new Error(complaint(reply));
    return reply.status === 200 ? (reply.body as Kind) : undefined;
  };
}

/** What a Kubernetes or etcd error says. */
export function complaint({ status, body }: Reply): string {
  const { message } = Object(body) as { message?: string };
  return `${message ?? (typeof body === "string" ? body.slice(0, 200) : "")} (HTTP ${status})`;
}
