// A VPC's security groups, source checks and address translation, as an nftables ruleset for its router.
import { type Cloud, type Interface, interfacesOf, type Rule, type Vpc } from "../cloud/model";
import { INTERNET_HOST, linkName, resolverOf } from "./addresses";

/** The address that the internet sees, if the interface can reach it at all. */
export function outwardAddress(nic: Interface): string | null {
  return nic.hasGateway ? nic.publicIp : nic.natIp;
}

export function ruleset(vpc: Vpc, cloud: Cloud): string {
  const nics = interfacesOf(cloud).filter((nic) => nic.vpcId === vpc.id);
  const outward = nics.filter(outwardAddress);
  const resolver = resolverOf(vpc.cidr);
  const link = (nic: Interface): string => `"${linkName(nic.address)}"`;

  const allowed = (nic: Interface, direction: "ingress" | "egress"): string[] => {
    if (!nic.groupIds) return [""];
    const rules = cloud.groups.filter((group) => nic.groupIds?.includes(group.id)).flatMap((group) => group[direction]);
    const field = direction === "ingress" ? "saddr" : "daddr";
    return rules.flatMap((rule) => peersOf(rule, nics).map((peer) => `ip ${field} ${peer} ${traffic(rule)}`));
  };

  return [
    "flush ruleset",
    "table ip vpc {",
    chain("arriving", [
      "type nat hook prerouting priority dstnat",
      `iifname != "wan" ip daddr ${resolver} meta l4proto { tcp, udp } th dport 53 dnat to ${INTERNET_HOST}`,
      ...outward
        .filter((nic) => nic.hasGateway)
        .map((nic) => `iifname "wan" ip daddr ${nic.publicIp} dnat to ${nic.address}`),
    ]),
    chain("leaving", [
      "type nat hook postrouting priority srcnat",
      `oifname "wan" ct original ip daddr ${resolver} masquerade`,
      ...outward.map((nic) => `oifname "wan" ip saddr ${nic.address} snat to ${outwardAddress(nic)}`),
    ]),
    chain("senders", [
      'iifname "wan" ct status dnat return',
      'iifname "peer" return',
      ...nics.flatMap((nic) => allowed(nic, "egress").map((match) => `iifname ${link(nic)} ${match} return`)),
      "drop",
    ]),
    chain("passing", [
      "type filter hook forward priority filter; policy drop",
      ...nics.filter((nic) => nic.sourceCheck).map((nic) => `iifname ${link(nic)} ip saddr != ${nic.address} drop`),
      "ct state vmap { established: accept, related: accept, invalid: drop }",
      // Security groups do not apply to the VPC's resolver.
      `ct status dnat ct original ip daddr ${resolver} accept`,
      "jump senders",
      'oifname "peer" accept',
      ...outward.map((nic) => `oifname "wan" ip saddr ${nic.address} accept`),
      ...nics.flatMap((nic) => allowed(nic, "ingress").map((match) => `oifname ${link(nic)} ${match} accept`)),
    ]),
    // AWS does not say that a machine is dead: its packets vanish.
    chain("silence", [
      "type filter hook output priority filter",
      "icmp type destination-unreachable icmp code frag-needed accept",
      "ip protocol icmp drop",
    ]),
    "}\n",
  ].join("\n");
}

function chain(name: string, lines: string[]): string {
  return [`chain ${name} {`, ...lines.map((line) => `  ${line}`), "}"].join("\n");
}

/** A group stands for its members' private addresses, never their public ones. */
function peersOf(rule: Rule, nics: Interface[]): string[] {
  const { cidr, groupId } = rule;
  if (cidr) return [cidr];
  return nics.filter((nic) => groupId && nic.groupIds?.includes(groupId)).map((nic) => nic.address);
}

function traffic({ protocol, fromPort, toPort }: Rule): string {
  if (protocol === "-1") return "";
  if (protocol === "tcp" || protocol === "udp") {
    return `${protocol} dport ${fromPort === toPort ? fromPort : `${fromPort}-${toPort}`}`;
  }
  // For ICMP the two "ports" are the type and the code.
  if (protocol === "icmp" && fromPort !== -1)
    return `icmp type ${fromPort}${toPort === -1 ? "" : ` icmp code ${toPort}`}`;
  return `ip protocol ${protocol}`;
}
