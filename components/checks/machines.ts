import { error, type Finding, warning } from "../model/findings";
import { ownLabel } from "../model/machines";
import type { Spec } from "../model/settings";
import { nearest } from "../model/suggest";

export function imageUser(spec: Spec): Finding[] {
  const pools = Object.entries(spec.workers).map(([name, { image }]) => [`workers.${name}.image`, image] as const);
  return [["image", spec.image] as const, ...pools].flatMap(([path, { id, user } = {}]) => {
    if (id && !user) return error("image-user", `${path}.user`, "image.id needs it. Set the image's default user.");
    if (user && !id)
      return error("image-user", `${path}.user`, "It only applies to image.id. Set that, or remove this.");
    return [];
  });
}

/** A slot beyond its pool's count is allowed, so that shrinking a pool stays one edit. */
export function slotNames(spec: Spec): Finding[] {
  const pools = ["control-plane", ...Object.keys(spec.workers)];
  const fix = (slot: string): string => {
    const pool = nearest(slot.replace(/-\d+$/, ""), pools);
    if (!pool) return `Remove it, or use a slot of ${pools.slice(0, 5).join(", ")}, such as control-plane-0.`;
    return `Remove it, or use "${pool}-${Number(/-(\d{1,3})$/.exec(slot)?.[1] ?? 0)}".`;
  };
  return Object.keys(spec.slots)
    .filter((slot) => !pools.includes(/^(.*)-(0|[1-9]\d*)$/.exec(slot)?.[1] ?? ""))
    .map((slot) => error("unknown-slot", `slots.${slot}`, `No pool has this slot. ${fix(slot)}`));
}

export function stackSize(spec: Spec): Finding[] {
  const count = Object.values(spec.workers).reduce((sum, pool) => sum + (pool.scaling ? 0 : pool.count), 0);
  if (count <= 1000) return [];
  const why = `${count} workers are too many for one stack: it can list about 2,800 Nodes, and an upgrade doubles the workers.`;
  return [
    warning(
      "large-stack",
      "workers",
      `${why} Keep to 1,000, and give the rest to scaling pools. See docs/performance.md.`,
    ),
  ];
}

export function repeatedTaints(spec: Spec): Finding[] {
  return Object.entries(spec.workers).flatMap(([pool, { taints }]) =>
    taints.flatMap(({ key, effect }, index) =>
      taints.findIndex((other) => other.key === key && other.effect === effect) < index
        ? [error("repeated-taint", `workers.${pool}.taints[${index}]`, `${key}:${effect} is here twice. Remove one.`)]
        : [],
    ),
  );
}

export function reservedLabels(spec: Spec): Finding[] {
  return Object.entries(spec.workers).flatMap(([pool, { labels }]) =>
    Object.keys(labels)
      .filter((key) => ownLabel.test(key))
      .map((key) => error("reserved-label", `workers.${pool}.labels`, `The cluster sets ${key} itself. Remove it.`)),
  );
}
