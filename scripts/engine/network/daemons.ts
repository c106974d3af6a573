// flannel and kube-proxy. Helm cannot wait for a DaemonSet, since a dead Node's pod never becomes ready.
import type { Kubernetes, Metadata } from "../../remote/kubernetes";
import { waitFor } from "../../remote/retry";
import { tunnelAddress } from "../cluster/flannel";
import { internalIp, type KubeNode } from "../cluster/nodes";
import { faultOf, isReadyPod, type Pod, podPath } from "../cluster/pods";
import { broken, type BrokenLink } from "./links";

export const daemons = [
  { name: "flannel", namespace: "kube-flannel", labelSelector: "app=flannel" },
  { name: "kube-proxy", namespace: "kube-system", labelSelector: "k8s-app=kube-proxy" },
];

type Daemon = (typeof daemons)[number];

interface DaemonSet {
  metadata: Metadata & { generation: number };
  status: {
    observedGeneration?: number;
    numberUnavailable?: number;
    desiredNumberScheduled?: number;
    updatedNumberScheduled?: number;
  };
}

interface Rollout {
  trouble?: BrokenLink;
  /** The pods that still have an older template. */
  outdated: Pod[];
  /** An unavailable pod, such as a dead Node's, keeps Kubernetes from replacing any other. */
  blocked: boolean;
}

const revisionLabel = "controller-revision-hash";

/** As it stands on these Nodes. */
async function rolloutOf(api: Kubernetes, daemon: Daemon, live: KubeNode[]): Promise<Rollout> {
  const nodes = live.map(({ metadata }) => metadata.name);
  const { name, namespace, labelSelector } = daemon;
  const apps = `/apis/apps/v1/namespaces/${namespace}`;
  const [set] = await api.list<DaemonSet>(`${apps}/daemonsets`, { labelSelector });
  const [revisions, all] = await Promise.all([
    api.list<{ metadata: Metadata; revision: number }>(`${apps}/controllerrevisions`, { labelSelector }),
    api.list<Pod>(`/api/v1/namespaces/${namespace}/pods`, { labelSelector }),
  ]);
  const newest = revisions.toSorted((a, b) => b.revision - a.revision)[0]?.metadata.labels?.[revisionLabel];
  const pods = new Map(
    all.filter(({ metadata }) => !metadata.deletionTimestamp).map((pod) => [pod.spec.nodeName, pod]),
  );
  const whyNot = (pod: Pod | undefined): string | undefined => {
    if (!set) return "its DaemonSet is gone";
    if (set.status.observedGeneration !== set.metadata.generation) return "its DaemonSet's change is not taken up";
    if (!pod) return "it has no pod there";
    return isReadyPod(pod) ? undefined : (faultOf(pod) ?? "its pod is not ready");
  };
  const troubles = nodes.flatMap((node) => {
    const why = whyNot(pods.get(node));
    return why ? broken.daemon(name, node, why) : [];
  });
  // Kubernetes' own two signs. The hash alone would not do, since an upgrade can change it for the same template.
  const generation = set?.metadata.annotations?.["deprecated.daemonset.template.generation"];
  const isCurrent = ({ metadata: { labels = {} } }: Pod): boolean =>
    labels[revisionLabel] === newest || (generation !== undefined && labels["pod-template-generation"] === generation);
  const done = (set?.status.updatedNumberScheduled ?? 0) >= (set?.status.desiredNumberScheduled ?? Infinity);
  return {
    trouble: troubles[0],
    outdated: done ? [] : nodes.flatMap((node) => pods.get(node) ?? []).filter((pod) => !isCurrent(pod)),
    blocked: (set?.status.numberUnavailable ?? 0) > 0,
  };
}

/** Throws unless both run on each of the Nodes, and flannel's tunnels end at the Nodes' own addresses. */
export async function checkDaemons(api: Kubernetes, nodes: KubeNode[]): Promise<void> {
  for (const daemon of daemons) {
    const { trouble } = await rolloutOf(api, daemon, nodes);
    if (trouble) throw trouble;
  }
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
    const { trouble, outdated, blocked } = await rolloutOf(api, daemon, await liveNodes());
    const [next] = outdated;
    if (next && outdated.length < before) return outdated.length;
    if (trouble) throw trouble;
    if (!next) return 0;
    if (blocked) await api.delete(podPath(next));
    throw broken.daemon(daemon.name, next.spec.nodeName ?? "", "its pod keeps the old template");
  };
  for (let left = Infinity; left > 0;) {
    left = await waitFor(api.clock, `waiting for ${daemon.name} on each node`, seconds, () => advance(left));
  }
}
