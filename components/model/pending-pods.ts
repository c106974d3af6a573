// Why a pod is Pending, for a release that times out and for `status`.

interface Reason {
  reason?: string;
  message?: string;
}

type ContainerStatuses = { state?: { waiting?: Reason } }[];

export interface Pod {
  metadata: { name: string; namespace?: string; labels?: Record<string, string>; creationTimestamp?: string };
  status: {
    conditions?: (Reason & { type: string; status: string })[];
    initContainerStatuses?: ContainerStatuses;
    containerStatuses?: ContainerStatuses;
  };
}

export const pendingPodsPath = "/api/v1/pods?fieldSelector=status.phase%3DPending";

export function causeOf({
  conditions = [],
  initContainerStatuses = [],
  containerStatuses = [],
}: Pod["status"]): Reason {
  const unscheduled = conditions.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const waiting = [...initContainerStatuses, ...containerStatuses].find(({ state }) => state?.waiting)?.state?.waiting;
  return unscheduled ?? waiting ?? {};
}

export function inWords({ reason, message }: Reason): string {
  return [reason, message].filter(Boolean).join(": ") || "no reason given";
}

export function reasonOf(status: Pod["status"]): string {
  return inWords(causeOf(status));
}
