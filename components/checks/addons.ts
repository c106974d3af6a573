import { error, type Finding, warning } from "../spec/findings";
import { listSlots } from "../spec/machines";
import type { Spec } from "../spec/settings";

export function flannelPodCidr(spec: Spec): Finding[] {
  if (!("podCidr" in spec.flannel.values)) return [];
  return [error("flannel-pod-cidr", "flannel.values.podCidr", "It must match kubeadm's. Set network.podCidr instead.")];
}

export function argocdRoom(spec: Spec): Finding[] {
  const { enabled, ha, values } = spec.argocd;
  // `global` may carry tolerations, and may be a secret that cannot be read yet.
  if (!enabled || "global" in values) return [];
  const open = listSlots(spec).filter(({ taints }) => taints.every(({ effect }) => effect === "PreferNoSchedule"));
  const fix = "Add workers without taints, set controlPlane.schedulable";
  if (open.length === 0) {
    return [error("nowhere-to-schedule", "argocd.enabled", `No node can run Argo CD. ${fix}, or turn this off.`)];
  }
  if (!ha || open.length >= 3 || "redis-ha" in values) return [];
  const needs = `Argo CD's Redis needs 3 separate nodes and ${open.length} can take it.`;
  return [error("argocd-ha-nodes", "argocd.ha", `${needs} ${fix}, or turn this off.`)];
}

export function managedClusters({ argocd }: Spec): Finding[] {
  if (argocd.clusters.length === 0) return [];
  if (!argocd.enabled) return [error("no-argocd", "argocd.clusters", "Set argocd.enabled, or empty this list.")];
  const message =
    "Argo CD calls public endpoints from its node's address, which changes when the machine is replaced or stopped. " +
    "Keep egressIps in each cluster's api.allowedCidrs, or peer the VPCs as in docs/other-stacks.md.";
  return [warning("egress-changes", "argocd.clusters", message)];
}

export function rootAppCredentials({ argocd }: Spec): Finding[] {
  if (!argocd.rootApp) return [];
  const { repoUrl, username, password, sshPrivateKey } = argocd.rootApp;
  const http = /^https?:/.test(repoUrl);
  const ssh = !http && !repoUrl.startsWith("git://");
  const problems: [unknown, string, string][] = [
    [username && !password, "password", "username needs it. Set it as a secret."],
    [password && !username, "username", "password needs it. With a token, most servers take any name."],
    [password && !http, "password", "It only works over HTTPS. Use an https:// repoUrl, or sshPrivateKey."],
    [sshPrivateKey && !ssh, "sshPrivateKey", "It only works over SSH. Use an SSH repoUrl, or username and password."],
    [!sshPrivateKey && ssh, "sshPrivateKey", "An SSH repoUrl needs it. Set it as a secret, or use an https:// URL."],
  ];
  const errors = problems
    .filter(([applies]) => applies)
    .map(([, key, message]) => error("repository-credentials", `argocd.rootApp.${key}`, message));
  if (!password || !repoUrl.startsWith("http:")) return errors;
  return [
    ...errors,
    warning("password-in-clear", "argocd.rootApp.repoUrl", "http:// shows the password. Use https://."),
  ];
}
