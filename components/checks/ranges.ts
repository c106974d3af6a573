import { overlap, prefixLength } from "../model/cidr";
import { error, type Finding, warning } from "../model/findings";
import { listSlots } from "../model/machines";
import type { Spec } from "../model/settings";
import { subnetCidr, zoneCount } from "../model/zones";

/** Loopback, link-local (which AWS's own services use), multicast and the like. */
const unusable = ["0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3"].map((range) => ({
  path: "a reserved range",
  range,
}));

export function overlaps({ network }: Spec): Finding[] {
  // An existing VPC is judged when its ranges are known, and may hold a peer.
  const keys = [...(network.existing ? [] : ["vpcCidr" as const]), "podCidr", "serviceCidr"] as const;
  const own = keys.map((key) => ({ path: `network.${key}`, range: network[key] }));
  const peers = network.peerCidrs.map((range, index) => ({ path: `network.peerCidrs[${index}]`, range }));
  return [...own, ...peers].flatMap(({ path, range }, index) =>
    [...own.slice(0, index), ...(index < own.length ? unusable : [])]
      .filter((other) => overlap(range, other.range))
      .map((other) =>
        error("ranges-overlap", path, `${range} overlaps ${other.path}, ${other.range}. Choose ranges that do not.`),
      ),
  );
}

export const nodesInPodRange = ({ network }: Spec): number => 2 ** (24 - prefixLength(network.podCidr));

/** AWS keeps five addresses of a subnet, and the load balancers want eight free. */
export const machinesPerSubnet = ({ network }: Spec): number =>
  2 ** (32 - prefixLength(subnetCidr(network.vpcCidr, 0))) - 5 - 8;

export function podRoom(spec: Spec): Finding[] {
  const room = nodesInPodRange(spec);
  const nodes = listSlots(spec).length;
  const holds = `${spec.network.podCidr} has room for ${room} nodes`;
  const fix = "Use a wider range or fewer machines.";
  if (nodes > room) return [error("pod-range-full", "network.podCidr", `${holds}, not ${nodes}. ${fix}`)];
  if (nodes * 2 <= room) return [];
  return [
    warning("pod-range-tight", "network.podCidr", `${holds}, and replacing all at once takes ${nodes * 2}. ${fix}`),
  ];
}

export function subnetRoom(spec: Spec): Finding[] {
  const { vpcCidr, zones, existing } = spec.network;
  if (existing) return [];
  const room = machinesPerSubnet(spec);
  // Any pool's first zone may be the same one.
  const fullest = listSlots(spec).filter((slot) => slot.index % zoneCount(slot.zones ?? zones) === 0).length;
  if (fullest * 2 <= room) return [];
  const holds = `A subnet of ${vpcCidr} has room for ${room} machines`;
  const fix = "Use a wider range, more zones or fewer machines.";
  return fullest > room
    ? [error("subnet-full", "network.vpcCidr", `${holds}, not ${fullest}. ${fix}`)]
    : [warning("subnet-tight", "network.vpcCidr", `${holds}, and replacing all at once takes ${fullest * 2}. ${fix}`)];
}
