// What the stack's buckets have in common.

export const closed = {
  blockPublicAcls: true,
  blockPublicPolicy: true,
  ignorePublicAcls: true,
  restrictPublicBuckets: true,
};

/** AWS adds 26 characters, and allows 63. */
export function bucketPrefix(clusterId: string): string {
  const [, ...names] = clusterId.toLowerCase().split("/");
  return `${`kubeadm-aws-${names.join("-")}`.replace(/[^a-z0-9]+/g, "-").slice(0, 36)}-`;
}
