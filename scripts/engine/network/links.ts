// Each link between a new pod and a new Service, as it is reported when it is broken.
import { generationSetting } from "../../../components/model/machine-names";

export class BrokenLink extends Error {
  constructor(
    readonly link: "node" | "daemon" | "pod" | "peer" | "service" | "dns",
    readonly what: string,
    readonly fix: string,
  ) {
    super(`${what} ${fix}`);
  }
}

const revertFlannel = "Mend or revert the last edit of flannel.";
const revertArguments =
  "Revert the last edit of controlPlane.extraArgs. If it is meant, it has locked pods out of the API: restart them " +
  "with `kubectl rollout restart`, beginning with kube-proxy, CoreDNS and flannel.";

const daemonAdvice: Record<string, string> = {
  flannel: revertFlannel,
  "kube-proxy": "Undo any change of its DaemonSet with `kubectl rollout undo`.",
  "kube-router": "See that the machines can pull its image from Docker Hub, or set networkPolicy: false.",
};

function ifAlone(name: string): string {
  return `If only ${name} is affected, replace it by raising ${generationSetting(name)}.`;
}

export const broken = {
  noNode: () => new BrokenLink("node", "No Node is Ready.", "Start the machines that are down."),
  daemon: (daemon: string, name: string, why: string) =>
    new BrokenLink("daemon", `${daemon} does not run on ${name}: ${why}.`, `${daemonAdvice[daemon]} ${ifAlone(name)}`),
  tunnel: (name: string, used: string, address: string) =>
    new BrokenLink(
      "daemon",
      `flannel on ${name} uses ${used}, and not the Node's address, ${address}.`,
      `Take any --iface out of flannel.values. ${ifAlone(name)}`,
    ),
  refused: (why: string) =>
    new BrokenLink(
      "pod",
      `The cluster refuses a test pod or its Service: ${why}.`,
      "Have your admission policies and quotas admit what has the label kubeadm-aws/probe in kube-system.",
    ),
  notStarted: (name: string, why: string) =>
    new BrokenLink("pod", `A new pod on ${name} does not start: ${why}.`, ifAlone(name)),
  noAddress: (name: string) =>
    new BrokenLink("pod", `A new pod on ${name} gets no address.`, `${revertFlannel} ${ifAlone(name)}`),
  peer: (from: string, to: string[]) =>
    new BrokenLink(
      "peer",
      `A new pod on ${from} does not reach those on ${to.join(", ")}.`,
      `${revertFlannel} flannel's UDP port must be open between the machines. If one of them is at fault, replace it by ` +
        `raising ${[from, ...to].map(generationSetting).join(" or ")}.`,
    ),
  service: (name: string) =>
    new BrokenLink(
      "service",
      `A new pod on ${name} reaches other pods, but not a new Service: kube-proxy does not route it.`,
      `${revertArguments} ${ifAlone(name)}`,
    ),
  dns: (name: string) =>
    new BrokenLink(
      "dns",
      `A new pod on ${name} reaches a new Service, but CoreDNS does not resolve its name.`,
      "Undo any change of the Deployment or the ConfigMap kube-system/coredns, and see that a Node has room for its pods and that no NetworkPolicy shuts them off.",
    ),
};
