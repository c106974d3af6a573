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
import { refuseUnfinishedRestore, restoreOnce } from "../restore/restore";
import { firstControlPlane } from "./first-control-plane";

export async function bootstrap(io: Io, input: BootstrapInput): Promise<string> {
  const cluster = await ClusterConnection.open(io, input, sshSeconds.booting);
  const machines = await all(
    input.controlPlanes.map(async (node) => {
      await cluster.prepare(node, sshSeconds.booting);
      return { node, ...(await cluster.on(node, sshSeconds.running, inspect)) };
    }),
  );
  const order = (action: "undo" | "commit", nodes: WantedNode[]): Promise<unknown> =>
    all(nodes.map((node) => cluster.on(node, sshSeconds.running, (shell) => shell.run("init", { action }))));

  if (!input.restore) refuseUnfinishedRestore(machines);
  const inUse = input.existed || machines.some(({ etcdData, initializing }) => etcdData && !initializing);
  const starts = !input.restore && !inUse && !(await answers(cluster)).includes(200);
  if (input.restore && !input.existed) {
    await restoreOnce(io, input, input.restore, { releases: input.releases });
  } else if (starts) {
    await order(
      "undo",
      machines.filter(({ initializing }) => initializing).map(({ node }) => node),
    );
    await init(cluster, input);
  }
  const namespace = await cluster.api.get<{ metadata: Metadata }>(systemPath).catch((error: unknown) => {
    const fix = "Start its control planes and run `pulumi up` again, or give it up with `pulumi destroy`.";
    throw new Refusal(`This stack has a cluster, so no other is started. ${fix}\n${reason(error)}`);
  });
  await order("commit", input.controlPlanes);
  if (!namespace?.metadata.uid) throw new Error("The cluster has no kube-system namespace.");
  // Pulumi installs flannel through it next.
  if (starts) await awaitPublic(cluster, namespace.metadata.uid);
  return namespace.metadata.uid;
}

/** The status with which each API server that trusts our CA answers a request for the ledger. */
async function answers({ api }: ClusterConnection): Promise<number[]> {
  const replies = await Promise.allSettled(api.addresses.map((address) => api.callAt(address, "GET", ledgerPath)));
  return replies.flatMap((reply) => (reply.status === "fulfilled" ? [reply.value.status] : []));
}

async function init(cluster: ClusterConnection, input: BootstrapInput): Promise<void> {
  if ((await answers(cluster)).length > 0) {
    throw new Refusal(
      "A half-made cluster answers behind the load balancer, on a machine that is no longer wanted. Terminate the " +
        "old control-plane instances, then run `pulumi up` again.",
    );
  }
  const { node, settings, entry } = firstControlPlane(cluster, input);
  say(`${node.name}: kubeadm init`);
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("init", { ...settings, action: "run" }));
  await clearTokens(cluster.api, "control-plane");
  await putOwnObjects(cluster.api);
  await Ledger.create(cluster.api, new Map([[node.name, entry]]), input.keysDigest);
}
