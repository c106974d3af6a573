// The smallest changes that end a refusal. Each is tried on the model before it is offered.
import { listMachines, type MachineSpec } from "../model/machines";
import { machinesPerSubnet, nodesInPodRange } from "../model/room";
import type { Spec } from "../model/settings";
import type { Workload } from "./input/workloads";
import type { PlannedNode } from "./nodes";
import { compile } from "./placement/compile";
import { type Budget, demandOf, type Group, type Problem } from "./placement/problem";
import { solve } from "./placement/solve";

export interface Plan {
  spec: Spec;
  machines: MachineSpec[];
  nodesOf: (machines: MachineSpec[]) => PlannedNode[];
}

const maxPoolCount = 1000;
const maxScalingCount = 5000;

/** The least change in 1..most that works, if more never hurts. The answer is always one that was tried. */
function least(most: number, budget: Budget, works: (change: number) => boolean): number | undefined {
  let [low, high] = [0, Math.min(1, most)];
  while (high > low && !works(high)) [low, high] = [high, Math.min(high * 2, most)];
  if (high <= low) return undefined;
  while (high - low > 1) {
    const middle = Math.floor((low + high) / 2);
    if (works(middle)) high = middle;
    else low = middle;
  }
  // A try that ran out of budget looked like a failure, so a smaller change may have been missed.
  return budget.spent ? undefined : high;
}

/** A zone that has no machine yet has no name here either. */
function zonesOf({ spec, machines }: Plan): string[] {
  const { zones } = spec.network;
  if (typeof zones !== "number") return zones;
  const known = (index: number): string | undefined =>
    machines.find((machine) => machine.index % zones === index && !spec.slots[machine.slot]?.zone)?.zone;
  return Array.from({ length: zones }, (_, index) => known(index) ?? `${known(0)}-${index}`);
}

/** `needed` are the groups that must run together, and `culprits` those of them that may shrink. */
export function smallestFixes(
  plan: Plan,
  problem: Problem,
  needed: Group[],
  culprits: Group[],
  budget: Budget,
): string[] {
  if (budget.spent) return [];
  const { spec } = plan;
  const zones = zonesOf(plan);
  const wanted = new Set<Workload>(needed);
  const fitsWith = (change: Partial<Spec>): boolean => {
    if (!budget.spend(200 * (problem.sites.length + problem.groups.length))) return false;
    const changed = compile(plan.nodesOf(listMachines({ ...spec, ...change }, zones)), problem.groups);
    if (!changed) return false;
    const groups = changed.groups.filter((_, index) => wanted.has(problem.groups[index] as Workload));
    return solve(changed, demandOf(groups), "lenient", budget).verdict === "fits";
  };

  const shrink = culprits
    .filter(({ role, replicas }) => role === "service" && replicas > 1)
    .toSorted((a, b) => b.replicas - a.replicas)
    .slice(0, 2)
    .flatMap((group) => {
      const fewer = least(group.replicas - 1, budget, (change) => {
        const demand = demandOf(needed).set(group, group.replicas - change);
        return solve(problem, demand, "lenient", budget).verdict === "fits";
      });
      const whose = culprits.length > 1 ? `the replicas of ${group.object.title}` : "its replicas";
      return fewer ? [`lower ${whose} to ${group.replicas - fewer}`] : [];
    });
  const open =
    !spec.controlPlane.schedulable && fitsWith({ controlPlane: { ...spec.controlPlane, schedulable: true } });
  // Beyond a new node for every pod in every zone, more cannot help.
  const useful =
    zones.length * needed.reduce((pods, { role, replicas }) => pods + (role === "daemon" ? 0 : replicas), 0);
  // The checks of the ranges would refuse more.
  const spare = Math.min(nodesInPodRange(spec), zones.length * machinesPerSubnet(spec)) - plan.machines.length;
  const grow = Object.entries(spec.workers).flatMap(([name, pool]) => {
    const more = least(
      Math.min((pool.scaling ? maxScalingCount : maxPoolCount) - pool.count, useful, spare),
      budget,
      (change) => fitsWith({ workers: { ...spec.workers, [name]: { ...pool, count: pool.count + change } } }),
    );
    return more
      ? [{ more, fix: `raise workers.${name}.${pool.scaling ? "scaling.max" : "count"} to ${pool.count + more}` }]
      : [];
  });
  const cheapest = grow.sort((a, b) => a.more - b.more).slice(0, 1);
  return [...cheapest.map(({ fix }) => fix), ...(open ? ["set controlPlane.schedulable"] : []), ...shrink];
}
