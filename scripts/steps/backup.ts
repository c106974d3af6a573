import type { BackupInput, BackupSettings } from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { reason, Refusal } from "../remote/retry";
import type { Shell } from "../remote/shell";
import { Link, patience } from "./link";

/** A machine, by a way to work on it. */
export type Visit = (work: (shell: Shell) => Promise<string>) => Promise<string>;

/** On the first of the control planes that can. Gives the snapshot's address, or its path on that machine. */
export async function takeSnapshot(machines: Visit[], why: string, backups?: BackupSettings): Promise<string> {
  const failures: string[] = [];
  for (const visit of machines) {
    try {
      return await visit(async (shell) => {
        const place = await shell.run("backup", { reason: why, backups });
        return backups ? place : `${place} on ${shell.name}`;
      });
    } catch (error) {
      failures.push(reason(error));
    }
  }
  throw new Refusal(["No control plane could take a snapshot.", ...failures].join("\n"));
}

export async function firstBackup(input: BackupInput): Promise<void> {
  const link = await Link.open(input, patience.running);
  const machines = input.controlPlanes.map(
    (node): Visit =>
      (work) =>
        link.on(node, patience.running, work),
  );
  say(`The first snapshot is ${await takeSnapshot(machines, "first", input.backups)}`);
}
