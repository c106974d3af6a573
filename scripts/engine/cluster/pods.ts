// Pods, and the ways in which steps end them.
import { randomUUID } from "node:crypto";
import type { WantedNode } from "../../../components/model/step-inputs";
import type { Toleration } from "../../../components/model/tolerations";
import { type Kubernetes, type Metadata, systemPath } from "../../remote/kubernetes";
import { complaint } from "../../remote/replies";

export interface PodSpec {
  nodeName?: string;
  tolerations?: Toleration[];
  serviceAccountName?: string;
  containers?: { image: string; env?: { name: string; value?: string }[] }[];
  volumes?: { persistentVolumeClaim?: { claimName: string } }[];
}

interface ContainerStatus {
  state?: { waiting?: { reason?: string }; terminated?: { reason?: string } };
}

export interface Pod {
  metadata: Metadata;
  spec: PodSpec;
  status: {
    phase?: string;
    reason?: string;
    podIP?: string;
    conditions?: { type: string; status: string }[];
    initContainerStatuses?: ContainerStatus[];
    containerStatuses?: ContainerStatus[];
  };
}

export function isReadyPod({ status }: Pod): boolean {
  return status.conditions?.some(({ type, status: value }) => type === "Ready" && value === "True") ?? false;
}

/** Kubernetes' own word for it, if a container has met a fault. The longer message could quote a secret value. */
export function faultOf({ status }: Pod): string | undefined {
  return [...(status.initContainerStatuses ?? []), ...(status.containerStatuses ?? [])]
    .flatMap(({ state }) => (state?.waiting ?? state?.terminated)?.reason ?? [])
    .find((reason) => !["Completed", "ContainerCreating", "PodInitializing"].includes(reason));
}

export function podPath({ metadata }: Pod): string {
  return `/api/v1/namespaces/${metadata.namespace}/pods/${metadata.name}`;
}

export function podsOn(api: Kubernetes, node: string): Promise<Pod[]> {
  return api.list<Pod>("/api/v1/pods", { fieldSelector: `spec.nodeName=${node}` });
}

export function hasEnded({ status }: Pod): boolean {
  return status.phase === "Succeeded" || status.phase === "Failed";
}

export function mustMove(pod: Pod): boolean {
  const tiedToNode = pod.metadata.ownerReferences?.some(({ kind }) => kind === "DaemonSet" || kind === "Node");
  return !tiedToNode && !hasEnded(pod);
}

export function hasController({ metadata }: Pod): boolean {
  return metadata.ownerReferences?.some(({ controller }) => controller) ?? false;
}

/** As NAMESPACE/NAME. Not those that end with the pod. */
export function claimsOf({ metadata, spec: { volumes = [] } }: Pod): string[] {
  return volumes.flatMap(({ persistentVolumeClaim: claim }) =>
    claim ? `${metadata.namespace}/${claim.claimName}` : [],
  );
}

/** Asks for one pod to go. Gives the reason if that is refused. */
export async function evict(api: Kubernetes, pod: Pod): Promise<string | undefined> {
  const { name, namespace, uid, deletionTimestamp } = pod.metadata;
  if (deletionTimestamp) return undefined;
  // A StatefulSet's pod that has moved has the same name.
  const eviction = {
    apiVersion: "policy/v1",
    kind: "Eviction",
    metadata: { name, namespace },
    deleteOptions: { preconditions: { uid } },
  };
  const reply = await api.request("POST", `${podPath(pod)}/eviction`, eviction);
  if (reply.status < 300 || reply.status === 404) return undefined;
  const { details } = Object(reply.body) as { details?: { causes?: { message: string }[] } };
  return details?.causes?.[0]?.message ?? complaint(reply);
}

/** As `kubectl rollout restart` does, so at the workload's own pace. */
export async function restartWorkload(api: Kubernetes, path: string): Promise<void> {
  const metadata = { annotations: { "kubeadm-aws/restart": randomUUID() } };
  if (await api.get(path)) await api.patch(path, { spec: { template: { metadata } } });
}

/** Deletes a DaemonSet's pod on one node, and says whether there was one. */
export async function deletePods(
  api: Kubernetes,
  path: string,
  labelSelector: string,
  node: WantedNode,
): Promise<boolean> {
  const pods = await api.list<Pod>(path, { labelSelector, fieldSelector: `spec.nodeName=${node.name}` });
  for (const { metadata } of pods) await api.delete(`${path}/${metadata.name}`);
  return pods.length > 0;
}

/** kubeadm finds etcd's members and the API servers' versions by these pods, and a dead machine cannot withdraw its own. */
export async function withdrawPods(api: Kubernetes, name: string): Promise<void> {
  for (const program of ["etcd", "kube-apiserver"]) {
    await api.delete(`${systemPath}/pods/${program}-${name}?gracePeriodSeconds=0`);
  }
}
