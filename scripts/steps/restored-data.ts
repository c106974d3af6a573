// Makes what a snapshot says about machines and addresses true of the stack that has restored it.
import type { BootstrapInput, WantedNode } from "../../components/kubeadm/step-inputs";
import { apiUrl } from "../../components/kubeadm/kubeconfig";
import { overlap } from "../../components/spec/cidr";
import { type Kubernetes, type Metadata, systemPath } from "../remote/kubernetes";
import { say } from "../remote/log";
import { waitFor } from "../remote/retry";
import { flannelAddress } from "./flannel";
import type { Entry, Ledger } from "./ledger";
import { repairLedger } from "./ledger-repair";
import type { Link } from "./link";
import { type KubeNode, nodePath, versionOf } from "./nodes";
import { withdrawPods } from "./pods";

export async function moveIn(link: Link, founder: WantedNode, entry: Entry): Promise<void> {
  const { api, access } = link;
  await pointKubeProxy(api, access.hosts.internal);
  const ledger = await repairLedger(link, []);
  // The others were wiped or are gone. Workers stay: those that are not wanted are retired as usual.
  for (const [name] of ledger.ofRole("control-plane").filter(([name]) => name !== founder.name)) {
    await api.delete(nodePath(name));
    await withdrawPods(api, name);
    await ledger.remove(name);
  }
  // A kubelet's settings may have changed since the snapshot.
  for (const [name, { kubelet }] of ledger.ofRole("worker")) {
    await ledger.update(name, { restored: true, kubelet: kubelet && "" });
  }
  const { labels = [], taints = [], cordoned } = ledger.entries.get(founder.name) ?? {};
  await ledger.put(founder.name, { ...entry, labels, taints, cordoned });
  await waitFor(`${founder.name}: waiting for its Node`, 300, async () => {
    if (versionOf(await api.get<KubeNode>(nodePath(founder.name))) === founder.kubernetesVersion) return;
    throw new Error(`${founder.name}: its kubelet registers no Node. Read its journal.`);
  });
  await api.patch(nodePath(founder.name), flannelAddress(founder));
}

/** Deletes the Node of a worker that has joined again since the snapshot, with another pod range. It then joins anew. */
export async function checkRestoredWorker(link: Link, ledger: Ledger, node: WantedNode): Promise<void> {
  if (!ledger.entries.get(node.name)?.restored) return;
  const used = await link.on(node, 0, (shell) => shell.run("pod-range"));
  const given = (await link.api.get<KubeNode>(nodePath(node.name)))?.spec.podCIDR;
  if (used && given && !overlap(used, given)) {
    say(`${node.name}: the snapshot gives it another pod range`);
    await link.api.delete(nodePath(node.name));
  }
  await ledger.update(node.name, { restored: undefined });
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
