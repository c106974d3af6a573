// Rolling updates that must start a new pod before they may stop an old one, and have nowhere to put it.
import { type Finding, warning } from "../model/findings";
import { resolveCount } from "./input/fields";
import { hostPorts } from "./input/requests";
import type { Workload } from "./input/workloads";
import type { Board } from "./placement/board";
import type { Budget, Group } from "./placement/problem";
import { solve } from "./placement/solve";

export function surgesFirst({ object, replicas }: Workload): boolean {
  if (object.kind !== "Deployment" || object.spec.strategy.type === "Recreate") return false;
  const { maxSurge = "25%", maxUnavailable = "25%" } = object.spec.strategy.rollingUpdate;
  // When both come to zero, the controller lets one pod go.
  return resolveCount(maxUnavailable, replicas, Math.floor) === 0 && resolveCount(maxSurge, replicas, Math.ceil) > 0;
}

export function blockedRollouts({ problem, demand }: Board, surges: Group[], budget: Budget): Finding[] {
  return surges
    .filter(
      (surge) =>
        !budget.spent && solve(problem, new Map(demand).set(surge, 1), "lenient", budget).verdict === "does-not-fit",
    )
    .map(({ object }) => {
      const message =
        `An update of ${object.title} will never finish: its maxUnavailable comes to 0, so 1 new pod must start ` +
        "before an old one stops, and no node can take it. Set maxUnavailable to 1, or add a worker.";
      return warning("rollout-deadlock", object.path, message);
    });
}

export function blockedDaemonRollouts(workloads: Workload[]): Finding[] {
  return workloads.flatMap(({ object, pod }) => {
    if (object.kind !== "DaemonSet" || object.spec.updateStrategy.type === "OnDelete") return [];
    const [taken] = hostPorts(pod);
    if (!taken || resolveCount(object.spec.updateStrategy.rollingUpdate.maxSurge ?? 0, 1, Math.ceil) === 0) return [];
    const message =
      `An update of ${object.title} will never finish: with maxSurge, a new pod starts beside the old one, which ` +
      `holds host port ${taken.port}. Set maxSurge to 0 and maxUnavailable to 1.`;
    return [warning("rollout-deadlock", object.path, message)];
  });
}
