// Who may reach what. Everything else is closed.
import { apiPort } from "./api-port";
import { nodePortRange } from "./kubeadm/arguments";
import { ownNodes } from "./machine-settings";
import { hasBastion } from "./network-settings";
import type { Spec } from "./settings";
import { tunnelOf } from "./tunnel";

/** Every cluster has these. The others exist while they have rules. */
export const groups = ["control-plane", "worker", "internal-api", "public-api"] as const;
export type Group = (typeof groups)[number] | "bastion" | `pool-${string}`;

export interface Rule {
  /** Unique, and stable when other rules come and go. */
  name: string;
  group: Group;
  direction: "in" | "out";
  /** The other end. */
  peer: { group: Group } | { cidr: string };
  protocol: "tcp" | "udp" | "all";
  ports?: [number, number];
  purpose: string;
}

type Service = Pick<Rule, "purpose" | "protocol" | "ports">;

export const anywhere = "0.0.0.0/0";

const nodes: Group[] = ["control-plane", "worker"];

const ssh: Service = { purpose: "ssh", protocol: "tcp", ports: [22, 22] };
const api: Service = { purpose: "api", protocol: "tcp", ports: [apiPort, apiPort] };
const etcd: Service = { purpose: "etcd", protocol: "tcp", ports: [2379, 2380] };
const eventsEtcd: Service = { purpose: "events-etcd", protocol: "tcp", ports: [2382, 2383] };
const kubelet: Service = { purpose: "kubelet", protocol: "tcp", ports: [10250, 10250] };

/** By program. */
export const metricsPorts = {
  controlPlane: { etcd: 2381, "events-etcd": 2384, "controller-manager": 10257, scheduler: 10259 },
  node: { "kube-proxy": 10249, "node-exporter": 9100 },
};

function metrics(ports: Record<string, number>): Service[] {
  return Object.entries(ports).map(([name, port]) => ({
    purpose: `${name}-metrics`,
    protocol: "tcp",
    ports: [port, port],
  }));
}

export function firewallRules(spec: Spec): Rule[] {
  const { backendPort } = tunnelOf(spec);
  // Its purpose is part of a resource's name, and so stays with any backend.
  const vxlan: Service = { purpose: "vxlan", protocol: "udp", ports: [backendPort, backendPort] };
  const nodePorts = (["tcp", "udp"] as const).map((protocol): Service => ({
    purpose: `${protocol}-node-ports`,
    protocol,
    ports: nodePortRange(spec),
  }));
  const vpn = spec.network.access === "vpn";
  const publicApi: Group[] = vpn ? [] : ["public-api"];
  const balancers: Group[] = ["internal-api", ...publicApi];
  const apiUsers = [...spec.adminCidrs, ...spec.api.allowedCidrs];
  const { peerCidrs } = spec.network;
  return [
    ...(hasBastion(spec.network)
      ? throughBastion(spec.adminCidrs)
      : allow("in", nodes, [ssh], vpn ? peerCidrs : spec.adminCidrs)),
    // A control plane that has left the program is reached through one that stays.
    ...allow("in", ["control-plane"], [ssh, etcd, eventsEtcd], ["control-plane"]),
    // Pods reach the API servers directly, through the `kubernetes` Service.
    ...allow("in", ["control-plane"], [api], [...nodes, ...balancers]),
    // Workers too, because metrics-server and its like scrape kubelets from pods.
    ...allow("in", nodes, [kubelet, vxlan], nodes),
    // A pod's packets for another node leave with its own node's address.
    ...allow("in", nodes, metrics(metricsPorts.node), nodes),
    ...allow("in", ["control-plane"], metrics(metricsPorts.controlPlane), nodes),
    ...allow("in", nodes, nodePorts, peerCidrs),
    ...allow("in", publicApi, [api], apiUsers),
    ...allow("in", ["internal-api"], [api], [...nodes, ...apiUsers, ...peerCidrs]),
    ...allow("out", balancers, [api], ["control-plane"]),
    ...allow("out", nodes, [{ purpose: "any", protocol: "all" }], [anywhere]),
    ...poolRules("control-plane", spec.controlPlane.openPorts),
    ...Object.entries(spec.workers).flatMap(([pool, { openPorts }]) => poolRules(pool, openPorts)),
  ];
}

function throughBastion(adminCidrs: string[]): Rule[] {
  const updates = [80, 443].map((port): Service => ({
    purpose: `updates-${port}`,
    protocol: "tcp",
    ports: [port, port],
  }));
  return [
    ...allow("in", ["bastion"], [ssh], adminCidrs),
    ...allow("out", ["bastion"], [ssh], nodes),
    ...allow("out", ["bastion"], updates, [anywhere]),
    ...allow("in", nodes, [ssh], ["bastion"]),
  ];
}

export type OpenPort = Spec["workers"][string]["openPorts"][number];

export function openPortOf(open: OpenPort): { protocol: "tcp" | "udp"; ports: [number, number]; from: string[] } {
  const { port, toPort = port, protocol = "tcp", from = [anywhere] } = typeof open === "number" ? { port: open } : open;
  return { protocol, ports: [port, toPort], from: from.flatMap((peer) => (peer === ownNodes ? nodes : peer)) };
}

function poolRules(pool: string, openPorts: OpenPort[]): Rule[] {
  const rules = openPorts.map(openPortOf).flatMap(({ protocol, ports, from }) => {
    const purpose = [protocol, ...ports].join("-");
    return allow("in", [`pool-${pool}`], [{ purpose, protocol, ports }], from);
  });
  return [...new Map(rules.map((rule) => [rule.name, rule])).values()];
}

/** Set by `npm run cluster -- up` to the address that it runs from. */
export const runnerVariable = "KUBEADM_AWS_RUNNER";

/** Set to `true` by the same command, if it has `--take-over`. */
export const takeOverVariable = "KUBEADM_AWS_TAKE_OVER";

/** Marks a runner's rules in AWS and in the state. Part of the stored format: a later run finds them by it. */
export const runnerPurpose = "kubeadm-aws runner";

/** The same for a run with `--take-over`, which has promised that no other such run overlaps it. */
export const takeOverPurpose = `${runnerPurpose} (take-over)`;

/** What Pulumi needs when it runs from `address`, less what `standing` has: AWS refuses the same rule twice. */
export function runnerRules(address: string, standing: Rule[], takeOver = false): Rule[] {
  const from = [`${address}/32`];
  const doors: Group[] = standing.some(({ group }) => group === "bastion") ? ["bastion"] : nodes;
  return [...allow("in", doors, [ssh], from), ...allow("in", ["public-api"], [api], from)]
    .filter(({ name }) => !standing.some((rule) => rule.name === name))
    .map((rule) => ({ ...rule, name: `runner-${rule.name}`, purpose: takeOver ? takeOverPurpose : runnerPurpose }));
}

function allow(direction: Rule["direction"], owners: Group[], services: Service[], peers: string[]): Rule[] {
  return owners.flatMap((group) =>
    services.flatMap((service) =>
      [...new Set(peers)].map((peer) => ({
        ...service,
        name: `${group}-${service.purpose}-${direction === "in" ? "from" : "to"}-${peer}`,
        group,
        direction,
        peer: isGroup(peer) ? { group: peer } : { cidr: peer },
      })),
    ),
  );
}

function isGroup(peer: string): peer is Group {
  return !peer.includes("/");
}
