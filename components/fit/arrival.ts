// What a pod needs and the releases have, but create only once that pod has run. A placement cannot show this.
import { error, type Finding, unknown } from "../model/findings";
import { titles } from "./explain";
import type { KubeObject } from "./input/objects";
import type { Workload } from "./input/workloads";
import type { Affinity, Group } from "./placement/problem";
import { isDefaultClass, listClaims } from "./storage";
import { isSystem } from "./system-pods";

const waveOf = ({ metadata }: KubeObject): number =>
  Number(metadata.annotations.get("argocd.argoproj.io/sync-wave")) || 0;

/** Whether the release of `waiting` creates `other` only after that hook has finished. */
function surelyLater(other: KubeObject, waiting: KubeObject): boolean {
  return waiting.phase === "before" && other.phase !== "before" && other.path === waiting.path;
}

/** Argo CD keeps its order within an Application, and which files make one is not known. */
function maybeLater(other: KubeObject, waiting: KubeObject): boolean {
  if (isSystem(other)) return false;
  if (waiting.phase === "before" && other.phase !== "before") {
    return other.path === waiting.path || waiting.metadata.annotations.has("argocd.argoproj.io/hook");
  }
  const together = waiting.phase !== "after" && other.phase !== "before";
  return (together || other.phase === waiting.phase) && waveOf(other) > waveOf(waiting);
}

/** The group's affinity, unless its first pod may go anywhere because it selects itself. */
export function seeksOthers({ ordered }: Group): Affinity | undefined {
  return ordered.find((rule): rule is Affinity => rule.rule === "affinity" && !rule.selectsItself);
}

export function earlyAffinities(groups: Group[]): Finding[] {
  const seekers = groups.filter((group) => seeksOthers(group));
  // Releases that wait for other pods, and so may be waiting for each other.
  const held = new Set(seekers.map(({ object }) => object.path));
  return seekers.flatMap((group) => {
    const { object } = group;
    const sought = seeksOthers(group)?.selected.filter(({ role }) => role !== "surge") ?? [];
    const late = sought.filter(
      ({ object: other }) =>
        maybeLater(other, object) || (object.phase === "before" && held.has(other.path) && other.path !== object.path),
    );
    if (late.length === 0) return [];
    const needs = `${object.title} has a required pod affinity for ${titles(late)}`;
    const fix = "Make the affinity preferred, or run it later.";
    return sought.every((other) => surelyLater(other.object, object))
      ? [error("fit-affinity", object.path, `${needs}, which a first install creates only after this hook. ${fix}`)]
      : [unknown("fit-margin", object.path, `${needs}, which may be created only once it has run. ${fix}`)];
  });
}

/** A hook that mounts a claim, or claims from a class, which its own release brings. */
export function earlyClaims(objects: KubeObject[], workloads: Workload[]): Finding[] {
  const claims = objects.filter(({ kind }) => kind === "PersistentVolumeClaim");
  const classes = objects.filter(({ kind }) => kind === "StorageClass");
  const mounting = workloads.filter(({ object, pod }) => object.phase === "before" && pod.volumes.length > 0);
  return mounting.flatMap((hook) => {
    const { path, title, namespace } = hook.object;
    const names = hook.pod.volumes.map(({ persistentVolumeClaim }) => persistentVolumeClaim?.claimName);
    const mounted = claims.filter((claim) => claim.namespace === namespace && names.includes(claim.metadata.name));
    const suppliers = listClaims(mounted, [hook]).map(({ storageClassName: name }) =>
      classes.filter(({ metadata }) => (name === undefined ? isDefaultClass(metadata) : metadata.name === name)),
    );
    const [late] =
      [...mounted.map((claim) => [claim]), ...suppliers].find(
        (choices) => choices.length > 0 && choices.every((other) => maybeLater(other, hook.object)),
      ) ?? [];
    if (!late) return [];
    const [needs, fix] = [`${title} needs ${late.title}`, "Make that an earlier hook, or run this one later."];
    return surelyLater(late, hook.object)
      ? [error("fit-hook-storage", path, `${needs}, which a first install creates only after this hook. ${fix}`)]
      : [unknown("fit-margin", path, `${needs}, which may be created only once it has run. ${fix}`)];
  });
}
