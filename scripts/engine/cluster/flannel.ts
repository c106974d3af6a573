// Tells flannel which address carries a node's tunnel. Left alone, it takes the interface with the default route.
import { enforcerName } from "../../../components/model/network-policy";
import type { WantedNode } from "../../../components/model/step-inputs";
import { reason } from "../../remote/errors";
import { type Kubernetes, systemPath } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { type KubeNode, nodePath } from "./node-status";
import { deletePods } from "./pods";

const prefix = "flannel.alpha.coreos.com";

/** A patch of the Node. */
export function flannelAddress({ advertiseIp, privateIp }: WantedNode): object {
  return {
    metadata: { annotations: { [`${prefix}/node-public-ip`]: advertiseIp === privateIp ? null : advertiseIp } },
  };
}

/** The address that flanneld has told the other nodes, if it has ever started. */
export function tunnelAddress(node: KubeNode | undefined): string | undefined {
  return node?.metadata.annotations?.[`${prefix}/public-ip`];
}

/**
 * flannel and kube-router read the Node only when they start. On an old address, kube-router would find none of the
 * node's pods, and enforce nothing. Says whether flannel had a pod there.
 */
export async function restartPodNetwork(api: Kubernetes, node: WantedNode): Promise<boolean> {
  await deletePods(api, `${systemPath}/pods`, `k8s-app=${enforcerName}`, node);
  return deletePods(api, "/api/v1/namespaces/kube-flannel/pods", "app=flannel", node);
}

export async function pointFlannel(api: Kubernetes, node: WantedNode): Promise<void> {
  const { name, advertiseIp } = node;
  await api.patch(nodePath(name), flannelAddress(node));
  const ran = await restartPodNetwork(api, node);
  await waitFor(api.clock, `${name}: waiting for flannel to use ${advertiseIp}`, 180, async () => {
    const published = tunnelAddress(await api.get<KubeNode>(nodePath(name)));
    // A new cluster has no flannel yet.
    if (published === advertiseIp || (!published && !ran)) return;
    const advice = "Mend or revert the last edit of flannel, and take any --iface out of flannel.values.";
    throw new Error(`${name}: flannel does not use ${advertiseIp}. ${advice}`);
  }).catch((error: unknown) => {
    if (node.role === "worker") throw error;
    // That edit is applied only after the control planes' step, so the network's proof fails in its place.
    say(reason(error));
  });
}
