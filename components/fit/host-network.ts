// A Service whose pods are in the host's network is reached through the security groups, not through the tunnel.
import { overlap } from "../model/cidr";
import { type Finding, warning } from "../model/findings";
import { firewallRules } from "../model/firewall";
import { matches } from "../model/selectors";
import type { Spec } from "../model/settings";
import type { KubeObject } from "./input/objects";
import { equalTo } from "./input/selectors";
import type { Workload } from "./input/workloads";

export function closedHostPorts(spec: Spec, objects: KubeObject[], workloads: Workload[]): Finding[] {
  const onHosts = workloads.filter(({ pod }) => pod.hostNetwork);
  const fromNodes = firewallRules(spec).filter(
    ({ direction, group, peer }) =>
      direction === "in" &&
      !/^(bastion|\w+-api)$/.test(group) &&
      ("group" in peer ? peer.group === "worker" : overlap(peer.cidr, spec.network.vpcCidr)),
  );
  return objects.flatMap((service) => {
    if (service.kind !== "Service" || service.spec.selector.size === 0) return [];
    const selector = equalTo(service.spec.selector);
    const target = onHosts.find(
      ({ object, labels }) => object.namespace === service.namespace && matches(selector, labels),
    );
    const declared = target?.pod.containers.flatMap(({ ports }) => ports) ?? [];
    return (target ? service.spec.ports : []).flatMap(({ port, targetPort = port, protocol }) => {
      const number =
        typeof targetPort === "string" ? declared.find(({ name }) => name === targetPort)?.containerPort : targetPort;
      const kind = protocol === "UDP" ? "udp" : "tcp";
      if (
        !number ||
        fromNodes.some(
          ({ protocol, ports: [first, last] = [0, 0] }) => protocol === kind && first <= number && number <= last,
        )
      )
        return [];
      const why = `${service.title} leads to port ${number} in the host's network, which no node may reach on another.`;
      return warning(
        "host-port-closed",
        service.path,
        `${why} Add { port: ${number}, protocol: ${kind}, from: [nodes] } to the openPorts of the nodes that run it.`,
      );
    });
  });
}
