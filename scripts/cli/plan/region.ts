// What AWS would tell a preview, as far as it can be known or assumed without asking.
import { place, type Placement } from "../../../components/checks/placement";
import { checkCpuQuota } from "../../../components/checks/quotas";
import { chosenZones, type RegionFacts } from "../../../components/checks/region";
import { type Finding, unknown } from "../../../components/model/findings";
import { listInstanceTypes, listKinds } from "../../../components/model/machines";
import type { ClusterRecord } from "../../../components/model/record";
import type { Spec } from "../../../components/model/settings";
import { didYouMean } from "../../../components/model/suggest";
import type { Layout } from "../../../components/review/changes";
import { instanceTypes } from "../../../components/review/instance-types";

/** The preview's own checks. What they find on the strength of an assumption is unknown, not an error. */
export function placeOffline(spec: Spec, region: string, record: ClusterRecord): Placement {
  const placement = place(spec, record, assumedRegion(spec, region));
  const { zones } = spec.network;
  const types = listInstanceTypes(spec);
  const soften = (finding: Finding): Finding => {
    const { code, path } = finding;
    if (code === "unknown-instance-type") return unlisted(path, types.get(path) ?? "");
    if (code !== "slot-zone" || typeof zones !== "number") return finding;
    if (!inRegion(chosenZones(spec).get(path) ?? "", region)) return finding;
    const message = `\`pulumi preview\` refuses this if the cluster's zones are ${placement.zones.join(", ")}, as assumed here.`;
    return unknown("zones-assumed", path, message);
  };
  const findings = placement.findings.map(soften);
  for (const { image, imagePath } of listKinds(spec)) {
    const path = `${imagePath}.id`;
    if (!image.id || findings.some((finding) => finding.path === path)) continue;
    findings.push(unknown("image-unchecked", path, "Only `pulumi preview` can ask AWS for its architecture."));
  }
  if (spec.network.existing) {
    const message = "Only `pulumi preview` can ask AWS for its ranges, zones and routes.";
    findings.push(unknown("vpc-unchecked", "network.existing", message));
  }
  return { ...placement, findings };
}

/** For a new cluster. A type that is not listed counts for no CPUs. */
export function cpuQuotaOffline({ spec, machines }: Layout, region: string): Finding[] {
  return checkCpuQuota(machines, assumedRegion(spec, region), {});
}

function inRegion(zone: string, region: string): boolean {
  return zone.slice(0, -1) === region;
}

/** Zones a to f and any others that are named, each with every instance type. */
function assumedRegion(spec: Spec, name: string): RegionFacts {
  const named = Array.isArray(spec.network.zones) ? spec.network.zones.filter((zone) => inRegion(zone, name)) : [];
  const zones = [...new Set([...[..."abcdef"].map((letter) => name + letter), ...named])];
  const used = new Set(listInstanceTypes(spec).values());
  const listed = [...instanceTypes].filter(([type]) => used.has(type));
  return { name, zones, instanceTypes: new Map(listed.map(([type, facts]) => [type, { ...facts, zones }])) };
}

function unlisted(path: string, type: string): Finding {
  const lacks = `The size and price of ${type} are not listed here. ${didYouMean(type, [...instanceTypes.keys()])}`;
  return unknown("unlisted-instance-type", path, `${lacks}\`pulumi preview\` asks AWS whether it exists.`);
}
