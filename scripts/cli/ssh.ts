import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reason } from "../remote/retry";
import { Shell } from "../remote/shell";
import type { StackCluster, StackMachine } from "./state";

export const reachAdvice =
  "Check that you are in adminCidrs and that the instance runs. After a stop and start, `pulumi up` finds its new address.";

/** At whichever of its addresses answers with its host key. */
export async function reach(machine: StackMachine, privateKey: string): Promise<{ shell: Shell; address: string }> {
  const addresses = machine.publicIps.length > 0 ? machine.publicIps : [""];
  return Promise.any(
    addresses.map(async (address) => ({ shell: await Shell.connect({ ...machine, address }, privateKey, 0), address })),
  );
}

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

/** Gives the status of OpenSSH's client. The key is on disk only while that runs. */
export async function ssh(cluster: StackCluster, wanted: string, command: string[]): Promise<number> {
  const machine = findMachine(cluster, wanted);
  const { shell, address } = await reach(machine, cluster.sshPrivateKey).catch((error: unknown) => {
    throw new Error(`${reason(error)} ${reachAdvice}`);
  });
  shell.close();
  const folder = mkdtempSync(join(tmpdir(), "kubeadm-aws-"));
  try {
    const [key, knownHosts] = [join(folder, "key"), join(folder, "known_hosts")];
    writeFileSync(key, cluster.sshPrivateKey, { mode: 0o600 });
    writeFileSync(knownHosts, `${machine.name} ${machine.hostKey}\n`);
    const options = [
      ...[`UserKnownHostsFile="${knownHosts}"`, "GlobalKnownHostsFile=/dev/null", `HostKeyAlias=${machine.name}`],
      ...["StrictHostKeyChecking=yes", "IdentitiesOnly=yes", "UpdateHostKeys=no", "ServerAliveInterval=15"],
    ];
    const args = [
      "-i",
      key,
      "-l",
      machine.user,
      ...options.flatMap((option) => ["-o", option]),
      "--",
      address,
      ...command,
    ];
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
