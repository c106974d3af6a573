// Runs a child process to its end and collects what it wrote.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { killTree } from "./lifetime";

export type Stream = "stdout" | "stderr";

export interface RunOptions {
  cwd?: string;
  env?: Record<string, string>;
  stdin?: string;
  /** An open file that the child gets as descriptor 3. */
  file?: number;
  signal?: AbortSignal;
  onLine?(stream: Stream, line: string): void;
}

export interface Ran extends Record<Stream | "combined", string> {
  /** Why it failed, in Go's words as the real plugins report it; undefined on success. */
  failure?: string;
}

export async function run([program = "", ...args]: string[], options: RunOptions): Promise<Ran> {
  options.signal?.throwIfAborted();
  const child = spawn(program, args, {
    cwd: options.cwd,
    env: { ...process.env, ...options.env },
    stdio: [options.stdin ? "pipe" : "ignore", "pipe", "pipe", options.file ?? "ignore"],
  });
  const cancel = (): void => {
    if (child.pid && child.exitCode === null) killTree(child.pid);
  };
  options.signal?.addEventListener("abort", cancel);
  const ran: Ran = { stdout: "", stderr: "", combined: "" };
  for (const name of ["stdout", "stderr"] as const) {
    const stream = child[name]?.setEncoding("utf8").on("data", (text: string) => {
      ran[name] += text;
      ran.combined += text;
    });
    if (stream && options.onLine) createInterface(stream).on("line", (line) => options.onLine?.(name, line));
  }
  // A child need not read all of its input.
  child.stdin?.on("error", () => undefined).end(options.stdin);
  try {
    const [code, signal] = await once(child, "close");
    return code === 0 ? ran : { ...ran, failure: signal ? `signal: ${signal}` : `exit status ${code}` };
  } catch (error) {
    return { ...ran, failure: (error as Error).message };
  } finally {
    options.signal?.removeEventListener("abort", cancel);
  }
}
