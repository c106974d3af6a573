// What a walk with a scaling pool has on top of the others: its edits, its faults, and what must hold in the end.
import assert from "node:assert/strict";
import { isReady } from "./cluster/api";
import { scalingPool } from "./cluster/groups";
import type { World } from "./cluster/world";
import type { edits } from "./edits";
import type { faults } from "./faults";
import type { Settings, Stack } from "./stack";

/** The preview refuses these beside a scaling pool. */
export const refusedEdits = ["move", "remove the second interfaces"];

export const firstScaling: Settings["scaling"] = { min: 2, max: 4, zones: ["a", "b"], generation: 0, maxSurge: 1 };

const changing =
  (change: (world: World) => Partial<Settings["scaling"]>): (typeof edits)[string] =>
  ({ scaling }, world) =>
    scaling && { scaling: { ...scaling, ...change(world) } };

export const scalingEdits: typeof edits = {
  "roll a scaling pool": changing((world) => ({
    generation: world.nextNumber(),
    maxSurge: world.random.pick([1, 1, 2]),
  })),
  "give a scaling pool machines that cannot join": changing((world) => ({ generation: -world.nextNumber() })),
  "change a scaling pool's limits": changing(({ random }) =>
    random.pick(
      [
        [0, 1],
        [1, 1],
        [1, 4],
        [3, 3],
        [2, 5],
      ].map(([min, max]) => ({ min, max })),
    ),
  ),
  "change a scaling pool's zones": changing(({ random }) => ({
    zones: random.pick([["a"], ["b", "c"], ["a", "b", "c"]]),
  })),
  "give a scaling pool a count, or remove it": ({ scaling, pools }, { random }) =>
    scaling && { scaling: undefined, pools: random.chance(0.5) ? pools : { ...pools, [scalingPool]: 2 } },
  "make a scaling pool": ({ scaling, pools }) =>
    scaling
      ? undefined
      : {
          scaling: firstScaling,
          pools: Object.fromEntries(Object.entries(pools).filter(([pool]) => pool !== scalingPool)),
        },
};

export const scalingFaults: typeof faults = {
  "a terminated instance"(world) {
    const member = world.random.pick(world.groups.members.filter(({ machine }) => !machine.terminated));
    return void (member && world.terminate(member.machine));
  },
  "the autoscaler changes a size"({ groups, random }) {
    const group = random.pick([...groups.all.values()]);
    return void (
      group && (group.desired = Math.min(Math.max(group.desired + random.pick([-1, 1]), group.min), group.max))
    );
  },
  "no capacity"(world) {
    world.groups.shortage = true;
    return void world.unlessCalm(world.random.between(30, 1000), () => (world.groups.shortage = false));
  },
};

/** Throws the first thing that is not as the stack file says. */
export function assertPoolWhole(
  { groups, served: store }: World,
  { scalingPools: [pool] }: Stack,
  settings: Settings,
): void {
  const limits = (some: { name: string; min: number; max: number }[]) =>
    some.map(({ name, min, max }) => `${name} ${min} ${max}`).sort();
  assert.deepEqual(limits([...groups.all.values()]), limits(pool?.groups ?? []), "These are not the wanted groups.");
  assert.equal(store.get("daemonsets", "kube-system/kubeadm-aws-autoscaler") !== undefined, pool !== undefined);
  assert.equal(
    store.get("configmaps", "kube-system/kubeadm-aws-pools")?.data.rolls ?? "[]",
    "[]",
    "A roll has not ended.",
  );
  const names = store
    .list("nodes")
    .map(({ metadata }) => metadata.name)
    .filter((name) => name.includes("-auto-"));
  // A pool that is empty, or has just grown, cannot show that its machines do not join.
  const members = settings.scaling?.generation < 0 ? [] : groups.members;
  assert.deepEqual(names.sort(), members.map(({ machine }) => machine.name).sort(), "These are not the pool's Nodes.");
  for (const name of names) {
    const node = store.get("nodes", name);
    const seen = [
      isReady(node),
      node.spec.unschedulable,
      node.metadata.labels.tier,
      node.spec.taints,
      node.status.nodeInfo.kubeletVersion,
    ];
    assert.deepEqual(
      seen,
      [true, undefined, settings.label, pool.taints, settings.kubernetesVersion],
      `${name} is wrong.`,
    );
  }
}

/** With no `up`. If most workers are down, `status` says to find the cause, and the person starts them. */
export async function awaitPoolWhole(world: World, stack: Stack, settings: Settings): Promise<void> {
  for (let minutes = 0; ; minutes++) {
    try {
      return assertPoolWhole(world, stack, settings);
    } catch (error) {
      if (minutes === 40) throw error;
    }
    await world.clock.sleep(60);
    if (minutes === 20 && /Most workers are down/.test(await stack.status(settings))) startPoolMachines(world);
  }
}

export function startPoolMachines({ groups }: World): void {
  for (const { machine } of groups.members) machine.powerOn();
}
