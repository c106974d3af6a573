import { execFile } from "node:child_process";
import { promisify } from "node:util";
import type { Command } from "../lab/process";

/** Returns the output. Unlike the lab's, it starts no session, so Ctrl-C and `nice` hold for the child too. */
export async function run([program, ...args]: Command, input = ""): Promise<string> {
  const result = promisify(execFile)(program, args, { maxBuffer: 2 ** 26 });
  // A program that does not read its input is judged by its status.
  result.child.stdin?.on("error", () => undefined).end(input);
  return (await result).stdout;
}
