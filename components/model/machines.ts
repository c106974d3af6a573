import { createHash } from "node:crypto";
import type { Taint } from "./fields";
import { firstBootSettings } from "./host";
import { defaultDrainSeconds, mounts } from "./machine-settings";
import { hasBastion } from "./network-settings";
import { noBalancersLabel } from "./node-labels";
import type { Spec } from "./settings";

export type Role = "control-plane" | "worker";

/** What has no disk of its own is on the root disk. */
export type Disks = Spec["controlPlane"]["disks"];

/**
 * A stable position in the cluster. Machines come and go in it. A scaling pool has one for each machine up to its `max`,
 * which the checks and the cost go by, and of which Pulumi makes none.
 */
export interface Slot {
  slot: string;
  role: Role;
  /** The settings that size it: `controlPlane` or `workers.NAME`. */
  path: string;
  pool: string;
  index: number;
  instanceType: string;
  diskGb: number;
  disks?: Disks;
  generation: number;
  /** Only if its pool names one. */
  kubernetesVersion?: string;
  labels: Record<string, string>;
  taints: Taint[];
  drainTimeoutSeconds: number;
  discardLocalData?: boolean;
  spot?: boolean;
  kubelet?: Spec["controlPlane"]["kubelet"];
  ecrPulls?: boolean;
  securityGroupIds?: string[];
  setup?: Spec["setup"];
  /** These two only if its pool has its own. */
  image?: Spec["image"];
  zones?: string[];
  scaling?: Spec["workers"][string]["scaling"];
  otherInstanceTypes?: string[];
}

export interface MachineSpec extends Slot {
  /** The slot, or a scaling pool, and a hash of everything that takes a new machine to change. */
  name: string;
  zone: string;
}

export const controlPlaneRole = "node-role.kubernetes.io/control-plane";

// kubeadm takes a Node with the first for a control plane; the kubelet owns the others.
export const ownLabel =
  /^(node-role\.kubernetes\.io\/control-plane|kubernetes\.io\/(hostname|os|arch)|topology\.kubernetes\.io\/(zone|region)|node\.kubernetes\.io\/instance-type|kubeadm-aws\/slot)$/;

/** The settings that control planes and pools of workers have in common, by their path. */
export function listPools({ controlPlane, workers }: Spec): [string, Spec["controlPlane"] | Spec["workers"][string]][] {
  const pools = Object.entries(workers).map(([name, pool]): [string, typeof pool] => [`workers.${name}`, pool]);
  return [["controlPlane", controlPlane], ...pools];
}

/** With `most`, only that many of each pool. */
export function listSlots(spec: Spec, most = Infinity): Slot[] {
  const controlPlane = {
    ...spec.controlPlane,
    role: "control-plane" as const,
    pool: "control-plane",
    path: "controlPlane",
    labels: { [controlPlaneRole]: "", [noBalancersLabel]: "" },
    taints: spec.controlPlane.schedulable ? [] : [{ key: controlPlaneRole, effect: "NoSchedule" as const }],
    drainTimeoutSeconds: defaultDrainSeconds,
  };
  const pools = Object.keys(spec.workers)
    .sort()
    .flatMap((pool) => {
      const settings = spec.workers[pool];
      return settings ? [{ ...settings, role: "worker" as const, pool, path: `workers.${pool}` }] : [];
    });
  return [controlPlane, ...pools].flatMap(({ count, ...group }) =>
    Array.from({ length: Math.min(count, most) }, (_, index) => ({ index, slot: `${group.pool}-${index}`, ...group })),
  );
}

export function listMachines(spec: Spec, zones: string[]): MachineSpec[] {
  const slots = listSlots(spec);
  const revisions = new Map(
    slots
      .filter(({ scaling, index }) => scaling && index === 0)
      .map((slot) => [slot.pool, hashed(slot.pool, scalingIdentityOf(slot, spec))]),
  );
  return slots.map((slot) => {
    const own = spec.slots[slot.slot];
    const turns = slot.zones ?? zones;
    const zone = own?.zone ?? turns[slot.index % turns.length];
    if (zone === undefined) throw new RangeError("Machines need at least one zone.");
    const name = revisions.get(slot.pool) ?? hashed(slot.slot, identityOf(slot, spec, zone, own?.generation));
    return { zone, name, ...slot };
  });
}

/** Part of the stored format: any change to this list replaces every user's machines. */
function identityOf(slot: Slot, spec: Spec, zone: string, slotGeneration = 0): unknown[] {
  return [
    slot.instanceType,
    imageName(slot.image ?? spec.image),
    zone,
    slot.diskGb,
    slot.generation,
    slotGeneration,
    slot.role === "worker" ? (slot.kubernetesVersion ?? spec.kubernetesVersion) : "",
    ...(spec.network.topology === "private" ? ["private"] : []),
    ...(slot.spot ? ["spot"] : []),
    ...ownDisks(slot).map(({ holds, gb, iops, throughput }) => `${holds} ${gb} ${iops} ${throughput}`),
    ...Object.entries(firstBootSettings(spec, slot)),
  ];
}

/** Stored likewise. No step logs in to these machines, so what a slot's machine changes in place takes a new one. */
function scalingIdentityOf(slot: Slot, spec: Spec): unknown[] {
  const { extraArgs = {}, reserved } = slot.kubelet ?? {};
  const kubelet = [Object.entries(extraArgs).sort(), reserved?.cpuMillis, reserved?.memoryMib, slot.ecrPulls];
  const { generation, trustPrevious } = spec.keys;
  return [
    ...identityOf(slot, spec, ""),
    kubelet,
    spec.networkPolicy,
    generation,
    trustPrevious,
    slot.securityGroupIds?.toSorted(),
  ];
}

export interface OwnDisk {
  holds: "containerd" | "etcd";
  gb: number;
  iops: number;
  throughput: number;
}

export function ownDisks({ disks }: Pick<Slot, "disks">): OwnDisk[] {
  return (["containerd", "etcd"] as const).flatMap((holds) => {
    const disk = disks?.find(({ mount }) => mount === mounts[holds]);
    return disk ? { holds, gb: disk.sizeGb, iops: disk.iops, throughput: disk.throughput } : [];
  });
}

/** No pool's slot has this name, since theirs end in a number. */
export const bastionSlot = "bastion";

export interface BastionSpec {
  name: string;
  instanceType: string;
  diskGb: number;
  zone: string;
}

export function bastionOf(
  { network, bastion, image, keys, kmsKeyArn }: Spec,
  zones: string[],
): BastionSpec | undefined {
  const { instanceType, diskGb, generation, zone = zones[0] } = bastion;
  if (!hasBastion(network) || zone === undefined) return undefined;
  // It runs no command, so only a new one can take another SSH key.
  const later = [keys.generation, kmsKeyArn].filter(Boolean);
  return {
    name: hashed(bastionSlot, [instanceType, imageName(image), zone, diskGb, generation, ...later]),
    instanceType,
    diskGb,
    zone,
  };
}

/** Machines that share their settings. */
export interface Kind {
  /** `controlPlane`, `workers.NAME` or `bastion`. */
  path: string;
  instanceType: string;
  image: Spec["image"];
  imagePath: string;
  zones?: string[];
}

export function listKinds(spec: Spec): Kind[] {
  const nodes = listSlots(spec, 1);
  const bastion = hasBastion(spec.network) ? [{ path: "bastion", instanceType: spec.bastion.instanceType }] : [];
  return [...nodes, ...bastion].map(({ path, instanceType, image, zones }: Pick<Slot, keyof Kind & keyof Slot>) => ({
    path,
    instanceType,
    zones,
    image: image ?? spec.image,
    imagePath: image ? `${path}.image` : "image",
  }));
}

/** Each instance type that the settings name, by the path of the setting. */
export function listInstanceTypes(spec: Spec): Map<string, string> {
  return new Map([
    ...listKinds(spec).map(({ path, instanceType }) => [`${path}.instanceType`, instanceType] as const),
    ...Object.entries(spec.workers).flatMap(([pool, { otherInstanceTypes = [] }]) =>
      otherInstanceTypes.map((type, index) => [`workers.${pool}.otherInstanceTypes[${index}]`, type] as const),
    ),
  ]);
}

export function imageName({ id, os }: Spec["image"]): string {
  return id ?? os;
}

function hashed(prefix: string, identity: unknown[]): string {
  return `${prefix}-${digest(identity)}`;
}

function digest(identity: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 8);
}
