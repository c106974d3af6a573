import { spawn } from "node:child_process";
import { stackArgs } from "./stack";

export interface Ran {
  ok: boolean;
  stderr: string;
}

/** Runs a Pulumi command that changes the stack, and shows its output. A signal stops Pulumi, and not this process. */
export function pulumi(stack: string | undefined, args: string[], env: NodeJS.ProcessEnv = {}): Promise<Ran> {
  const child = spawn("pulumi", [...args, "--yes", "--non-interactive", ...stackArgs(stack)], {
    stdio: ["ignore", "inherit", "pipe"],
    env: { ...process.env, ...env },
  });
  let stderr = "";
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    stderr += text;
    process.stderr.write(text);
  });
  // Pulumi lets its steps finish after one SIGINT, and gives them up after two. A terminal sends it Ctrl-C itself.
  const stop = (signal: NodeJS.Signals): boolean =>
    (signal === "SIGINT" && process.stdin.isTTY) || child.kill("SIGINT");
  process.on("SIGINT", stop).on("SIGTERM", stop);
  return new Promise<Ran>((resolve, reject) => {
    child.on("error", reject).on("close", (status) => resolve({ ok: status === 0, stderr }));
  }).finally(() => process.off("SIGINT", stop).off("SIGTERM", stop));
}
