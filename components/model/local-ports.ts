// Where the cluster's own pods listen on a machine's loopback address. kube-proxy would give a NodePort precedence there.
import { hasScaling } from "./scaling";
import type { Spec } from "./settings";

export const localPorts = {
  enforcer: { health: 20244 },
  authenticator: { webhook: 21362, health: 21363 },
  autoscaler: { health: 8085 },
  podIdentity: { webhook: 21364, metrics: 21365 },
};

/** Each with the name of its program. */
export function localPortsInUse(spec: Spec): [number, string][] {
  const programs: [boolean, Record<string, number>, string][] = [
    [spec.networkPolicy, localPorts.enforcer, "kube-router"],
    [hasScaling(spec), localPorts.authenticator, "aws-iam-authenticator"],
    [hasScaling(spec), localPorts.autoscaler, "cluster-autoscaler"],
    [spec.podIdentity.enabled, localPorts.podIdentity, "the pod identity webhook"],
  ];
  return programs
    .filter(([runs]) => runs)
    .flatMap(([, ports, name]) => Object.values(ports).map((port): [number, string] => [port, name]));
}
