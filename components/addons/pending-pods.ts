// Says why a release is about to time out. Helm only says that it did.
import { setTimeout as sleep } from "node:timers/promises";
import { call, type Endpoint } from "../../scripts/remote/https";
import type { Metadata } from "../../scripts/remote/kubernetes";
import { printable } from "../spec/findings";
import type { ReleaseSpec } from "../spec/releases";

interface Reason {
  reason?: string;
  message?: string;
}

type ContainerStatuses = { state?: { waiting?: Reason } }[];

export interface Pod {
  metadata: Metadata;
  status: {
    conditions?: (Reason & { type: string; status: string })[];
    initContainerStatuses?: ContainerStatuses;
    containerStatuses?: ContainerStatuses;
  };
}

type Watched = Pick<ReleaseSpec, "path" | "name" | "namespace" | "timeoutSeconds">;

const maxPods = 10;

export const pendingPodsPath = "/api/v1/pods?fieldSelector=status.phase%3DPending";

export async function listPendingPods(endpoint: Endpoint): Promise<Pod[]> {
  const { status, body } = await call(endpoint, "GET", pendingPodsPath);
  return status === 200 ? (body as { items: Pod[] }).items : [];
}

export function reasonOf({
  conditions = [],
  initContainerStatuses = [],
  containerStatuses = [],
}: Pod["status"]): string {
  const unscheduled = conditions.find(({ type, status }) => type === "PodScheduled" && status === "False");
  const waiting = [...initContainerStatuses, ...containerStatuses].find(({ state }) => state?.waiting)?.state?.waiting;
  const { reason, message } = unscheduled ?? waiting ?? {};
  return [reason, message].filter(Boolean).join(": ") || "no reason given";
}

/** Empty if the release has no such pod. A pod in another namespace is known by its label. */
export function describePending({ path, name, namespace, timeoutSeconds }: Watched, pending: Pod[]): string {
  const lines = pending
    .filter(
      ({ metadata }) => metadata.namespace === namespace || metadata.labels?.["app.kubernetes.io/instance"] === name,
    )
    .map(({ metadata, status }) => printable(`${metadata.namespace}/${metadata.name}: ${reasonOf(status)}`));
  if (lines.length === 0) return "";
  const shown = lines.length > maxPods ? [...lines.slice(0, maxPods), `and ${lines.length - maxPods} more`] : lines;
  return [`${path}: Its ${timeoutSeconds} s are running out, and these pods are Pending:`, ...shown].join("\n  - ");
}

/**
 * Looks from shortly before the timeout until `done`, and reports what is new. It cannot wait for the failure: the
 * engine then runs no further step and ends the program.
 */
export async function watchRelease(
  release: Watched,
  list: () => Promise<Pod[]>,
  report: (message: string) => void,
  done: AbortSignal,
): Promise<void> {
  const pause = (seconds: number): Promise<boolean> =>
    sleep(seconds * 1000, true, { signal: done, ref: false }).catch(() => false);
  let last = "";
  for (let wait = release.timeoutSeconds - 10; await pause(wait); wait = 4) {
    // An API that does not answer shows in the release's own error.
    const message = describePending(release, await list().catch(() => []));
    if (message && message !== last && !done.aborted) report((last = message));
  }
}
