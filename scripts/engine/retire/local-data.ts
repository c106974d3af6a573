// What would be lost for good with a machine: volumes on its disk, and pods that nothing would make again.
import { matches, type Requirement } from "../../../components/model/selectors";
import type { Metadata } from "../../remote/kubernetes";
import type { KubeNode } from "../cluster/node-status";
import { claimsOf, hasController, mustMove, type Pod } from "../cluster/pods";

export interface Volume {
  metadata: Metadata;
  spec: {
    local?: object;
    hostPath?: object;
    claimRef?: { namespace: string; name: string };
    nodeAffinity?: {
      required: { nodeSelectorTerms: { matchExpressions?: Requirement[]; matchFields?: Requirement[] }[] };
    };
  };
  status: { phase?: string };
}

function admits({ spec }: Volume, { metadata }: KubeNode): boolean {
  const labels = new Map(Object.entries(metadata.labels ?? {}));
  return (spec.nodeAffinity?.required.nodeSelectorTerms ?? []).some(
    ({ matchExpressions = [], matchFields = [] }) =>
      matches(matchExpressions, labels) && matches(matchFields, new Map([["metadata.name", metadata.name]])),
  );
}

/** Such a volume, as one of EBS is, outlives every Node of its zone. */
function isZonal({ spec }: Volume): boolean {
  return (spec.nodeAffinity?.required.nodeSelectorTerms ?? []).every(
    ({ matchExpressions = [], matchFields = [] }) =>
      matchFields.length === 0 && matchExpressions.every(({ key }) => /\/(zone|region)$/.test(key)),
  );
}

/** Whether the volume is on some machine's own disk. */
export const isTiedToNodes = (volume: Volume): boolean =>
  Boolean(volume.spec.local ?? volume.spec.hostPath) || !isZonal(volume);

/** A deleted Node says nothing about its machine, whose volumes still name it. */
export function nodeNamed(name: string): KubeNode {
  return { metadata: { name, labels: { "kubernetes.io/hostname": name } }, spec: {}, status: {} };
}

/** `pods` are the Node's own, and `staying` the Nodes that are not leaving. */
export function localData(node: KubeNode, pods: Pod[], volumes: Volume[], staying: KubeNode[]): string[] {
  const claimOf = ({ spec }: Volume): string => `${spec.claimRef?.namespace}/${spec.claimRef?.name}`;
  const isHere = (volume: Volume): boolean => {
    const { local, hostPath, nodeAffinity } = volume.spec;
    if (!nodeAffinity) return hostPath !== undefined && pods.flatMap(claimsOf).includes(claimOf(volume));
    if (!admits(volume, node)) return false;
    // A driver for local disks says so only by the Nodes that it admits.
    return Boolean(local ?? hostPath) || !(isZonal(volume) || staying.some((other) => admits(volume, other)));
  };
  return [
    ...volumes
      .filter((volume) => volume.status.phase === "Bound" && isHere(volume))
      .map((volume) => `the claim ${claimOf(volume)} has its volume, ${volume.metadata.name}, on this machine`),
    ...pods
      .filter((pod) => mustMove(pod) && !hasController(pod) && !pod.metadata.deletionTimestamp)
      .map(({ metadata }) => `the pod ${metadata.namespace}/${metadata.name} has no controller to make it again`),
  ];
}
