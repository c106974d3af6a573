// One run of `helm template`, with what an install would be given.
import { mergeValues, type Values } from "../../spec/chart-values";
import type { ReleaseSpec } from "../../spec/releases";
import { isMap } from "../../spec/tidy";
import { chartArguments, helm, type HelmOptions } from "./helm";
import { readManifest } from "./manifest";
import { servedApis } from "./served-apis";

function withoutNulls(values: Values): Values {
  const kept = Object.entries(values).filter(([, value]) => value !== null);
  return Object.fromEntries(kept.map(([key, value]) => [key, isMap(value) ? withoutNulls(value) : value]));
}

export async function template(
  release: ReleaseSpec,
  given: Values,
  version: string,
  run: HelmOptions,
): Promise<unknown[]> {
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
  return readManifest(await helm(["template", release.name, ...chartArguments(release), ...flags], run, input));
}
