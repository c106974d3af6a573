import { error, type Finding } from "../spec/findings";
import type { ClusterRecord } from "../spec/record";
import type { Spec } from "../spec/settings";

/** Refuses the edits that a cluster which already exists cannot follow. */
export function checkChanges(spec: Spec, { network, kubernetes }: ClusterRecord): Finding[] {
  const fixed: [string, string | undefined, string][] = [
    ["network.vpcCidr", network?.vpcCidr, spec.network.vpcCidr],
    ["network.podCidr", kubernetes?.podCidr, spec.network.podCidr],
    ["network.serviceCidr", kubernetes?.serviceCidr, spec.network.serviceCidr],
    ["kubernetesVersion", kubernetes?.kubernetesVersion, spec.kubernetesVersion],
  ];
  return [
    ...fixed
      .filter(([, before, now]) => before !== undefined && before !== now)
      .map(([path, before, now]) =>
        error(
          "fixed-setting",
          path,
          `The cluster has ${before} and cannot change to ${now}. Set it back to ${before}.`,
        ),
      ),
    ...removedZones(spec.network.zones, network?.zones ?? []),
  ];
}

function removedZones(wanted: number | string[], inUse: string[]): Finding[] {
  const keepsAll = Array.isArray(wanted) ? inUse.every((zone) => wanted.includes(zone)) : wanted >= inUse.length;
  if (keepsAll) return [];
  const message =
    `The cluster uses ${inUse.join(", ")}. Removing a zone would replace the load balancers and change the API's ` +
    "address. Keep them all; to empty a zone, move its slots with slots.NAME.zone.";
  return [error("zone-removed", "network.zones", message)];
}
