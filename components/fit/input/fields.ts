// The small parts that Kubernetes objects are made of. Templates leave nulls everywhere, which the API reads as absent.
import { z } from "zod";

export function maybe<T>(schema: z.ZodType<T>): z.ZodType<T | undefined> {
  return schema.nullish().transform((value) => value ?? undefined);
}

export function list<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return maybe(z.array(item)).transform((items) => items ?? []);
}

/** A Map, since a key may be `constructor`. */
export function map<T>(value: z.ZodType<T>): z.ZodType<Map<string, T>> {
  return maybe(z.record(z.string(), value)).transform((record) => new Map(Object.entries(record ?? {})));
}

/** An object of optional fields, which reads as an empty one when it is absent. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodType<z.output<z.ZodObject<Shape>>> {
  const schema = z.object(shape);
  const empty = schema.parse({});
  return maybe(schema).transform((value) => value ?? empty);
}

export const text = maybe(z.string()).transform((value) => value ?? "");

/** Text that findings quote, so it must be short and plain. */
export const word = text.refine(
  (value) => /^[\w./:-]{0,317}$/.test(value),
  "Use up to 317 letters, digits and the signs - _ . / :",
);

export const count = z.int32().min(0);

export const countOrPercent = z.union([count, z.string().regex(/^\d{1,9}%$/)], {
  error: 'Use a whole number, or a percentage such as "25%"',
});

export function resolveCount(value: number | string, total: number, round: (share: number) => number): number {
  return typeof value === "number" ? value : round((parseInt(value) * total) / 100);
}

const decimalPowers: Record<string, number> = { n: -9, u: -6, m: -3, k: 3, M: 6, G: 9, T: 12, P: 15, E: 18 };
const quantityForm = /^\+?(\d{1,30}(?:\.\d{0,30})?|\.\d{1,30})(?:([KMGTPE])i|[eE]([+-]?\d{1,2})|([numkMGTPE]))?$/;

/** A resource quantity, in thousandths, rounded up as the API server does. */
export const quantity = z.union([z.string(), z.number(), z.null()]).transform((value, context) => {
  const [, digits, binary, exponent, decimal = ""] = quantityForm.exec(String(value ?? 0).trim()) ?? [];
  if (digits === undefined) {
    context.addIssue("Use a quantity, such as 250m or 512Mi");
    return z.NEVER;
  }
  // Shifting the exponent in the text is exact, where 1.1 * 1000 is not.
  const thousandths = Number(`${digits}e${3 + Number(exponent ?? decimalPowers[decimal] ?? 0)}`);
  return Math.ceil(thousandths * 1024 ** (binary ? "KMGTPE".indexOf(binary) + 1 : 0));
});
