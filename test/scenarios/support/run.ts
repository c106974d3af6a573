import assert from "node:assert/strict";
import { type ChildProcess, spawn } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";

export interface Result {
  status: number | null;
  stdout: string;
  /** Both streams, in the order written. */
  output: string;
}

interface Options {
  input?: string;
  watch?: (output: string, child: ChildProcess) => void;
}

export function attempt(command: string, args: string[], { input, watch }: Options = {}): Promise<Result> {
  return new Promise((resolve, reject) => {
    const child = spawn(command, args);
    const result = { stdout: "", output: "" };
    child.stdout.setEncoding("utf8").on("data", (text) => (result.stdout += text));
    for (const stream of [child.stdout, child.stderr.setEncoding("utf8")]) {
      stream.on("data", (text) => {
        result.output += text;
        watch?.(result.output, child);
      });
    }
    child.stdin.on("error", () => undefined).end(input);
    child.on("error", reject).on("close", (status) => resolve({ status, ...result }));
  });
}

export async function run(command: string, args: string[], input?: string): Promise<string> {
  const { status, stdout, output } = await attempt(command, args, { input });
  assert.equal(status, 0, `${command} ${args.join(" ")} failed:\n${output.slice(-3000)}`);
  return stdout.trim();
}

export const lab = (...args: string[]) => run("lab", args);
export const kubectl = (...args: string[]) => run("kubectl", ["--request-timeout=20s", ...args]);
export const get = async (...args: string[]) => JSON.parse(await kubectl("get", ...args, "--output=json"));
export const onNode = (node: string, script: string) => lab("exec", node, "--", "bash", "-c", script);

export function apply(...items: object[]) {
  return run("kubectl", ["apply", "-f", "-"], JSON.stringify({ apiVersion: "v1", kind: "List", items }));
}

/** Repeats `check` until it stops throwing. */
export async function eventually<Value>(seconds: number, check: () => Promise<Value>): Promise<Value> {
  const end = Date.now() + seconds * 1000;
  for (;;) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > end) throw error;
    }
    await sleep(1500);
  }
}
