// Who may reach what. Everything else is closed.
import type { Spec } from "./settings";

export const apiPort = 6443;
export const groups = ["control-plane", "worker", "internal-api", "public-api"] as const;
export type Group = (typeof groups)[number];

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

const ssh: Service = { purpose: "ssh", protocol: "tcp", ports: [22, 22] };
const api: Service = { purpose: "api", protocol: "tcp", ports: [apiPort, apiPort] };
const etcd: Service = { purpose: "etcd", protocol: "tcp", ports: [2379, 2380] };
const eventsEtcd: Service = { purpose: "events-etcd", protocol: "tcp", ports: [2382, 2383] };
const kubelet: Service = { purpose: "kubelet", protocol: "tcp", ports: [10250, 10250] };
const vxlan: Service = { purpose: "vxlan", protocol: "udp", ports: [8472, 8472] };
const tcpNodePorts: Service = { purpose: "tcp-node-ports", protocol: "tcp", ports: [30000, 32767] };
const udpNodePorts: Service = { ...tcpNodePorts, purpose: "udp-node-ports", protocol: "udp" };

export function firewallRules(spec: Spec): Rule[] {
  const nodes: Group[] = ["control-plane", "worker"];
  const balancers: Group[] = ["internal-api", "public-api"];
  const apiUsers = [...spec.adminCidrs, ...spec.api.allowedCidrs];
  const { peerCidrs } = spec.network;
  return [
    ...allow("in", nodes, [ssh], spec.adminCidrs),
    // A control plane that has left the program is reached through one that stays.
    ...allow("in", ["control-plane"], [ssh, etcd, eventsEtcd], ["control-plane"]),
    // Pods reach the API servers directly, through the `kubernetes` Service.
    ...allow("in", ["control-plane"], [api], [...nodes, ...balancers]),
    // Workers too, because metrics-server and its like scrape kubelets from pods.
    ...allow("in", nodes, [kubelet, vxlan], nodes),
    ...allow("in", nodes, [tcpNodePorts, udpNodePorts], peerCidrs),
    ...allow("in", ["public-api"], [api], apiUsers),
    ...allow("in", ["internal-api"], [api], [...nodes, ...apiUsers, ...peerCidrs]),
    ...allow("out", balancers, [api], ["control-plane"]),
    ...allow("out", nodes, [{ purpose: "any", protocol: "all" }], ["0.0.0.0/0"]),
  ];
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
  return [...allow("in", ["control-plane", "worker"], [ssh], from), ...allow("in", ["public-api"], [api], from)]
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
  return groups.some((group) => group === peer);
}
