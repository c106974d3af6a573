// A Release's inputs as a helm command line, and helm's answer as the Release's outputs.
import { parseAllDocuments } from "yaml";
import { z } from "zod";
import { type Properties, record } from "../host/properties";

export const ReleaseInputs = z.object({
  chart: z.string(),
  version: z.string().optional(),
  repositoryOpts: z.partialRecord(z.enum(["repo", "username", "password"]), z.string()).optional(),
  name: z.string(),
  namespace: z.string(),
  createNamespace: z.boolean().optional(),
  values: z.record(z.string(), z.unknown()).optional(),
  resetValues: z.boolean().optional(),
  skipAwait: z.boolean().optional(),
  skipCrds: z.boolean().optional(),
  timeout: z.number().optional(),
  waitForJobs: z.boolean().optional(),
  maxHistory: z.number().optional(),
  description: z.string().optional(),
  atomic: z.boolean().optional(),
  cleanupOnFail: z.boolean().optional(),
  /** A constant that the SDK adds. */
  compat: z.string().optional(),
});
export type Release = z.infer<typeof ReleaseInputs>;

export const ChartSource = ReleaseInputs.pick({ chart: true, version: true, repositoryOpts: true });

export interface LiveRelease {
  name: string;
  namespace: string;
  version: number;
  info: { status: string };
  config?: Properties;
  manifest?: string;
  chart: { metadata: { name: string; version: string; appVersion?: string } };
}

function flags(values: Record<string, string | number | boolean | undefined>): string[] {
  return Object.entries(values).flatMap(([flag, value]) => (value === undefined ? [] : `--${flag}=${value}`));
}

export function chartArgs({ chart, version, repositoryOpts }: z.infer<typeof ChartSource>): string[] {
  return [chart, ...flags({ version, ...repositoryOpts })];
}

export function waitArgs(release: Release): string[] {
  return flags({ namespace: release.namespace, wait: !release.skipAwait, timeout: `${release.timeout || 300}s` });
}

/** The values go on standard input, because they may be secret. */
export function deployArgs(verb: "install" | "upgrade", release: Release): string[] {
  return [
    verb,
    release.name,
    ...chartArgs(release),
    ...waitArgs(release),
    ...flags({ description: release.description }),
    ...flags({ "wait-for-jobs": release.waitForJobs, atomic: release.atomic, "skip-crds": release.skipCrds }),
    ...(verb === "install"
      ? flags({ "create-namespace": release.createNamespace })
      : flags({
          "history-max": release.maxHistory,
          "cleanup-on-fail": release.cleanupOnFail,
          "reset-values": release.resetValues,
        })),
    "--values=-",
    "--output=json",
  ];
}

function resourceNames(manifest: string): Record<string, string[]> {
  const names: Record<string, string[]> = {};
  for (const document of parseAllDocuments(manifest)) {
    const { apiVersion, kind, metadata } = record(document.toJS());
    if (!kind) continue;
    const { name, namespace } = record(metadata);
    const type = `${kind}${String(apiVersion).includes("/") ? "." : "/"}${apiVersion}`;
    (names[type] ??= []).push(namespace ? `${namespace}/${name}` : String(name));
  }
  return names;
}

export function releaseOutputs(inputs: Properties, live: LiveRelease): Properties {
  const { name: chart, version, appVersion } = live.chart.metadata;
  const { name, namespace, version: revision } = live;
  return {
    ...inputs,
    resourceNames: resourceNames(live.manifest ?? ""),
    status: { name, namespace, revision, chart, version, appVersion, status: live.info.status },
  };
}
