// A Node that was deleted comes back without what kubeadm and the stack put on it, and with another pod range.
import { overlap } from "../../../components/model/cidr";
import { controlPlaneRole } from "../../../components/model/machines";
import type { WantedNode } from "../../../components/model/step-inputs";
import { say } from "../../remote/log";
import { followAddress } from "../addresses/addresses";
import { flannelAddress, restartPodNetwork, tunnelAddress } from "../cluster/flannel";
import { type KubeNode, nodePath } from "../cluster/node-status";
import { alignNode, awaitRegistration } from "../cluster/nodes";
import { hasController, podPath, podsOn } from "../cluster/pods";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { transitions } from "../transitions";

/** kubeadm sets these once, and a kubelet may not. */
const kubeadmLabels = { [controlPlaneRole]: "", "node.kubernetes.io/exclude-from-external-load-balancers": "" };

/** Whether the machine's pods are outside the range that `seen` gives them. */
export async function hasOtherPodRange(
  cluster: ClusterConnection,
  node: WantedNode,
  seen: KubeNode | undefined,
): Promise<boolean> {
  const used = await cluster.on(node, sshSeconds.running, (shell) => shell.run("pod-range", {}));
  const given = seen?.spec.podCIDR;
  return Boolean(used && given && !overlap(used, given));
}

/** For a control plane whose join is being finished. Its kubelet may have registered a Node that is gone. */
export async function ensureRegistered(cluster: ClusterConnection, node: WantedNode): Promise<void> {
  if (await cluster.api.get(nodePath(node.name))) return;
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("register", {}));
  await awaitRegistration(cluster.api, node.name);
  await restartPodNetwork(cluster.api, node);
}

/** For a control plane with no Node, and for any machine whose kubelet has restarted and registered a new one. */
export async function restoreNode(
  cluster: ClusterConnection,
  ledger: Ledger,
  node: WantedNode,
  seen: KubeNode | undefined,
): Promise<void> {
  const { api } = cluster;
  const { name } = node;
  const entry = ledger.get(name);
  say(`${name}: ${seen ? "setting up its new Node" : "registering its deleted Node again"}`);
  const podsAstray = !seen || entry.podsAstray === true || (await hasOtherPodRange(cluster, node, seen));
  if (podsAstray) {
    await cluster.on(node, sshSeconds.running, async (shell) => {
      await ledger.record(name, transitions.registrationStarted());
      await shell.run("register", {});
    });
    await awaitRegistration(api, name);
  }
  await alignNode(api, ledger, node);
  if (node.role === "control-plane") await api.patch(nodePath(name), { metadata: { labels: kubeadmLabels } });
  // The same edit may move it, which comes later.
  const present = { ...node, advertiseIp: entry.address };
  if (podsAstray) {
    await api.patch(nodePath(name), flannelAddress(present));
    // They have addresses in the old range, and flanneld reads the new one only when it starts.
    for (const pod of (await podsOn(api, name)).filter(hasController)) {
      if (!pod.metadata.ownerReferences?.some(({ kind }) => kind === "Node")) await api.delete(podPath(pod));
    }
  } else if ((tunnelAddress(seen) ?? node.privateIp) !== entry.address) {
    await followAddress(api, present);
  } else if (!tunnelAddress(seen)) {
    // The one that ran under the old Node may still run, with that Node's range.
    await restartPodNetwork(api, node);
  }
  await ledger.record(name, transitions.registered());
}
