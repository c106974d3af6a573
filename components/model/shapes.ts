// A schema as other type systems can state it: TypeScript's, Pulumi's and the docs'.
import { z } from "zod";
import { isHelmValues, outsideOf } from "./inputs";
import { metaOf, type Schema, unwrap } from "./meta";

export type Shape = {
  /** Whether an Output may take its place. */
  input: boolean;
} & (
  | { kind: "string" | "boolean" | "any" }
  | { kind: "integer" | "number"; least: number | null; most: number | null }
  | { kind: "choice"; values: (string | number)[] }
  | { kind: "list" | "map"; of: Shape }
  | { kind: "union"; options: Shape[] }
  | { kind: "object"; name: string; fields: Field[] }
);

export type ObjectShape = Shape & { kind: "object" };

export interface Field {
  key: string;
  shape: Shape;
  required: boolean;
  /** As it would be typed. */
  fallback?: string;
  description: string;
  effect?: string;
  secret: boolean;
}

/** `name` is for an object that has no title. `effect` is that of the setting which holds it. */
export function shapeOf(wrapped: Schema, name: string, effect?: string): Shape {
  const [schema, meta] = [unwrap(wrapped), metaOf(wrapped)];
  const input = Boolean(meta.secret || outsideOf(wrapped) || isHelmValues(wrapped));
  const inner = (part: Schema): Shape => shapeOf(part, name, effect);
  if (schema instanceof z.ZodString || schema instanceof z.ZodCustom) return { input, kind: "string" };
  if (schema instanceof z.ZodBoolean) return { input, kind: "boolean" };
  if (schema instanceof z.ZodUnknown) return { input, kind: "any" };
  if (schema instanceof z.ZodNumber)
    return { input, kind: schema.isInt ? "integer" : "number", least: schema.minValue, most: schema.maxValue };
  if (schema instanceof z.ZodLiteral) return { input, kind: "choice", values: [...schema.values] as number[] };
  if (schema instanceof z.ZodEnum) return { input, kind: "choice", values: schema.options };
  if (schema instanceof z.ZodPipe) return { ...inner(schema.in), input };
  if (schema instanceof z.ZodUnion) return { input, kind: "union", options: schema.options.map(inner) };
  if (schema instanceof z.ZodArray) return { input, kind: "list", of: inner(schema.element) };
  if (schema instanceof z.ZodRecord) return { input, kind: "map", of: inner(schema.valueType) };
  if (!(schema instanceof z.ZodObject)) throw new RangeError(`shapeOf has no case for ${schema._zod.def.type}.`);
  const fields = Object.entries<Schema>(schema.shape).map(([key, field]) => fieldOf(key, field, effect));
  return { input, kind: "object", name: meta.title ?? name, fields };
}

function fieldOf(key: string, schema: Schema, inherited?: string): Field {
  const { description = "", effect = inherited, secret = false } = metaOf(schema);
  const value: unknown =
    schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault ? schema.def.defaultValue : undefined;
  return {
    key,
    shape: shapeOf(schema, key.charAt(0).toUpperCase() + key.slice(1), effect),
    required: schema === unwrap(schema),
    fallback: typeof value === "string" ? value : JSON.stringify(value),
    description,
    effect,
    secret,
  };
}

/** The objects that a value of this shape is, or holds directly. */
export function objectsIn(shape: Shape): ObjectShape[] {
  if (shape.kind === "object") return [shape];
  return "of" in shape ? objectsIn(shape.of) : shape.kind === "union" ? shape.options.flatMap(objectsIn) : [];
}

/** Every object under it, once for each name. */
export function namedTypes({ fields }: ObjectShape): ObjectShape[] {
  const all = fields.flatMap(({ shape }) => objectsIn(shape)).flatMap((inner) => [inner, ...namedTypes(inner)]);
  const byName = new Map(all.map((type) => [type.name, type]));
  const clash = all.find((type) => JSON.stringify(type.fields) !== JSON.stringify(byName.get(type.name)?.fields));
  if (clash) throw new RangeError(`Two different types are named ${clash.name}. Give one a title.`);
  return [...byName.values()];
}

/** What an editor shows for a setting, in paragraphs. */
export function helpOf({ shape, required, fallback, description, effect }: Field): string[] {
  const section = objectsIn(shape).length > 0;
  const choices = shape.kind === "choice" ? `One of ${shape.values.map((value) => `\`${value}\``).join(", ")}. ` : "";
  const unset = required ? "Required." : fallback === undefined ? "Not set by default." : `Default: \`${fallback}\`.`;
  const input = shape.input || (shape.kind === "map" && shape.of.input);
  const plain = section ? "A plain value, though settings in it may take Outputs." : "A plain value, not an Output.";
  return [
    description,
    `${choices}${unset} ${input ? "Takes an Output." : plain}`,
    ...(effect ? [`On a live cluster: ${effect}`] : []),
  ];
}
