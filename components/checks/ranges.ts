import { overlap, prefixLength } from "../spec/cidr";
import { error, type Finding, warning } from "../spec/findings";
import { listSlots } from "../spec/machines";
import type { Spec } from "../spec/settings";

export function checkRanges(spec: Spec): Finding[] {
  return [...overlaps(spec), ...podRoom(spec), ...openSsh(spec)];
}

function overlaps({ network }: Spec): Finding[] {
  const own = (["vpcCidr", "podCidr", "serviceCidr"] as const).map((key) => ({
    path: `network.${key}`,
    range: network[key],
  }));
  const peers = network.peerCidrs.map((range, index) => ({ path: `network.peerCidrs[${index}]`, range }));
  return [...own, ...peers].flatMap(({ path, range }, index) =>
    own
      .slice(0, index)
      .filter((other) => overlap(range, other.range))
      .map((other) =>
        error("ranges-overlap", path, `${range} overlaps ${other.path}, ${other.range}. Move one of the two.`),
      ),
  );
}

function podRoom(spec: Spec): Finding[] {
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

function openSsh(spec: Spec): Finding[] {
  if (!spec.adminCidrs.includes("0.0.0.0/0")) return [];
  return [warning("ssh-open", "adminCidrs", "0.0.0.0/0 opens SSH to everyone. Name your own ranges instead.")];
}
