// Whether `kubeadm init` runs, in a stack that has no record of a cluster.
import type { Inspection } from "../machines/inspection";
import { type Decision, forAll, type History } from "../reconcile";

export type BootstrapAction = "undo" | "init";

export interface BootstrapState {
  machines: Inspection[];
  /** The status with which each API server that trusts our CA answers a request for the ledger. */
  answers: number[];
}

export function planBootstrap(
  { machines, answers }: BootstrapState,
  history: History<BootstrapAction>,
): Decision<BootstrapAction> {
  const inUse = answers.includes(200) || machines.some(({ etcdData, initializing }) => etcdData && !initializing);
  if (inUse || history.has("init")) return undefined;
  const halfMade = machines.filter(({ initializing }) => initializing);
  if (halfMade.length > 0) return forAll("undo", halfMade);
  if (answers.length === 0) return { kind: "init", names: [] };
  return {
    refusal:
      "A half-made cluster answers behind the load balancer, on a machine that is no longer wanted. Terminate the " +
      "old control-plane instances, then run `pulumi up` again.",
  };
}
