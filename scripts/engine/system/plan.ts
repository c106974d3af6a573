// What the cluster's own objects still lack. What a user has chosen there is left alone.
import { isDeepStrictEqual } from "node:util";
import { type Decision, type History, when } from "../reconcile";
import type { StorageClass } from "./objects";

export type SystemAction =
  | "enforce-policies"
  | "tune-dns"
  | "open-proxy-metrics"
  | "restart-proxy"
  | "share-certificates"
  | "verify-kubelets"
  | "switch-issuer"
  | "install-pod-identity"
  | "remove-pod-identity"
  | "bind-admins"
  | "replace-class";

/** A part is absent if its object is. */
export interface SystemState {
  dns?: { replicas: number; spread: boolean };
  proxy?: { metricsAddress: string; restartDue: boolean };
  /** Whether a kubelet that joins without the stack asks the cluster for its serving certificate. */
  sharesCertificates?: boolean;
  verifiesKubelets: boolean;
  /** Whether the API servers accept the wanted issuer, and still sign with another. */
  issuerWaits?: boolean;
  podIdentity?: boolean;
  adminGroups?: string[];
  outdatedClass?: StorageClass;
}

export interface WantedSystem {
  enforcePolicies: boolean;
  dnsReplicas: number;
  verifyKubelets: boolean;
  podIdentity?: boolean;
  adminGroups?: string[];
}

export function planSystem(
  { enforcePolicies, dnsReplicas, verifyKubelets, podIdentity = false, adminGroups = [] }: WantedSystem,
  { dns, proxy, sharesCertificates, verifiesKubelets, ...seen }: SystemState,
  history: History<SystemAction>,
): Decision<SystemAction> {
  return (
    when(enforcePolicies && !history.has("enforce-policies"), "enforce-policies") ??
    // Once, since an autoscaler may set the number back.
    when(dns !== undefined && (dns.replicas < dnsReplicas || !dns.spread) && !history.has("tune-dns"), "tune-dns") ??
    when(proxy?.metricsAddress === "", "open-proxy-metrics") ??
    when(proxy?.restartDue === true, "restart-proxy") ??
    when(verifyKubelets && sharesCertificates === false, "share-certificates") ??
    when(verifyKubelets && !verifiesKubelets && !history.has("verify-kubelets"), "verify-kubelets") ??
    when(!podIdentity && seen.podIdentity === true, "remove-pod-identity") ??
    when(seen.issuerWaits === true, "switch-issuer") ??
    // Only now would AWS accept the tokens that it gives pods.
    when(podIdentity && !history.has("install-pod-identity"), "install-pod-identity") ??
    when(!isDeepStrictEqual(seen.adminGroups ?? [], adminGroups), "bind-admins") ??
    when(seen.outdatedClass !== undefined, "replace-class")
  );
}
