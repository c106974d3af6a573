// The tags from which cluster-autoscaler learns what the machines of an empty group would be.
import type { Slot } from "./machines";
import { poolLabel } from "./scaling-names";

const prefix = "k8s.io/cluster-autoscaler/node-template";

export function markTags({ pool, labels, taints }: Pick<Slot, "pool" | "labels" | "taints">): Record<string, string> {
  // A key has one tag, so a taint that keeps pods away goes before a mere preference.
  const byStrength = taints.toSorted((a, b) => (a.effect < b.effect ? 1 : -1));
  return Object.fromEntries([
    ...Object.entries({ ...labels, [poolLabel]: pool }).map(
      ([key, value]) => [`${prefix}/label/${key}`, value] as const,
    ),
    ...byStrength.map(({ key, value = "", effect }) => [`${prefix}/taint/${key}`, `${value}:${effect}`] as const),
  ]);
}

/** `allocatable` has CPU in thousandths, and the rest in bytes or pods. */
export function sizeTags(allocatable: Record<string, number>, idleSeconds: number): Record<string, string> {
  // It counts the GPUs by the instance type.
  const resources = Object.entries(allocatable)
    .filter(([name]) => !name.includes("/"))
    .map(([name, amount]) => [`${prefix}/resources/${name}`, `${amount}${name === "cpu" ? "m" : ""}`] as const);
  return {
    ...Object.fromEntries(resources),
    [`${prefix}/autoscaling-options/scaledownunneededtime`]: `${idleSeconds}s`,
  };
}
