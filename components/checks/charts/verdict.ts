// Judges what was rendered, and claims nothing that a missing release could overturn.
import { type Finding, unknown } from "../../spec/findings";
import type { MachineSpec } from "../../spec/machines";
import type { Spec } from "../../spec/settings";
import { checkFit, type SizeOf } from "../fit";
import { listed } from "../fit/explain";
import { flannelPath } from "../fit/system-pods";
import type { Rendered } from "./render";

/** More objects can end these refusals. Any other only gets worse. */
const curable = new Set(["no-storage-class", "no-load-balancer", "fit-affinity", "fit-spread", "fit-together"]);

export function checkReleases(spec: Spec, machines: MachineSpec[], sizeOf: SizeOf, rendered: Rendered): Finding[] {
  // The system pods have a model of flannel.
  const missing = rendered.findings.map(({ path }) => path).filter((path) => path !== flannelPath);
  const soften = (finding: Finding): Finding => {
    if (missing.length === 0 || !curable.has(finding.code)) return finding;
    const doubt = `This is not certain while ${listed(missing)} cannot be rendered.`;
    return unknown("charts-incomplete", finding.path, `${finding.message} ${doubt}`);
  };
  return [...rendered.findings, ...checkFit(spec, machines, sizeOf, rendered.releases).map(soften)];
}
