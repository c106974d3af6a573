// From a stack file to the config that Pulumi would hand to the program.
import { type Config, outsideConfig, ownSettings, strayKeys } from "../../../components/model/config";
import { regionForm, sealed } from "../../../components/model/fields";
import { error, type Finding, unknown } from "../../../components/model/findings";
import { rewrittenText } from "../../../components/model/rewritten-text";
import { isMap } from "../../../components/model/tidy";
import { Unreadable } from "./files";
import { plainSecrets } from "./plain-secrets";
import type { Project } from "./project";
import { readPulumiYaml } from "./pulumi-yaml";

export interface StackFile {
  /** Whether it describes no cluster, as before a stack's first commit. */
  empty: boolean;
  /** Where the paths of its charts start. */
  root: string;
  /** Whether it imports a Pulumi ESC environment, which may give any setting that it lacks. */
  imports: boolean;
  region?: string;
  settings: Record<string, unknown>;
  findings: Finding[];
}

export function readStackFile(file: string, project: Project): StackFile {
  const findings: Finding[] = [];
  const { document, text } = readPulumiYaml(file, findings);
  const written = document.config ?? {};
  const qualified = (map: object): Config => qualify(file, map, project.name);
  if (!isMap(written)) throw new Unreadable(file, '"config:" must hold a map of settings.');
  findings.push(...outsideConfig(file, Object.keys(document), project.name), ...(project.findings ?? []));
  const imports = Boolean(document.environment);
  if (imports) {
    const message = "Settings from Pulumi ESC are not read here. Only `pulumi preview` sees them.";
    findings.push(unknown("environment-unread", "environment", message));
  }
  const config = { ...qualified(project.defaults), ...qualified(written) };
  findings.push(...strayKeys(config, project.name));
  const region = imports && !("aws:region" in config) ? undefined : regionOf(config["aws:region"], findings);
  const settings = ownSettings(config, project.name);
  findings.push(...plainSecrets(settings), ...rewrittenText(text, project.name));
  // A stack may have all of its settings in Pulumi.yaml.
  const shared = Object.keys(document).length > 0 && "kubernetesVersion" in settings;
  return {
    empty: Object.keys(written).length === 0 && !shared,
    root: project.root,
    imports,
    region,
    settings,
    findings,
  };
}

/** A key with no namespace is in the project's. `NAMESPACE:config:NAME` is an old form. */
function qualify(file: string, written: object, project: string): Config {
  const config: Config = {};
  for (const [short, value] of Object.entries(written) as [string, unknown][]) {
    const key = short.includes(":") ? short.replace(":config:", ":") : `${project}:${short}`;
    if (key in config) throw new Unreadable(file, `${key} is set twice, under two forms of its name. Remove one.`);
    config[key] = value !== null && typeof value === "object" ? seal(value) : String(value ?? "");
  }
  return config;
}

function seal(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(seal);
  if (!isMap(value)) return value;
  const entries = Object.entries(value);
  if (entries.length === 1 && typeof value.secure === "string") return sealed;
  return Object.fromEntries(entries.map(([key, inner]) => [key, seal(inner)]));
}

/** Not tidied, because it is the AWS provider that reads it. */
function regionOf(value: unknown, findings: Finding[]): string | undefined {
  if (typeof value === "string" && regionForm.test(value)) return value;
  const fix = "Use a region's name in lower case and with no spaces, such as us-east-1.";
  findings.push(
    value === sealed
      ? unknown("secret-setting", "aws:region", "It is encrypted, so the zones and prices are not known.")
      : error("invalid-setting", "aws:region", value === undefined ? `This setting is required. ${fix}` : fix),
  );
  return undefined;
}
