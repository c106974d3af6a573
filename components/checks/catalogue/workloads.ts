import type { Entry } from "./entry";

export const ofWorkloads: Entry[] = [
  { code: "chart-missing", severity: "error", when: "A local chart's path does not exist." },
  { code: "chart-kube-version", severity: "error", when: "The chart's `kubeVersion` excludes the planned version." },
  { code: "chart-values", severity: "error", when: "The chart's own schema refuses the values." },
  {
    code: "chart-unrendered",
    severity: "unknown",
    when: "A release, or part of one, [cannot be rendered](charts.md#before-anything-changes).",
  },
  {
    code: "charts-incomplete",
    severity: "unknown",
    when: "A refusal that such a release could overturn, for instance by bringing the StorageClass.",
  },
  {
    code: "fit-node-selector",
    severity: "error",
    when: "No node matches the node selector and the required node affinity.",
  },
  { code: "fit-taint", severity: "error", when: "Every matching node has a taint that the pod does not tolerate." },
  { code: "fit-resources", severity: "error", when: "Too little CPU, memory or ephemeral storage." },
  { code: "fit-pods-per-node", severity: "error", when: "More pods than the nodes take." },
  { code: "fit-host-port", severity: "error", when: "Too few nodes have the port free." },
  {
    code: "fit-anti-affinity",
    severity: "error",
    when: "Too few nodes, zones or other domains for a required pod anti-affinity.",
  },
  {
    code: "fit-affinity",
    severity: "error",
    when: "A required pod affinity selects nothing that exists by then, or its domain is too small.",
  },
  {
    code: "fit-spread",
    severity: "error",
    when: "A `DoNotSchedule` spread cannot be kept. By default it counts tainted control planes as domains.",
  },
  {
    code: "fit-together",
    severity: "error",
    when: "No one rule is the cause, but a complete search found no placement.",
  },
  {
    code: "fit-hook-storage",
    severity: "error",
    when: "A pre-install hook needs a claim or a StorageClass that its own release creates after it.",
  },
  {
    code: "no-storage-class",
    severity: "error",
    when: "No release has the StorageClass that a claim names, or a default one.",
  },
  {
    code: "claim-unservable",
    severity: "error",
    when: "The claim's class makes no volumes, or is EBS's and the claim is for many nodes.",
  },
  {
    code: "no-load-balancer",
    severity: "error",
    when: "A LoadBalancer Service that `addons.cloudController` would not serve, with no other controller in sight.",
  },
  {
    code: "policy-not-enforced",
    severity: "warning",
    when: "A NetworkPolicy, while `networkPolicy` is false and flannel's own `netpol` is off.",
  },
  { code: "api-removed", severity: "error", when: "An API version that Kubernetes removed in 1.32 or earlier." },
  {
    code: "malformed-object",
    severity: "error",
    when: "It is no Kubernetes object, or a field that the check reads is invalid.",
  },
  {
    code: "fit-tight",
    severity: "warning",
    when: "A placement exists, but the scheduler may miss it: it takes one pod at a time and moves none.",
  },
  {
    code: "rollout-deadlock",
    severity: "warning",
    when: "An update must start a new pod before it stops an old one, and no node can take it.",
  },
  {
    code: "budget-blocks-drain",
    severity: "warning",
    when: "A PodDisruptionBudget allows no eviction even when every pod is healthy.",
  },
  {
    code: "host-port-closed",
    severity: "warning",
    when: "A Service leads to a port in the host's network that no security group opens to the nodes.",
  },
  {
    code: "fit-order",
    severity: "error",
    when: "A release needs a kind, claim, class or pod of one that `dependsOn` puts after it.",
  },
  { code: "fit-order", severity: "warning", when: "It uses another release's kinds, and does not wait for it." },
  {
    code: "kind-undefined",
    severity: "unknown",
    when: "No release defines the group of a custom resource. The cluster may have it from elsewhere.",
  },
  {
    code: "fit-margin",
    severity: "unknown",
    when: "It depends on the system's share of a node, or on pods whose timing is not known.",
  },
  {
    code: "fit-unknown-instance-type",
    severity: "unknown",
    when: "CPU and memory are not judged on that pool. The other rules are.",
  },
  { code: "fit-unknown-rule", severity: "unknown", when: "The check [leaves it out](fit.md#limits)." },
  { code: "fit-undecided", severity: "unknown", when: "The search or the input reached its limit." },
];
