import { createHash } from "node:crypto";
import type { Taint } from "./fields";
import { defaultDrainSeconds } from "./machine-settings";
import type { Spec } from "./settings";

export type Role = "control-plane" | "worker";

/** A stable position in the cluster. Machines come and go in it. */
export interface Slot {
  slot: string;
  role: Role;
  /** The settings that size it: `controlPlane` or `workers.NAME`. */
  path: string;
  pool: string;
  index: number;
  instanceType: string;
  diskGb: number;
  generation: number;
  /** Only if its pool names one. */
  kubernetesVersion?: string;
  labels: Record<string, string>;
  taints: Taint[];
  drainTimeoutSeconds: number;
}

export interface MachineSpec extends Slot {
  /** The slot and a hash of everything that takes a new machine to change. */
  name: string;
  zone: string;
}

const controlPlaneRole = "node-role.kubernetes.io/control-plane";

export function listSlots(spec: Spec): Slot[] {
  const controlPlane = {
    ...spec.controlPlane,
    role: "control-plane" as const,
    pool: "control-plane",
    path: "controlPlane",
    labels: { [controlPlaneRole]: "", "node.kubernetes.io/exclude-from-external-load-balancers": "" },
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
    Array.from({ length: count }, (_, index) => ({ ...group, index, slot: `${group.pool}-${index}` })),
  );
}

export function listMachines(spec: Spec, zones: string[]): MachineSpec[] {
  return listSlots(spec).map((slot) => {
    const own = spec.slots[slot.slot];
    const zone = own?.zone ?? zones[slot.index % zones.length];
    if (zone === undefined) throw new RangeError("Machines need at least one zone.");
    // Part of the stored format: any change to this list replaces every user's machines.
    const identity = [
      slot.instanceType,
      spec.image.id ?? spec.image.os,
      zone,
      slot.diskGb,
      slot.generation,
      own?.generation ?? 0,
      slot.role === "worker" ? (slot.kubernetesVersion ?? spec.kubernetesVersion) : "",
    ];
    const hash = createHash("sha256").update(JSON.stringify(identity)).digest("hex").slice(0, 8);
    return { ...slot, zone, name: `${slot.slot}-${hash}` };
  });
}
