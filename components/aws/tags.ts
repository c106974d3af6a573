export const clusterTag = "kubeadm-aws:cluster";

/** Tags for one resource of the cluster whose id is `PROJECT/STACK/NAME`. */
export function tags(clusterId: string, part: string): Record<string, string> {
  return { Name: `${clusterId}/${part}`, [clusterTag]: clusterId };
}
