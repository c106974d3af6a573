import type { BackupInput, BackupSettings } from "../../../components/model/step-inputs";
import { reason, Refusal } from "../../remote/errors";
import type { Io, Shell } from "../../remote/io";
import { say } from "../../remote/log";
import { ClusterConnection, sshSeconds } from "../connection";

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

export async function firstBackup(io: Io, input: BackupInput): Promise<void> {
  const cluster = await ClusterConnection.open(io, input, sshSeconds.running);
  const machines = input.controlPlanes.map(
    (node): Visit =>
      (work) =>
        cluster.on(node, sshSeconds.running, work),
  );
  say(`The first snapshot is ${await takeSnapshot(machines, "first", input.backups)}`);
}
