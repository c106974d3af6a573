import { overlap } from "../model/cidr";
import { error, type Finding, warning } from "../model/findings";
import { listSlots, type MachineSpec } from "../model/machines";
import { machinesPerSubnet, nodesInPodRange } from "../model/room";
import { scalingSurge } from "../model/scaling";
import type { Spec } from "../model/settings";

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

export function podRoom(spec: Spec): Finding[] {
  const room = nodesInPodRange(spec);
  const slots = listSlots(spec);
  const nodes = slots.length + scalingSurge(spec);
  const peak = nodes + slots.filter(({ scaling }) => !scaling).length;
  const holds = `${spec.network.podCidr} has room for ${room} nodes`;
  const fix = "Use fewer machines or, for a new cluster, a wider range.";
  if (nodes > room) return [error("pod-range-full", "network.podCidr", `${holds}, not ${nodes}. ${fix}`)];
  if (peak <= room) return [];
  return [warning("pod-range-tight", "network.podCidr", `${holds}, and replacing all at once takes ${peak}. ${fix}`)];
}

/** How many of the machines are in the zone that has most. */
export function fullestZone(machines: MachineSpec[]): number {
  const zones = [...new Set(machines.map(({ zone }) => zone))];
  return Math.max(0, ...zones.map((zone) => machines.filter((machine) => machine.zone === zone).length));
}

export function subnetRoom(spec: Spec, machines: MachineSpec[]): Finding[] {
  const { vpcCidr, existing } = spec.network;
  if (existing) return [];
  const [room, fullest] = [machinesPerSubnet(spec), fullestZone(machines) + scalingSurge(spec)];
  const peak = fullest + fullestZone(machines.filter(({ scaling }) => !scaling));
  if (peak <= room) return [];
  const holds = `A subnet of ${vpcCidr} has room for ${room} machines`;
  const fix = "Use more zones, fewer machines or, for a new cluster, a wider range.";
  return fullest > room
    ? [error("subnet-full", "network.vpcCidr", `${holds}, not ${fullest}. ${fix}`)]
    : [warning("subnet-tight", "network.vpcCidr", `${holds}, and replacing all at once takes ${peak}. ${fix}`)];
}
