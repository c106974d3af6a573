// What kubeadm's own objects in kube-system still lack. What a user has chosen there is left alone.
import { type Decision, type History, when } from "../reconcile";

export type SystemAction =
  "enforce-policies" | "tune-dns" | "open-proxy-metrics" | "restart-proxy" | "share-certificates" | "verify-kubelets";

/** A part is absent if its object is. */
export interface SystemState {
  dns?: { replicas: number; spread: boolean };
  proxy?: { metricsAddress: string; restartDue: boolean };
  /** Whether a kubelet that joins without the stack asks the cluster for its serving certificate. */
  sharesCertificates?: boolean;
  verifiesKubelets: boolean;
}

export interface WantedSystem {
  enforcePolicies: boolean;
  dnsReplicas: number;
  verifyKubelets: boolean;
}

export function planSystem(
  { enforcePolicies, dnsReplicas, verifyKubelets }: WantedSystem,
  { dns, proxy, sharesCertificates, verifiesKubelets }: SystemState,
  history: History<SystemAction>,
): Decision<SystemAction> {
  return (
    when(enforcePolicies && !history.has("enforce-policies"), "enforce-policies") ??
    // Once, since an autoscaler may set the number back.
    when(dns !== undefined && (dns.replicas < dnsReplicas || !dns.spread) && !history.has("tune-dns"), "tune-dns") ??
    when(proxy?.metricsAddress === "", "open-proxy-metrics") ??
    when(proxy?.restartDue === true, "restart-proxy") ??
    when(verifyKubelets && sharesCertificates === false, "share-certificates") ??
    when(verifyKubelets && !verifiesKubelets && !history.has("verify-kubelets"), "verify-kubelets")
  );
}
