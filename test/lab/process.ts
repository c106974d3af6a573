// Running other programs.
import { type ChildProcess, spawn } from "node:child_process";
import { closeSync, openSync } from "node:fs";
import { constants } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";

export type Command = readonly [string, ...string[]];

/** The status as a shell would report it. */
export function exitStatus(child: ChildProcess): Promise<number> {
  return new Promise((resolve, reject) => {
    child.once("error", reject);
    child.once("close", (code, signal) => resolve(signal ? 128 + constants.signals[signal] : (code ?? 1)));
  });
}

/** Returns the output, or throws with it. Like `start`, it keeps the child out of the way of the terminal's Ctrl-C. */
export async function run([program, ...args]: Command, input = ""): Promise<string> {
  const child = spawn(program, args, { detached: true });
  let stdout = "";
  let stderr = "";
  child.stdout.on("data", (data) => (stdout += data));
  child.stderr.on("data", (data) => (stderr += data));
  // A program that does not read its input is judged by its status.
  child.stdin.on("error", () => {}).end(input);
  const status = await exitStatus(child);
  if (status === 0) return stdout;
  const output = `${stdout}${stderr}`.trim().split("\n").slice(-30).join("\n");
  throw new Error(`${[program, ...args].join(" ")} ended with status ${status}:\n${output}`);
}

/** Starts a server whose output goes to a file. */
export function start([program, ...args]: Command, logFile: string): ChildProcess {
  const log = openSync(logFile, "a");
  const child = spawn(program, args, { detached: true, stdio: ["ignore", log, log] });
  closeSync(log);
  return child;
}

/** The command, in a process namespace that the kernel empties when this process ends, however it ends. */
export function tethered(command: Command, ...namespaces: string[]): Command {
  const unshare = ["unshare", ...namespaces, "--pid", "--mount-proc", "--kill-child"];
  return ["setpriv", "--pdeathsig", "KILL", ...unshare, ...command];
}

/** Repeats an attempt until it does not throw. */
export async function eventually<T>(what: string, attempt: () => Promise<T>, seconds = 120): Promise<T> {
  const deadline = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}: ${messageOf(error)}`);
      await sleep(100);
    }
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
