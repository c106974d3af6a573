// Renders releases as they would be installed. What cannot be rendered is unknown.
import pLimit from "p-limit";
import { mergeValues, type Values } from "../../spec/chart-values";
import { type Finding, unknown } from "../../spec/findings";
import type { ReleaseSpec } from "../../spec/releases";
import { isMap } from "../../spec/tidy";
import type { Release } from "../fit";
import { chartArguments, helm, type HelmOptions, Unrendered } from "./helm";
import { readManifest } from "./manifest";
import { servedApis } from "./served-apis";
import { askedForStale } from "./stale-apis";

export interface Rendered {
  releases: Release[];
  /** One for each release that is missing from `releases`. */
  findings: Finding[];
}

export interface RenderOptions {
  kubernetesVersion: string;
  /** Where the paths of charts start. */
  folder: string;
  /** The user's values as plain data. Secrets never get past it, so helm can neither print nor keep one. */
  valuesOf: (release: ReleaseSpec) => Promise<Values | Hidden> | Values | Hidden;
  /** For all releases together. */
  seconds?: number;
}

const hidden = {
  secret: "its values count as secret. Name an existing Secret in them instead, if the chart allows it.",
  unknown: "its values are not known yet.",
  invalid: "one of its settings is invalid or encrypted.",
};

export type Hidden = keyof typeof hidden;

function withoutNulls(values: Values): Values {
  const kept = Object.entries(values).filter(([, value]) => value !== null);
  return Object.fromEntries(kept.map(([key, value]) => [key, isMap(value) ? withoutNulls(value) : value]));
}

async function template(release: ReleaseSpec, given: Values, version: string, run: HelmOptions): Promise<unknown[]> {
  const values = mergeValues(release.defaults, given);
  const flags = [
    `--namespace=${release.namespace}`,
    `--kube-version=${version}`,
    `--api-versions=${servedApis(version).join()}`,
    "--include-crds",
    "--skip-tests",
    "--values=-",
  ];
  const input = JSON.stringify(release.keepsNulls ? values : withoutNulls(values));
  const objects = readManifest(
    await helm(["template", release.name, ...chartArguments(release), ...flags], run, input),
  );
  const [stale] = await askedForStale(release, objects, run);
  if (!stale) return objects;
  throw new Unrendered(`it asks whether ${stale} is served, which \`helm template\` answers wrongly.`);
}

export async function renderReleases(releases: ReleaseSpec[], options: RenderOptions): Promise<Rendered> {
  const { kubernetesVersion, folder, valuesOf, seconds = 60 } = options;
  const run = { folder, deadline: AbortSignal.timeout(seconds * 1000) };
  const inTurn = pLimit(8);
  const render = async (release: ReleaseSpec): Promise<Release | Finding> => {
    const { path, namespace } = release;
    try {
      const values = await valuesOf(release);
      if (typeof values === "string") throw new Unrendered(hidden[values]);
      return { path, namespace, objects: await inTurn(template, release, values, kubernetesVersion, run) };
    } catch (cause) {
      if (!(cause instanceof Unrendered)) throw cause;
      return unknown("chart-unrendered", path, `Whether it fits is not known, because ${cause.message}`);
    }
  };
  const results = await Promise.all(releases.map(render));
  return {
    releases: results.filter((result) => "objects" in result),
    findings: results.filter((result) => "severity" in result),
  };
}
