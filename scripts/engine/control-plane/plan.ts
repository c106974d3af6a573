// The order in which control planes are mended, upgraded, changed and joined. It retires none that works.
import { generationSetting } from "../../../components/model/machine-names";
import type { WantedNode } from "../../../components/model/step-inputs";
import { type KeyState, keysText, kubeletKeysDiffer, planRotation, type RotationAction } from "../keys/plan";
import type { Entry } from "../ledger-entry";
import {
  addressToLeave,
  interfaceDiffers,
  kubeletDiffers,
  limitsDiffer,
  needsInterface,
  needsMending,
  needsNodeSetup,
  where,
} from "../machines/differences";
import { planMembership, restarting } from "../membership/plan";
import { isGivenUp } from "../observe";
import { type Decision, forAll, forFirst, type History, when } from "../reconcile";
import { addonsAreBehind, continueUpgrade, startUpgrade, type UpgradeAction, type Versions } from "../upgrade/plan";

export type ControlPlaneAction =
  | UpgradeAction
  | RotationAction
  | "publish-keys"
  | "rekey-kubelet"
  | "follow-move"
  | "prepare"
  | "remove-member"
  | "mirror-events"
  | "restore-node"
  | "set-interface"
  | "mend"
  | "set-limits"
  | "move"
  | "configure"
  | "set-etcd"
  | "renew"
  | "set-kubelet"
  | "mark"
  | "publish"
  | "join"
  | "upgrade-addons";

export interface WantedControlPlane {
  machines: WantedNode[];
  version: string;
  eventsEtcd: boolean;
  etcdQuota: number;
  /** Of each machine's settings. */
  digests: Map<string, string>;
  /** The machines whose certificates should have been renewed by now. */
  dueForRenewal: string[];
  keys?: KeyState;
}

export interface ControlPlaneState extends Versions {
  /** Whether kubeadm-config has the wanted settings, and the ledger the digest of the keys. */
  published: boolean;
  publishedKeys?: string;
}

type Past = History<ControlPlaneAction>;
type Next = Decision<ControlPlaneAction>;

export function planControlPlane(wanted: WantedControlPlane, seen: ControlPlaneState, history: Past): Next {
  const { entries, members, nodes } = seen;
  const { keys } = wanted;
  const verdict = planMembership(members, seen.joiners);
  if ("refusal" in verdict) return verdict;
  const absent = wanted.machines.filter(({ name }) => seen.joiners.includes(name));
  const givenUp = absent.filter(({ name }) => isGivenUp(seen, name));
  const joiners = absent.filter((node) => !givenUp.includes(node));
  const starting = joiners.length > 0 ? finishedLater(seen, history) : [];
  const joined = wanted.machines.filter(({ name }) => !seen.joiners.includes(name) && !starting.includes(name));
  const healthy = joined.filter((node) => members.some(({ name, healthy }) => name === node.name && healthy));
  // By the ledger, since one that has left the main etcd may still be in the Events etcd.
  const moving = [...entries].flatMap(([name, { role, movingFrom }]) =>
    role === "control-plane" && movingFrom ? { name } : [],
  );
  const useless = verdict.actions.filter(({ kind }) => kind === "remove");
  const withoutNodes = where(entries, healthy, (entry, { name }) => needsNodeSetup(nodes.get(name), entry));
  const mirrorEvents = wanted.eventsEtcd ? forAll("mirror-events", members) : undefined;
  const mirrored = history.has("mirror-events", "join") && history.has("mirror-events", "remove-member");
  const silent = joined.filter((node) => !healthy.includes(node));
  return (
    forFirst("follow-move", history.without("follow-move", moving)) ??
    continueUpgrade(seen, history) ??
    refuseIfLeftBehind(wanted, silent, entries, history) ??
    // The step cannot go on without these, since the address that they have is about to go.
    refuseSilent(where(entries, givenUp, addressToLeave)) ??
    forAll("prepare", history.without("prepare", joiners)) ??
    forFirst("remove-member", useless) ??
    (mirrored ? undefined : mirrorEvents) ??
    // Before an upgrade, since only its Node shows a member's version.
    forFirst("restore-node", withoutNodes) ??
    // With the settings that run, so that it is the only change under way.
    startUpgrade(wanted.version, seen, history) ??
    // On all of them first: as soon as one has moved, the others dial it from their own second address.
    forFirst("set-interface", where(entries, joined, needsInterface)) ??
    // A silent one is mended first, since no other can be spared until then.
    changeMembers(wanted, [...where(entries, silent, needsMending), ...joined], seen, history) ??
    forAll("mark", history.without("mark", history.without("configure", joined))) ??
    // Only settings that work, since a later join or upgrade starts from these.
    when(!seen.published, "publish") ??
    // After the settings, which tell the controller manager which of several CAs to sign with.
    rotate(keys, seen) ??
    when(keys !== undefined && seen.publishedKeys !== keysText(keys), "publish-keys") ??
    forFirst("set-interface", where(entries, joined, interfaceDiffers)) ??
    // A join needs an Events etcd that is whole now.
    (joiners.length > 0 && history.last !== "mirror-events" ? mirrorEvents : undefined) ??
    forFirst("join", joiners) ??
    forFirst(
      "rekey-kubelet",
      where(entries, healthy, (entry) => kubeletKeysDiffer(entry, keys)),
    ) ??
    forFirst("upgrade-addons", history.has("upgrade-addons") || !addonsAreBehind(wanted.version, seen) ? [] : healthy)
  );
}

/** In a cluster that is not in use yet, the next join need not wait for the API server of the last. */
function finishedLater({ entries }: ControlPlaneState, history: Past): string[] {
  const controlPlanes = [...entries].filter(([, { role }]) => role === "control-plane");
  if (controlPlanes.some(([, { state }]) => state === "ready")) return [];
  return controlPlanes.flatMap(([name, { state }]) =>
    state === "joining" && history.of(name).includes("join") ? name : [],
  );
}

/**
 * A member that is leaving, and whose host key was lost with the ledger, cannot be given keys. One of two leaves etcd
 * at once, since stopping it by hand would cost the quorum.
 */
function rotate(keys: KeyState | undefined, { members, entries }: ControlPlaneState): Next {
  const next = planRotation(keys, members, entries);
  if (!next || members.length !== 2 || members.some(({ healthy }) => !healthy)) return next;
  const lockedOut = members.filter(({ name, wanted }) => !wanted && !entries.get(name)?.hostKey);
  return lockedOut.length === 1 ? forAll("remove-member", lockedOut) : next;
}

/** A dead control plane would come back with the old settings, and nothing would tell anyone. */
function refuseIfLeftBehind(
  { digests }: WantedControlPlane,
  silent: WantedNode[],
  entries: Map<string, Entry>,
  history: Past,
): Next {
  const isLeftBehind = (entry: Entry, node: WantedNode): boolean => {
    // The change itself may be what silences it.
    if (entry.movingFrom || entry.upgrading || history.of(node.name).length > 0) return false;
    return entry.applied !== digests.get(node.name) || interfaceDiffers(entry, node) || kubeletDiffers(entry, node);
  };
  return refuseSilent(where(entries, silent, isLeftBehind));
}

function refuseSilent([stuck]: WantedNode[]): Next {
  if (!stuck) return undefined;
  const fix = `Start it, or replace it by raising ${generationSetting(stuck.name)} in the same edit.`;
  return { refusal: `${stuck.name} does not answer, so it cannot take the new settings. ${fix}` };
}

/** Each is finished before the next begins. One that is halfway to another address is the weakest, and goes first. */
function changeMembers(wanted: WantedControlPlane, joined: WantedNode[], seen: ControlPlaneState, history: Past): Next {
  const halfway = where(seen.entries, joined, ({ movingFrom }) => movingFrom);
  for (const node of [...halfway, ...joined]) {
    const { name } = node;
    const [entry, done] = [seen.entries.get(name), history.of(name)];
    if (!entry) continue;
    const isHealthy = seen.members.some((member) => member.name === name && member.healthy);
    if (needsMending(entry, node)) return restarting("mend", name, seen.members);
    if (limitsDiffer(entry, node) && !seen.unreachable.has(name)) return forAll("set-limits", [node]);
    if (addressToLeave(entry, node)) return restarting("move", name, seen.members);
    if (entry.applied !== wanted.digests.get(name)) return forAll("configure", [node]);
    if (entry.etcdQuota !== wanted.etcdQuota && isHealthy) return restarting("set-etcd", name, seen.members);
    if (wanted.dueForRenewal.includes(name) && !done.includes("configure") && !done.includes("renew"))
      return forAll("renew", [node]);
    if (kubeletDiffers(entry, node)) return forAll("set-kubelet", [node]);
  }
  return undefined;
}
