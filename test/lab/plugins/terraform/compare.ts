// The two jobs of Terraform's core that a provider leaves to its caller: to propose a new state, and to compare.
import { isRecord, list, mapValues, UNKNOWN } from "../host/properties";
import type { Path } from "./client";
import { childOf, type Shape } from "./shape";

function canonical(shape: Shape, value: unknown): string {
  if (value === null || typeof value !== "object") return JSON.stringify(value ?? null);
  const items = Object.entries(value).map(
    ([key, item]) => (shape.kind === "set" ? "" : `${key}:`) + canonical(childOf(shape, key), item),
  );
  return items.length > 0 ? `[${items.sort().join()}]` : "null";
}

/** Equality in which a set has no order and null equals an empty collection. */
export const same = (shape: Shape, a: unknown, b: unknown): boolean => canonical(shape, a) === canonical(shape, b);

/** The configuration, with unset computed fields filled in from the prior state. */
export function propose(shape: Shape, prior: unknown, config: unknown): unknown {
  if (!isRecord(prior) || !isRecord(config)) return config;
  return mapValues(shape.fields ?? {}, (field, name) => {
    const [old, now] = [prior[name], config[name]];
    if (!field.block) return now === null && field.computed ? old : now;
    const { element } = field;
    if (!element) return propose(field, old, now);
    if (!Array.isArray(now)) return now;
    return now.map((item, index) => {
      const matches = (other: unknown): boolean => same(element, other, propose(element, other, item));
      return propose(element, field.kind === "list" ? list(old)[index] : list(old).find(matches), item);
    });
  });
}

/** Whether the value at a path that requires replacement really differs. Providers also list paths that do not. */
export function differsAt(shape: Shape, a: unknown, b: unknown, [step, ...rest]: Path["steps"]): boolean {
  if (!step || shape.kind === "set" || b === UNKNOWN) return !same(shape, a, b);
  const key = step.attribute ?? step.key ?? step.index ?? 0;
  const at = (value: unknown): unknown => Reflect.get(Object(value), key);
  return differsAt(childOf(shape, key), at(a), at(b), rest);
}
