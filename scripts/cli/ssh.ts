import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reason } from "../remote/errors";
import { quote } from "../remote/quote";
import { reach, reachAdvice, type Reached } from "./reach";
import type { StackCluster, StackMachine } from "./state";

/** By slot, Node name or instance id. A slot has two machines during a replacement. */
export function findMachine({ machines }: StackCluster, wanted: string): StackMachine {
  const found = machines.filter(({ slot, name, instanceId }) => [slot, name, instanceId].includes(wanted));
  const [machine, another] = found;
  if (machine && !another) return machine;
  if (machine)
    throw new Error(`${wanted} has several machines now. Name one: ${found.map(({ name }) => name).join(", ")}.`);
  const slots = [...new Set(machines.map(({ slot }) => slot))];
  throw new Error(
    `There is no slot ${wanted}. ${slots.length > 0 ? `Choose from ${slots.join(", ")}.` : "The stack has no machine yet."}`,
  );
}

function sshArguments({ machine, address, bastion }: Reached, folder: string): string[] {
  const jump = bastion && ["ssh", "-W", `${address}:22`, ...sshArguments(bastion, folder)];
  const options = [
    ...[`UserKnownHostsFile="${join(folder, "known_hosts")}"`, "GlobalKnownHostsFile=/dev/null"],
    ...[`HostKeyAlias=${machine.name}`, "StrictHostKeyChecking=yes", "UpdateHostKeys=no"],
    ...["IdentitiesOnly=yes", "ServerAliveInterval=15"],
    // ProxyJump would not pass the key and the pins on.
    ...(jump ? [`ProxyCommand=${jump.map(quote).join(" ").replaceAll("%", "%%")}`] : []),
  ];
  return ["-i", join(folder, "key"), "-l", machine.user, ...options.flatMap((option) => ["-o", option]), "--", address];
}

/** Gives the status of OpenSSH's client. The key is on disk only while that runs. */
export async function ssh(cluster: StackCluster, wanted: string, command: string[]): Promise<number> {
  const reached = await reach(cluster, findMachine(cluster, wanted)).catch((error: unknown) => {
    throw new Error(`${reason(error)} ${reachAdvice}`);
  });
  reached.shell.close();
  const folder = mkdtempSync(join(tmpdir(), "kubeadm-aws-"));
  try {
    const machines = [reached.machine, ...cluster.bastions];
    writeFileSync(join(folder, "key"), cluster.sshPrivateKey, { mode: 0o600 });
    writeFileSync(
      join(folder, "known_hosts"),
      machines.flatMap(({ name, hostKeys }) => hostKeys.map((key) => `${name} ${key}\n`)).join(""),
    );
    const args = [...sshArguments(reached, folder), ...command];
    return await new Promise((resolve, reject) => {
      const child = spawn("ssh", args, { stdio: "inherit" });
      // So that this process lives to delete the key.
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"] as const) process.on(signal, () => child.kill(signal));
      child.on("error", () => reject(new Error("There is no `ssh` on the path. Install OpenSSH's client.")));
      child.on("close", (status) => resolve(status ?? 255));
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}
