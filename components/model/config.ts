// From a stack's config to settings, for `pulumi` and `npm run plan` alike.
import { basename } from "node:path";
import { distance } from "fastest-levenshtein";
import { error, type Finding, warning } from "./findings";
import { settingsSchema } from "./settings";
import { fromJson, tidy } from "./tidy";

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

const isSetting = (name: string): name is keyof typeof settingsSchema.shape =>
  Object.hasOwn(settingsSchema.shape, name);

function isNear(namespace: string, project: string): boolean {
  const typed = namespace.toLowerCase();
  return (
    /kubeadm|^aws$/.test(typed) ||
    [project, "kubeadm-aws"].some((own) => distance(own.toLowerCase(), typed) <= Math.ceil(own.length / 6))
  );
}

/** Settings that nothing reads, because their prefix is misspelt or is the name of the project that was copied. */
export function strayKeys(config: Config, project: string): Finding[] {
  return Object.entries(config).flatMap(([key, value]) => {
    const [namespace = "", name = ""] = key.split(":");
    if (namespace === project || !isSetting(name)) return [];
    const [near, fix] = [isNear(namespace, project), `Name it ${project}:${name}.`];
    if (Object.hasOwn(config, `${project}:${name}`)) {
      return near
        ? [warning("other-namespace", key, `This project reads ${project}:${name}, and not this. Remove it.`)]
        : [];
    }
    // Another package may have a setting of the same name, but hardly one of the same shape. Any map would do for tags.
    const schema = settingsSchema.shape[name];
    if (!near && (name === "tags" || !schema.safeParse(tidy(schema, value, [], [])).success)) return [];
    const otherwise = near ? "" : ` If it is another package's, set ${project}:${name} as well.`;
    return [
      error("unread-setting", key, `This project does not read it, and would take the default. ${fix}${otherwise}`),
    ];
  });
}

/** `keys` are those at the top of a stack file or of Pulumi.yaml. Pulumi's own have no colon. */
export function outsideConfig(file: string, keys: string[], project: string): Finding[] {
  const fix = `Pulumi does not read it where it is, in ${basename(file)}. Indent it under "config:".`;
  return keys
    .filter(
      (key) =>
        isSetting(key.replace(/.*:/, "")) ||
        key.startsWith("aws:") ||
        (key.includes(":") && isNear(key.replace(/:.*/, ""), project)),
    )
    .map((key) => error("unread-setting", key, fix));
}
