// Each gives what changes in the stack file, or nothing if the preview would refuse it.
import { brokenImage } from "./cluster/network";
import type { World } from "./cluster/world";
import type { Settings, Stack } from "./stack";

export function replacing({ generations }: Settings, slots: string[], world: World): Partial<Settings> {
  return { generations: { ...generations, ...Object.fromEntries(slots.map((slot) => [slot, world.nextNumber()])) } };
}

const slotsOf = (pool: string, count: number) => Array.from({ length: count }, (_, index) => `${pool}-${index}`);

export const edits: Record<string, (now: Settings, world: World, stack: Stack) => Partial<Settings> | undefined> = {
  "scale the control plane": (now, { random }) => ({
    controlPlanes: random.pick([1, 3, 5].filter((count) => count !== now.controlPlanes)),
  }),
  "replace a control plane": (now, world) =>
    replacing(now, [world.random.pick(slotsOf("control-plane", now.controlPlanes))], world),
  "replace all control planes": (now, world) => replacing(now, slotsOf("control-plane", now.controlPlanes), world),
  "scale a pool": (now, { random }) => ({ pools: { ...now.pools, general: random.pick([1, 2, 3]) } }),
  "add or remove a pool": ({ pools: { extra, ...pools } }) => ({ pools: extra ? pools : { ...pools, extra: 1 } }),
  "replace a pool": (now, world) => replacing(now, slotsOf("general", now.pools.general), world),
  "change a label and a taint": (_, world) => ({ label: `label-${world.nextNumber()}` }),
  "change the kubelets": (now, world) => ({ maxPods: now.maxPods ? undefined : world.nextNumber() }),
  "change the SANs": (_, world) => ({ certSans: [`name-${world.nextNumber()}`] }),
  "switch the Events etcd": (now) => ({ eventsEtcd: !now.eventsEtcd }),
  "change etcd's quota": (_, world) => ({ etcdQuota: 2 ** 30 + world.nextNumber() }),
  "switch NetworkPolicies": (now) => ({ networkPolicy: !now.networkPolicy }),
  "verify kubelets": (now) => (now.verifyKubelets ? undefined : { verifyKubelets: true }),
  "change flannel": (_, world) => ({ flannel: `template-${world.nextNumber()}` }),
  "break the network": (_, { random }) => random.pick([{ flannel: brokenImage }, { otherIssuer: true }]),
  converge: (now) => ({ converge: now.converge + 1 }),
  move: (now) => ({ secondInterface: true, advertiseOn: now.advertiseOn === "primary" ? "secondary" : "primary" }),
  "remove the second interfaces": (now, _, { record }) =>
    [now.advertiseOn, record.advertiseOn].every((tier) => tier === "primary") && now.secondInterface
      ? { secondInterface: false }
      : undefined,
  upgrade(now, _, { record }) {
    const [, minor] = now.kubernetesVersion.split(".");
    return record.kubernetesVersion === now.kubernetesVersion
      ? { kubernetesVersion: `1.${Number(minor) + 1}.0` }
      : undefined;
  },
  restore(_, world) {
    const snapshot = [...world.snapshots.keys()].at(world.random.pick([-1, -2]));
    return snapshot && { restore: { id: `restore-${world.nextNumber()}`, snapshot } };
  },
};
