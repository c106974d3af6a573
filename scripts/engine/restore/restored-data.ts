// Makes what a snapshot says about machines and addresses true of the stack that has restored it.
import { apiUrl } from "../../../components/model/kubeadm/kubeconfig";
import type { BootstrapInput, WantedNode } from "../../../components/model/step-inputs";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { flannelAddress, restartPodNetwork, tunnelAddress } from "../cluster/flannel";
import { type KubeNode, nodePath } from "../cluster/node-status";
import { versionOf } from "../cluster/nodes";
import { withdrawPods } from "../cluster/pods";
import type { ClusterConnection } from "../connection";
import type { Ledger } from "../ledger";
import type { Entry } from "../ledger-entry";
import { repairLedger } from "../ledger-repair";
import { hasOtherPodRange } from "../machines/deleted-node";
import { transitions } from "../transitions";

export async function adaptRestoredData(cluster: ClusterConnection, first: WantedNode, entry: Entry): Promise<void> {
  const { api, access } = cluster;
  await pointKubeProxy(api, access.hosts.internal);
  const ledger = await repairLedger(cluster, []);
  // The others were wiped or are gone. Workers stay: those that are not wanted are retired as usual.
  for (const [name] of ledger.ofRole("control-plane").filter(([name]) => name !== first.name)) {
    await api.delete(nodePath(name));
    await withdrawPods(api, name);
    await ledger.remove(name);
  }
  await ledger.record(
    ledger.ofRole("worker").map(([name]) => name),
    transitions.restored(),
  );
  const { labels = [], taints = [], cordoned } = ledger.entries.get(first.name) ?? {};
  await ledger.add(first.name, { ...entry, labels, taints, cordoned });
  await waitFor(api.clock, `${first.name}: waiting for its Node`, 300, async () => {
    if (versionOf(await api.get<KubeNode>(nodePath(first.name))) === first.kubernetesVersion) return;
    throw new Error(`${first.name}: its kubelet registers no Node. Read its journal.`);
  });
  await api.patch(nodePath(first.name), flannelAddress(first));
  // The cluster may have moved since the snapshot.
  const tunnel = tunnelAddress(await api.get<KubeNode>(nodePath(first.name)));
  if (tunnel && tunnel !== first.advertiseIp) await restartPodNetwork(api, first);
}

/** Deletes the Node of a worker that has joined again since the snapshot, with another pod range. It then joins anew. */
export async function checkRestoredWorker(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  if (await hasOtherPodRange(cluster, node, await cluster.api.get<KubeNode>(nodePath(node.name)))) {
    say(`${node.name}: the snapshot gives it another pod range`);
    await cluster.api.delete(nodePath(node.name));
  }
  await ledger.record(node.name, transitions.podRangeChecked());
}

/** In a new stack, the snapshot names the old load balancer. */
async function pointKubeProxy(api: Kubernetes, host: string): Promise<void> {
  const [path, key] = [`${systemPath}/configmaps/kube-proxy`, "kubeconfig.conf"];
  const kubeconfig = (await api.get<{ data?: Record<string, string> }>(path))?.data?.[key];
  if (kubeconfig) await api.patch(path, { data: { [key]: kubeconfig.replace(/(?<=server: )\S+/, apiUrl(host)) } });
}

/** Helm will not install over a release. Without its history, an install takes over the release's objects as they run. */
export async function forgetReleases(api: Kubernetes, releases: BootstrapInput["releases"]): Promise<void> {
  for (const { name, namespace } of releases) {
    const secrets = `/api/v1/namespaces/${namespace}/secrets`;
    const history = await api.list<{ metadata: Metadata }>(secrets, { labelSelector: `owner=helm,name=${name}` });
    for (const { metadata } of history) await api.delete(`${secrets}/${metadata.name}`);
  }
}
