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

export type Place = "operator" | "outsider" | "stranger" | "peer";
let place: Place = "operator";

/** From now on, the user's own tools run there. */
export const moveTo = (next: Place) => void (place = next);

export function attempt(command: string, args: string[], { input, watch }: Options = {}): Promise<Result> {
  return new Promise((resolve, reject) => {
    const away = place !== "operator" && ["pulumi", "kubectl", "npm"].includes(command);
    const child = away ? spawn("lab", ["from", place, "--", command, ...args]) : spawn(command, args);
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

export async function connects(from: Place, host: string, port: number): Promise<boolean> {
  const probe = ["timeout", "2", "bash", "-c", `exec 3<>/dev/tcp/${host}/${port}`];
  const { status, output } = await attempt("env", from === "operator" ? probe : ["lab", "from", from, "--", ...probe]);
  assert.ok(status === 0 || status === 124, `${host}:${port} neither answered nor stayed silent: ${output}`);
  return status === 0;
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
