// The step that takes out of the cluster every machine that is no longer wanted. Pulumi deletes them afterwards.
import type { NodesInput, RetireInput } from "../../../components/model/step-inputs";
import { reason } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { awaitInService } from "../cluster/balancers";
import { putDnsBudget } from "../cluster/dns";
import { nodePath } from "../cluster/node-status";
import { cordon } from "../cluster/nodes";
import { mustMove, podPath, podsOn } from "../cluster/pods";
import { endBypass } from "../cluster/webhooks";
import { ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { adoptMembers } from "../ledger-repair";
import { restoreNode } from "../machines/deleted-node";
import { awaitNewNodes } from "../machines/readiness";
import { Membership } from "../membership/membership";
import { proveNetwork } from "../network/verify";
import { observeForStep } from "../observe";
import { type Act, eachName, eachOf, reconcile } from "../reconcile";
import { withLedger } from "../recovery";
import { convergeScaling } from "../scaling/scaling";
import { transitions } from "../transitions";
import { evacuate, type Leaving } from "./evacuation";
import { leaving, planRetirement, type RetireAction, type RetireState } from "./plan";

export async function retire(io: Io, input: RetireInput): Promise<void> {
  const cluster = await ClusterConnection.open(io, input, sshSeconds.running, input.clusterUid);
  const anyLeft = await withLedger(cluster, input.workers, async (ledger) => {
    const membership = new Membership(cluster, ledger);
    await putDnsBudget(cluster.api);
    await adoptMembers(cluster, ledger, await membership.etcd.members());
    // First, since the pods of machines that leave may be meant for a scaling pool.
    const unfinished = await convergeScaling(cluster, ledger, input);
    const shrinks = (): boolean => leaving(input, ledger.entries, "control-plane").length > 0;
    if (shrinks()) await membership.endEarlierJoins();
    const before = ledger.entries.size;
    await reconcile<RetireState, RetireAction>({
      look: async () => ({
        ...(await observeForStep(cluster, ledger)),
        etcd: shrinks() ? await membership.survey() : undefined,
      }),
      plan: (state, history) => planRetirement(input, state, history),
      actions: actionsOn(input, cluster, ledger, membership),
    });
    if (unfinished) await convergeScaling(cluster, ledger, input);
    return ledger.entries.size < before;
  });
  await endBypass(cluster, anyLeft);
}

function actionsOn(
  input: NodesInput,
  cluster: ClusterConnection,
  ledger: Ledger,
  membership: Membership,
): Record<RetireAction, Act<RetireState>> {
  const leave = (name: string, stop: "api" | "all", seconds?: number): Promise<boolean> =>
    cluster.unlessDead(
      name,
      cluster.onMember(name, ledger.get(name), (shell) => shell.run("leave", { stop }), seconds),
    );
  return {
    "restore-node": eachOf(input.controlPlanes, (node, { nodes }) =>
      cluster.unlessDead(node.name, restoreNode(cluster, ledger, node, nodes.get(node.name))),
    ),
    "await-ready": (names) => awaitNewNodes(cluster, ledger, names),
    "prove-network": () => proveNetwork(cluster, ledger, input),
    evacuate(names, { nodes }) {
      const machines: Leaving = names.map((name) => [name, ledger.get(name)]);
      return evacuate(cluster, machines, input.pools, nodes, (node) => cordon(cluster.api, node));
    },
    "remove-node": eachName((name) => removeNode(cluster, ledger, name)),
    "stop-api": eachName(async (name, { etcd }) => {
      const staying = input.controlPlanes.filter((node) =>
        etcd?.members.some((m) => m.name === node.name && m.healthy),
      );
      await awaitInService(cluster, input.clusterUid, staying);
      say(`${name}: stopping its API server`);
      await ledger.record(name, transitions.configureStarted());
      await leave(name, "api");
    }),
    "remove-member": eachName((name, { etcd }) => membership.remove(name, etcd?.members ?? [])),
    "mirror-events": (_, { etcd }) => membership.mirrorEvents(etcd?.members ?? [], false),
    "shut-down": eachName(async (name) => {
      await leave(name, "all", 0);
      await awaitUnlisted(cluster, name, ledger.get(name).address);
      await removeNode(cluster, ledger, name);
    }),
    "remove-events": eachName((name) => removeEventsEtcd(cluster, ledger, membership, name)),
  };
}

/** An API server that could not be stopped stays listed until its lease ends, and the guards take it for a member. */
async function awaitUnlisted({ api, clock }: ClusterConnection, name: string, address: string): Promise<void> {
  await waitFor(clock, `${name}: waiting for its API server's lease to end`, 60, async () => {
    if ((await api.listedServers()).includes(address)) throw new Error(`${name}: its API server is still listed.`);
  }).catch((error: unknown) => say(reason(error)));
}

async function removeNode(cluster: ClusterConnection, ledger: Ledger, name: string): Promise<void> {
  say(`${name}: deleting its Node`);
  await cluster.api.delete(nodePath(name));
  await ledger.remove(name);
  // Until now, a kubelet that was just starting could register again.
  await cluster.api.delete(nodePath(name));
  // Those that tolerate a cordon and came back. Now their successors must start elsewhere.
  for (const pod of (await podsOn(cluster.api, name)).filter(mustMove)) await cluster.api.delete(podPath(pod));
}

async function removeEventsEtcd(
  cluster: ClusterConnection,
  ledger: Ledger,
  { events }: Membership,
  name: string,
): Promise<void> {
  say(`${name}: removing any Events etcd`);
  // Twice, because a lost connection is no proof of death.
  const attempts = events.replace(name).catch(() => events.replace(name));
  const removed = await cluster.unlessDead(name, attempts);
  await ledger.record(name, removed ? transitions.eventsEtcdRemoved() : transitions.changeMissed());
}
