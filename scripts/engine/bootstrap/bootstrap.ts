// Runs `kubeadm init` or restores a snapshot, unless there is a cluster already. Prints the cluster's UID.
import type { BootstrapInput, WantedNode } from "../../../components/model/step-inputs";
import { all, reason, Refusal } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { type Metadata, systemPath } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { awaitPublic } from "../cluster/balancers";
import { putOwnObjects } from "../cluster/own-objects";
import { clearTokens } from "../cluster/tokens";
import { ClusterConnection, sshSeconds } from "../connection";
import { Ledger, ledgerPath } from "../ledger";
import { inspect } from "../machines/inspection";
import { eachOf, reconcile } from "../reconcile";
import { refuseUnfinishedRestore, restoreOnce } from "../restore/restore";
import { firstControlPlane } from "./first-control-plane";
import { type BootstrapAction, type BootstrapState, planBootstrap } from "./plan";

export async function bootstrap(io: Io, input: BootstrapInput): Promise<string> {
  const { controlPlanes: nodes, restore, releases } = input;
  const cluster = await ClusterConnection.open(io, input, sshSeconds.booting);
  await all(nodes.map((node) => cluster.prepare(node, sshSeconds.booting)));
  const order = (action: "undo" | "commit", node: WantedNode): Promise<unknown> =>
    cluster.on(node, sshSeconds.running, (shell) => shell.run("init", { action }));
  const look = async (): Promise<BootstrapState> => {
    const machines = await all(nodes.map((node) => cluster.on(node, sshSeconds.running, inspect)));
    if (!restore) refuseUnfinishedRestore(machines);
    return { machines, answers: await answers(cluster) };
  };
  if (restore && !input.existed) await restoreOnce(io, input, restore, { releases });
  else {
    await reconcile<BootstrapState, BootstrapAction>({
      look,
      plan: (seen, history) => (input.existed ? undefined : planBootstrap(seen, history)),
      actions: { undo: eachOf(nodes, (node) => order("undo", node)), init: () => init(cluster, input) },
    });
  }
  const namespace = await cluster.api.get<{ metadata: Metadata }>(systemPath).catch((error: unknown) => {
    const fix = "Mend its API servers and run `pulumi up` again, or give it up with `pulumi destroy`.";
    throw new Refusal(`This stack has a cluster, so no other is started. ${fix}\n${reason(error)}`);
  });
  await all(nodes.map((node) => order("commit", node)));
  if (!namespace?.metadata.uid) throw new Error("The cluster has no kube-system namespace.");
  // Pulumi installs flannel through it next.
  if (!input.existed && !restore) await awaitPublic(cluster, namespace.metadata.uid);
  return namespace.metadata.uid;
}

async function answers({ api }: ClusterConnection): Promise<number[]> {
  const replies = await Promise.allSettled(api.addresses.map((address) => api.callAt(address, "GET", ledgerPath)));
  return replies.flatMap((reply) => (reply.status === "fulfilled" ? [reply.value.status] : []));
}

async function init(cluster: ClusterConnection, input: BootstrapInput): Promise<void> {
  const { node, settings, entry } = firstControlPlane(cluster, input);
  say(`${node.name}: kubeadm init`);
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("init", { ...settings, action: "run" }));
  await clearTokens(cluster.api, "control-plane");
  await putOwnObjects(cluster.api);
  await Ledger.create(cluster.api, new Map([[node.name, entry]]), input.keysDigest);
}
