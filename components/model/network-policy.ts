import type { Spec } from "./settings";

/** Of the DaemonSet and its rights. Not plain kube-router, which a user may have installed already. */
export const enforcerName = "kubeadm-aws-kube-router";
export const enforcerHealthPort = 20244;

/** The addresses and ports that kube-router must leave to kube-proxy. */
export interface PolicySettings {
  serviceCidr: string;
  nodePorts: string;
}

/** Undefined if NetworkPolicies are not to be enforced. */
export function policySettings({ networkPolicy, network, controlPlane }: Spec): PolicySettings | undefined {
  const nodePorts = controlPlane.extraArgs.apiServer["service-node-port-range"]?.at(-1) ?? "30000-32767";
  return networkPolicy ? { serviceCidr: network.serviceCidr, nodePorts } : undefined;
}
