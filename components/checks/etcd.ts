// Whether the control planes can hold an etcd that is as large as its quota.
import { error, type Finding, warning } from "../model/findings";
import { mounts } from "../model/machine-settings";
import type { Spec } from "../model/settings";
import type { RegionFacts } from "./region";

/** For the system and images, if they share the disk. */
const systemGb = 10;

export function etcdDisk({ controlPlane: { etcd, disks, diskGb } }: Spec): Finding[] {
  const own = disks.findIndex(({ mount }) => mount === mounts.etcd);
  const needs: [path: string, has: number | undefined, needed: number][] = [
    // Defragmenting writes a second copy, and the log takes up to 1 GiB.
    [`controlPlane.disks[${own}].sizeGb`, disks[own]?.sizeGb, 2 * etcd.quotaGb + 1],
    // A restore keeps the snapshot, the data made from it and the old data here.
    ["controlPlane.diskGb", diskGb, 3 * etcd.quotaGb + 1 + systemGb],
  ];
  const why = `The disk could fill before etcd reaches its quota of ${etcd.quotaGb} GiB.`;
  return needs.flatMap(([path, has = Infinity, needed]) =>
    has < needed
      ? error("etcd-disk", path, `${why} Use ${Math.ceil(needed)} or more, or lower controlPlane.etcd.quotaGb.`)
      : [],
  );
}

export function etcdMemory({ controlPlane: { etcd, instanceType } }: Spec, region: RegionFacts): Finding[] {
  const gb = (region.instanceTypes.get(instanceType)?.memoryMib ?? Infinity) / 1024;
  // Any machine that kubeadm accepts may have etcd's own default.
  if (etcd.quotaGb <= Math.max(2, gb / 2)) return [];
  const why = `etcd and the API server each hold the data in memory, and a ${instanceType} has ${gb} GiB.`;
  return [warning("etcd-memory", "controlPlane.etcd.quotaGb", `${why} Use a type with ${2 * etcd.quotaGb} or more.`)];
}
