import { spawnSync } from "node:child_process";
import { mkdirSync, openSync } from "node:fs";

/** Held until this process ends. There is one lock for the host, as there is one cgroup subtree. */
export function lock(): void {
  mkdirSync("/run/lock", { recursive: true });
  const file = openSync("/run/lock/kubeadm-aws-lab", "w");
  // The lock belongs to the open file, which outlives flock itself.
  const { status } = spawnSync("flock", ["--nonblock", "3"], { stdio: ["ignore", "ignore", "inherit", file] });
  if (status !== 0) throw new Error("Another lab is running on this host. End it first.");
}
