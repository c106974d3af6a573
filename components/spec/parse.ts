import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { error, type Finding } from "./findings";
import { settingsSchema, type Spec } from "./settings";

export interface Parsed {
  /** Has the default in place of each invalid setting, so that the others can still be checked against each other. */
  spec?: Spec;
  findings: Finding[];
}

type Path = readonly PropertyKey[];

export function parseSettings(settings: unknown): Parsed {
  const result = settingsSchema.safeParse(settings, {
    error: (issue) => (issue.code === "invalid_type" && issue.expected === "object" ? "Use a map." : undefined),
  });
  if (result.success) return { spec: result.data, findings: [] };
  const { issues } = result.error;
  return { spec: salvage(settings, issues), findings: issues.flatMap((issue) => explain(issue, settings)) };
}

/** The schema without its wrappers for defaults and optional values. */
export function unwrap(schema: z.core.$ZodType): z.core.$ZodType {
  const wrapped = schema instanceof z.ZodDefault || schema instanceof z.ZodPrefault || schema instanceof z.ZodOptional;
  return wrapped ? unwrap(schema.unwrap()) : schema;
}

function explain(issue: z.core.$ZodIssue, settings: unknown): Finding[] {
  if (issue.code === "unrecognized_keys") {
    const known = keysAt(settingsSchema, issue.path);
    return issue.keys.map((key) =>
      error(
        "unknown-setting",
        pathText([...issue.path, key]),
        `There is no such setting. Did you mean "${closest(key, known)}"? The settings here are ${known.join(", ")}.`,
      ),
    );
  }
  const fix = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  const missing = issue.path.reduce(child, settings) === undefined;
  return [error("invalid-setting", pathText(issue.path), missing ? `This setting is required. ${fix}` : fix)];
}

function keysAt(schema: z.core.$ZodType, [first, ...rest]: Path): string[] {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodRecord) return keysAt(inner.valueType, rest);
  if (inner instanceof z.ZodArray) return keysAt(inner.element, rest);
  const { shape } = inner as z.ZodObject;
  return first === undefined ? Object.keys(shape) : keysAt(shape[String(first)] as z.core.$ZodType, rest);
}

function child(value: unknown, key: PropertyKey): unknown {
  return (Object(value) as Record<PropertyKey, unknown>)[key];
}

function pathText(path: Path): string {
  return (
    z.core
      .toDotPath([...path])
      .replace(/\["([\w-]+)"\]/g, ".$1")
      .replace(/^\./, "") || "settings"
  );
}

function salvage(settings: unknown, issues: z.core.$ZodIssue[]): Spec | undefined {
  const bad = issues.flatMap((issue) =>
    issue.code === "unrecognized_keys" ? issue.keys.map((key) => [...issue.path, key]) : [issue.path],
  );
  const placeholders = { kubernetesVersion: "1.99.0", adminCidrs: ["192.0.2.1/32"] };
  // The root Application has required settings of its own, so it may have to go as a whole.
  const attempts = [bad, [...bad, ["argocd", "rootApp"]]];
  const specs = attempts.map((paths) =>
    settingsSchema.safeParse({ ...placeholders, ...Object(without(settings, paths)) }),
  );
  return specs.find(({ success }) => success)?.data;
}

/** A copy of `value` that lacks the given paths. A list goes as a whole, so that no index shifts. */
function without(value: unknown, paths: Path[]): unknown {
  if (paths.length === 0) return value;
  if (Array.isArray(value) || paths.some((path) => path.length === 0)) return undefined;
  const under = (key: string): Path[] => paths.filter(([first]) => first === key).map((path) => path.slice(1));
  const entries = Object.entries(Object(value) as object).map(([key, inner]) => [key, without(inner, under(key))]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}
