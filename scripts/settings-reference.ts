// Writes docs/settings.md from the schema. Run it by `npm run docs`.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { settingsSchema } from "../components/model/settings";
import { unwrap } from "../components/model/tidy";

type Schema = z.core.$ZodType;

export interface Row {
  path: string;
  type: string;
  /** The default as Markdown, "required" or "none". */
  fallback: string;
  /** Markdown in which only code spans are meant as such. */
  description: string;
  /** False for a map or list whose settings have rows of their own. */
  leaf: boolean;
}

export const referenceFile = join(__dirname, "../docs/settings.md");

/** A row for the setting at `path`, and one for each setting under it. */
export function rowsOf(path: string, schema: Schema): Row[] {
  const children = childrenOf(path, unwrap(schema));
  const type = typeOf(schema);
  const own = { path, type, fallback: fallbackOf(schema), description: describe(schema), leaf: children.length === 0 };
  return own.leaf || own.description ? [own, ...children] : children;
}

function childrenOf(path: string, schema: Schema): Row[] {
  if (schema instanceof z.ZodRecord) return childrenOf(`${path}.NAME`, unwrap(schema.valueType));
  if (schema instanceof z.ZodArray) return childrenOf(`${path}[]`, unwrap(schema.element));
  if (!(schema instanceof z.ZodObject)) return [];
  return Object.entries<Schema>(schema.shape).flatMap(([key, inner]) => rowsOf(`${path}.${key}`, inner));
}

function describe(schema: Schema): string {
  return z.globalRegistry.get(schema)?.description ?? z.globalRegistry.get(unwrap(schema))?.description ?? "";
}

function fallbackOf(schema: Schema): string {
  if (schema instanceof z.ZodOptional) return "none";
  if (!(schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault)) return "required";
  const value = schema.def.defaultValue;
  return `\`${typeof value === "string" ? value : JSON.stringify(value)}\``;
}

function typeOf(wrapped: Schema): string {
  const schema = unwrap(wrapped);
  const oneOf = (values: Iterable<unknown>): string => [...values].map((value) => `\`${String(value)}\``).join(" or ");
  if (schema instanceof z.ZodString || schema instanceof z.ZodCustom) return "text";
  if (schema instanceof z.ZodBoolean) return "boolean";
  if (schema instanceof z.ZodNumber) return `integer from ${schema.minValue} to ${schema.maxValue}`;
  if (schema instanceof z.ZodLiteral) return oneOf(schema.values);
  if (schema instanceof z.ZodEnum) return oneOf(schema.options);
  if (schema instanceof z.ZodUnion) return schema.options.map(typeOf).join(", or ");
  if (schema instanceof z.ZodPipe) return typeOf(schema.out);
  if (schema instanceof z.ZodArray) return `list of ${typeOf(schema.element).replace(/^map$/, "maps")}`;
  if (schema instanceof z.ZodObject || schema instanceof z.ZodRecord) return "map";
  throw new RangeError(`The reference has no name for a setting of type ${schema._zod.def.type}. Add one to typeOf.`);
}

/** Text for a table cell. Code spans stay code, and nothing else is markup. */
export function cell(text: string): string {
  return text
    .replace(/\s+/g, " ")
    .replace(/`[^`]+`|[\\`*_<>[\]&~]/g, (found) => (found.length > 1 ? found : `\\${found}`))
    .replaceAll("|", "\\|");
}

function section([name, schema]: [string, Schema]): string {
  const lines = rowsOf(name, schema).map(
    ({ path, type, fallback, description }) =>
      `| ${[`\`${path}\``, type, fallback, description].map(cell).join(" | ")} |`,
  );
  return [`## ${name}`, "", "| Setting | Type | Default | Description |", "| --- | --- | --- | --- |", ...lines].join(
    "\n",
  );
}

export function settingsReference(): string {
  const intro =
    "Each heading is a key in the stack file, such as `kubeadm-aws:network`; `NAME` stands for a name that you give.\n" +
    "`npm run docs` generates this page from the schema in `components/model/`, so make changes there.";
  return `${["# Settings", intro, ...Object.entries(settingsSchema.shape).map(section)].join("\n\n")}\n`;
}

if (require.main === module) writeFileSync(referenceFile, settingsReference());
