// What the step does to scaling pools.
import { defaultDrainSeconds } from "../../../components/model/machine-settings";
import { noBalancersLabel } from "../../../components/model/node-labels";
import type { RetireInput } from "../../../components/model/step-inputs";
import { reason } from "../../remote/errors";
import type { Kubernetes } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { retry, waitFor } from "../../remote/retry";
import { isDead, nodePath } from "../cluster/node-status";
import { cordonPatch } from "../cluster/nodes";
import type { ClusterConnection } from "../connection";
import type { Ledger } from "../ledger";
import { proveNetwork } from "../network/verify";
import { type Act, eachName } from "../reconcile";
import { evacuate, type Leaving } from "../retire/evacuation";
import { isEnding, isHeld } from "./auto-scaling";
import { awaitJoins } from "./joins";
import { isLeaving, leavingAnnotation } from "./marks";
import { awsSeconds, type ScalingObserver, type ScalingState } from "./observe";
import { named, type ScalingAction } from "./plan";
import { writeStored } from "./stored";

/** The longest that a lifecycle hook holds a machine, and then its shutdown. */
const endSeconds = 7200 + 600;

/** For a pool whose settings were lost with the ConfigMap. */
const defaults = { drainTimeoutSeconds: defaultDrainSeconds, discardLocalData: false };

export function actionsOn(
  cluster: ClusterConnection,
  ledger: Ledger,
  input: RetireInput,
  observer: ScalingObserver,
): Record<ScalingAction, Act<ScalingState>> {
  const { api, clock } = cluster;
  return {
    uncordon: eachName((name) => cordon(api, name, false)),
    "delete-node": eachName((name) => api.delete(nodePath(name))),
    begin(names, { due, rolls }) {
      const begun = named(names, due).flatMap(({ name, begin }) => (begin ? [[name, begin] as const] : []));
      return writeStored(api, { rolls: new Map([...rolls, ...begun]) });
    },
    async "set-limits"(names, { due }) {
      const all = due.flatMap((roll) => roll.limits);
      for (const { name, ...limits } of named(names, all)) {
        say(`${name}: from ${limits.min} to ${limits.max} machines`);
        await retry(clock, awsSeconds, () => observer.aws.setLimits(name, limits));
      }
    },
    "await-joins": () => awaitJoins(clock, observer),
    "prove-network": () => proveNetwork(cluster, ledger, input),
    async remove(names, { instances, pools, nodes }) {
      const leaving: Leaving = named(names, instances).map(({ name, pool }) => [
        name,
        { role: "worker", pool, ...(pools.get(pool) ?? defaults) },
      ]);
      await evacuate(cluster, leaving, input.pools, nodes, ({ metadata }) => cordon(api, metadata.name, true));
      await terminate(cluster, observer, names);
    },
    "await-end": (names) =>
      waitFor(clock, "waiting for machines to terminate", endSeconds, () => checkEnded(observer, names)),
    finish: (names, { rolls }) =>
      writeStored(api, { rolls: new Map([...rolls].filter(([name]) => !names.includes(name))) }),
  };
}

async function cordon(api: Kubernetes, name: string, on: boolean): Promise<void> {
  if (!(await api.get(nodePath(name)))) return;
  await api.patch(nodePath(name), cordonPatch(on, leavingAnnotation, noBalancersLabel));
}

/** A second order would shrink the group twice. So it looks first, and leaves a failed one to the next look. */
async function terminate({ clock }: ClusterConnection, observer: ScalingObserver, names: string[]): Promise<void> {
  const { instances } = await observer.look();
  for (const instance of named(names, instances).filter((one) => !isEnding(one))) {
    say(`${instance.name}: terminating`);
    try {
      await observer.aws.remove(instance);
      observer.terminated.add(instance.id);
    } catch (error) {
      say(reason(error));
      await clock.pause(10);
    }
  }
}

/** Those that the step has drained, and the dead ones, need not wait for the termination handler. */
async function checkEnded(observer: ScalingObserver, names: string[]): Promise<void> {
  const { instances, nodes } = await observer.look();
  const left = named(names, instances);
  for (const held of left.filter(isHeld)) {
    const node = nodes.get(held.name);
    if (isLeaving(node) || isDead(node)) await observer.aws.release(held);
  }
  if (left[0]) throw new Error(`${left[0].name} has not terminated. Look at its group's activities.`);
}
