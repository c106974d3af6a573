import * as pulumi from "@pulumi/pulumi";
import { allConfig } from "@pulumi/pulumi/runtime";
import type { Settings } from "./spec/settings";

/** Every key of the stack's config in the project's namespace. `Cluster` validates them. */
export function settingsFromConfig(): Settings {
  const prefix = `${pulumi.getProject()}:`;
  // The SDK has no public way to ask. This is how its language host tells it.
  const secret = JSON.parse(process.env.PULUMI_CONFIG_SECRET_KEYS ?? "[]") as string[];
  const entries = Object.entries(allConfig())
    .filter(([key]) => key.startsWith(prefix))
    .map(([key, text]) => [key.slice(prefix.length), secret.includes(key) ? hideValues(decode(text)) : decode(text)]);
  return Object.fromEntries(entries) as Settings;
}

/** Pulumi hands over maps and lists as JSON, and everything else as plain text. */
function decode(text: string): unknown {
  try {
    return /^\s*[[{]/.test(text) ? JSON.parse(text) : text;
  } catch {
    return text;
  }
}

/** Pulumi says only that something in a setting is secret, not what. It may be any of its Helm values. */
function hideValues(setting: unknown): unknown {
  const { values } = Object(setting) as { values?: unknown };
  if (typeof values !== "object" || values === null || Array.isArray(values)) return setting;
  const hidden = Object.entries(values).map(([key, value]) => [key, pulumi.secret(value)]);
  return { ...(setting as object), values: Object.fromEntries(hidden) as unknown };
}
