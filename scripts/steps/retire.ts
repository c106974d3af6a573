// Takes out of the cluster every machine of the ledger that is no longer wanted. Pulumi deletes them afterwards.
import type { NodesInput } from "../../components/kubeadm/step-inputs";
import { say } from "../remote/log";
import { all, Refusal } from "../remote/retry";
import { awaitInService } from "./balancers";
import { putDnsBudget } from "./dns";
import { evacuate } from "./evacuation";
import { Events } from "./events";
import type { Entry, Ledger } from "./ledger";
import { adoptMembers } from "./ledger-repair";
import { Link, patience, unlessDead } from "./link";
import { nodePath } from "./nodes";
import { mustMove, podPath, podsOn } from "./pods";
import { withLedger } from "./recovery";
import { Roster } from "./roster";
import { settle } from "./settling";
import { endBypass } from "./webhooks";

export async function retire(input: NodesInput): Promise<void> {
  const link = await Link.open(input, patience.running, input.clusterUid);
  await endBypass(link, await withLedger(link, input.workers, (ledger) => retireUnwanted(input, link, ledger)));
}

/** Says whether any machine left. */
async function retireUnwanted(input: NodesInput, link: Link, ledger: Ledger): Promise<boolean> {
  // Here, because they need flannel, and a new cluster's workers step may end before they have joined.
  await settle(link, ledger, input.controlPlanes);
  await putDnsBudget(link.api);
  const roster = new Roster(link, ledger);
  await adoptMembers(link, ledger, await roster.etcd.members());
  const wanted = new Set([...input.controlPlanes, ...input.workers].map(({ name }) => name));
  const leaving = (role: Entry["role"]): [string, Entry][] => ledger.ofRole(role).filter(([name]) => !wanted.has(name));
  const [workers, controlPlanes] = [leaving("worker"), leaving("control-plane")];
  if (controlPlanes.length > 0) {
    await roster.endEarlierJoins();
    // So that a refusal comes before the first pod has moved.
    await roster.survey();
  }

  await evacuate(link, ledger, input.pools, [...workers, ...controlPlanes]);
  // Only now: until every drain has succeeded, a revert must find all the old workers in place.
  for (const [name] of workers) await forget(link, ledger, name);
  if (controlPlanes.length > 0) await leaveEtcd(input, link, ledger, roster);
  for (const [name, entry] of controlPlanes) {
    await unlessDead(link.onMember(name, entry, (shell) => shell.run("leave", { stop: "all" }), 0));
    await forget(link, ledger, name);
  }
  if (!input.eventsEtcd) await removeEventsEtcd(link, ledger);
  return workers.length + controlPlanes.length > 0;
}

async function leaveEtcd(input: NodesInput, link: Link, ledger: Ledger, roster: Roster): Promise<void> {
  for (;;) {
    let survey = await roster.survey();
    const [next] = survey.actions;
    // An earlier attempt may have stopped between the two etcds.
    if (!next) return roster.mirrorEvents(survey.members, false);
    const { kind, name } = next;
    if (kind === "join") {
      throw new Refusal(
        `${name} is not in etcd, so no control plane leaves. See "Converge again" in docs/operations.md.`,
      );
    }
    if (kind === "retire") {
      const staying = input.controlPlanes.filter((node) =>
        survey.members.some((m) => m.name === node.name && m.healthy),
      );
      await awaitInService(link, input.clusterUid, staying);
      say(`${name}: stopping its API server`);
      await ledger.update(name, { applied: undefined });
      await unlessDead(link.onMember(name, ledger.entries.get(name), (shell) => shell.run("leave", { stop: "api" })));
      // That took a minute or more, so the quorum is judged again.
      survey = await roster.survey();
      if (survey.actions[0]?.name !== name) continue;
    }
    await roster.remove(name, survey);
  }
}

async function forget(link: Link, ledger: Ledger, name: string): Promise<void> {
  say(`${name}: deleting its Node`);
  await link.api.delete(nodePath(name));
  await ledger.remove(name);
  // Until now, a kubelet that was just starting could register again.
  await link.api.delete(nodePath(name));
  // Those that tolerate a cordon and came back. Now their successors must start elsewhere.
  for (const pod of (await podsOn(link.api, name)).filter(mustMove)) await link.api.delete(podPath(pod));
}

/** Last of all, since an API server that was leaving still used it. */
async function removeEventsEtcd(link: Link, ledger: Ledger): Promise<void> {
  const events = new Events(link, ledger.entries);
  const holders = ledger.ofRole("control-plane").filter(([, entry]) => entry.eventsEtcd);
  const remove = async (name: string): Promise<void> => {
    say(`${name}: removing the Events etcd`);
    await events.replace(name);
    await ledger.update(name, { eventsEtcd: undefined });
  };
  // Twice, because a lost connection is no proof of death.
  await all(holders.map(([name]) => unlessDead(remove(name).catch(() => remove(name)))));
}
