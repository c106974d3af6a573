export const clusterTag = "kubeadm-aws:cluster";
export const userTag = "kubeadm-aws:ssh-user";

/** Tags for one resource of the cluster whose id is `PROJECT/STACK/NAME`. */
export function tags(clusterId: string, part: string): Record<string, string> {
  return { Name: `${clusterId}/${part}`, [clusterTag]: clusterId };
}
