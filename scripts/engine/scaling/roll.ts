// How one pool gets from the machines that it has to those that are wanted. Pure.
// It never sets a desired capacity, which is the autoscaler's. It raises a group's minimum, and lowers that again.
import type { ScalingPool, WantedGroup } from "../../../components/model/step-inputs";
import { surgeOf } from "../../../components/model/surge";
import type { KubeNode } from "../cluster/node-status";
import { type Group, type Instance, isEnding, type Limits } from "./auto-scaling";
import { holdsLocalData, isLeaving, takesPods } from "./marks";
import { live, revisedSizes, sizesNow, spread, sum } from "./sizes";
import type { Sizes } from "./stored";

export interface PoolState {
  name: string;
  /** Absent if it has left the stack file, or has a count now. */
  wanted?: ScalingPool;
  groups: Group[];
  nodes: Map<string, KubeNode>;
  /** Of the roll that is under way. */
  sizes?: Sizes;
  /** Its machines from when it had a count, which leave afterwards. */
  slots: Sizes;
}

/** What is due, in this order. */
export interface Roll {
  name: string;
  /** Every machine that is to go, now or later. */
  old: Instance[];
  /** The sizes to store. */
  begin?: Sizes;
  limits: (Limits & { name: string })[];
  /** The groups in which fewer machines than their minimum take pods. */
  awaited: Group[];
  /** Those of the old that have successors. */
  leaving: Instance[];
  ending: Instance[];
  finish?: boolean;
}

/** A wanted group as it is. */
interface Target {
  wanted: WantedGroup;
  group: Group;
  /** Its machines that stay and take pods. */
  ready: number;
  /** How many it is to have in the end. */
  size: number;
}

const inZone = (instances: Instance[], zone: string): number => instances.filter((one) => one.zone === zone).length;

/** Those that are of no use go first, and then those whose drain has begun. One with a local volume goes last. */
function inLeavingOrder(instances: Instance[], nodes: PoolState["nodes"]): Instance[] {
  const rank = (node?: KubeNode): number => (holdsLocalData(node) ? 3 : !takesPods(node) ? 0 : isLeaving(node) ? 1 : 2);
  return instances.toSorted((a, b) => rank(nodes.get(a.name)) - rank(nodes.get(b.name)) || a.id.localeCompare(b.id));
}

export function assess(state: PoolState): Roll {
  const { name, wanted: pool, groups, nodes, sizes, slots } = state;
  const pairs = (pool?.groups ?? []).flatMap((wanted) =>
    groups.filter((group) => group.name === wanted.name).map((group) => ({ wanted, group })),
  );
  const unwanted = groups.filter((group) => !pairs.some((pair) => pair.group === group));
  const surplus = pairs.flatMap(({ wanted, group }) =>
    inLeavingOrder(live(group), nodes).slice(0, Math.max(0, live(group).length - wanted.max)),
  );
  const old = inLeavingOrder([...unwanted.flatMap(live), ...surplus], nodes);
  // During a roll, any of them may be one that it has sent away, and so counts against the surge.
  const ending = (sizes ? groups : unwanted).flatMap(({ instances }) => instances.filter(isEnding));
  const idle: Roll = { name, old, ending, limits: [], awaited: [], leaving: [] };
  const hasSlots = pool !== undefined && Object.keys(slots).length > 0;
  if (!sizes) {
    if (old.length > 0 || hasSlots || pairs.some(({ wanted, group }) => group.desired < wanted.min))
      return { ...idle, begin: sizesNow(groups, slots) };
    const closed = unwanted.map((group) => limitsFor(group, { min: 0, max: 0 }));
    return { ...idle, limits: [...pairs.map(({ group, wanted }) => limitsFor(group, wanted)), ...closed].flat() };
  }
  const begin = revisedSizes(sizes, sizesNow(groups, slots), unwanted, nodes);
  if (begin) return { ...idle, begin };

  const shares = spread(sizes, pool?.groups ?? []);
  const targets = pairs.map(({ wanted, group }, index) => {
    const ready = live(group).filter((one) => takesPods(nodes.get(one.name)) && !surplus.includes(one)).length;
    // The autoscaler may have added some meanwhile.
    return { wanted, group, ready, size: Math.max(shares[index] ?? 0, ready) };
  });
  // The autoscaler would take empty successors away, so their minimum holds until the slots are drained.
  return { ...idle, ...nextRound(state, idle, targets, unwanted), finish: old.length === 0 && !hasSlots };
}

function nextRound(
  { nodes, wanted: pool }: PoolState,
  { old, ending }: Roll,
  targets: Target[],
  unwanted: Group[],
): Pick<Roll, "limits" | "awaited" | "leaving"> {
  // Until a new machine has worked, no working one leaves, and the autoscaler may grow only the old groups.
  const proven = old.length === 0 || targets.length === 0 || targets.some(({ ready }) => ready > 0);
  const leaving = withSuccessors(old, targets).filter(({ name }) => proven || !takesPods(nodes.get(name)));
  const coming = proven ? 0 : sum(unwanted.map((group) => Math.max(0, group.desired - live(group).length)));
  const needsFirst = !proven && leaving.length + ending.length === 0;
  const mins = nextMins(targets, old.length + ending.length + coming, pool?.maxSurge ?? 1, needsFirst);
  const opened = targets.flatMap(({ wanted, group }, index) => {
    const [min = 0, room] = [mins[index], proven ? wanted.max - inZone(old, group.zone) : 0];
    // Never below the desired capacity, or AWS would choose whom to terminate.
    return limitsFor(group, { min, max: Math.max(min, group.desired, room) });
  });
  // This also calls off what they have yet to launch.
  const frozen = unwanted
    .filter((group) => proven || leaving.some((one) => one.group === group.name))
    .flatMap((group) => limitsFor(group, { min: 0, max: Math.min(group.desired, live(group).length) }));
  const awaited = targets.filter(({ ready }, index) => ready < (mins[index] ?? 0)).map(({ group }) => group);
  return { limits: [...frozen, ...opened], awaited, leaving };
}

function limitsFor(group: Group, { min, max }: Limits): Roll["limits"] {
  return group.min === min && group.max === max ? [] : [{ name: group.name, min, max }];
}

/** Each group's minimum: what it has been given so far, and as many more as the surge leaves room for beside `others`. */
function nextMins(targets: Target[], others: number, maxSurge: number | string, needsFirst: boolean): number[] {
  const given = ({ group, ready, size }: Target): number => Math.max(Math.min(group.min, size), ready);
  const [size, had] = [sum(targets.map((target) => target.size)), sum(targets.map(given))];
  let room = Math.max(size + surgeOf(maxSurge, size) - had - others, needsFirst && had === 0 ? 1 : 0);
  return targets.map((target) => {
    const more = Math.min(room, target.size - given(target));
    room -= more;
    return given(target) + more;
  });
}

/** As many as can go while neither their zone nor the pool falls below its size. */
function withSuccessors(old: Instance[], targets: Target[]): Instance[] {
  const lacking = (some: Target[]): number => sum(some.map(({ size, ready }) => size - ready));
  const leaving: Instance[] = [];
  const spare = new Map<string, number>();
  for (const instance of old) {
    const { zone } = instance;
    const left = spare.get(zone) ?? inZone(old, zone) - lacking(targets.filter(({ group }) => group.zone === zone));
    spare.set(zone, left - 1);
    if (left > 0 && old.length - leaving.length > lacking(targets)) leaving.push(instance);
  }
  return leaving;
}
