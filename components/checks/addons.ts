import { valueAt, type Values } from "../model/chart-values";
import { error, type Finding, warning } from "../model/findings";
import { listSlots } from "../model/machines";
import { isWaiting, type Spec } from "../model/settings";
import { checkLogin, loginInClear } from "./host";

/** Whether the values surely leave Redis three or more pods that keep apart. */
function redisKeepsApart(values: Values): boolean {
  const redis = (key: string): unknown => valueAt(values, ["redis-ha", key]);
  const replicas = redis("replicas") ?? 3;
  const on = ["enabled", "hardAntiAffinity"].every((key) => (redis(key) ?? true) === true);
  return on && typeof replicas === "number" && replicas >= 3 && redis("affinity") === undefined;
}

export function argocdRoom(spec: Spec): Finding[] {
  const { enabled, ha, values } = spec.argocd;
  const slots = listSlots(spec);
  const open = slots.filter(({ taints }) => taints.every(({ effect }) => effect === "PreferNoSchedule"));
  const fix = "Add workers without taints, set controlPlane.schedulable";
  if (!enabled) {
    const message =
      "No node can run a pod that has no tolerations. Add workers without taints, or set controlPlane.schedulable.";
    return open.length === 0 ? [warning("nowhere-to-schedule", "workers", message)] : [];
  }
  // With tolerations, any node may do. Which ones do is for the rendered chart to say.
  const nodesFor = (part: string): number =>
    (["global", part].some((key) => valueAt(values, [key, "tolerations"]) !== undefined) ? slots : open).length;
  if (nodesFor("controller") === 0) {
    return [error("nowhere-to-schedule", "argocd.enabled", `No node can run Argo CD. ${fix}, or turn this off.`)];
  }
  const nodes = nodesFor("redis-ha");
  if (!ha || nodes >= 3 || !redisKeepsApart(values)) return [];
  const needs = `Argo CD's Redis needs 3 separate nodes and ${nodes > open.length ? "at most " : ""}${nodes} can take it.`;
  return [error("argocd-ha-nodes", "argocd.ha", `${needs} ${fix}, or turn this off.`)];
}

export function managedClusters({ argocd, network }: Spec): Finding[] {
  if (argocd.clusters.length === 0) return [];
  if (!argocd.enabled) return [error("no-argocd", "argocd.clusters", "Set argocd.enabled, or empty this list.")];
  if (network.topology === "private") return [];
  const message =
    "Argo CD calls public endpoints from its node's address, which changes when the machine is replaced or stopped. " +
    "Keep egressIps in each cluster's api.allowedCidrs, or peer the VPCs as in docs/other-stacks.md.";
  return [warning("egress-changes", "argocd.clusters", message)];
}

export function rootAppCredentials({ argocd, standIns }: Spec): Finding[] {
  if (!argocd.rootApp || isWaiting({ standIns }, "argocd.rootApp.repoUrl")) return [];
  const { repoUrl, username, password, sshPrivateKey } = argocd.rootApp;
  const http = /^https?:/.test(repoUrl);
  const ssh = !http && !repoUrl.startsWith("git://");
  const problems: [unknown, string, string][] = [
    [password && !http, "password", "It only works over HTTPS. Use an https:// repoUrl, or sshPrivateKey."],
    [sshPrivateKey && !ssh, "sshPrivateKey", "It only works over SSH. Use an SSH repoUrl, or username and password."],
    [!sshPrivateKey && ssh, "sshPrivateKey", "An SSH repoUrl needs it. Set it as a secret, or use an https:// URL."],
  ];
  const errors = problems
    .filter(([applies]) => applies)
    .map(([, key, message]) => error("repository-credentials", `argocd.rootApp.${key}`, message));
  return [
    ...checkLogin("argocd.rootApp", { username, password }),
    ...errors,
    ...loginInClear("argocd.rootApp.repoUrl", repoUrl, password),
  ];
}
