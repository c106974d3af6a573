import { z } from "zod";
import { sealed } from "./fields";
import { error, type Finding, unknown, warning } from "./findings";
import { unwrap } from "./meta";
import { child, type Path, pathText, related } from "./paths";
import { settingsSchema, type Spec } from "./settings";
import { didYouMean } from "./suggest";
import { fromJson, maxDepth, tidy } from "./tidy";

export interface Parsed {
  /** Has the default in place of each invalid setting, so that the others can still be checked against each other. */
  spec?: Spec;
  findings: Finding[];
}

/** The most Nodes that Kubernetes supports. */
const maxMachines = 5000;

/** Nobody reads more, and salvaging takes time for each. */
const maxIssues = 200;

export function parseSettings(written: unknown): Parsed {
  const refused: Finding[] = [];
  const settings = tidy(settingsSchema, written, [], refused);
  const result = settingsSchema.safeParse(settings, {
    error: (issue) => (issue.code === "invalid_type" && issue.expected === "object" ? "Use a map." : undefined),
  });
  const issues = result.error?.issues ?? [];
  const spec: Spec | undefined = result.data ?? (issues.length > maxIssues ? undefined : salvage(settings, issues));
  const explained = issues.slice(0, maxIssues).flatMap((issue) => explain(issue, settings));
  const findings = [...refused, ...explained.filter(({ path }) => !refused.some((other) => other.path === path))];
  if (spec?.network.existing) {
    const unused = ["vpcCidr", "zones", "nat"].filter((key) => child(child(settings, "network"), key) !== undefined);
    const message = "network.existing decides this. Remove it.";
    findings.push(...unused.map((key) => warning("unused-setting", `network.${key}`, message)));
    // Only AWS can name them.
    spec.network.zones = spec.network.existing.subnetIds.length;
  }
  if (spec) spec.unwritten = (["controlPlane", "workers"] as const).filter((key) => child(settings, key) === undefined);
  if (spec) findings.push(...countAtMax(spec, settings));
  const groups = spec ? [{ ...spec.controlPlane, scaling: undefined }, ...Object.values(spec.workers)] : [];
  const total = (scales: boolean): number =>
    groups.reduce((sum, { count, scaling }) => sum + (Boolean(scaling) === scales ? count : 0), 0);
  // Apart, since pools are seldom all at their `max`.
  const machines = Math.max(total(false), total(true));
  if (machines <= maxMachines) return { spec, findings };
  const message = `That makes ${machines} machines, and the limit is ${maxMachines}. Lower the counts or each scaling.max.`;
  return { findings: [...findings, error("too-many-machines", "workers", message)] };
}

/** Gives each scaling pool its `max` as its count, which is what it must have room for. */
function countAtMax({ workers }: Spec, settings: unknown): Finding[] {
  return Object.entries(workers).flatMap(([name, pool]) => {
    if (!pool.scaling) return [];
    pool.count = pool.scaling.max;
    if (["workers", name, "count"].reduce(child, settings) === undefined) return [];
    return error("count-and-scaling", `workers.${name}.count`, "`scaling` decides the number. Remove one of the two.");
  });
}

/** Whether the spec has what the user wrote at `path`, and not a default in its place. */
export function wasRead({ findings }: Parsed, path: string): boolean {
  const unread = findings.filter(({ code }) => code === "invalid-setting" || code === "secret-setting");
  return !unread.some((finding) => related(finding.path, path));
}

function explain(issue: z.core.$ZodIssue, settings: unknown): Finding[] {
  if (issue.code === "unrecognized_keys") {
    const known = keysAt(settingsSchema, issue.path);
    return issue.keys.map((key) =>
      error(
        "unknown-setting",
        pathText([...issue.path, key]),
        `There is no such setting. ${didYouMean(key, known)}The settings here are ${known.join(", ")}.`,
      ),
    );
  }
  const fix = issue.code === "invalid_key" ? (issue.issues[0]?.message ?? issue.message) : issue.message;
  const [path, value] = [pathText(issue.path), issue.path.reduce(child, settings)];
  if (value === sealed && issue.code !== "invalid_key") {
    return [unknown("secret-setting", path, "It is encrypted, so only `pulumi preview` can judge what depends on it.")];
  }
  return [error("invalid-setting", path, issue.code === "invalid_key" ? fix : causeOf(value, issue) + fix)];
}

/** Never quotes the value, which may be a secret. */
function causeOf(value: unknown, { code }: z.core.$ZodIssue): string {
  if (value === undefined) return "This setting is required. ";
  if (value === null || value === "") return "It has no value. ";
  if (typeof value !== "string") return "";
  if (value.includes("\u00a0")) return "It has a no-break space, which YAML does not take for a space. ";
  const brokenJson = code === "invalid_type" && /^\s*[[{]/.test(value) && fromJson(value) === value;
  return brokenJson ? `This is not valid JSON, or is nested more than ${maxDepth} deep. ` : "";
}

function keysAt(schema: z.core.$ZodType, [first, ...rest]: Path): string[] {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodRecord) return keysAt(inner.valueType, rest);
  if (inner instanceof z.ZodArray) return keysAt(inner.element, rest);
  if (inner instanceof z.ZodUnion) {
    const maps = inner.options.filter((option) => option instanceof z.ZodObject);
    return maps.flatMap((map) => keysAt(map, first === undefined ? [] : [first, ...rest]));
  }
  const { shape } = inner as z.ZodObject;
  return first === undefined ? Object.keys(shape) : keysAt(shape[String(first)] as z.core.$ZodType, rest);
}

function salvage(settings: unknown, issues: z.core.$ZodIssue[]): Spec | undefined {
  const bad = issues.flatMap((issue) =>
    issue.code === "unrecognized_keys" ? issue.keys.map((key) => [...issue.path, key]) : [issue.path],
  );
  const placeholders = { kubernetesVersion: "1.99.0", adminCidrs: ["192.0.2.1/32"] };
  const rest: unknown = { ...placeholders, ...Object(without(settings, bad)) };
  const result = settingsSchema.safeParse(rest);
  if (result.success) return result.data;
  // A section that has lost a setting with no default, as `restore` can, goes as a whole.
  const missing = result.error.issues.filter(({ path }) => path.reduce(child, rest) === undefined);
  const sections = missing.map(({ path }) => path.slice(0, -1));
  return settingsSchema.safeParse(without(rest, sections)).data;
}

/** A copy of `value` that lacks the given paths. A list goes as a whole, so that no index shifts. */
function without(value: unknown, paths: Path[]): unknown {
  if (paths.length === 0) return value;
  if (Array.isArray(value) || paths.some((path) => path.length === 0)) return undefined;
  const under = (key: string): Path[] => paths.filter(([first]) => first === key).map((path) => path.slice(1));
  const entries = Object.entries(Object(value) as object).map(([key, inner]) => [key, without(inner, under(key))]);
  return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
}
