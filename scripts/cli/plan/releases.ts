// The releases that a change makes Helm uninstall.
import { type Finding, warning } from "../../../components/model/findings";
import { type Parsed, wasRead } from "../../../components/model/parse";
import { cloudControllerPath, ebsCsiPath, listReleases } from "../../../components/model/releases";

const loss =
  "Helm deletes its objects, with the PersistentVolumeClaims that the chart made and maybe their data. Back that up first.";

/** By a release's path: the setting that turns it off, and what that costs. */
const switches = new Map<string, [string, string]>([
  ["argocd", ["argocd.enabled", loss]],
  [
    cloudControllerPath,
    [
      "addons.cloudController",
      "Its load balancers stay and are billed, but follow the workers no more. Delete the LoadBalancer Services first.",
    ],
  ],
  [
    ebsCsiPath,
    [
      "addons.ebsCsi",
      "Its volumes stay and are billed, but cannot be mounted or released. Back them up and delete their claims first.",
    ],
  ],
]);

export function removedReleases(before: Parsed, after: Parsed): Finding[] {
  if (!before.spec || !after.spec) return [];
  const [old, next] = [listReleases(before.spec), listReleases(after.spec)];
  const added = next.filter(({ path }) => !old.some((release) => release.path === path));
  return old.flatMap(({ path, name, namespace, chart, repo }) => {
    const kept = next.find((release) => release.path === path);
    if (kept?.namespace === namespace) return [];
    const [setting, cost] = kept ? [`${path}.namespace`, loss] : (switches.get(path) ?? [path, loss]);
    // A default that stands in for an unread setting is no change.
    if (!wasRead(after, setting) || (setting !== path && !wasRead(before, setting))) return [];
    const twin = added.find((release) => release.chart === chart && release.repo === repo);
    const what = kept
      ? `Moving ${name} from the namespace ${namespace} to ${kept.namespace} uninstalls it, and installs it anew.`
      : `The release ${name} is uninstalled${twin ? `, and ${twin.name} is a new one that takes nothing over` : ""}.`;
    return [warning("release-removed", setting, `${what} ${cost}`)];
  });
}
