import * as pulumi from "@pulumi/pulumi";
import * as runtime from "@pulumi/pulumi/runtime";
import { isIp } from "./model/cidr";
import { ownSettings, strayKeys } from "./model/config";
import { runnerVariable, takeOverVariable } from "./model/firewall";
import { parseSettings } from "./model/parse";
import { fromJson, isMap, mapValues } from "./model/tidy";
import { report } from "./report";
import { leavesOf, misreadSettings, plainValues } from "./stack-file";
import type { Settings } from "./types";

/** Every key of the stack's config in the project's namespace. `Cluster` validates them. */
export function settingsFromConfig(): Settings {
  const [config, project] = [runtime.allConfig(), pulumi.getProject()];
  const own = ownSettings(config, project);
  const findings = [...misreadSettings(process.cwd(), project, pulumi.getStack()), ...strayKeys(config, project)];
  report(findings, parseSettings(own).spec);
  const entries = Object.entries(own).map(([name, setting]) => [
    name,
    isSecret(`${project}:${name}`) ? (name === "charts" ? hideEach : hideValues)(setting) : setting,
  ]);
  return Object.fromEntries(entries) as Settings;
}

/** The SDK has no public way to ask. Its own list is lost at `setConfig`, and an inline program has no variable. */
function isSecret(key: string): boolean {
  const fromHost = JSON.parse(process.env.PULUMI_CONFIG_SECRET_KEYS ?? "[]") as string[];
  return fromHost.includes(key) || (runtime as unknown as { isConfigSecret(key: string): boolean }).isConfigSecret(key);
}

/** Pulumi says only that a config value has a secret somewhere, so this is all of it that no file shows in plain. */
export function configSecrets(): string[] {
  const values = Object.entries(runtime.allConfig()).filter(([key]) => isSecret(key));
  if (values.length === 0) return [];
  const shown = plainValues(process.cwd(), pulumi.getStack());
  return values.flatMap(([, value]) => leavesOf(value)).filter((text) => !shown.has(text));
}

/** The address to let in during this run. It is no setting, so that it never reaches a stack file. */
export function runnerAddress(): string | undefined {
  const address = process.env[runnerVariable];
  if (!address) return undefined;
  if (isIp(address)) return address;
  throw new pulumi.RunError(`${runnerVariable} is not one IPv4 address. Unset it: \`npm run cluster -- up\` sets it.`);
}

/** Whether this run's lock may be cleared by a later one, should it be killed. */
export function runnerTakesOver(): boolean {
  return process.env[takeOverVariable] === "true";
}

/** Pulumi says only that something in a setting is secret, not what. It may be any of its Helm values. */
function hideValues(setting: unknown): unknown {
  if (!isMap(setting)) return setting;
  const values = fromJson(setting.values);
  if (!isMap(values)) return setting;
  // Text that holds a map may be one secret, keys and all.
  return { ...setting, values: mapValues(values, values === setting.values ? hideLeaves : pulumi.secret) };
}

/** Keys stay readable, as in the stack file, since checks look for some. */
function hideLeaves(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(hideLeaves);
  return isMap(value) ? mapValues(value, hideLeaves) : pulumi.secret(value);
}

function hideEach(releases: unknown): unknown {
  if (!isMap(releases)) return releases;
  return mapValues(releases, (release) => hideValues(fromJson(release)));
}
