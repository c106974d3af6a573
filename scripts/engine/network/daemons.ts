// flannel, kube-proxy and kube-router. Helm cannot wait for a DaemonSet, since a dead Node's pod never becomes ready.
import { enforcerName } from "../../../components/model/network-policy";
import type { Kubernetes, Metadata } from "../../remote/kubernetes";
import { waitFor } from "../../remote/retry";
import { tunnelAddress } from "../cluster/flannel";
import { internalIp, type KubeNode } from "../cluster/node-status";
import { faultOf, isReadyPod, type Pod, podPath } from "../cluster/pods";
import { broken } from "./links";

export const daemons = [
  { name: "flannel", namespace: "kube-flannel", labelSelector: "app=flannel" },
  { name: "kube-proxy", namespace: "kube-system", labelSelector: "k8s-app=kube-proxy" },
  // If it is wanted and gone, that is drift.
  { name: "kube-router", namespace: "kube-system", labelSelector: `k8s-app=${enforcerName}`, optional: true },
];

type Daemon = (typeof daemons)[number];

interface DaemonSet {
  metadata: Metadata & { generation: number };
  status: { observedGeneration?: number; numberUnavailable?: number };
}

interface Running {
  set?: DaemonSet;
  /** By the name of their Nodes. */
  pods: Map<string | undefined, Pod>;
}

const appsOf = ({ namespace }: Daemon): string => `/apis/apps/v1/namespaces/${namespace}`;

async function observeDaemon(api: Kubernetes, daemon: Daemon): Promise<Running> {
  const { namespace, labelSelector } = daemon;
  const [set] = await api.list<DaemonSet>(`${appsOf(daemon)}/daemonsets`, { labelSelector });
  const all = !set ? [] : await api.list<Pod>(`/api/v1/namespaces/${namespace}/pods`, { labelSelector });
  const staying = all.filter(({ metadata }) => !metadata.deletionTimestamp);
  return { set, pods: new Map(staying.map((pod) => [pod.spec.nodeName, pod])) };
}

function whyNotOn(node: string, { set, pods }: Running): string | undefined {
  const pod = pods.get(node);
  if (!set) return "its DaemonSet is gone";
  if (set.status.observedGeneration !== set.metadata.generation) return "its DaemonSet's change is not taken up";
  if (!pod) return "it has no pod there";
  return isReadyPod(pod) ? undefined : (faultOf(pod) ?? "its pod is not ready");
}

function checkRunsOn(nodes: KubeNode[], daemon: Daemon, running: Running): void {
  if (daemon.optional && !running.set) return;
  for (const { metadata } of nodes) {
    const why = whyNotOn(metadata.name, running);
    if (why) throw broken.daemon(daemon.name, metadata.name, why);
  }
}

/** By Kubernetes' own two signs. The hash alone would not do, since an upgrade can change it for the same template. */
async function outdatedPods(api: Kubernetes, daemon: Daemon, { set, pods }: Running, on: KubeNode[]): Promise<Pod[]> {
  const { labelSelector } = daemon;
  const path = `${appsOf(daemon)}/controllerrevisions`;
  const revisions = await api.list<{ metadata: Metadata; revision: number }>(path, { labelSelector });
  const [newest] = revisions.toSorted((a, b) => b.revision - a.revision);
  const signs = Object.entries({
    "controller-revision-hash": newest?.metadata.labels?.["controller-revision-hash"],
    "pod-template-generation": set?.metadata.annotations?.["deprecated.daemonset.template.generation"],
  });
  return on
    .flatMap(({ metadata }) => pods.get(metadata.name) ?? [])
    .filter(({ metadata }) => !signs.some(([label, value]) => value && metadata.labels?.[label] === value));
}

/** Throws unless they run on each of the Nodes, and flannel's tunnels end at the Nodes' own addresses. */
export async function checkDaemons(api: Kubernetes, nodes: KubeNode[]): Promise<void> {
  for (const daemon of daemons) checkRunsOn(nodes, daemon, await observeDaemon(api, daemon));
  for (const node of nodes) {
    const [used = "no address", address = ""] = [tunnelAddress(node), internalIp(node)];
    if (used !== address) throw broken.tunnel(node.metadata.name, used, address);
  }
}

/** Until each live Node runs the newest template. `seconds` is the time for one Node. */
export async function finishRollout(
  api: Kubernetes,
  daemon: Daemon,
  liveNodes: () => Promise<KubeNode[]>,
  seconds: number,
): Promise<void> {
  const advance = async (before: number): Promise<number> => {
    const [nodes, running] = [await liveNodes(), await observeDaemon(api, daemon)];
    const outdated = await outdatedPods(api, daemon, running, nodes);
    const [next] = outdated;
    if (next && outdated.length < before) return outdated.length;
    checkRunsOn(nodes, daemon, running);
    if (!next) return 0;
    // An unavailable pod, such as a dead Node's, keeps Kubernetes from replacing any other.
    if (running.set?.status.numberUnavailable) await api.delete(podPath(next));
    throw broken.daemon(daemon.name, next.spec.nodeName ?? "", "its pod keeps the old template");
  };
  for (let left = Infinity; left > 0;) {
    left = await waitFor(api.clock, `waiting for ${daemon.name} on each node`, seconds, () => advance(left));
  }
}
