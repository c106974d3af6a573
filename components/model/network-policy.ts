import { nodePortRange } from "./kubeadm/arguments";
import type { Spec } from "./settings";

/** Of the DaemonSet and its rights. Not plain kube-router, which a user may have installed already. */
export const enforcerName = "kubeadm-aws-kube-router";

/** The addresses and ports that kube-router must leave to kube-proxy. */
export interface PolicySettings {
  serviceCidr: string;
  nodePorts: string;
}

/** Undefined if NetworkPolicies are not to be enforced. */
export function policySettings(spec: Spec): PolicySettings | undefined {
  const nodePorts = nodePortRange(spec)?.join("-");
  return spec.networkPolicy && nodePorts ? { serviceCidr: spec.network.serviceCidr, nodePorts } : undefined;
}
