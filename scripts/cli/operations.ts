// The commands that need only the stack's resources, and so work after an `up` that failed.
import { Argument, type Command } from "commander";
import { outputsSchema } from "../../components/model/outputs";
import type { OutputValues } from "../../components/types";
import { systemIo } from "../remote/system";
import { backupsOf, createBackup, listBackups } from "./backup";
import { reclaimEtcd } from "./reclaim";
import { ssh } from "./ssh";
import type { StackCluster } from "./state";
import { describeStatus, statusOf } from "./status/report";

/** Exits outright, because attempts to reach a dead machine may still be under way. */
function finish(text: string, status = 0): void {
  process.stdout.write(text && `${text}\n`, () => process.exit(status));
}

export function addOperations(program: Command, cluster: () => StackCluster): void {
  program
    .command("status")
    .description("say how the cluster is, and exit with 1 if something is wrong")
    .option("--json", "print one JSON object")
    .action(async ({ json }: { json?: boolean }) => {
      const status = await statusOf(systemIo, cluster());
      finish(json ? JSON.stringify(status, null, 2) : describeStatus(status), status.problems.length > 0 ? 1 : 0);
    });

  program
    .command("ssh")
    .description("log in to a machine, or run a command on it")
    .argument("<slot>", "such as control-plane-0; or a Node's name, or an instance id")
    .argument("[command...]", "after `--`, if it has options")
    .action(async (slot: string, command: string[]) => finish("", await ssh(cluster(), slot, command)));

  program
    .command("output")
    .description("print an output, also one that the stack does not export; a secret is printed in plain")
    .addArgument(
      new Argument("<name>", "such as sshPrivateKey or recoveryBundle").choices(outputsSchema.keyof().options),
    )
    .action((name: keyof OutputValues) => {
      const { outputs, sshPrivateKey } = cluster();
      const value = { ...(sshPrivateKey && { sshPrivateKey }), ...outputs }[name];
      if (value === undefined)
        throw new Error(`This cluster has no ${name}. It is turned off, or \`pulumi up\` has not got that far.`);
      finish(typeof value === "string" ? value.trimEnd() : JSON.stringify(value, null, 2));
    });

  program
    .command("etcd")
    .description("etcd's upkeep")
    .command("reclaim")
    .description("drop etcd's history, shrink each member's file in turn, and end the alarm of a full etcd")
    .action(async () => finish(await reclaimEtcd(systemIo, cluster())));

  const backup = program.command("backup").description("snapshots of etcd");
  backup
    .command("create")
    .description("take a snapshot of etcd now, and print its address")
    .action(async () => finish(await createBackup(cluster())));
  backup
    .command("list")
    .description("print the snapshots' addresses, the newest last, by the shell's AWS credentials")
    .option("--bucket <name>", "a bucket to list in place of the stack's; no stack is needed")
    .action(async ({ bucket }: { bucket?: string }) => {
      const snapshots = await listBackups(bucket ? { bucket } : backupsOf(cluster()));
      finish(snapshots.map(({ address }) => address).join("\n"));
    });
}
