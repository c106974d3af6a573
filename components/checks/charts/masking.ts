// Keeps secrets out of findings. A chart can cut or encode one, so searching a message for it would not do. The verdict
// comes from the real objects, and its words from a copy that has only text known to be public.
import type { Release } from "../../fit";
import { removalOf } from "../../fit/api-versions";
import { quantity } from "../../fit/input/fields";
import type { Finding } from "../../model/findings";
import { isMap } from "../../model/tidy";
import type { RenderedRelease } from "./render";

/** What the fit check gives a meaning to. A word that is missing here can cost a finding its details, and no more. */
const apiWords = `List In NotIn Exists DoesNotExist Gt Lt Equal NoSchedule NoExecute PreferNoSchedule DoNotSchedule
  ScheduleAnyway Honor Ignore Always Never OnFailure Recreate RollingUpdate OnDelete LoadBalancer TCP UDP SCTP 0.0.0.0
  default-scheduler cpu memory ephemeral-storage true helm.sh/hook pre-install post-install kubernetes.io/hostname
  topology.kubernetes.io/zone kubernetes.io/os linux kubernetes.io/arch amd64 arm64 node-role.kubernetes.io/control-plane`;

/** The maps whose keys the fit check reads. Any other key is a field's name, or is never quoted. */
const freeKeys = new Set(["labels", "annotations", "matchLabels", "nodeSelector", "requests", "limits"]);

function collect(value: unknown, words: Set<string>): void {
  if (typeof value === "string") words.add(value);
  if (typeof value !== "object" || value === null) return;
  for (const [key, inner] of Object.entries(value)) collect(inner, words.add(key));
}

/** The releases with a stand-in for each text that no public source has. Equal texts stay equal. */
export function masked(releases: RenderedRelease[], alsoPublic: unknown): Release[] {
  const words = new Set(["", ...apiWords.split(/\s+/)]);
  collect(
    [alsoPublic, releases.map(({ namespace, objects, publicObjects }) => [namespace, publicObjects ?? objects])],
    words,
  );
  const standIns = new Map<string, string>();
  const hide = (text: string): string => {
    if (!words.has(text) && !standIns.has(text)) standIns.set(text, `HIDDEN-${standIns.size + 1}`);
    return standIns.get(text) ?? text;
  };
  const mask = (value: unknown, field = "", parent = ""): unknown => {
    if (typeof value === "string") {
      const amount = ["requests", "limits"].includes(parent) && quantity.safeParse(value).success;
      return amount || (/^(max|min)/.test(field) && /^\d{1,3}%$/.test(value)) ? value : hide(value);
    }
    if (Array.isArray(value)) return value.map((item) => mask(item));
    if (!isMap(value)) return value;
    const entries = Object.entries(value).map(([key, inner]) => [
      freeKeys.has(field) ? hide(key) : key,
      mask(inner, key, field),
    ]);
    const { apiVersion, kind } = value;
    const removed = typeof apiVersion === "string" && removalOf(apiVersion, String(kind));
    return { ...Object.fromEntries(entries), ...(removed && { apiVersion }) } as unknown;
  };
  return releases.map((release) =>
    release.publicObjects ? { ...release, objects: release.objects.map((object) => mask(object)) } : release,
  );
}

/** The `real` findings, in the words of their counterparts among the `safe` ones. */
export function reworded(real: Finding[], safe: Finding[]): Finding[] {
  const kindOf = ({ severity, code, path }: Finding): string => `${severity} ${code} ${path}`;
  const byKind = (findings: Finding[]): Map<string, Finding[]> => {
    const groups = new Map<string, Finding[]>(findings.map((finding) => [kindOf(finding), []]));
    for (const finding of findings) groups.get(kindOf(finding))?.push(finding);
    return groups;
  };
  const counterparts = byKind(safe);
  const message = "The details could quote a secret value, so they are not shown. docs/checks.md explains this code.";
  return [...byKind(real)].flatMap(([kind, found]) => {
    const others = counterparts.get(kind) ?? [];
    return others.length === found.length ? others : found.slice(0, 1).map((finding) => ({ ...finding, message }));
  });
}
