// Settings of `charts` that are each valid, and wrong together.
import { error, type Finding } from "../../model/findings";
import { addonReleases, chartReleases, sourceOf } from "../../model/releases";
import { holdsStandIn, type Spec } from "../../model/settings";

export function chartSources(spec: Spec): Finding[] {
  const addons = addonReleases(spec);
  return chartReleases(spec).flatMap((release) => {
    const { path, name, namespace, repo, version } = release;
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
      [twin, "", `The stack installs this release already. Rename it, or use ${twin?.path}.values.`],
    ];
    return problems.filter(([applies]) => applies).map(([, key, fix]) => error("invalid-setting", path + key, fix));
  });
}
