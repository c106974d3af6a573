// JSON over mutual TLS, on a connection made from here or from a machine.
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect as connectTcp, isIP } from "node:net";
import type { Duplex } from "node:stream";
import { text } from "node:stream/consumers";
import {
  checkServerIdentity,
  connect as connectTls,
  createSecureContext,
  type SecureContext,
  type TLSSocket,
} from "node:tls";
import type { Credentials } from "../../components/kubeadm/step-inputs";

export type Dial = (address: string, port: number) => Promise<Duplex>;

export const dialDirectly: Dial = (address, port) => Promise.resolve(connectTcp(port, address).setNoDelay());

export interface Endpoint {
  dial: Dial;
  address: string;
  port: number;
  credentials: Credentials;
}

export interface Reply {
  status: number;
  /** The JSON, or the text if it is not JSON. */
  body: unknown;
  /** The SANs of the server that answered. */
  sans: string[];
  /** Of its certificate. */
  validity: { from: string; to: string };
}

export type Method = "GET" | "POST" | "PATCH" | "DELETE";

const limitMs = 10_000;

/** Parsing the keys takes a good part of a call. */
const contexts = new WeakMap<Credentials, SecureContext>();

function contextOf(credentials: Credentials): SecureContext {
  const context = contexts.get(credentials) ?? createSecureContext(credentials);
  contexts.set(credentials, context);
  return context;
}

/** Each call has a connection of its own, so that none waits on a server that has died since the last. */
export async function call(endpoint: Endpoint, method: Method, path: string, body?: object): Promise<Reply> {
  const { address, port, credentials } = endpoint;
  const raw = await endpoint.dial(address, port);
  const socket = connectTls({
    secureContext: contextOf(credentials),
    socket: raw,
    servername: isIP(address) ? undefined : address,
    checkServerIdentity: (_, certificate) => checkServerIdentity(address, certificate),
  });
  let timer: NodeJS.Timeout | undefined;
  const failed = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error("no answer")), limitMs);
    raw.on("error", reject);
    socket.on("error", reject);
  });
  try {
    return await Promise.race([failed, exchange(socket, `${address}:${port}`, method, path, body)]);
  } catch (error) {
    throw new Error(`${address}:${port}: ${(error as Error).message}`);
  } finally {
    clearTimeout(timer);
    socket.destroy();
    raw.destroy();
  }
}

async function exchange(socket: TLSSocket, host: string, method: Method, path: string, body?: object): Promise<Reply> {
  await once(socket, "secureConnect");
  const certificate = socket.getPeerCertificate();
  const sans = (certificate.subjectaltname ?? "").split(", ").map((san) => san.replace(/^[^:]*:/, ""));
  const payload = body ? JSON.stringify(body) : "";
  const headers = {
    host,
    "content-type": method === "PATCH" ? "application/merge-patch+json" : "application/json",
    "content-length": Buffer.byteLength(payload),
  };
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    request({ createConnection: () => socket, method, path, headers }, resolve)
      .on("error", reject)
      .end(payload);
  });
  const content = await text(response);
  return {
    status: response.statusCode ?? 0,
    body: parse(content),
    sans,
    validity: { from: certificate.valid_from, to: certificate.valid_to },
  };
}

function parse(content: string): unknown {
  try {
    return JSON.parse(content);
  } catch {
    return content;
  }
}

/** Gives the object at a path, or undefined if there is none. */
export type Reader = <Kind>(path: string) => Promise<Kind | undefined>;

/** With one attempt for each. */
export function readerOf(endpoint: Endpoint): Reader {
  return async <Kind>(path: string) => {
    const reply = await call(endpoint, "GET", path);
    if (reply.status !== 200 && reply.status !== 404) throw new Error(complaint(reply));
    return reply.status === 200 ? (reply.body as Kind) : undefined;
  };
}

/** What a Kubernetes or etcd error says. */
export function complaint({ status, body }: Reply): string {
  const { message } = Object(body) as { message?: string };
  return `${message ?? (typeof body === "string" ? body.slice(0, 200) : "")} (HTTP ${status})`;
}
