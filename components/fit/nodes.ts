// The Nodes that the planned machines will become, and which pods they admit.
import type { Taint } from "../model/fields";
import { evictionMargin, kubeletArgument, maxPodsOf, reservedFor } from "../model/kubeadm/reserved";
import type { MachineSpec } from "../model/machines";
import { poolLabel } from "../model/scaling-names";
import { type Labels, matches } from "../model/selectors";
import { covers } from "../model/tolerations";
import type { PodSpec } from "./input/pod";
import { type Amounts, gpu, mebibyte } from "./input/requests";
import { equalTo } from "./input/selectors";

export type SizeOf = (
  instanceType: string,
) => { cpus: number; memoryMib: number; gpus?: number; architecture: "amd64" | "arm64" } | undefined;

export interface PlannedNode {
  machine: MachineSpec;
  labels: Labels;
  /** What is allocatable lies between these: the kernel's and the file system's shares are known only after boot. */
  least: Amounts;
  most: Amounts;
}

export const hostLabel = "kubernetes.io/hostname";
export const zoneLabel = "topology.kubernetes.io/zone";
export const architectureLabels = ["kubernetes.io/arch", "beta.kubernetes.io/arch"];

// By the kubelet's default threshold of eviction.
const usableDisk = 0.9;

// A node's /24, less its first and last address and the bridge's.
const podAddresses = 253;

export const kernelPercent = 8;

export function planNode(machine: MachineSpec, sizeOf: SizeOf): PlannedNode {
  const size = sizeOf(machine.instanceType);
  const reserved = reservedFor(machine, size ?? { cpus: 0, memoryMib: 0 });
  const kept = reserved.memoryMib + evictionMargin(kubeletArgument(machine, "eviction-hard"), size?.memoryMib ?? 0);
  // With no size nothing is short, and the other rules can still be judged.
  const allocatable = (memoryShare: number, diskShare: number): Amounts => ({
    cpu: size ? size.cpus * 1000 - reserved.cpuMillis : Infinity,
    memory: size ? Math.floor(size.memoryMib * memoryShare - kept) * mebibyte : Infinity,
    "ephemeral-storage": Math.floor(machine.diskGb * 1024 * usableDisk * diskShare) * mebibyte,
    pods: Math.min(maxPodsOf(machine), podAddresses),
    [gpu]: size ? (size.gpus ?? 0) : Infinity,
  });
  const labels = new Map([
    [hostLabel, machine.slot],
    [zoneLabel, machine.zone],
    ["topology.kubernetes.io/region", /^.*?\d+/.exec(machine.zone)?.[0] ?? machine.zone],
    ["node.kubernetes.io/instance-type", machine.instanceType],
    machine.scaling ? [poolLabel, machine.pool] : ["kubeadm-aws/slot", machine.slot],
    ["kubernetes.io/os", "linux"],
    ["beta.kubernetes.io/os", "linux"],
    ...architectureLabels.flatMap((key): [string, string][] => (size ? [[key, size.architecture]] : [])),
    ...Object.entries(machine.labels),
  ]);
  return { machine, labels, least: allocatable(1 - kernelPercent / 100, 0.9), most: allocatable(1, 1) };
}

export function planNodes(machines: MachineSpec[], sizeOf: SizeOf): PlannedNode[] {
  return machines.map((machine) => planNode(machine, sizeOf));
}

export function matchesNode({ nodeSelector, affinity }: PodSpec, { labels }: PlannedNode): boolean {
  const terms = affinity.nodeAffinity;
  return (
    matches(equalTo(nodeSelector), labels) &&
    (!terms || terms.some(({ matchExpressions }) => matchExpressions.length > 0 && matches(matchExpressions, labels)))
  );
}

export function tolerates({ tolerations }: PodSpec, taint: Taint): boolean {
  return tolerations.some((toleration) => covers(toleration, taint));
}

export function untoleratedTaint(pod: PodSpec, { machine }: PlannedNode): Taint | undefined {
  return machine.taints.find((taint) => taint.effect !== "PreferNoSchedule" && !tolerates(pod, taint));
}

/** The node labels whose values the pod's selector and node affinity look at. */
export function selectedKeys({ nodeSelector, affinity }: PodSpec): string[] {
  const expressions = (affinity.nodeAffinity ?? []).flatMap(({ matchExpressions }) => matchExpressions);
  return [...nodeSelector.keys(), ...expressions.map(({ key }) => key)];
}

export function topologyKeys({ affinity, topologySpreadConstraints }: PodSpec): string[] {
  return [...affinity.podAffinity, ...affinity.podAntiAffinity, ...topologySpreadConstraints].map(
    ({ topologyKey }) => topologyKey,
  );
}
