import { gt, lt, minor } from "semver";
import { error, type Finding, unknown, warning } from "../model/findings";
import { listKinds } from "../model/machines";
import type { Spec } from "../model/settings";

export const oldestMinor = 33;

/** From these patches on, `kubeadm init` does not need the load balancer, and its etcd check needs only a quorum. */
const advisedPatch: Record<number, string> = { 33: "1.33.12", 34: "1.34.8", 35: "1.35.5", 36: "1.36.1" };

export function checkVersion({ kubernetesVersion: version }: Spec): Finding[] {
  if (minor(version) < oldestMinor)
    return [error("version-too-old", "kubernetesVersion", `Use 1.${oldestMinor}.0 or newer.`)];
  const advised = advisedPatch[minor(version)];
  if (!advised || !lt(version, advised)) return [];
  const why = `kubeadm ${version} waits for the load balancer during init, which takes minutes on AWS.`;
  return [warning("old-patch", "kubernetesVersion", `${why} Use ${advised} or newer.`)];
}

/** How many minor versions a kubelet may be behind the API servers. */
export const kubeletSkew = 3;

export function checkPoolVersions({ kubernetesVersion: cluster, workers }: Spec): Finding[] {
  return Object.entries(workers).flatMap(([pool, { kubernetesVersion: own = cluster }]) => {
    const oldest = Math.max(minor(cluster) - kubeletSkew, Math.min(minor(cluster), oldestMinor));
    if (!gt(own, cluster) && minor(own) >= oldest) return [];
    const message = `A ${cluster} control plane cannot have ${own} workers. Use a version from 1.${oldest}.0 to ${cluster}.`;
    return [error("version-skew", `workers.${pool}.kubernetesVersion`, message)];
  });
}

/** From kubernetes.io/releases. */
const endOfLife: Record<number, string> = {
  33: "2026-06-28",
  34: "2026-10-27",
  35: "2027-02-28",
  36: "2027-06-28",
  37: "2027-10-28",
};

/** Never an error: the passing of a date must not lock anyone out of a running cluster. */
export function checkSupport({ kubernetesVersion: cluster, workers }: Spec, today: Date): Finding[] {
  if (minor(cluster) < oldestMinor) return [];
  if (!endOfLife[minor(cluster)]) {
    const message = `This program predates Kubernetes 1.${minor(cluster)}. Check the number.`;
    return [unknown("version-unknown", "kubernetesVersion", message)];
  }
  const heldBack = Object.entries(workers).flatMap(([pool, { count, kubernetesVersion: own = cluster }]) =>
    count > 0 && minor(own) < minor(cluster) ? { path: `workers.${pool}.kubernetesVersion`, version: own } : [],
  );
  return [{ path: "kubernetesVersion", version: cluster }, ...heldBack].flatMap(({ path, version }) => {
    const end = endOfLife[minor(version)];
    if (!end || today < new Date(end)) return [];
    const why = `Kubernetes 1.${minor(version)} reached its end of life on ${end}, and gets no security fixes.`;
    return warning("end-of-life", path, `${why} Upgrade to the next minor version.`);
  });
}

export function checkRuntime(spec: Spec): Finding[] {
  const version = minor(spec.kubernetesVersion);
  if (version < 34) return [];
  const debian = listKinds(spec).filter(
    ({ path, image }) => path !== "bastion" && !image.id && image.os === "debian-13",
  );
  const why = `Debian 13 has containerd 1.7.24, older than any that is supported with Kubernetes 1.${version}.`;
  return [...new Set(debian.map(({ imagePath }) => imagePath))].map((path) =>
    warning("old-containerd", `${path}.os`, `${why} Use ubuntu-24.04 for production.`),
  );
}
