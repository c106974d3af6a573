// The releases that a change makes Helm uninstall.
import { type Finding, warning } from "../../components/spec/findings";
import { type Parsed, wasRead } from "../../components/spec/parse";
import { listReleases } from "../../components/spec/releases";

const loss =
  "Helm deletes its objects, with the PersistentVolumeClaims that the chart made and maybe their data. Back that up first.";

export function removedReleases(before: Parsed, after: Parsed): Finding[] {
  if (!before.spec || !after.spec) return [];
  const [old, next] = [listReleases(before.spec), listReleases(after.spec)];
  const added = next.filter(({ path }) => !old.some((release) => release.path === path));
  return old.flatMap(({ path, name, namespace, chart, repo }) => {
    const kept = next.find((release) => release.path === path);
    if (kept?.namespace === namespace) return [];
    const setting = kept ? `${path}.namespace` : path === "argocd" ? "argocd.enabled" : path;
    // A default that stands in for an unread setting is no change.
    if (!wasRead(after, setting) || (setting !== path && !wasRead(before, setting))) return [];
    const twin = added.find((release) => release.chart === chart && release.repo === repo);
    const what = kept
      ? `Moving ${name} from the namespace ${namespace} to ${kept.namespace} uninstalls it, and installs it anew.`
      : `The release ${name} is uninstalled${twin ? `, and ${twin.name} is a new one that takes nothing over` : ""}.`;
    return [warning("release-removed", setting, `${what} ${loss}`)];
  });
}
