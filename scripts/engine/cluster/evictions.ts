// The pods that a new NoExecute taint would evict.
import type { Taint } from "../../../components/model/fields";
import { poolOfNode } from "../../../components/model/machine-names";
import { covers } from "../../../components/model/tolerations";
import type { Reader } from "../../remote/replies";
import type { ClusterState } from "../observe";
import { hasEnded, type Pod } from "./pods";

/** Kubernetes goes by the first toleration that matches. One with a time limit only delays the eviction. */
function evicts(taint: Taint, { spec }: Pod): boolean {
  const toleration = spec.tolerations?.find((each) => covers(each, taint));
  return !toleration || toleration.tolerationSeconds !== undefined;
}

/** `wanted` has the NoExecute taints by pool. */
export async function evictedPods(
  read: Reader,
  { nodes }: ClusterState,
  wanted: Record<string, Taint[]>,
): Promise<string[]> {
  const ofPool = new Map(Object.entries(wanted));
  const added = new Map(
    [...nodes].map(([name, { spec }]) => {
      const taints = ofPool.get(poolOfNode(name) ?? "") ?? [];
      return [name, taints.filter((taint) => !spec.taints?.some((present) => covers(present, taint)))];
    }),
  );
  if ([...added.values()].flat().length === 0) return [];
  const pods = await read<{ items: Pod[] }>("/api/v1/pods");
  return (pods?.items ?? [])
    .filter((pod) => !hasEnded(pod))
    .filter((pod) => added.get(pod.spec.nodeName ?? "")?.some((taint) => evicts(taint, pod)))
    .map(({ metadata }) => `${metadata.namespace}/${metadata.name}`);
}
