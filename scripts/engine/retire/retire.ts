// Takes out of the cluster every machine of the ledger that is no longer wanted. Pulumi deletes them afterwards.
import type { NodesInput } from "../../../components/model/step-inputs";
import { all, Refusal } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { say } from "../../remote/log";
import { awaitInService } from "../cluster/balancers";
import { putDnsBudget } from "../cluster/dns";
import { nodePath } from "../cluster/nodes";
import { mustMove, podPath, podsOn } from "../cluster/pods";
import { endBypass } from "../cluster/webhooks";
import { ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import type { Entry } from "../ledger-entry";
import { adoptMembers } from "../ledger-repair";
import { restoreNode } from "../machines/deleted-node";
import { awaitNewNodes } from "../machines/readiness";
import { Events } from "../membership/events";
import { Membership } from "../membership/membership";
import { withLedger } from "../recovery";
import { transitions } from "../transitions";
import { evacuate } from "./evacuation";

export async function retire(io: Io, input: NodesInput): Promise<void> {
  const cluster = await ClusterConnection.open(io, input, sshSeconds.running, input.clusterUid);
  await endBypass(
    cluster,
    await withLedger(cluster, input.workers, (ledger) => retireUnwanted(input, cluster, ledger)),
  );
}

/** Says whether any machine left. */
async function retireUnwanted(input: NodesInput, cluster: ClusterConnection, ledger: Ledger): Promise<boolean> {
  // The step that joined them does not run again if only this one has failed.
  for (const node of input.controlPlanes.filter(({ name }) => ledger.entries.get(name)?.state === "joined"))
    await cluster.unlessDead(restoreNode(cluster, ledger, node));
  // Here, because they need flannel, and a new cluster's workers step may end before they have joined.
  await awaitNewNodes(cluster, ledger, input.controlPlanes);
  await putDnsBudget(cluster.api);
  const membership = new Membership(cluster, ledger);
  await adoptMembers(cluster, ledger, await membership.etcd.members());
  const wanted = new Set([...input.controlPlanes, ...input.workers].map(({ name }) => name));
  const leaving = (role: Entry["role"]): [string, Entry][] => ledger.ofRole(role).filter(([name]) => !wanted.has(name));
  const [workers, controlPlanes] = [leaving("worker"), leaving("control-plane")];
  if (controlPlanes.length > 0) {
    await membership.endEarlierJoins();
    // So that a refusal comes before the first pod has moved.
    await membership.survey();
  }

  await evacuate(cluster, ledger, input.pools, [...workers, ...controlPlanes]);
  // Only now: until every drain has succeeded, a revert must find all the old workers in place.
  for (const [name] of workers) await removeNode(cluster, ledger, name);
  if (controlPlanes.length > 0) await leaveEtcd(input, cluster, ledger, membership);
  for (const [name, entry] of controlPlanes) {
    await cluster.unlessDead(cluster.onMember(name, entry, (shell) => shell.run("leave", { stop: "all" }), 0));
    await removeNode(cluster, ledger, name);
  }
  if (!input.eventsEtcd) await removeEventsEtcd(cluster, ledger);
  return workers.length + controlPlanes.length > 0;
}

async function leaveEtcd(
  input: NodesInput,
  cluster: ClusterConnection,
  ledger: Ledger,
  membership: Membership,
): Promise<void> {
  for (;;) {
    let survey = await membership.survey();
    const [next] = survey.actions;
    // An earlier attempt may have stopped between the two etcds.
    if (!next) return membership.mirrorEvents(survey.members, false);
    const { kind, name } = next;
    if (kind === "join") {
      const slot = input.controlPlanes.find((node) => node.name === name)?.slot;
      const fix = `If it is down, start it or raise slots.${slot}.generation. Otherwise see "Converge again" in docs/operations.md.`;
      throw new Refusal(`${name} is not in etcd, so no control plane leaves. ${fix}`);
    }
    if (kind === "retire") {
      const staying = input.controlPlanes.filter((node) =>
        survey.members.some((m) => m.name === node.name && m.healthy),
      );
      await awaitInService(cluster, input.clusterUid, staying);
      say(`${name}: stopping its API server`);
      await ledger.record(name, transitions.configureStarted());
      await cluster.unlessDead(
        cluster.onMember(name, ledger.entries.get(name), (shell) => shell.run("leave", { stop: "api" })),
      );
      // That took a minute or more, so the quorum is judged again.
      survey = await membership.survey();
      if (survey.actions[0]?.name !== name) continue;
    }
    await membership.remove(name, survey);
  }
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

/** Last of all, since an API server that was leaving still used it. */
async function removeEventsEtcd(cluster: ClusterConnection, ledger: Ledger): Promise<void> {
  const events = new Events(cluster, ledger.entries);
  const holders = ledger.ofRole("control-plane").filter(([, entry]) => entry.eventsEtcd);
  const remove = async (name: string): Promise<void> => {
    say(`${name}: removing any Events etcd`);
    await events.replace(name);
    await ledger.record(name, transitions.eventsEtcdRemoved());
  };
  // Twice, because a lost connection is no proof of death.
  await all(holders.map(([name]) => cluster.unlessDead(remove(name).catch(() => remove(name)))));
  const left = holders.map(([name]) => name).filter((name) => ledger.get(name).eventsEtcd);
  await ledger.record(left, transitions.changeMissed(true));
}
