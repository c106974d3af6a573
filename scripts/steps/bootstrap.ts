// Runs `kubeadm init` or restores a snapshot, unless there is a cluster already. Prints the cluster's UID.
import type { BootstrapInput, WantedNode } from "../../components/kubeadm/step-inputs";
import { type Metadata, systemPath } from "../remote/kubernetes";
import { say } from "../remote/log";
import { all, reason, Refusal } from "../remote/retry";
import { awaitPublic } from "./balancers";
import { founding } from "./founding";
import { Ledger, ledgerPath } from "./ledger";
import { inspect, Link, patience } from "./link";
import { putOwnObjects } from "./own-objects";
import { refuseUnfinishedRestore, restoreOnce } from "./restore";
import { clearTokens } from "./tokens";

export async function bootstrap(input: BootstrapInput): Promise<string> {
  const link = await Link.open(input, patience.booting);
  const machines = await all(
    input.controlPlanes.map(async (node) => {
      await link.prepare(node, patience.booting);
      return { node, ...(await link.on(node, patience.running, inspect)) };
    }),
  );
  const order = (action: string, nodes: WantedNode[]): Promise<unknown> =>
    all(nodes.map((node) => link.on(node, patience.running, (shell) => shell.run("init", { action }))));

  if (!input.restore) refuseUnfinishedRestore(machines);
  const inUse = input.existed || machines.some(({ etcdData, initializing }) => etcdData && !initializing);
  const starts = !input.restore && !inUse && !(await answers(link)).includes(200);
  if (input.restore && !input.existed) {
    await restoreOnce(input, input.restore, { releases: input.releases });
  } else if (starts) {
    await order(
      "undo",
      machines.filter(({ initializing }) => initializing).map(({ node }) => node),
    );
    await init(link, input);
  }
  const namespace = await link.api.get<{ metadata: Metadata }>(systemPath).catch((error: unknown) => {
    const fix = "Start its control planes and run `pulumi up` again, or give it up with `pulumi destroy`.";
    throw new Refusal(`This stack has a cluster, so no other is started. ${fix}\n${reason(error)}`);
  });
  await order("commit", input.controlPlanes);
  if (!namespace?.metadata.uid) throw new Error("The cluster has no kube-system namespace.");
  // Pulumi installs flannel through it next.
  if (starts) await awaitPublic(input, namespace.metadata.uid);
  return namespace.metadata.uid;
}

/** The status with which each API server that trusts our CA answers a request for the ledger. */
async function answers({ api }: Link): Promise<number[]> {
  const replies = await Promise.allSettled(api.addresses.map((address) => api.callAt(address, "GET", ledgerPath)));
  return replies.flatMap((reply) => (reply.status === "fulfilled" ? [reply.value.status] : []));
}

async function init(link: Link, input: BootstrapInput): Promise<void> {
  if ((await answers(link)).length > 0) {
    throw new Refusal(
      "A half-made cluster answers behind the load balancer, on a machine that is no longer wanted. Terminate the " +
        "old control-plane instances, then run `pulumi up` again.",
    );
  }
  const { node, settings, entry } = founding(link, input);
  say(`${node.name}: kubeadm init`);
  await link.on(node, patience.running, (shell) => shell.run("init", { ...settings, action: "run" }));
  await clearTokens(link.api, "control-plane");
  await putOwnObjects(link.api);
  await Ledger.create(link.api, new Map([[node.name, entry]]), input.keysDigest);
}
