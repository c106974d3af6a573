import { z } from "zod";

export type Path = readonly PropertyKey[];

const root = "settings";

/** As findings name a setting: `workers.general.taints[0]`. */
export function pathText(path: Path): string {
  return (
    z.core
      .toDotPath([...path])
      .replace(/\["([\w-]+)"\]/g, ".$1")
      .replace(/^\./, "") || root
  );
}

/** Whether two settings are the same, or one holds the other. */
export function related(a: string, b: string): boolean {
  const holds = (outer: string, inner: string): boolean =>
    outer === root || [".", "["].some((next) => inner.startsWith(outer + next));
  return a === b || holds(a, b) || holds(b, a);
}

export function child(value: unknown, key: PropertyKey): unknown {
  return (Object(value) as Record<PropertyKey, unknown>)[key];
}
