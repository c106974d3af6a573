import { lt, minor } from "semver";
import { error, type Finding, warning } from "../model/findings";
import type { ClusterRecord } from "../model/record";
import type { Spec } from "../model/settings";

/** Refuses the edits that a cluster which already exists cannot follow. */
export function checkChanges(spec: Spec, { network, kubernetes }: ClusterRecord): Finding[] {
  const fixed: [string, string | undefined, string][] = [
    ["network.vpcCidr", network?.vpcCidr, spec.network.vpcCidr],
    ["network.podCidr", kubernetes?.podCidr, spec.network.podCidr],
    ["network.serviceCidr", kubernetes?.serviceCidr, spec.network.serviceCidr],
  ];
  return [
    ...fixed
      .filter(([, before, now]) => before !== undefined && before !== now)
      .map(([path, before, now]) =>
        error(
          "fixed-setting",
          path,
          `The cluster has ${before} and cannot change to ${now}. Set it back to ${before}.`,
        ),
      ),
    ...versionJump(kubernetes?.kubernetesVersion ?? spec.kubernetesVersion, spec.kubernetesVersion),
    ...etcdJump(kubernetes?.kubernetesVersion ?? spec.kubernetesVersion, spec.kubernetesVersion),
    ...removedZones(spec.network.zones, network?.zones ?? []),
  ];
}

/** What kubeadm itself cannot do. */
export function versionJump(before: string, now: string): Finding[] {
  const path = "kubernetesVersion";
  if (lt(now, before)) {
    const fix = `Set it back to ${before}. To undo an upgrade, restore an earlier snapshot into a new stack.`;
    return [error("version-downgrade", path, `${now} is older than ${before}, and Kubernetes cannot go back. ${fix}`)];
  }
  if (minor(now) <= minor(before) + 1) return [];
  const skips = `Going from ${before} to ${now} skips 1.${minor(before) + 1}, which Kubernetes does not allow.`;
  return [error("version-skipped", path, `${skips} Finish an upgrade to that version first.`)];
}

/** By the minor version of Kubernetes that brings a new etcd: the patch that etcd's upgrade guide asks for before it. */
const advisedEtcd: Record<number, string> = { 34: "3.5.32", 37: "3.6.11" };

function etcdJump(before: string, now: string): Finding[] {
  const advised = minor(now) === minor(before) + 1 && advisedEtcd[minor(now)];
  if (!advised) return [];
  const why = `This also moves etcd to its next minor version, for which it asks for ${advised} or later beforehand.`;
  const fix = `Upgrade to the last patch of 1.${minor(before)} first. If its etcd is still older, rehearse on a restored copy.`;
  return [warning("etcd-upgrade", "kubernetesVersion", `${why} kubeadm ${before} may have an older one. ${fix}`)];
}

function removedZones(wanted: number | string[], inUse: string[]): Finding[] {
  const keepsAll = Array.isArray(wanted) ? inUse.every((zone) => wanted.includes(zone)) : wanted >= inUse.length;
  if (keepsAll) return [];
  const message =
    `The cluster uses ${inUse.join(", ")}. Removing a zone would replace the load balancers and change the API's ` +
    "address. Keep them all; to empty a zone, move its slots with slots.NAME.zone.";
  return [error("zone-removed", "network.zones", message)];
}

export function regionChange(before: string | undefined, now: string | undefined): Finding[] {
  if (!before || !now || before === now) return [];
  const why = `The cluster is in ${before}, and moving it to ${now} would destroy it.`;
  return [error("region-changed", "aws:region", `${why} Set it back, and make a new stack for ${now}.`)];
}
