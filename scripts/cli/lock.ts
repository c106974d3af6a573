// Who holds a stack's lock in a bucket or a folder, as Pulumi's refusal tells it.
import { hostname } from "node:os";

export type Holder = "running here" | "killed" | "unknown";

/** `openedAt` is when a run with `--take-over` made its rules. Such runs do not overlap, so that one has ended. */
export function lockHolder(refusal: string, openedAt: number): Holder {
  const [lock, ...others] = refusal.matchAll(/: created by .*@(\S+) \(pid (\d+)\) at (\S+)/g);
  if (!lock || others.length > 0) return "unknown";
  const [, host, pid, since = ""] = lock;
  // Machines can share a name, as GitHub's runners do. So a process that is absent here may still run elsewhere.
  if (host === hostname() && isRunning(Number(pid))) return "running here";
  // A lock that is older than the rules was held while they were made, so it is the runner's and nobody else's.
  return Date.parse(since) <= openedAt ? "killed" : "unknown";
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}
