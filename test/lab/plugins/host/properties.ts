// Resource properties as the engine sends them: JSON, with markers for unknown and secret values.
import { isDeepStrictEqual } from "node:util";
import type { z } from "zod";

export type Properties = Record<string, unknown>;

export const UNKNOWN = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

const SIGNATURE = "4dabf18193072939515e22adb298388d";
const SECRET = "1b47061264138c4ac30d75fd1eb44270";

export const secret = (value: unknown): Properties => ({ [SIGNATURE]: SECRET, value });

export const isRecord = (value: unknown): value is Properties =>
  typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;

/** The value if it is an object, else an empty one: an absent or unknown object has no known members. */
export const record = (value: unknown): Properties => (isRecord(value) ? value : {});

export const list = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

export function mapValues<A, B>(object: Record<string, A>, map: (value: A, key: string) => B): Record<string, B> {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value, key)]));
}

export function reveal(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(reveal);
  if (!isRecord(value)) return value;
  return value[SIGNATURE] === SECRET ? reveal(value.value) : mapValues(value, reveal);
}

export function hasUnknown(value: unknown): boolean {
  return value === UNKNOWN || (typeof value === "object" && value !== null && Object.values(value).some(hasUnknown));
}

export function changedKeys(olds: Properties, news: Properties): string[] {
  return Object.keys({ ...olds, ...news }).filter((key) => !isDeepStrictEqual(olds[key], news[key]));
}

/** A stand-in that ignored an input would let a test pass that the real plugin fails. */
export function refuseOthers(what: string, inputs: Properties, implemented: string[]): void {
  const others = Object.keys(inputs).filter((key) => !implemented.includes(key));
  if (others.length > 0) throw new Error(`the lab does not implement these ${what}: ${others.join(", ")}`);
}

/** The error names the faulty properties but not their values, which may be secret. */
export function parse<T>(schema: z.ZodType<T>, value: unknown): T {
  const result = schema.safeParse(value);
  if (result.success) return result.data;
  throw new Error(result.error.issues.map((issue) => `${issue.path.join(".")}: ${issue.message}`).join("; "));
}
