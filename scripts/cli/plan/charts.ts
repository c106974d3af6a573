// Renders the releases of a stack file, in which secrets stay encrypted.
import { checkSettings } from "../../../components/checks";
import { type Hidden, type Rendered, renderReleases } from "../../../components/checks/charts/render";
import type { Values } from "../../../components/model/chart-values";
import { unknown } from "../../../components/model/findings";
import { wasRead } from "../../../components/model/parse";
import { listReleases, type ReleaseSpec } from "../../../components/model/releases";
import { decidesMachines } from "../../../components/review/changes";
import type { StackFile } from "./stack-file";

/** Undefined if there are no nodes to judge them against. Paths of charts start at `folder`. */
export async function renderStack({ settings }: StackFile, folder: string): Promise<Rendered | undefined> {
  const parsed = checkSettings(settings);
  const { spec } = parsed;
  if (!spec || !decidesMachines(parsed)) return undefined;
  const valuesOf = ({ path, values }: ReleaseSpec): Values | Hidden => {
    // With an unread mirror, helm would go to the public repository.
    const needs = ["kubernetesVersion", path, ...(path.startsWith("charts.") ? [] : ["mirrors.charts"])];
    return needs.every((setting) => wasRead(parsed, setting)) ? values : "invalid";
  };
  const { kubernetesVersion } = spec;
  const rendered = await renderReleases(listReleases(spec), { kubernetesVersion, folder, valuesOf });
  // A release whose chart cannot be read is not in the spec at all.
  const lost = parsed.findings.some(
    ({ path }) =>
      /^charts\b/.test(path) && !wasRead(parsed, path) && !Object.hasOwn(spec.charts, path.split(".")[1] ?? ""),
  );
  const left = unknown("chart-unrendered", "charts", "Releases whose settings cannot be read are not judged.");
  if (!lost) return rendered;
  return { ...rendered, findings: [...rendered.findings, left], incomplete: [...rendered.incomplete, left.path] };
}
