// How the machines of scaling pools are known in Kubernetes and in AWS. All of it is part of the stored format.
import { createHash } from "node:crypto";

/** Set by the kubelet. Such a Node has no slot, and is not in the ledger. */
export const poolLabel = "kubeadm-aws/pool";

/** The Node's Auto Scaling group. The controller sets it together with the pool's labels and taints. */
export const groupAnnotation = "kubeadm-aws/group";

/** Where SSH reaches a machine that has a public address. */
export const publicIpAnnotation = "kubeadm-aws/public-ip";

/** Keeps pods away until then. By its prefix, the autoscaler knows that the Node is still starting. */
export const startupTaint = {
  key: "startup-taint.cluster-autoscaler.kubernetes.io/kubeadm-aws",
  effect: "NoSchedule",
} as const;

export const poolTag = "kubeadm-aws:pool";

/** The lifecycle hook that holds a terminating machine while it is drained. */
export const drainHook = "kubeadm-aws-drain";

/** A tag key that only one cluster's groups and their machines have. The termination handler compares no values. */
export function scalingTag(clusterId: string): string {
  return `kubeadm-aws:scaling-${createHash("sha256").update(clusterId).digest("hex").slice(0, 16)}`;
}

/** With the word in between, a pool named `web-1` cannot pass for a slot. */
export const scalingNodeName = (pool: string, instanceId: string): string => `${pool}-auto-${instanceId}`;

export function parseScalingName(name: string): { pool: string; instanceId: string } | undefined {
  const [, pool, instanceId] = /^([a-z][-a-z0-9]*)-auto-(i-[0-9a-f]+)$/.exec(name) ?? [];
  return pool && instanceId ? { pool, instanceId } : undefined;
}
