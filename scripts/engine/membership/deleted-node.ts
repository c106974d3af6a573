import { controlPlaneRole } from "../../../components/model/machines";
import type { WantedNode } from "../../../components/model/step-inputs";
import { say } from "../../remote/log";
import { flannelAddress } from "../cluster/flannel";
import { alignNode, awaitRegistration, nodePath } from "../cluster/nodes";
import { podPath, podsOn } from "../cluster/pods";
import { type ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { transitions } from "../transitions";

/** kubeadm sets these once, and a kubelet may not. */
const kubeadmLabels = { [controlPlaneRole]: "", "node.kubernetes.io/exclude-from-external-load-balancers": "" };

/** A worker whose Node was deleted is wiped and joins again. A control plane holds etcd's data, so it only registers. */
export async function restoreNode(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  const { api } = cluster;
  const entry = ledger.get(node.name);
  if (entry.state === "joining" || (!entry.registering && (await api.get(nodePath(node.name))))) return;
  say(`${node.name}: registering its deleted Node again`);
  await ledger.record(node.name, transitions.registrationStarted());
  await cluster.on(node, sshSeconds.running, (shell) => shell.run("register", {}));
  await awaitRegistration(api, node.name);
  await alignNode(api, ledger, node);
  await api.patch(nodePath(node.name), { metadata: { labels: kubeadmLabels } });
  await api.patch(nodePath(node.name), flannelAddress(node));
  // They have addresses in the old range, and flanneld reads the new one only when it starts.
  for (const pod of await podsOn(api, node.name)) {
    if (!pod.metadata.ownerReferences?.some(({ kind }) => kind === "Node")) await api.delete(podPath(pod));
  }
  await ledger.record(node.name, transitions.registered());
}
