// JSON over mutual TLS, on a connection made from here or from a machine.
import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { connect, isIP } from "node:net";
import { text } from "node:stream/consumers";
import {
  checkServerIdentity,
  connect as connectTls,
  createSecureContext,
  type SecureContext,
  type TLSSocket,
} from "node:tls";
import type { Credentials } from "../../components/model/step-inputs";
import type { Dial, Method, Reply, Server } from "./io";

const limitMs = 10_000;

export const dialDirectly: Dial = (address, port) => Promise.resolve(connect(port, address).setNoDelay());

/** Parsing the keys takes a good part of a call. */
const contexts = new WeakMap<Credentials, SecureContext>();

function contextOf(credentials: Credentials): SecureContext {
  const context = contexts.get(credentials) ?? createSecureContext(credentials);
  contexts.set(credentials, context);
  return context;
}

/** Each call has a connection of its own, so that none waits on a server that has died since the last. */
export async function call(dial: Dial, server: Server, method: Method, path: string, body?: object): Promise<Reply> {
  const { address, port, name = address, credentials, token } = server;
  const own = { host: `${name}:${port}`, ...(token && { authorization: `Bearer ${token}` }) };
  const raw = await dial(address, port);
  const socket = connectTls({
    secureContext: contextOf(credentials),
    socket: raw,
    servername: isIP(name) ? undefined : name,
    checkServerIdentity: (_, certificate) => checkServerIdentity(name, certificate),
  });
  let timer: NodeJS.Timeout | undefined;
  const failed = new Promise<never>((_, reject) => {
    timer = setTimeout(() => reject(new Error("no answer")), limitMs);
    raw.on("error", reject);
    socket.on("error", reject);
  });
  try {
    return await Promise.race([failed, exchange(socket, own, method, path, body)]);
  } catch (error) {
    throw new Error(`${address}:${port}: ${(error as Error).message}`);
  } finally {
    clearTimeout(timer);
    socket.destroy();
    raw.destroy();
  }
}

async function exchange(socket: TLSSocket, own: object, method: Method, path: string, body?: object): Promise<Reply> {
  await once(socket, "secureConnect");
  const certificate = socket.getPeerCertificate();
  const sans = (certificate.subjectaltname ?? "").split(", ").map((san) => san.replace(/^[^:]*:/, ""));
  const payload = body ? JSON.stringify(body) : "";
  const headers = {
    ...own,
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
