// The objects that make pods, in one form.
import type { Labels } from "../../model/selectors";
import type { KubeObject } from "./objects";
import type { PodSpec } from "./pod";

export interface Workload {
  object: KubeObject;
  /** A daemon runs on every node that admits it; a task finishes; a surge is the extra pod of a rollout. */
  role: "service" | "daemon" | "task" | "surge";
  /** How many pods must run at once. A daemon's depends on the nodes. */
  replicas: number;
  labels: Labels;
  pod: PodSpec;
}

/** The label by which a controller tells its revisions apart, and which `matchLabelKeys` usually names. */
function revisionLabel({ kind, title }: KubeObject, revision: string): [string, string][] {
  if (kind === "Deployment") return [["pod-template-hash", `${title} ${revision}`]];
  return kind === "StatefulSet" || kind === "DaemonSet" ? [["controller-revision-hash", `${title} ${revision}`]] : [];
}

function workloadOf(object: KubeObject, scaledTo: number | undefined): Workload | undefined {
  const make = (
    role: Workload["role"],
    replicas: number,
    { metadata, spec }: { metadata: { labels: Labels }; spec: PodSpec },
    added = revisionLabel(object, "old"),
  ): Workload => ({ object, role, replicas, labels: new Map([...metadata.labels, ...added]), pod: spec });

  switch (object.kind) {
    case "Deployment":
    case "StatefulSet":
    case "ReplicaSet":
    case "ReplicationController": {
      const { replicas = 1, template } = object.spec;
      // An autoscaler leaves a workload of no replicas alone.
      return make("service", replicas && Math.max(replicas, scaledTo ?? 0), template);
    }
    case "DaemonSet":
      return make("daemon", 1, object.spec.template);
    case "Pod": {
      const finishes = object.phase !== "with" || ["Never", "OnFailure"].includes(object.spec.restartPolicy);
      return make(finishes ? "task" : "service", 1, object);
    }
    case "Job":
    case "CronJob": {
      const { template, parallelism } = object.kind === "Job" ? object.spec : object.spec.jobTemplate.spec;
      const names = ["job-name", "batch.kubernetes.io/job-name"].map((key): [string, string] => [
        key,
        object.metadata.name,
      ]);
      // Its pods can take turns, so room for one is enough.
      return make("task", object.spec.suspend || parallelism === 0 ? 0 : 1, template, names);
    }
    default:
      return undefined;
  }
}

export function listWorkloads(objects: KubeObject[]): Workload[] {
  const minimums = new Map<string, number | undefined>();
  for (const { kind, spec, namespace } of objects) {
    if (kind !== "HorizontalPodAutoscaler") continue;
    minimums.set(`${namespace} ${spec.scaleTargetRef.kind} ${spec.scaleTargetRef.name}`, spec.minReplicas);
  }
  return objects
    .flatMap((object) => workloadOf(object, minimums.get(`${object.namespace} ${object.title}`)) ?? [])
    .filter(({ replicas }) => replicas > 0);
}

/** The first pod of the workload's next revision. */
export function surgeOf(workload: Workload): Workload {
  const labels = new Map([...workload.labels, ...revisionLabel(workload.object, "new")]);
  return { ...workload, role: "surge", replicas: 1, labels };
}
