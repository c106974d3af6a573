import { spawn } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { reason } from "../remote/errors";
import { quote } from "../remote/quote";
import { splitKeys } from "../remote/ssh";
import { reach, reachAdvice, type Reached } from "./reach";
import { findScalingMachine } from "./scaling-machine";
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

function sshArguments({ machine, address, bastion }: Reached, folder: string, keys: string[]): string[] {
  const jump = bastion && ["ssh", "-W", `${address}:22`, ...sshArguments(bastion, folder, keys)];
  const options = [
    ...[`UserKnownHostsFile="${join(folder, "known_hosts")}"`, "GlobalKnownHostsFile=/dev/null"],
    ...[`HostKeyAlias=${machine.name}`, "StrictHostKeyChecking=yes", "UpdateHostKeys=no"],
    ...["IdentitiesOnly=yes", "ServerAliveInterval=15"],
    // ProxyJump would not pass the key and the pins on.
    ...(jump ? [`ProxyCommand=${jump.map(quote).join(" ").replaceAll("%", "%%")}`] : []),
  ];
  return [
    ...keys.flatMap((key) => ["-i", key]),
    "-l",
    machine.user,
    ...options.flatMap((option) => ["-o", option]),
    "--",
    address,
  ];
}

/** Gives the status of OpenSSH's client. The key is on disk only while that runs. */
export async function ssh(cluster: StackCluster, wanted: string, command: string[]): Promise<number> {
  const mayScale = Object.keys(cluster.outputs.pools ?? {}).length > 0 && /(^|-auto-)i-[0-9a-f]+$/.test(wanted);
  const inState = cluster.machines.some(({ instanceId }) => instanceId === wanted);
  const machine = mayScale && !inState ? await findScalingMachine(cluster, wanted) : findMachine(cluster, wanted);
  const reached = await reach(cluster, machine).catch((error: unknown) => {
    throw new Error(`${reason(error)} ${reachAdvice}`);
  });
  reached.shell.close();
  const folder = mkdtempSync(join(tmpdir(), "kubeadm-aws-"));
  try {
    const machines = [reached.machine, ...cluster.bastions];
    const keys = splitKeys(cluster.sshPrivateKey).map((key, index) => {
      writeFileSync(join(folder, `key-${index}`), key, { mode: 0o600 });
      return join(folder, `key-${index}`);
    });
    writeFileSync(
      join(folder, "known_hosts"),
      machines.flatMap(({ name, hostKeys }) => hostKeys.map((key) => `${name} ${key}\n`)).join(""),
    );
    const args = [...sshArguments(reached, folder, keys), ...command];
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
