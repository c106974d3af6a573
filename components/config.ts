import * as pulumi from "@pulumi/pulumi";
import { allConfig } from "@pulumi/pulumi/runtime";
import { isIp } from "./spec/cidr";
import { ownSettings, strayKeys } from "./spec/config";
import { describeFinding } from "./spec/findings";
import { runnerVariable } from "./spec/firewall";
import type { Settings } from "./spec/settings";
import { fromJson, isMap } from "./spec/tidy";

/** Every key of the stack's config in the project's namespace. `Cluster` validates them. */
export function settingsFromConfig(): Settings {
  const [config, project] = [allConfig(), pulumi.getProject()];
  for (const finding of strayKeys(config, project)) void pulumi.log.warn(describeFinding(finding));
  // The SDK has no public way to ask. This is how its language host tells it.
  const secret = JSON.parse(process.env.PULUMI_CONFIG_SECRET_KEYS ?? "[]") as string[];
  const entries = Object.entries(ownSettings(config, project)).map(([name, setting]) => [
    name,
    secret.includes(`${project}:${name}`) ? (name === "charts" ? hideEach : hideValues)(setting) : setting,
  ]);
  return Object.fromEntries(entries) as Settings;
}

/** The address to let in during this run. It is no setting, so that it never reaches a stack file. */
export function runnerAddress(): string | undefined {
  const address = process.env[runnerVariable];
  if (!address) return undefined;
  if (isIp(address)) return address;
  throw new pulumi.RunError(`${runnerVariable} is not one IPv4 address. Unset it: \`npm run cluster -- up\` sets it.`);
}

/** Pulumi says only that something in a setting is secret, not what. It may be any of its Helm values. */
function hideValues(setting: unknown): unknown {
  if (!isMap(setting)) return setting;
  const values = fromJson(setting.values);
  if (!isMap(values)) return setting;
  const hidden = Object.entries(values).map(([key, value]) => [key, pulumi.secret(value)]);
  return { ...setting, values: Object.fromEntries(hidden) as unknown };
}

function hideEach(releases: unknown): unknown {
  if (!isMap(releases)) return releases;
  return Object.fromEntries(Object.entries(releases).map(([name, release]) => [name, hideValues(fromJson(release))]));
}
