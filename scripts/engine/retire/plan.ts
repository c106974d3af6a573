// The order in which machines leave. None is touched until those that stay have been seen to work.
import { generationSetting } from "../../../components/model/machine-names";
import type { NodesInput } from "../../../components/model/step-inputs";
import type { Entry } from "../ledger-entry";
import { needsNodeSetup, where } from "../machines/differences";
import type { Survey } from "../membership/membership";
import { type MemberChange, planMembership } from "../membership/plan";
import type { StepState } from "../observe";
import { type Decision, forAll, forFirst, type History, when } from "../reconcile";

export type RetireAction =
  | "restore-node"
  | "await-ready"
  | "prove-network"
  | "evacuate"
  | "remove-node"
  | "stop-api"
  | "remove-member"
  | "mirror-events"
  | "shut-down"
  | "remove-events";

export interface RetireState extends StepState {
  /** Only while a control plane is leaving. */
  etcd?: Survey;
}

type Wanted = Pick<NodesInput, "controlPlanes" | "workers" | "eventsEtcd">;

export function leaving(wanted: Wanted, entries: Map<string, Entry>, role: Entry["role"]): { name: string }[] {
  const staying = new Set([...wanted.controlPlanes, ...wanted.workers].map(({ name }) => name));
  return [...entries].filter(([name, entry]) => entry.role === role && !staying.has(name)).map(([name]) => ({ name }));
}

export function planRetirement(
  wanted: Wanted,
  { nodes, entries, unreachable, etcd }: RetireState,
  history: History<RetireAction>,
): Decision<RetireAction> {
  // They need flannel, so the step that joined them could not wait. It does not run again if only this one has failed.
  const fresh = where(entries, wanted.controlPlanes, ({ state }) => state === "joined");
  const withoutNodes = where(
    entries,
    fresh,
    (entry, { name }) => needsNodeSetup(nodes.get(name), entry) && !unreachable.has(name),
  );
  const arrival = forFirst("restore-node", withoutNodes) ?? forAll("await-ready", fresh);
  if (arrival) return arrival;

  const verdict = etcd ? planMembership(etcd.members, etcd.joiners) : { actions: [] };
  if ("refusal" in verdict) return verdict;
  const [absent] = etcd?.joiners ?? [];
  if (absent) {
    const fix = `If it is down, start it or raise ${generationSetting(absent)}. Otherwise see "Converge again" in docs/troubleshooting.md.`;
    return { refusal: `${absent} is not in etcd, so no control plane leaves. ${fix}` };
  }
  const workers = leaving(wanted, entries, "worker");
  const controlPlanes = leaving(wanted, entries, "control-plane");
  const occupied = history.without("evacuate", [...workers, ...controlPlanes]);
  const mirror = forAll("mirror-events", wanted.eventsEtcd ? (etcd?.members ?? []) : []);
  const holders = wanted.eventsEtcd ? [] : where(entries, wanted.controlPlanes, (entry) => entry.eventsEtcd);
  return (
    when(occupied.length > 0 && !history.has("prove-network"), "prove-network") ??
    forAll("evacuate", occupied) ??
    // Only now: until every drain has succeeded, a revert must find all the old workers in place.
    forAll("remove-node", workers) ??
    // Once for each set of members, since an earlier attempt may have stopped between the two etcds.
    (mirror && history.count(mirror) === 0 ? mirror : undefined) ??
    leaveEtcd(verdict.actions[0], history) ??
    forFirst("shut-down", controlPlanes) ??
    // Last of all, since an API server that was leaving still used it.
    forAll("remove-events", history.without("remove-events", holders))
  );
}

/** Stopping an API server takes a minute or more, so the quorum is judged again before its member goes. */
function leaveEtcd(next: MemberChange | undefined, history: History<RetireAction>): Decision<RetireAction> {
  if (!next) return undefined;
  const serves = next.kind === "retire" && !history.of(next.name).includes("stop-api");
  return forAll(serves ? "stop-api" : "remove-member", [next]);
}
