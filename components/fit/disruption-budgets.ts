// Budgets that allow no eviction even when every pod is healthy.
import { type Finding, warning } from "../model/findings";
import { listed } from "./explain";
import { resolveCount } from "./input/fields";
import type { KubeObject } from "./input/objects";
import { PodIndex } from "./input/pod-index";
import type { Workload } from "./input/workloads";

export function blockedDrains(objects: KubeObject[], workloads: Workload[]): Finding[] {
  if (!objects.some(({ kind }) => kind === "PodDisruptionBudget")) return [];
  const index = new PodIndex(workloads);
  return objects.flatMap(({ kind, spec, namespace, title, path }) => {
    if (kind !== "PodDisruptionBudget") return [];
    const selected = index.find({ labelSelector: spec.selector, namespaces: [namespace] });
    // Daemons count as healthy pods too, and may be enough to meet it.
    if (spec.maxUnavailable === undefined && selected.some(({ role }) => role === "daemon")) return [];
    // A drain leaves daemons where they are, and tasks end by themselves.
    const evicted = selected.filter(({ role }) => role === "service");
    const pods = evicted.reduce((total, { replicas }) => total + replicas, 0);
    const { maxUnavailable, minAvailable = 0 } = spec;
    const allowed =
      maxUnavailable === undefined
        ? pods - resolveCount(minAvailable, pods, Math.ceil)
        : resolveCount(maxUnavailable, pods, Math.ceil);
    if (pods === 0 || allowed > 0) return [];
    const [rule, fix] =
      maxUnavailable === undefined
        ? [`minAvailable is ${minAvailable}`, "Use maxUnavailable: 1 instead, or add replicas."]
        : [`maxUnavailable is ${maxUnavailable}`, "Set it to 1."];
    const owners = listed(evicted.map(({ object }) => object.title));
    const message = `${title} lets 0 of ${pods} pods of ${owners} be evicted (${rule}), so their workers can never be drained to be replaced or removed. ${fix}`;
    return [warning("budget-blocks-drain", path, message)];
  });
}
