// Judges what was rendered, and claims nothing that a missing release could overturn.
import { checkFit, type SizeOf } from "../../fit";
import { listed } from "../../fit/explain";
import { modelledPaths } from "../../fit/system-pods";
import { type Finding, unknown } from "../../model/findings";
import type { MachineSpec } from "../../model/machines";
import type { Spec } from "../../model/settings";
import { masked, reworded } from "./masking";
import type { Rendered } from "./render";
import { servedApis } from "./served-apis";

/** More objects can end these refusals. Any other only gets worse. */
const curable = new Set(["no-storage-class", "no-load-balancer", "fit-affinity", "fit-spread", "fit-together"]);

function judge(spec: Spec, machines: MachineSpec[], sizeOf: SizeOf, { releases }: Rendered): Finding[] {
  const real = checkFit(spec, machines, sizeOf, releases);
  if (real.length === 0 || !releases.some(({ publicObjects }) => publicObjects)) return real;
  const apis = servedApis(spec.kubernetesVersion).flatMap((api) => [api, api.split("/").at(-1)]);
  return reworded(real, checkFit(spec, machines, sizeOf, masked(releases, [apis, machines])));
}

export function checkReleases(spec: Spec, machines: MachineSpec[], sizeOf: SizeOf, rendered: Rendered): Finding[] {
  const missing = rendered.incomplete.filter((path) => !modelledPaths(spec).includes(path));
  const soften = (finding: Finding): Finding => {
    if (missing.length === 0 || !curable.has(finding.code)) return finding;
    const doubt = `This is not certain while ${listed(missing)} cannot be rendered in full.`;
    return unknown("charts-incomplete", finding.path, `${finding.message} ${doubt}`);
  };
  return [...rendered.findings, ...judge(spec, machines, sizeOf, rendered).map(soften)];
}
