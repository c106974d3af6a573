// One run of `helm template`, with what an install would be given.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { mergeValues, type Values } from "../../model/chart-values";
import { type ReleaseSpec, sourceOf } from "../../model/releases";
import { helm, type HelmOptions, withChart, withEmptyFolder } from "./helm";
import { readManifest } from "./manifest";
import { servedApis } from "./served-apis";

export async function template(
  release: ReleaseSpec,
  given: Values,
  version: string,
  run: HelmOptions,
): Promise<unknown[]> {
  const flags = [
    `--namespace=${release.namespace}`,
    `--kube-version=${version}`,
    `--api-versions=${servedApis(version).join()}`,
    "--include-crds",
    "--skip-tests",
    "--values=-",
  ];
  const input = JSON.stringify(mergeValues(release.defaults, given));
  const renderIn = (folder: string): Promise<string> =>
    withChart(release, run, (chart) => helm(["template", release.name, ...chart, ...flags], { ...run, folder }, input));
  // Helm 3 prefers a file or folder of the chart's name to the repository. The provider does not.
  const shadowed = sourceOf(release) === "repository" && existsSync(resolve(run.folder, release.chart));
  return readManifest(await (shadowed ? withEmptyFolder(renderIn) : renderIn(run.folder)));
}
