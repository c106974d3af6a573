// Keeps a CoreDNS pod answering while Nodes come and go.
import { selector } from "../../../components/fit/input/selectors";
import { dnsLabels as matchLabels } from "../../../components/model/kubeadm/coredns";
import { controlPlaneRole } from "../../../components/model/machines";
import { matches } from "../../../components/model/selectors";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";
import type { Reader } from "../../remote/replies";
import { retry } from "../../remote/retry";
import { isDead, type KubeNode, listNodes, whyUnusable } from "./node-status";
import { evict, type Pod } from "./pods";

export const dnsBudget = {
  collection: "/apis/policy/v1/namespaces/kube-system/poddisruptionbudgets",
  name: "kubeadm-aws-coredns",
  fields: { spec: { selector: { matchLabels }, maxUnavailable: 1, unhealthyPodEvictionPolicy: "AlwaysAllow" } },
};

export function isDnsPod({ metadata }: Pod): boolean {
  return metadata.namespace === "kube-system" && metadata.labels?.["k8s-app"] === matchLabels["k8s-app"];
}

export function listDnsPods(api: Kubernetes): Promise<Pod[]> {
  return api.list<Pod>(`${systemPath}/pods`, { labelSelector: "k8s-app=kube-dns" });
}

export function canRunDns(node: KubeNode): boolean {
  const barred = node.spec.taints?.some(
    ({ key, effect }) => effect !== "PreferNoSchedule" && key !== controlPlaneRole && key !== "CriticalAddonsOnly",
  );
  return !barred && !node.spec.unschedulable && !whyUnusable(node);
}

/** kubeadm gives CoreDNS none. Ours makes way for a user's, because a pod with two budgets can never be evicted. */
export async function needsDnsBudget(read: Reader): Promise<boolean> {
  const labels = new Map(Object.entries(matchLabels));
  const all = await read<{ items: { metadata: Metadata; spec: { selector?: object } }[] }>(dnsBudget.collection);
  const others = all?.items.filter(({ metadata }) => metadata.name !== dnsBudget.name) ?? [];
  return !others.some(({ spec }) => matches(selector.parse(spec.selector), labels));
}

export async function putDnsBudget(api: Kubernetes): Promise<void> {
  const { collection, name, fields } = dnsBudget;
  await ((await needsDnsBudget(api.read)) ? api.put(collection, name, fields) : api.delete(`${collection}/${name}`));
}

/** Kubernetes replaces a dead Node's pod only after five minutes, and until then it uses up the budget. */
export async function replaceDeadDns(api: Kubernetes, nodes: Map<string, KubeNode>): Promise<void> {
  for (const pod of await listDnsPods(api)) {
    if (pod.spec.nodeName && isDead(nodes.get(pod.spec.nodeName))) await evict(api, pod);
  }
}

/** Both CoreDNS pods start on the first Node to be Ready, whose death would then stop all name resolution. */
export async function spreadDns(api: Kubernetes): Promise<void> {
  const pods = await listDnsPods(api);
  const [first, second] = pods;
  const together = first?.spec.nodeName && pods.every((pod) => pod.spec.nodeName === first.spec.nodeName);
  if (!together || !second || (await listNodes(api)).size === 1) return;
  // The budget refuses while the first is still starting.
  await retry(api.clock, 20, async () => {
    if (await evict(api, second)) throw new Error();
  }).catch(() => undefined);
}
