// What a pod takes from its node.
import { plural } from "../../model/words";
import type { PodSpec } from "./pod";

export const gpu = "nvidia.com/gpu";
export const resourceNames = ["cpu", "memory", "ephemeral-storage", "pods", gpu] as const;
export type Resource = (typeof resourceNames)[number];

/** CPU in thousandths of a core; memory and storage in bytes. */
export type Amounts = Record<Resource, number>;

export const mebibyte = 2 ** 20;

export interface HostPort {
  /** Such as `8500/TCP`. */
  port: string;
  /** Absent for every address. */
  address?: string;
}

type Container = PodSpec["containers"][number];

const isSidecar = ({ restartPolicy }: Container): boolean => restartPolicy === "Always";

function requested(pod: PodSpec, name: string): number {
  const podLevel = pod.resources.requests.get(name);
  if (podLevel !== undefined) return podLevel;
  // The API server fills in a missing request from the limit.
  const stated = ({ resources }: Container): number | undefined =>
    resources.requests.get(name) ?? resources.limits.get(name);
  if ([...pod.initContainers, ...pod.containers].every((container) => stated(container) === undefined)) {
    return pod.resources.limits.get(name) ?? 0;
  }
  let sidecars = 0;
  let peak = 0;
  for (const container of pod.initContainers) {
    const own = stated(container) ?? 0;
    peak = Math.max(peak, sidecars + own);
    if (isSidecar(container)) sidecars += own;
  }
  return Math.max(
    peak,
    pod.containers.reduce((sum, container) => sum + (stated(container) ?? 0), sidecars),
  );
}

export function podRequests(pod: PodSpec): Amounts {
  const bytes = (name: Resource): number => Math.ceil(requested(pod, name) / 1000);
  return {
    cpu: requested(pod, "cpu"),
    memory: bytes("memory"),
    "ephemeral-storage": bytes("ephemeral-storage"),
    pods: 1,
    [gpu]: bytes(gpu),
  };
}

/** Such as other devices and huge pages, which no setting describes. */
export function asksForOtherResources(pod: PodSpec): boolean {
  return [...pod.initContainers, ...pod.containers]
    .flatMap(({ resources }) => [...resources.requests, ...resources.limits])
    .some(([name, amount]) => amount > 0 && !resourceNames.some((known) => known === name));
}

export function hostPorts(pod: PodSpec): HostPort[] {
  return [...pod.initContainers.filter(isSidecar), ...pod.containers]
    .flatMap(({ ports }) => ports)
    .flatMap(({ hostPort, containerPort, hostIP, protocol }) => {
      const number = hostPort || (pod.hostNetwork ? containerPort : undefined);
      const address = hostIP && hostIP !== "0.0.0.0" ? hostIP : undefined;
      return number ? [{ port: `${number}/${protocol || "TCP"}`, address }] : [];
    });
}

export function describeAmount(resource: Resource, amount: number): string {
  if (resource === "pods" || resource === gpu) return plural(amount, resource === gpu ? "GPU" : "pod");
  return resource === "cpu" ? `${amount}m of CPU` : `${Math.round(amount / mebibyte)}Mi of ${resource}`;
}
