// The ways in: topology, access and open ports.
import { apiPort } from "../model/api-port";
import { isCidr, overlap, prefixLength } from "../model/cidr";
import { error, type Finding, warning } from "../model/findings";
import { anywhere, metricsPorts, openPortOf } from "../model/firewall";
import { listKinds, listPools } from "../model/machines";
import { hasBastion, usesSessionManager } from "../model/network-settings";
import type { ClusterRecord } from "../model/record";
import type { Spec } from "../model/settings";
import { tunnelOf } from "../model/tunnel";

export function openSsh(spec: Spec): Finding[] {
  // No one network is wider than a /8, and two halves are as open as the whole.
  const wide = spec.adminCidrs.find((range) => prefixLength(range) < 8);
  if (!wide || spec.network.access === "vpn") return [];
  const who = wide === anywhere ? "everyone" : "much of the internet";
  return [warning("ssh-open", "adminCidrs", `${wide} opens SSH to ${who}. Name your own ranges instead.`)];
}

export function vpnPeers({ network }: Spec): Finding[] {
  if (network.access === "internet" || network.peerCidrs.length > 0) return [];
  const fix = "Add the range that Pulumi runs from.";
  return [
    error("no-peers", "network.peerCidrs", `With network.access: vpn, nothing else can reach the cluster. ${fix}`),
  ];
}

export function vpnRoute({ network }: Spec, { kubernetes }: ClusterRecord): Finding[] {
  if (network.access === "internet" || network.existing || kubernetes) return [];
  const message =
    "Nothing routes to a new VPC, so the first `up` stops at SSH until you connect it. Or use network.existing, or " +
    "start with internet and change this afterwards.";
  return [warning("vpn-route", "network.access", message)];
}

export function existingSettings({ network }: Spec): Finding[] {
  if (!network.existing) return [];
  const [path, given] = ["network.existing.publicSubnetIds", network.existing.publicSubnetIds !== undefined];
  const problems: [boolean, string, string][] = [
    [
      hasBastion(network) && !given,
      path,
      "The public load balancer and the bastion need them. Set it, or network.access: vpn.",
    ],
    [
      network.topology === "public" && given,
      path,
      "It only applies to network.topology: private. Set that, or remove this.",
    ],
    [
      network.secondaryInterface,
      "network.secondaryInterface",
      "It would add subnets to network.existing. Turn it off.",
    ],
  ];
  return problems.filter(([applies]) => applies).map(([, where, message]) => error("existing-vpc", where, message));
}

/** The cluster's own, by protocol and port. The tunnel takes anyone's packets into the pod network. */
export function internalPorts(spec: Spec, controlPlane: boolean): Record<string, [number, string][]> {
  const named = (ports: Record<string, number>): [number, string][] =>
    Object.entries(ports).map(([program, port]) => [port, `the metrics of ${program}`]);
  const ofControlPlane: [number, string][] = [
    ...[2379, 2380, 2382, 2383].map((port): [number, string] => [port, "etcd"]),
    [apiPort, "the API, which api.allowedCidrs is for"],
    ...named(metricsPorts.controlPlane),
  ];
  return {
    tcp: [[22, "SSH"], [10250, "the kubelet"], ...(controlPlane ? ofControlPlane : [])],
    udp: [[tunnelOf(spec).backendPort, "the pod network"]],
  };
}

const within = (inner: string, outer: string): boolean =>
  overlap(inner, outer) && prefixLength(inner) >= prefixLength(outer);

export function openPorts(spec: Spec): Finding[] {
  return listPools(spec).flatMap(([owner, settings]) =>
    settings.openPorts.map(openPortOf).flatMap(({ protocol, ports: [first, last], from }, index) => {
      const path = `${owner}.openPorts[${index}]`;
      if (last < first) return error("invalid-setting", `${path}.toPort`, `Use a port from ${first} up.`);
      const internal = internalPorts(spec, owner === "controlPlane")[protocol];
      const [port, what] = internal?.find(([own]) => own >= first && own <= last) ?? [];
      if (what) return error("internal-port", path, `This opens ${what}. Leave out ${port}.`);
      const unseen = [spec.network.podCidr, spec.network.serviceCidr];
      const range = from.find((peer) => isCidr(peer) && unseen.some((own) => within(peer, own)));
      const why = `Pods reach other nodes from their own node's address, so ${range} matches nothing.`;
      return range ? warning("from-pod-range", `${path}.from`, `${why} Use \`nodes\`.`) : [];
    }),
  );
}

/** Nodes with different tunnels do not reach each other, and flannel reads these only when a node is new. */
export function tunnelChange(spec: Spec, { tunnel: before }: ClusterRecord): Finding[] {
  const now = tunnelOf(spec);
  return (["backend", "backendPort", "vni", "mtu"] as const).flatMap((key) => {
    // Each backend has a port of its own.
    if (!before || before[key] === now[key] || (key === "backendPort" && before.backend !== now.backend)) return [];
    const why = "The running nodes would keep their tunnel, and later ones would differ from them.";
    const back = before[key] === 0 ? "Take it out" : `Set it back to ${before[key]}`;
    return error("tunnel-changed", `flannel.values.flannel.${key}`, `${why} ${back}, or make a new cluster.`);
  });
}

export function sessionManagerAgent(spec: Spec): Finding[] {
  const lacking = listKinds(spec).find(
    ({ path, image }) => path !== "bastion" && !image.id && image.os === "debian-13",
  );
  if (!lacking || !usesSessionManager(spec)) return [];
  const fix = "Use Ubuntu or an image of your own, or set sessionManager to false.";
  return [warning("no-ssm-agent", `${lacking.imagePath}.os`, `Debian's image lacks Session Manager's agent. ${fix}`)];
}

export function networkUntested({ checks }: Spec): Finding[] {
  const message = "`up` can succeed, and delete machines, while pods have no network. Take this out after the repair.";
  return checks.networkTest ? [] : [warning("network-untested", "checks.networkTest", message)];
}
