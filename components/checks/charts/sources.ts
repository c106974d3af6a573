// Settings of `charts` that are each valid, and wrong together.
import { error, type Finding } from "../../model/findings";
import { addonReleases, chartReleases, earlierReleases, sourceOf } from "../../model/releases";
import { holdsStandIn, type Spec } from "../../model/settings";
import { didYouMean } from "../../model/suggest";
import { checkLogin, loginInClear } from "../host";

export function chartSources(spec: Spec): Finding[] {
  const addons = addonReleases(spec);
  return chartReleases(spec).flatMap((release) => {
    const { path, name, namespace, repo, version, password } = release;
    if (holdsStandIn(spec, release.chart)) return [];
    const source = sourceOf(release);
    const twin = addons.find((addon) => addon.name === name && addon.namespace === namespace);
    const problems: [unknown, string, string][] = [
      [
        source === "repository" && !repo,
        ".repo",
        "A chart's name needs it. For a folder, start chart with ./ instead.",
      ],
      [source !== "repository" && repo, ".repo", "An oci:// reference or a path takes none. Remove it."],
      [source !== "path" && !version, ".version", "Set an exact version, so that what is judged is what is installed."],
      [source === "path" && password, ".password", "A path takes no login. Remove it."],
      [twin, "", `The stack installs this release already. Rename it, or use ${twin?.path}.values.`],
    ];
    return [
      ...problems.filter(([applies]) => applies).map(([, key, fix]) => error("invalid-setting", path + key, fix)),
      ...checkLogin(path, release),
      ...loginInClear(`${path}.repo`, repo, password),
    ];
  });
}

export function chartOrder(spec: Spec): Finding[] {
  const names = [...Object.keys(spec.charts), ...(spec.argocd.enabled ? ["argocd"] : [])];
  const waits = (path: string, other: string): boolean => earlierReleases(spec, path).has(other);
  const releases = chartReleases(spec);
  return releases.flatMap(({ path, dependsOn = [] }) => {
    const missing = dependsOn.find((name) => !names.includes(name));
    const cycle = releases.filter((other) => waits(path, other.path) && waits(other.path, path));
    const refuse = (message: string): Finding[] => [error("chart-order", `${path}.dependsOn`, message)];
    if (missing) return refuse(`There is no release ${missing}. ${didYouMean(missing, names)}Add it, or take it out.`);
    if (cycle[0]?.path !== path) return [];
    const who =
      cycle.length > 1 ? `${cycle.map(({ name }) => name).join(" and ")} wait for each other` : "It waits for itself";
    return refuse(`${who}, in a cycle. Take one of them out of a dependsOn.`);
  });
}
