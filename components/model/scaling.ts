// Pools that have `scaling`, and their Auto Scaling groups.
import type { MachineSpec } from "./machines";
import type { Spec } from "./settings";
import { surgeOf } from "./surge";

export const defaultSurge = 1;

export type Limits = NonNullable<Spec["workers"][string]["scaling"]>;

export const hasScaling = ({ workers }: Spec): boolean => Object.values(workers).some(({ scaling }) => scaling);

/** One machine of each scaling pool, which stands for them all. */
export function scalingPools(machines: MachineSpec[]): (MachineSpec & { scaling: Limits })[] {
  return machines.flatMap((machine) =>
    machine.scaling && machine.index === 0 ? { ...machine, scaling: machine.scaling } : [],
  );
}

/** Without those that a scaling pool has only under load. */
export function atMin<Machine extends Pick<MachineSpec, "index" | "scaling">>(machines: Machine[]): Machine[] {
  return machines.filter(({ index, scaling }) => index < (scaling?.min ?? Infinity));
}

/** The pool's limits, split among its zones in turn. */
export function groupsOf({ min, max }: Limits, zones: string[]): { zone: string; min: number; max: number }[] {
  const share = (total: number, zone: string): number =>
    zones.reduce((sum, turn, index) => sum + (turn === zone ? Math.ceil((total - index) / zones.length) : 0), 0);
  return [...new Set(zones)].map((zone) => ({ zone, min: share(min, zone), max: share(max, zone) }));
}

/** How many machines the rolls of all scaling pools can add to their `max`. */
export function scalingSurge({ workers }: Spec): number {
  return Object.values(workers).reduce(
    (sum, { scaling, maxSurge = defaultSurge }) =>
      sum + (scaling ? Math.min(surgeOf(maxSurge, scaling.max), scaling.max) : 0),
    0,
  );
}
