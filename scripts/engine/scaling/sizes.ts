// The size that a roll keeps a pool at, in each zone.
import type { WantedGroup } from "../../../components/model/step-inputs";
import type { KubeNode } from "../cluster/node-status";
import { type Group, type Instance, isEnding } from "./auto-scaling";
import { takesPods } from "./marks";
import type { Sizes } from "./stored";

export const sum = (numbers: number[]): number => numbers.reduce((total, number) => total + number, 0);

export const live = ({ instances }: Group): Instance[] => instances.filter((instance) => !isEnding(instance));

export function sizesNow(groups: Group[], slots: Sizes): Sizes {
  const machines = (zone: string): number =>
    sum(groups.filter((one) => one.zone === zone).map((one) => live(one).length));
  const zones = [...groups.map(({ zone }) => zone), ...Object.keys(slots)];
  // After a killed `up`, some of the machines are those slots' successors.
  return Object.fromEntries(zones.map((zone) => [zone, Math.max(machines(zone), slots[zone] ?? 0)]));
}

/** Undefined unless the autoscaler has changed the pool since the roll began, which may be days ago. */
export function revisedSizes(stored: Sizes, now: Sizes, old: Group[], nodes: Map<string, KubeNode>): Sizes | undefined {
  // A roll never takes the pool below its size, and never adds to an old group.
  if (sum(Object.values(now)) < sum(Object.values(stored))) return now;
  const grown = old
    .map((group) => [group.zone, live(group).filter(({ name }) => takesPods(nodes.get(name))).length] as const)
    .filter(([zone, working]) => working > (stored[zone] ?? 0));
  return grown.length > 0 ? { ...stored, ...Object.fromEntries(grown) } : undefined;
}

/** Each zone keeps its size, where volumes may wait. What a zone has no room for goes to the others in turn. */
export function spread(sizes: Sizes, groups: WantedGroup[]): number[] {
  const shares = groups.map(({ zone, min, max }) => ({ max, size: Math.min(Math.max(sizes[zone] ?? 0, min), max) }));
  for (let left = sum(Object.values(sizes)) - sum(shares.map(({ size }) => size)); left > 0; left--) {
    const [smallest] = shares.filter(({ size, max }) => size < max).sort((a, b) => a.size - b.size);
    if (!smallest) break;
    smallest.size++;
  }
  return shares.map(({ size }) => size);
}
