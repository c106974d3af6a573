// Settings as people and `pulumi config set` write them, made into what the schema expects. Text is tidied by its field.
import { z } from "zod";
import { error, type Finding } from "./findings";
import { workers } from "./machine-settings";
import { type Schema, unwrap } from "./meta";
import { type Path, pathText } from "./paths";

/** In one list or map. Helm values are not looked into. */
const maxEntries = 1000;

/** Much deeper, and whatever walks the settings would run out of stack. */
export const maxDepth = 100;

function isDeeper(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((inner) => isDeeper(inner, levels - 1));
}

/** The map or list that `value` holds as JSON, or else `value`. */
export function fromJson(value: unknown): unknown {
  try {
    const read: unknown = typeof value === "string" && /^\s*[[{]/.test(value) ? JSON.parse(value) : value;
    return read !== value && isDeeper(read, maxDepth) ? value : read;
  } catch {
    return value;
  }
}

export function isMap(value: unknown): value is Record<string, unknown> {
  return z.core.util.isPlainObject(value);
}

export function mapValues(map: Record<string, unknown>, change: (value: unknown) => unknown): Record<string, unknown> {
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value)]));
}

/** Leaves what it cannot make sense of for the schema to refuse. Adds to `findings` what the schema would not see. */
export function tidy(wrapped: Schema, value: unknown, path: Path, findings: Finding[]): unknown {
  const schema = unwrap(wrapped);
  if (schema instanceof z.ZodUnion) {
    const readings = schema.options.map((option) => tidy(option, value, path, findings));
    return readings.find((reading) => !Object.is(reading, value)) ?? value;
  }
  if (!(schema instanceof z.ZodArray || schema instanceof z.ZodObject || schema instanceof z.ZodRecord)) {
    return typeof value === "string" ? fromText(schema, value) : value;
  }
  // A key with nothing after it. For `workers`, that could mean no pools or the default one.
  if ((value === null || value === "") && schema !== workers) {
    return schema !== wrapped ? undefined : schema instanceof z.ZodArray ? [] : {};
  }
  const given = fromJson(value);
  if ((Array.isArray(given) || isMap(given)) && Object.keys(given).length > maxEntries) {
    findings.push(error("invalid-setting", pathText(path), `Use at most ${maxEntries} entries.`));
    return undefined;
  }
  if (!(schema instanceof z.ZodArray)) return isMap(given) ? tidyMap(schema, given, path, findings) : value;
  return Array.isArray(given) ? given.map((item, i) => tidy(schema.element, item, [...path, i], findings)) : value;
}

function fromText(schema: Schema, text: string): unknown {
  const word = text.trim().toLowerCase();
  // With a leading zero, it is octal to Pulumi's YAML and decimal to most people.
  if (schema instanceof z.ZodNumber || schema instanceof z.ZodLiteral)
    return /^(0|[1-9]\d*)(\.\d+)?$/.test(word) ? +word : text;
  const options = schema instanceof z.ZodBoolean ? [true, false] : schema instanceof z.ZodEnum ? schema.options : [];
  return options.find((option) => String(option).toLowerCase() === word) ?? text;
}

function tidyMap(schema: z.ZodObject | z.ZodRecord, map: object, path: Path, findings: Finding[]): object {
  const entries = new Map<string, unknown>();
  for (const [written, value] of Object.entries(map)) {
    const [key, inner] = fieldOf(schema, written);
    const refuse = (message: string): number =>
      findings.push(error("invalid-setting", pathText([...path, key]), message));
    // The schema would skip this key without a word.
    if (key === "__proto__") refuse("JavaScript reserves this name. Use another.");
    else if (entries.has(key)) refuse("This name is here twice, apart from case or spaces. Remove or rename one.");
    else entries.set(key, inner ? tidy(inner, value, [...path, key], findings) : value);
  }
  return Object.fromEntries([...entries].filter(([, value]) => value !== undefined));
}

/** The key as the settings will have it, and the schema of its value if there is such a setting. */
export function fieldOf(map: z.ZodObject | z.ZodRecord, written: string): [string, Schema | undefined] {
  if (map instanceof z.ZodRecord) return [String(z.safeParse(map.keyType, written).data ?? written), map.valueType];
  return [written, Object.hasOwn(map.shape, written) ? (map.shape[written] as Schema) : undefined];
}
