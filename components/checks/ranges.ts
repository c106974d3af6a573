import { overlap, prefixLength } from "../spec/cidr";
import { error, type Finding, warning } from "../spec/findings";
import { firewallRules, groups } from "../spec/firewall";
import { listSlots } from "../spec/machines";
import type { Spec } from "../spec/settings";
import { subnetCidr, zoneCount } from "../spec/zones";

/** Loopback, link-local (which AWS's own services use), multicast and the like. */
const unusable = ["0.0.0.0/8", "127.0.0.0/8", "169.254.0.0/16", "224.0.0.0/3"].map((range) => ({
  path: "a reserved range",
  range,
}));

export function overlaps({ network }: Spec): Finding[] {
  const own = (["vpcCidr", "podCidr", "serviceCidr"] as const).map((key) => ({
    path: `network.${key}`,
    range: network[key],
  }));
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
  const room = 2 ** (24 - prefixLength(spec.network.podCidr));
  const nodes = listSlots(spec).length;
  const holds = `${spec.network.podCidr} has room for ${room} nodes`;
  const fix = "Use a wider range or fewer machines.";
  if (nodes > room) return [error("pod-range-full", "network.podCidr", `${holds}, not ${nodes}. ${fix}`)];
  if (nodes * 2 <= room) return [];
  return [
    warning("pod-range-tight", "network.podCidr", `${holds}, and replacing all at once takes ${nodes * 2}. ${fix}`),
  ];
}

export function openSsh(spec: Spec): Finding[] {
  // No one network is wider than a /8, and two halves are as open as the whole.
  const wide = spec.adminCidrs.find((range) => prefixLength(range) < 8);
  if (!wide) return [];
  const who = wide === "0.0.0.0/0" ? "everyone" : "much of the internet";
  return [warning("ssh-open", "adminCidrs", `${wide} opens SSH to ${who}. Name your own ranges instead.`)];
}

export function subnetRoom(spec: Spec): Finding[] {
  const { vpcCidr, zones } = spec.network;
  // AWS keeps five addresses of a subnet, and the load balancers want eight free.
  const room = 2 ** (32 - prefixLength(subnetCidr(vpcCidr, 0))) - 5 - 8;
  const count = zoneCount(zones);
  const fullest = listSlots(spec).filter(({ index }) => index % count === 0).length;
  if (fullest * 2 <= room) return [];
  const holds = `A subnet of ${vpcCidr} has room for ${room} machines`;
  const fix = "Use a wider range, more zones or fewer machines.";
  return fullest > room
    ? [error("subnet-full", "network.vpcCidr", `${holds}, not ${fullest}. ${fix}`)]
    : [warning("subnet-tight", "network.vpcCidr", `${holds}, and replacing all at once takes ${fullest * 2}. ${fix}`)];
}

export function ruleQuota(spec: Spec): Finding[] {
  const inbound = firewallRules(spec).filter(({ direction }) => direction === "in");
  const most = Math.max(...groups.map((group) => inbound.filter((rule) => rule.group === group).length));
  if (most <= 60) return [];
  const needs = `With api.allowedCidrs and network.peerCidrs, a security group needs ${most} rules`;
  return [warning("rule-quota", "adminCidrs", `${needs}; AWS allows 60. Merge ranges, or have the quota raised.`)];
}

export function addressQuota(spec: Spec): Finding[] {
  const count = zoneCount(spec.network.zones);
  if (count <= 5) return [];
  const needs = `${count} zones take ${count} Elastic IPs; AWS allows 5 in a region.`;
  return [warning("address-quota", "network.zones", `${needs} Use fewer zones, or have the quota raised.`)];
}
