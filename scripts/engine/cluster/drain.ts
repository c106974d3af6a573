import { reason, Refusal } from "../../remote/errors";
import type { Kubernetes } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { waitFor } from "../../remote/retry";
import { isDead, type KubeNode, nodePath, readiness } from "./node-status";
import { claimsOf, evict, hasController, mustMove, type Pod, podsOn } from "./pods";

/** A kubelet that says for this long that it is not ready will not be stopping any pods. */
const sickMs = 60_000;

const detachSeconds = 180;

export interface DrainOptions {
  seconds: number;
  /** What to do if they run out. */
  advice: string;
  /** Pods to leave where they are. */
  spare?: (pod: Pod) => boolean;
}

/** Moves the pods off a cordoned Node, within their budgets. Gives false for a dead Node, which is not waited for. */
export async function drain(api: Kubernetes, name: string, { seconds, advice, spare }: DrainOptions): Promise<boolean> {
  const start = api.clock.now();
  const list = async (): Promise<Pod[]> => (await podsOn(api, name)).filter((pod) => mustMove(pod) && !spare?.(pod));
  // Only these. The successor of a pod that tolerates the cordon can come straight back, again and again.
  const first = new Set((await list()).map(({ metadata }) => metadata.uid));
  let lastReady = start;
  let said = "";
  for (;;) {
    const node = await api.get<KubeNode>(nodePath(name));
    if (readiness(node).status === "True") lastReady = api.clock.now();
    const pods = (await list()).filter(({ metadata }) => first.has(metadata.uid));
    if (isDead(node) || api.clock.now() - lastReady > sickMs) {
      // So that their successors start now, and other Nodes' drains find the budgets filled again.
      for (const pod of pods.filter(hasController)) await evict(api, pod);
      say(`${name}: not running, so not drained`);
      return false;
    }
    if (pods.length === 0) return true;
    const obstacles: string[] = [];
    for (const pod of pods) {
      obstacles.push(`${pod.metadata.namespace}/${pod.metadata.name}: ${(await evict(api, pod)) ?? "still stopping"}`);
    }
    if (api.clock.now() - start > seconds * 1000) {
      throw new Refusal(
        [`${name} was not drained in ${seconds} s, so no machine is deleted. ${advice}`, ...obstacles].join("\n  "),
      );
    }
    const progress = `${name}: draining, ${pods.length} left; ${obstacles[0]}`;
    if (progress !== said) say((said = progress));
    await api.clock.pause(2);
  }
}

/** Once the Node is gone, nothing reports a volume as unmounted, and Kubernetes holds it for six minutes. */
export async function awaitDetached(api: Kubernetes, name: string): Promise<void> {
  const look = async (): Promise<void> => {
    const node = await api.get<KubeNode>(nodePath(name));
    const attached = node?.status.volumesAttached ?? [];
    if (attached.length === 0 || isDead(node)) return;
    const running = (await podsOn(api, name)).filter(({ status }) => status.phase === "Running");
    // Those of a DaemonSet's pod stay to the end.
    const inUse = running.some((pod) => claimsOf(pod).length > 0) ? (node?.status.volumesInUse ?? []) : [];
    const leaving = attached.map((volume) => volume.name).filter((volume) => !inUse.includes(volume));
    if (leaving.length > 0) throw new Error(`${name}: waiting for ${leaving.join(", ")} to detach`);
  };
  // Terminating the instance detaches them in any case.
  await waitFor(api.clock, (why) => why, detachSeconds, look).catch((error: unknown) =>
    say(`${reason(error)}: giving up`),
  );
}
