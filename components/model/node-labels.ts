/** Keeps a Node out of the load balancers of Services. */
export const noBalancersLabel = "node.kubernetes.io/exclude-from-external-load-balancers";
