// A kubelet that restarts with less room ends the pods that no longer fit. So it reserves only what they leave.
import { quantity } from "../../../components/fit/input/fields";
import { podSpec } from "../../../components/fit/input/pod";
import { mebibyte, podRequests } from "../../../components/fit/input/requests";
import { evictionMargin, type Reserved } from "../../../components/model/kubeadm/reserved";
import { generationSetting } from "../../../components/model/machine-names";
import type { KubeletSettings, WantedNode } from "../../../components/model/step-inputs";
import { Kubernetes } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { type KubeNode, nodePath } from "../cluster/node-status";
import { hasEnded, type Pod, podsOn } from "../cluster/pods";
import type { ClusterConnection } from "../connection";

interface Summary {
  node?: { systemContainers?: { name: string; memory?: { workingSetBytes?: number } }[] };
}

/** Pods that use more than they request must not be at the limit at once. */
const usageHeadroom = 1.1;

/** Short, since a kubelet that does not answer is a reason to give it other settings. */
const statsSeconds = 20;

const mibOf = (amount: string | undefined): number => quantity.parse(amount ?? 0) / 1000 / mebibyte;

/** As much of the wanted reservation as the node has room for. */
export function affordable(
  wanted: KubeletSettings,
  capacity: Record<string, string>,
  pods: Pod[],
  usedBytes: number,
): Reserved {
  const requests = pods
    .filter((pod) => !hasEnded(pod))
    .flatMap(({ spec }) => podSpec.safeParse(spec).data ?? [])
    .map(podRequests);
  const requested = (resource: "cpu" | "memory"): number => requests.reduce((sum, each) => sum + each[resource], 0);
  const hugePages = Object.keys(capacity).filter((name) => name.startsWith("hugepages-"));
  const memory = hugePages.reduce((left, name) => left - mibOf(capacity[name]), mibOf(capacity.memory));
  const thresholds = wanted.args.filter((word) => word.startsWith("--eviction-hard="));
  const margin = evictionMargin(thresholds, mibOf(capacity.memory));
  const needed = Math.max(requested("memory"), usedBytes * usageHeadroom) / mebibyte;
  const atMost = (want: number, room: number): number => Math.max(0, Math.min(want, Math.floor(room)));
  return {
    cpuMillis: atMost(wanted.cpuMillis, quantity.parse(capacity.cpu ?? 0) - requested("cpu")),
    memoryMib: atMost(wanted.memoryMib, memory - margin - needed),
  };
}

async function memoryInUse({ jumpHost, api, access }: ClusterConnection, name: string): Promise<number | undefined> {
  const summary = await new Kubernetes(jumpHost, api.addresses, access.admin, undefined, statsSeconds)
    .get<Summary>(`${nodePath(name)}/proxy/stats/summary?only_cpu_and_memory=true`)
    .catch(() => undefined);
  return summary?.node?.systemContainers?.find((part) => part.name === "pods")?.memory?.workingSetBytes;
}

export async function sparingPods(cluster: ClusterConnection, { name, kubelet }: WantedNode): Promise<KubeletSettings> {
  const { capacity, allocatable } = (await cluster.api.get<KubeNode>(nodePath(name)))?.status ?? {};
  if (!capacity) return kubelet;
  // If the kubelet does not say, its pods may be using all that they have now.
  const used = (await memoryInUse(cluster, name)) ?? (mibOf(allocatable?.memory) * mebibyte) / usageHeadroom;
  const room = affordable(kubelet, capacity, await podsOn(cluster.api, name), used);
  if (room.cpuMillis < kubelet.cpuMillis || room.memoryMib < kubelet.memoryMib) {
    const amount = ({ cpuMillis, memoryMib }: Reserved): string => `${cpuMillis}m of CPU and ${memoryMib} MiB`;
    const fix = `For the rest, raise ${generationSetting(name)}, or move pods away and raise converge.`;
    say(`${name}: reserving only ${amount(room)}, not ${amount(kubelet)}, so that no pod is evicted. ${fix}`);
  }
  return { ...kubelet, ...room };
}
