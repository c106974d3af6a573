// Keeps a CoreDNS pod answering while Nodes come and go.
import { matches, selector } from "../../../components/fit/input/selectors";
import { controlPlaneRole } from "../../../components/model/machines";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";
import { retry } from "../../remote/retry";
import { isDead, type KubeNode, listNodes, whyUnusable } from "./nodes";
import { evict, type Pod } from "./pods";

const budgets = "/apis/policy/v1/namespaces/kube-system/poddisruptionbudgets";
const budgetName = "kubeadm-aws-coredns";
const matchLabels = { "k8s-app": "kube-dns" };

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
export async function putDnsBudget(api: Kubernetes): Promise<void> {
  const labels = new Map(Object.entries(matchLabels));
  const all = await api.list<{ metadata: Metadata; spec: { selector?: object } }>(budgets);
  if (
    all.some(({ metadata, spec }) => metadata.name !== budgetName && matches(selector.parse(spec.selector), labels))
  ) {
    return api.delete(`${budgets}/${budgetName}`);
  }
  const spec = { selector: { matchLabels }, maxUnavailable: 1, unhealthyPodEvictionPolicy: "AlwaysAllow" };
  await api.put(budgets, budgetName, { spec });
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
