// Disks that EC2 would refuse, or that a machine could not use.
import { error, type Finding } from "../model/findings";
import { mounts } from "../model/machine-settings";
import { listPools } from "../model/machines";
import type { Spec } from "../model/settings";

export function checkDisks(spec: Spec): Finding[] {
  return listPools(spec).flatMap(([owner, { disks }]) =>
    disks.flatMap(({ mount, sizeGb, iops, throughput }, index) => {
      const earlier = disks.slice(0, index);
      const lookalike = earlier.some(
        (other) => other.sizeGb === sizeGb && (other.iops !== iops || other.throughput !== throughput),
      );
      const problems: [boolean, string, string][] = [
        [mount === mounts.etcd && owner !== "controlPlane", "mount", "Workers run no etcd. Remove this disk."],
        [earlier.some((other) => other.mount === mount), "mount", "Two disks have this folder. Remove one."],
        [iops > 500 * sizeGb, "iops", `A disk of ${sizeGb} GB allows ${500 * sizeGb}. Use that, or a larger disk.`],
        [throughput * 4 > iops, "throughput", `It needs iops of ${throughput * 4}. Raise those, or lower this.`],
        [
          lookalike,
          "sizeGb",
          "A machine tells its disks apart by size. Give disks of different speeds different sizes.",
        ],
      ];
      return problems.flatMap(([applies, key, message]) =>
        applies ? error("invalid-setting", `${owner}.disks[${index}].${key}`, message) : [],
      );
    }),
  );
}
