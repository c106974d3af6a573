// One description for Terraform's attributes and blocks, which its schema keeps apart.
import { mapValues } from "../host/properties";
import type { Block } from "./client";

export interface Shape {
  /** string, number, bool, dynamic, list, set, map or object. */
  kind: string;
  element?: Shape;
  fields?: Record<string, Shape>;
  block?: boolean;
  required?: boolean;
  optional?: boolean;
  computed?: boolean;
  sensitive?: boolean;
  /** The field's name in the Pulumi SDK, if the SDK has it. */
  as?: string;
  /** The SDK shows this one-item list as the item. */
  flat?: boolean;
}

type Type = string | ["object", Record<string, Type>] | ["list" | "set" | "map", Type];

const NESTING: Record<number, string> = { 2: "list", 3: "set", 4: "map" };

export const isList = (shape: Shape): boolean => shape.kind === "list" || shape.kind === "set";

export const childOf = (shape: Shape, key: string | number): Shape =>
  shape.element ?? shape.fields?.[key] ?? { kind: "dynamic" };

function fromType(type: Type): Shape {
  if (typeof type === "string") return { kind: type };
  if (type[0] === "object") return { kind: "object", fields: mapValues(type[1], fromType) };
  return { kind: type[0], element: fromType(type[1]) };
}

export function fromBlock(block: Block | undefined): Shape {
  const fields: Record<string, Shape> = {};
  for (const { name, type, ...flags } of block?.attributes ?? []) {
    fields[name] = { ...fromType(JSON.parse(type.toString())), ...flags };
  }
  for (const { name, block: inner, nesting } of block?.blocks ?? []) {
    const kind = NESTING[nesting];
    fields[name] = { ...(kind ? { kind, element: fromBlock(inner) } : fromBlock(inner)), block: true };
  }
  return { kind: "object", fields };
}
