// What a release's pods wait for, and a release brings that `dependsOn` holds back until those pods are ready.
import { error, type Finding } from "../model/findings";
import { earlierReleases } from "../model/releases";
import { matches } from "../model/selectors";
import type { Spec } from "../model/settings";
import type { KubeObject } from "./input/objects";
import type { Workload } from "./input/workloads";
import { isDefaultClass, listClaims } from "./storage";

export function earlyReleases(spec: Spec, objects: KubeObject[], workloads: Workload[]): Finding[] {
  const waited = new Set(Object.keys(spec.charts).flatMap((name) => [...earlierReleases(spec, `charts.${name}`)]));
  const claims = objects.filter(({ kind }) => kind === "PersistentVolumeClaim");
  const classes = objects.filter(({ kind }) => kind === "StorageClass");
  const awaited = workloads.filter(({ object }) => waited.has(object.path) && object.kind !== "CronJob");
  return awaited.flatMap((workload) => {
    const { object, pod } = workload;
    const names = pod.volumes.map(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName);
    const mounted = claims.filter(
      (claim) => claim.namespace === object.namespace && names.includes(claim.metadata.name),
    );
    const suppliers = listClaims(mounted, [workload]).map(({ storageClassName: name }) =>
      classes.filter(({ metadata }) => (name === undefined ? isDefaultClass(metadata) : metadata.name === name)),
    );
    const neighbours = pod.affinity.podAffinity.map(({ labelSelector }) =>
      workloads.filter(({ labels }) => labelSelector && matches(labelSelector, labels)).map((other) => other.object),
    );
    const isLater = ({ path }: KubeObject): boolean => earlierReleases(spec, path).has(object.path);
    // Any one of each list would do.
    const needs = [...mounted.map((claim) => [claim]), ...suppliers, ...neighbours];
    const [late] = needs.find((choices) => choices.length > 0 && choices.every(isLater)) ?? [];
    if (!late) return [];
    const why = `${object.title} needs ${late.title}, and ${late.path} is installed only once that is ready.`;
    return error("fit-order", object.path, `${why} Turn their dependsOn around.`);
  });
}
