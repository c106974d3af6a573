// Ends a plugin, and all that it started, when the engine dies. Scenarios kill Pulumi and run it again, and a
// survivor of the first run would race with the second.
import { readdirSync, readFileSync, readlinkSync } from "node:fs";

function parentOf(pid: number): number | undefined {
  try {
    return Number(/^PPid:\s*(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, "utf8"))?.[1]);
  } catch {
    return undefined; // It has just ended.
  }
}

function descendants(root: number): number[] {
  const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
  const parents = new Map(pids.map((pid) => [pid, parentOf(pid)]));
  const below = (parent: number): number[] =>
    pids.filter((pid) => parents.get(pid) === parent).flatMap((pid) => [pid, ...below(pid)]);
  // A /proc that was mounted for another process namespace gives other processes these numbers.
  return readlinkSync("/proc/self") === String(process.pid) ? below(root) : [];
}

function kill(target: number): void {
  try {
    process.kill(target, "SIGKILL");
  } catch {
    // It has just ended.
  }
}

export function killTree(pid: number): void {
  [pid, ...descendants(pid)].forEach(kill);
}

export function endWithEngine(): void {
  process.on("exit", () => {
    // The tree holds children that made a group of their own, as `timeout` does. The group, which the engine makes
    // for each plugin, holds those whose parent has ended.
    descendants(process.pid).forEach(kill);
    kill(-process.pid);
  });
  // The engine holds the other end of standard input and never writes to it. The kernel closes it on any death.
  process.stdin.on("close", () => process.exit(1)).resume();
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(signal, () => process.exit(1));
}
