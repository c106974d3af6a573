// Says why a release is about to time out. Helm only says that it did.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { printable } from "../model/findings";
import { apiUrl } from "../model/kubeadm/kubeconfig";
import { causeOf, inWords, pendingPodsPath, type Pod, reasonOf } from "../model/pending-pods";
import type { ReleaseSpec } from "../model/releases";
import type { Credentials } from "../model/step-inputs";

type Owner = Pick<ReleaseSpec, "name" | "namespace">;
type Watched = Owner & Pick<ReleaseSpec, "path" | "timeoutSeconds">;

const maxPods = 10;

export async function listPendingPods(host: string, credentials: Credentials): Promise<Pod[]> {
  const options = { ...credentials, agent: false, signal: AbortSignal.timeout(10_000) };
  const [response] = await once(get(apiUrl(host) + pendingPodsPath, options), "response");
  return ((await json(response as IncomingMessage)) as { items?: Pod[] }).items ?? [];
}

/** A pod in another namespace is known by its label. */
function mayOwn({ name, namespace }: Owner, { metadata }: Pod): boolean {
  return metadata.namespace === namespace || metadata.labels?.["app.kubernetes.io/instance"] === name;
}

/**
 * Empty if the release has no such pod. Of a pod that may belong to a release `withSecrets`, it gives only Kubernetes'
 * own word for the cause: names, and the images and claims that messages quote, can be made from any value.
 */
export function describePending(release: Watched, pending: Pod[], withSecrets: Owner[]): string {
  const pods = pending.filter((pod) => mayOwn(release, pod));
  if (pods.length === 0) return "";
  const hidden = (pod: Pod): boolean => withSecrets.some((owner) => mayOwn(owner, pod));
  const describe = (pod: Pod, index: number): string =>
    hidden(pod)
      ? `HIDDEN-${index + 1}: ${inWords({ reason: causeOf(pod.status).reason })}`
      : `${pod.metadata.namespace}/${pod.metadata.name}: ${reasonOf(pod.status)}`;
  const shown = pods.slice(0, maxPods);
  const lines = shown.map(describe).map(printable);
  if (pods.length > maxPods) lines.push(`and ${pods.length - maxPods} more`);
  if (shown.some(hidden))
    lines.push("Names and messages could quote a secret value. `kubectl describe pods` has them.");
  const title = `${release.path}: Its ${release.timeoutSeconds} s are running out, and these pods are Pending:`;
  return [title, ...lines].join("\n  - ");
}

/**
 * Looks from shortly before the timeout until `done`, and reports what is new. It cannot wait for the failure: the
 * engine then runs no further step and ends the program.
 */
export async function watchRelease(
  release: Watched,
  look: () => Promise<[pending: Pod[], withSecrets: Owner[]]>,
  report: (message: string) => void,
  done: AbortSignal,
): Promise<void> {
  const pause = (seconds: number): Promise<boolean> =>
    sleep(seconds * 1000, true, { signal: done, ref: false }).catch(() => false);
  let last = "";
  for (let wait = release.timeoutSeconds - 10; await pause(wait); wait = 4) {
    // An API that does not answer shows in the release's own error.
    const message = await look().then(
      (seen) => describePending(release, ...seen),
      () => "",
    );
    if (message && message !== last && !done.aborted) report((last = message));
  }
}
