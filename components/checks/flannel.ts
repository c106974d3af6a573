// Values of flannel's chart under which pods would have no network.
import { valueAt } from "../model/chart-values";
import { error, type Finding } from "../model/findings";
import type { Spec } from "../model/settings";
import { isMap } from "../model/tidy";
import { tunnelOf } from "../model/tunnel";

export function flannelPodCidr(spec: Spec): Finding[] {
  if (!("podCidr" in spec.flannel.values)) return [];
  return [error("flannel-pod-cidr", "flannel.values.podCidr", "It must match kubeadm's. Set network.podCidr instead.")];
}

/** The security groups follow these, and would open the default port for one that they cannot read. */
export function flannelTunnel({ flannel }: Spec): Finding[] {
  const hidden = ["backend", "backendPort", "vni", "mtu"].find((key) =>
    ["object", "symbol"].includes(typeof valueAt(flannel.values, ["flannel", key])),
  );
  const message =
    "A secret or an Output hides the tunnel's backend, port, VNI or MTU, which decide firewall rules. Give those as " +
    "plain values. In a stack file, one secret in `flannel` hides all of its values.";
  return hidden ? [error("flannel-network", "flannel.values.flannel", message)] : [];
}

export function flannelCondition(spec: Spec): Finding[] {
  const args = valueAt(spec.flannel.values, ["flannel", "args"]);
  if (
    !Array.isArray(args) ||
    !args.some((word) => typeof word === "string" && /set-node-network-unavailable=[0fF]/.test(word))
  )
    return [];
  const why = "A new Node counts as usable only once flanneld has set its condition NetworkUnavailable.";
  return [error("flannel-condition", "flannel.values.flannel.args", `${why} Remove --set-node-network-unavailable.`)];
}

/** Each wraps pods' packets in UDP, which is all that the security groups and EC2's check of sources let pass. */
const tunnels = ["vxlan", "wireguard", "udp"];

/** In bytes: what IPv4 asks of every link with room for the tunnel's header, and a VPC's jumbo frames. */
const mtus = { least: 656, most: 9001 };

function turnsOn(args: string[], flag: string): boolean {
  const last = args.findLast((word) => new RegExp(`^--?${flag}(=|$)`).test(word));
  return last !== undefined && !/=[0fF]/.test(last);
}

/** Whether it lets flannel onto a new Node, which is tainted until flannel runs there, and onto every pool. */
const toleratesAll = (toleration: unknown): boolean =>
  isMap(toleration) &&
  toleration.operator === "Exists" &&
  !toleration.key &&
  (!toleration.effect || toleration.effect === "NoSchedule");

/** An architecture is not judged, since the settings alone do not give the machines'. */
const leavesNodesOut = ([key, value]: [string, unknown]): boolean =>
  key === "kubernetes.io/os" ? typeof value === "string" && value !== "linux" : key !== "kubernetes.io/arch";

/** A secret or an output is not judged. */
export function flannelNetwork(spec: Spec): Finding[] {
  const { values } = spec.flannel;
  const own = (key: string): unknown => valueAt(values, ["flannel", key]);
  const [backend, selector, tolerations] = ["backend", "nodeSelector", "tolerations"].map(own);
  const { mtu } = tunnelOf(spec);
  // `valueAt` would take null or an empty list for none, but it replaces ours.
  const given = isMap(values.flannel) ? values.flannel.args : undefined;
  const args =
    Array.isArray(given) && given.every((word) => typeof word === "string") ? given : given === null ? [] : undefined;
  const lacking = ["kube-subnet-mgr", "ip-masq"].filter((flag) => args && !turnsOn(args, flag));
  const problems: [boolean, string, string][] = [
    [
      lacking.length > 0,
      "args",
      "This list replaces ours. flanneld needs --kube-subnet-mgr to start, and pods need --ip-masq to reach anything " +
        `outside the cluster. Add --${lacking.join(" and --")}.`,
    ],
    [
      typeof backend === "string" && !tunnels.includes(backend),
      "backend",
      "The security groups pass pods' packets only in a UDP tunnel, so this backend carries nothing. Take it out.",
    ],
    [own("directRouting") === true, "directRouting", "EC2 drops pods' packets outside a tunnel. Take it out."],
    [
      mtu !== 0 && (mtu < mtus.least || mtu > mtus.most),
      "mtu",
      `The VPC cannot carry pods' packets at this size. Use ${mtus.least} to ${mtus.most}, or take it out.`,
    ],
    [
      isMap(selector) && !selector.__pulumiOutput && Object.entries(selector).some(leavesNodesOut),
      "nodeSelector",
      "A node without flannel never gets ready. Take it out.",
    ],
    [
      Array.isArray(tolerations) &&
        tolerations.every(
          (one) =>
            isMap(one) && Object.values(one).every((part) => typeof part !== "object" && typeof part !== "symbol"),
        ) &&
        !tolerations.some(toleratesAll),
      "tolerations",
      "This list replaces the chart's, and a new Node is tainted until flannel runs on it. Add { operator: Exists }.",
    ],
  ];
  return problems.flatMap(([applies, key, message]) =>
    applies ? error("flannel-network", `flannel.values.flannel.${key}`, message) : [],
  );
}
