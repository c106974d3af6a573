// From a stack's config to settings, for `pulumi` and `npm run plan` alike.
import { distance } from "fastest-levenshtein";
import { type Finding, warning } from "./findings";
import { settingsSchema } from "./settings";
import { fromJson } from "./tidy";

/** By `NAMESPACE:NAME`. Pulumi hands over maps and lists as JSON, and everything else as plain text. */
export type Config = Record<string, unknown>;

/** The keys in the project's namespace. */
export function ownSettings(config: Config, project: string): Record<string, unknown> {
  const own = Object.entries(config).filter(([key]) => key.startsWith(`${project}:`));
  const settings = Object.fromEntries(own.map(([key, value]) => [key.slice(project.length + 1), fromJson(value)]));
  return "adminCidrs" in settings ? { ...settings, adminCidrs: fromAnswer(settings.adminCidrs) } : settings;
}

/** `pulumi new` stores an answer as text: ranges with commas or spaces between them, and perhaps brackets around. */
function fromAnswer(value: unknown): unknown {
  if (typeof value !== "string" || !/^\s*(\[[\d./,\s]+\]\s*|\d[\d./,\s]*)$/.test(value)) return value;
  return value.match(/[\d./]+/g) ?? [];
}

/** Settings that nothing reads, because their prefix is misspelt or is the name of the project that was copied. */
export function strayKeys(config: Config, project: string): Finding[] {
  return Object.keys(config).flatMap((key) => {
    const [namespace = "", name = ""] = key.split(":");
    const near = [project, "kubeadm-aws"].some((own) => distance(own.toLowerCase(), namespace.toLowerCase()) <= 1);
    if (namespace === project || !near || !Object.hasOwn(settingsSchema.shape, name)) return [];
    return [warning("other-namespace", key, `This project does not read it. Name it ${project}:${name}.`)];
  });
}
