// What the stack puts on a scaling pool's Nodes: the pool's labels and taints, and its own notes.
import { groupAnnotation, startupTaint } from "../../../components/model/scaling-names";
import type { Kubernetes } from "../../remote/kubernetes";
import { isStartupTaint, type KubeNode, nodePath, taintId, taintsText, whyUnusable } from "../cluster/node-status";
import type { Instance } from "./auto-scaling";
import type { PoolSettings } from "./stored";

/** On a Node that has had its pool's marks, so that the others can be listed cheaply. */
export const markedLabel = "kubeadm-aws/marked";

/** On a Node that a roll has cordoned, and so may uncordon. */
export const leavingAnnotation = "kubeadm-aws/leaving";

/** On a Node whose machine holds the only copy of a volume. */
export const localDataAnnotation = "kubeadm-aws/local-data";

export const isLeaving = (node?: KubeNode): boolean => node?.metadata.annotations?.[leavingAnnotation] !== undefined;

export const holdsLocalData = (node?: KubeNode): boolean =>
  node?.metadata.annotations?.[localDataAnnotation] !== undefined;

const isMarked = (node: KubeNode): boolean => node.metadata.labels?.[markedLabel] !== undefined;

export const takesPods = (node?: KubeNode): boolean =>
  node !== undefined && isMarked(node) && whyUnusable(node) === undefined;

type Marks = Pick<PoolSettings, "labels" | "taints" | "former">;

/** One patch, so that no pod can land between the end of the startup taint and the start of the pool's own. */
export function marksPatch(node: KubeNode, group: string, pool: Marks): object | undefined {
  const { labels: present = {}, annotations, resourceVersion } = node.metadata;
  const labels = {
    ...Object.fromEntries((pool.former?.labels ?? []).filter((key) => key in present).map((key) => [key, null])),
    ...{ ...pool.labels, [markedLabel]: "true" },
  };
  const before = node.spec.taints ?? [];
  const ours = [...(pool.former?.taints ?? []), ...[...pool.taints, startupTaint].map(taintId)];
  const due = pool.taints.filter(
    (taint) => !isStartupTaint(taint) || !isMarked(node) || before.map(taintId).includes(taintId(taint)),
  );
  const taints = [...before.filter((taint) => !ours.includes(taintId(taint))), ...due];
  const hasLabels = Object.entries(labels).every(([key, value]) => present[key] === value);
  if (hasLabels && annotations?.[groupAnnotation] === group && taintsText(taints) === taintsText(before))
    return undefined;
  return { metadata: { resourceVersion, labels, annotations: { [groupAnnotation]: group } }, spec: { taints } };
}

/** What the pool had before, and the Nodes must therefore lose. No Node is asked, since its kubelet could lie. */
export function formerMarks(before?: Marks): Marks["former"] {
  const labels = [...Object.keys(before?.labels ?? {}), ...(before?.former?.labels ?? [])];
  const taints = [...(before?.taints ?? []).map(taintId), ...(before?.former?.taints ?? [])];
  return { labels: [...new Set(labels)], taints: [...new Set(taints)] };
}

/** A Node whose machine is in none of the groups keeps its startup taint. Gives the Nodes whose patch was refused. */
export async function markNodes(
  api: Kubernetes,
  pools: Map<string, PoolSettings>,
  instances: Instance[],
  nodes: Map<string, KubeNode>,
): Promise<string[]> {
  const refused: string[] = [];
  for (const { name, group, pool } of instances) {
    const [node, settings] = [nodes.get(name), pools.get(pool)];
    const patch = node && settings && marksPatch(node, group, settings);
    if (patch && (await api.request("PATCH", nodePath(name), patch)).status >= 300) refused.push(name);
  }
  return refused;
}
