// The cluster as its API shows it. The preview, `status` and each turn of a step's loop all start from this.
import { systemPath } from "../remote/kubernetes";
import type { Reader } from "../remote/replies";
import type { KubeNode } from "./cluster/node-status";
import type { Pod } from "./cluster/pods";
import type { ClusterConnection } from "./connection";
import type { Ledger } from "./ledger";
import type { Entry } from "./ledger-entry";

export interface ClusterState {
  nodes: Map<string, KubeNode>;
  /** Of etcd, the Events etcd and the API servers. */
  staticPods: Pod[];
}

/** What a planner has to go by. */
export interface StepState extends ClusterState {
  entries: Map<string, Entry>;
  /** The machines that this step has tried in vain, and goes on without. */
  unreachable: ReadonlySet<string>;
}

const staticPodsQuery = new URLSearchParams({ labelSelector: "component in (etcd,etcd-events,kube-apiserver)" });

export async function observe(read: Reader): Promise<ClusterState> {
  const [nodes, pods] = await Promise.all([
    read<{ items: KubeNode[] }>("/api/v1/nodes"),
    read<{ items: Pod[] }>(`${systemPath}/pods?${staticPodsQuery.toString()}`),
  ]);
  return { nodes: new Map(nodes?.items.map((node) => [node.metadata.name, node])), staticPods: pods?.items ?? [] };
}

export async function observeForStep({ api, unreachable }: ClusterConnection, { entries }: Ledger): Promise<StepState> {
  return { ...(await observe(api.read)), entries, unreachable };
}

/** Whether the step goes on without joining it: it has served, was taken out of the cluster, and does not answer. */
export function isGivenUp({ entries, unreachable }: StepState, name: string): boolean {
  return unreachable.has(name) && entries.get(name)?.state === "ready";
}

export function staticPod({ staticPods }: ClusterState, component: string, name: string): Pod | undefined {
  return staticPods.find(({ metadata, spec }) => metadata.labels?.component === component && spec.nodeName === name);
}
