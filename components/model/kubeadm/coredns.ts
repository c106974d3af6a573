// How many pods CoreDNS has, and where.
import { listSlots } from "../machines";
import { atMin } from "../scaling";
import type { Spec } from "../settings";

export const dnsLabels = { "k8s-app": "kube-dns" };

/** As in Kubernetes' own example of the cluster-proportional autoscaler. */
const nodesPerPod = 16;

export function dnsReplicas(spec: Spec): number {
  return Math.max(2, Math.ceil(atMin(listSlots(spec)).length / nodesPerPod));
}

/** Part of its Deployment's spec. Only a preference, or a cluster with one node or zone left would lose a pod. */
export const dnsSpread = {
  template: {
    spec: {
      topologySpreadConstraints: ["kubernetes.io/hostname", "topology.kubernetes.io/zone"].map((topologyKey) => ({
        topologyKey,
        maxSkew: 1,
        whenUnsatisfiable: "ScheduleAnyway",
        labelSelector: { matchLabels: dnsLabels },
        // The pods that a rollout is about to end do not count.
        matchLabelKeys: ["pod-template-hash"],
      })),
    },
  },
};
