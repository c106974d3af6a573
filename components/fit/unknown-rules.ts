// Rules that cannot be judged before the cluster exists.
import { namespaceLabel } from "./input/pod-index";
import type { Workload } from "./input/workloads";
import { architectureLabels, hostLabel, selectedKeys, topologyKeys } from "./nodes";

const perPodLabels = [
  "statefulset.kubernetes.io/pod-name",
  "apps.kubernetes.io/pod-index",
  "batch.kubernetes.io/job-completion-index",
];

/** Why the workload must be left out of the placement, if it must. Leaving one out never causes a refusal. */
export function unknownRule({ object, pod, role }: Workload, sizesKnown: boolean): string | undefined {
  const { nodeAffinity = [], podAffinity, podAntiAffinity } = pod.affinity;
  const terms = [...podAffinity, ...podAntiAffinity];
  const spreads = pod.topologySpreadConstraints;
  const podKeys = [
    ...[...terms, ...spreads].flatMap((rule) => [
      ...(rule.labelSelector ?? []).map(({ key }) => key),
      ...rule.matchLabelKeys,
    ]),
    ...terms.flatMap(({ mismatchLabelKeys }) => mismatchLabelKeys),
  ];
  const nodeKeys = selectedKeys(pod);
  const reasons: [unknown, string][] = [
    [pod.schedulerName && pod.schedulerName !== "default-scheduler", `uses the scheduler ${pod.schedulerName}`],
    [
      pod.nodeName || nodeKeys.includes(hostLabel) || nodeAffinity.some(({ matchFields }) => matchFields.length > 0),
      "picks nodes by name, and a node gets its name when its machine is made",
    ],
    [object.phase !== "with" && role !== "task", "is a hook that does not finish, and may or may not be deleted"],
    [pod.schedulingGates.length > 0, "waits for a scheduling gate"],
    [pod.resourceClaims.length > 0, "claims devices"],
    [pod.runtimeClassName, "has a RuntimeClass, which may add rules of its own"],
    [
      pod.tolerations.some(({ operator }) => !["", "Equal", "Exists"].includes(operator)),
      "has a toleration whose operator is neither Equal nor Exists",
    ],
    [
      terms.some(({ namespaceSelector }) => namespaceSelector?.some(({ key }) => key !== namespaceLabel)),
      "selects namespaces by their labels",
    ],
    [podKeys.some((key) => perPodLabels.includes(key)), "selects single pods of a set"],
    [
      role === "daemon" && podAffinity.length + spreads.length > 0,
      "is a DaemonSet with pod affinity or topology spread",
    ],
    [
      !sizesKnown && [...nodeKeys, ...topologyKeys(pod)].some((key) => architectureLabels.includes(key)),
      "depends on the architecture of an unknown instance type",
    ],
  ];
  return reasons.find(([applies]) => applies)?.[1];
}
