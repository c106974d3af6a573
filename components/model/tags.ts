export const clusterTag = "kubeadm-aws:cluster";
export const userTag = "kubeadm-aws:ssh-user";

/** Tags for one resource of the cluster whose id is `PROJECT/STACK/NAME`. */
export function tags(clusterId: string, part: string): Record<string, string> {
  return { Name: `${clusterId}/${part}`, [clusterTag]: clusterId };
}

/** The kinds of resource that the cloud controller finds by a tag. */
export type Purpose = "instance" | "worker-group" | "public-subnet" | "private-subnet";

/** A key among a resource's tags that is for tagging.ts alone. Pulumi leaves symbols out of what it sends. */
export const purpose = Symbol("purpose");
