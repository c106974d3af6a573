// Every decision about the wanted workers.
import type { WantedNode } from "../../../components/model/step-inputs";
import { type KeyState, kubeletKeysDiffer } from "../keys/plan";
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
import { isGivenUp, type StepState } from "../observe";
import { type Decision, forAll, forFirst, type History } from "../reconcile";

export type WorkerAction =
  | "check-pod-range"
  | "mark"
  | "restore-node"
  | "set-kubelet"
  | "join"
  | "renew"
  | "rekey"
  | "mend"
  | "set-limits"
  | "set-interface"
  | "move"
  | "await-ready";

export interface WorkersState extends StepState {
  /** Those whose kubelets have not renewed their leases. */
  silent: Set<string>;
}

export function planWorkers(
  workers: WantedNode[],
  seen: WorkersState,
  history: History<WorkerAction>,
  keys?: KeyState,
): Decision<WorkerAction> {
  const { nodes, entries, silent, unreachable } = seen;
  const those = (machines: WantedNode[], test: Parameters<typeof where>[2]): WantedNode[] =>
    where(entries, machines, test);
  const present = new Set(those(workers, ({ state }, { name }) => state !== "joining" && nodes.has(name)));
  const reachable = workers.filter(({ name }) => !unreachable.has(name));
  const serving = reachable.filter((node) => present.has(node));
  // Reachable or not: one that reports is no dead machine, so the step fails without it.
  const working = [...present].filter(({ name }) => !silent.has(name));
  const alive = [...new Set([...working, ...reachable])];
  const quiet = serving.filter(({ name }) => silent.has(name));
  const absent = workers.filter((node) => !present.has(node) && !isGivenUp(seen, node.name));
  const restored = those(reachable, (entry) => entry.restored);
  const withNewNodes = those(serving, (entry, { name }) => needsNodeSetup(nodes.get(name), entry));
  const fresh = those(workers, ({ state }) => state === "joined");
  const withOldKeys = those(serving, (entry) => kubeletKeysDiffer(entry, keys));
  return (
    // First, since one that was down while its keys were shut out can do nothing else. One alone shows that it works.
    (history.has("rekey") ? forAll : forFirst)("rekey", withOldKeys) ??
    forAll("check-pod-range", restored) ??
    // Early, so that a revert gives the old workers back even if a new one cannot join.
    forAll("mark", history.without("mark", history.without("join", [...present]))) ??
    forFirst("restore-node", withNewNodes) ??
    // A kubelet reads only at its start for how long it may hold up a shutdown.
    forFirst("set-limits", those(serving, limitsDiffer)) ??
    // Before any join, which would take minutes to fail on a bad argument.
    forFirst("set-kubelet", those(working, kubeletDiffers)) ??
    forAll("join", absent) ??
    forAll("renew", history.without("renew", quiet)) ??
    // Its settings may be what silences it.
    forFirst("set-kubelet", those(quiet, kubeletDiffers)) ??
    // One at a time, so that a failure costs one node.
    forFirst("mend", those(serving, needsMending)) ??
    forAll("set-interface", those(alive, needsInterface)) ??
    // Even a dead one, since the address that it has is about to go.
    forFirst("move", those(workers, addressToLeave)) ??
    forAll("set-interface", those(alive, interfaceDiffers)) ??
    forAll("await-ready", fresh)
  );
}
