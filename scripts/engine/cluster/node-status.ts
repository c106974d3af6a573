// What a Node object says.
import type { Taint } from "../../../components/model/fields";
import type { Kubernetes, Metadata } from "../../remote/kubernetes";

interface Condition {
  status: string;
  message?: string;
  lastTransitionTime?: string;
}

export interface KubeNode {
  metadata: Metadata;
  spec: { podCIDR?: string; unschedulable?: boolean; taints?: Taint[] };
  status: {
    capacity?: Record<string, string>;
    allocatable?: Record<string, string>;
    nodeInfo?: { kubeletVersion: string };
    addresses?: { type: string; address: string }[];
    conditions?: ({ type: string } & Condition)[];
    volumesAttached?: { name: string }[];
    volumesInUse?: string[];
  };
}

/** A Node's login user and host key, for when it has left the stack file and the ledger is lost. */
export const sshAnnotation = "kubeadm-aws/ssh";

export function nodePath(name: string): string {
  return `/api/v1/nodes/${name}`;
}

export async function listNodes(api: Kubernetes, query = {}): Promise<Map<string, KubeNode>> {
  return new Map((await api.list<KubeNode>("/api/v1/nodes", query)).map((node) => [node.metadata.name, node]));
}

/** "True", "False", or "Unknown" once the kubelet has been silent for most of a minute. */
export function readiness(node: KubeNode | undefined): Condition {
  return node?.status.conditions?.find(({ type }) => type === "Ready") ?? { status: "Unknown", message: "no Node" };
}

export function isDead(node: KubeNode | undefined): boolean {
  return readiness(node).status === "Unknown";
}

export const noNode = "no Node";

/** Tells one outage of a machine from the next. Undefined while its kubelet reports. */
export function outageOf(node: KubeNode | undefined): string | undefined {
  if (!node) return noNode;
  return isDead(node) ? (readiness(node).lastTransitionTime ?? "") : undefined;
}

/** Whether flanneld has ever started there. */
export function hasPodNetwork(node: KubeNode | undefined): boolean {
  return node?.status.conditions?.find(({ type }) => type === "NetworkUnavailable")?.status === "False";
}

export function internalIp({ status }: KubeNode): string | undefined {
  return status.addresses?.find(({ type }) => type === "InternalIP")?.address;
}

/** Why a Node cannot take pods yet, if so. It turns Ready once flannel's files are there, before flanneld has started. */
export function whyUnusable(node: KubeNode | undefined): string | undefined {
  const { status, message } = readiness(node);
  if (status !== "True") return message ?? "not Ready";
  return hasPodNetwork(node) ? undefined : "no pod network: flanneld has not set NetworkUnavailable to False";
}

export const taintId = ({ key, effect }: Taint): string => `${key}:${effect}`;

/** An agent on the node takes such a taint off once it is ready, and nothing would take it off a second time. */
export const isStartupTaint = ({ key }: Taint): boolean =>
  /\/(agent-)?not-ready$|^startup-taint\.cluster-autoscaler\.kubernetes\.io\//.test(key);

export const taintsText = (list: Taint[]): string =>
  String(list.map((taint) => `${taintId(taint)}=${taint.value ?? ""}`).sort());
