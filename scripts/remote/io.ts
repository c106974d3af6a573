// All that the engine knows of the world: the network as it is seen from one place, and the time.
import type { Duplex } from "node:stream";
import type { Script, ScriptInputs, ScriptOutput } from "../../components/model/node-scripts";
import type { Credentials, SshHost } from "../../components/model/step-inputs";
import type { Clock } from "./clock";

export type Dial = (address: string, port: number) => Promise<Duplex>;

export interface Server {
  address: string;
  port: number;
  /** The name that its certificate must have, if that is not `address`. */
  name?: string;
  credentials: Credentials;
  /** In place of a client certificate. */
  token?: string;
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

export interface Host extends SshHost {
  port?: number;
}

/** An SSH connection to one machine. */
export interface Shell {
  readonly name: string;
  /** Its connections start on that machine. */
  readonly io: Io;
  /** Runs one of scripts/node as root, and returns what it printed. `input` may hold secrets; `args` may not. */
  run<Name extends Script>(script: Name, input: ScriptInputs[Name], args?: string[]): Promise<ScriptOutput<Name>>;
  /** Calls `listener` once the connection has ended, however it ends. */
  onClose(listener: () => void): void;
  close(): void;
}

/** Each of these makes one attempt. */
export interface Io {
  readonly clock: Clock;
  dial: Dial;
  call(server: Server, method: Method, path: string, body?: object): Promise<Reply>;
  ssh(host: Host, privateKey: string): Promise<Shell>;
}
