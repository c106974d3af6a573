import { complaint } from "../remote/https";
import type { Kubernetes, Metadata } from "../remote/kubernetes";
import { say } from "../remote/log";
import { pause, Refusal } from "../remote/retry";
import { type KubeNode, nodePath, readiness } from "./nodes";

export interface Pod {
  metadata: Metadata;
  spec: { nodeName?: string };
  status: { phase?: string };
}

/** A kubelet that says for this long that it is not ready will not be stopping any pods. */
const sickMs = 60_000;

function mustMove({ metadata, status }: Pod): boolean {
  const tiedToNode = metadata.ownerReferences?.some(({ kind }) => kind === "DaemonSet" || kind === "Node");
  return !tiedToNode && status.phase !== "Succeeded" && status.phase !== "Failed";
}

/** Asks for one pod to go. Returns why it has not gone yet. */
export async function evict(api: Kubernetes, { metadata }: Pod): Promise<string> {
  const { name, namespace } = metadata;
  const stopping = `${namespace}/${name} is still stopping`;
  if (metadata.deletionTimestamp) return stopping;
  const eviction = { apiVersion: "policy/v1", kind: "Eviction", metadata: { name, namespace } };
  const reply = await api.request("POST", `/api/v1/namespaces/${namespace}/pods/${name}/eviction`, eviction);
  if (reply.status < 300 || reply.status === 404) return stopping;
  const { details } = Object(reply.body) as { details?: { causes?: { message: string }[] } };
  return `${namespace}/${name}: ${details?.causes?.[0]?.message ?? complaint(reply)}`;
}

/** Moves the pods off a cordoned Node, within their budgets. A dead Node has none worth waiting for. */
export async function drain(api: Kubernetes, name: string, seconds: number, advice: string): Promise<void> {
  const start = Date.now();
  let lastReady = start;
  let said = "";
  for (;;) {
    const { status } = readiness(await api.get<KubeNode>(nodePath(name)));
    if (status === "True") lastReady = Date.now();
    if (status === "Unknown" || Date.now() - lastReady > sickMs) return say(`${name}: not running, so not drained`);

    const pods = (await api.list<Pod>("/api/v1/pods", { fieldSelector: `spec.nodeName=${name}` })).filter(mustMove);
    if (pods.length === 0) return;
    const obstacles: string[] = [];
    for (const pod of pods) obstacles.push(await evict(api, pod));
    if (Date.now() - start > seconds * 1000) {
      throw new Refusal(
        [`${name} was not drained in ${seconds} s, so no machine is deleted. ${advice}`, ...obstacles].join("\n  "),
      );
    }
    const progress = `${name}: draining, ${pods.length} left; ${obstacles[0]}`;
    if (progress !== said) say((said = progress));
    await pause(2);
  }
}
