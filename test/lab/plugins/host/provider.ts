// What a resource plugin implements, free of protobuf.
import { createHash } from "node:crypto";
import type { Properties } from "./properties";

export interface Context {
  type: string;
  name: string;
  /** Shows a line beside the resource while it is being worked on. */
  status(line: string): Promise<void>;
  /** Fires when the user cancels the update. */
  signal: AbortSignal;
}

export interface Stored {
  id: string;
  inputs: Properties;
  outputs: Properties;
}

export interface Change {
  old: Stored;
  news: Properties;
  ignoreChanges: string[];
}

export interface Diff {
  changed: string[];
  replaces: string[];
  deleteBeforeReplace?: boolean;
}

export interface Resources {
  /** Returns the inputs with defaults filled in. `seed` is the engine's entropy for generated names. */
  check(context: Context, olds: Properties, news: Properties, seed: Uint8Array): Promise<Properties>;
  diff(context: Context, change: Change): Promise<Diff>;
  create(context: Context, inputs: Properties, preview: boolean): Promise<Omit<Stored, "inputs">>;
  update(context: Context, change: Change, preview: boolean): Promise<Properties>;
  /** Returns undefined if the resource is gone. */
  read(context: Context, old: Stored): Promise<Stored | undefined>;
  delete(context: Context, old: Stored): Promise<void>;
}

export interface Provider {
  checkConfig?(news: Properties): void;
  diffConfig?(olds: Properties, news: Properties): Diff;
  configure?(settings: Properties): Promise<void>;
  invoke?(token: string, args: Properties): Promise<Properties>;
  resources(type: string): Resources;
}

/** The resource exists but is not ready: the engine stores it, and the next `up` updates it. */
export class PartialFailure extends Error {
  constructor(
    message: string,
    readonly state: Stored,
  ) {
    super(message);
  }
}

export function autoName(name: string, seed: Uint8Array, digits: number): string {
  return `${name}-${createHash("sha256").update(seed).digest("hex").slice(0, digits)}`;
}
