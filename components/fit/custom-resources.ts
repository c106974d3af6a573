// Objects that are not Kubernetes' own. What their controllers will do is not judged.
import { error, type Finding, unknown, warning } from "../model/findings";
import { earlierReleases, listReleases } from "../model/releases";
import type { Spec } from "../model/settings";
import { listed } from "./explain";
import type { Header } from "./input/objects";

const builtIn =
  /^([^.]*|(admissionregistration|apiextensions|apiregistration|authentication|authorization|certificates|coordination|discovery|events|(flowcontrol|internal)\.apiserver|networking|node|rbac\.authorization|resource|scheduling|storage|storagemigration)\.k8s\.io)$/;

/** Kinds that by their names configure a program, and make no pods. */
const configuration =
  /(Monitor|Rules?|Probe|Issuer|Certificate|Policy|Route|Config|Configuration|Class|Secret|Store|Project|Grant|Binding|Role|Middleware|Advertisement|AddressPool)$/;

const groupOf = ({ apiVersion }: Header): string => apiVersion.replace(/\/?[^/]*$/, "");

function byRelease(headers: Header[], describe: (path: string, titles: string) => Finding): Finding[] {
  const titles = new Map<string, string[]>();
  for (const { path, title } of headers) titles.set(path, [...(titles.get(path) ?? []).slice(0, 1000), title]);
  return [...titles].map(([path, all]) => describe(path, listed(all)));
}

export function customResources(spec: Spec, headers: Header[]): Finding[] {
  // A definition's name is PLURAL.GROUP.
  const definitions = headers.filter(({ kind }) => kind === "CustomResourceDefinition");
  const defined = new Set([
    ...definitions.map(({ title }) => title.replace(/^[^.]*\./, "")),
    ...(spec.argocd.enabled ? ["argoproj.io"] : []),
  ]);
  const releases = new Set(listReleases(spec).map(({ path }) => path));
  const custom = headers
    .filter((header) => !builtIn.test(groupOf(header)))
    // Whoever reads a folder of manifests has said that its Applications are not followed.
    .filter(
      (header) =>
        releases.has(header.path) || groupOf(header) !== "argoproj.io" || !header.kind.startsWith("Application"),
    );
  return [
    ...byRelease(
      custom.filter((header) => !defined.has(groupOf(header))),
      (path, titles) =>
        unknown(
          "kind-undefined",
          path,
          `Nothing here defines the kind of ${titles}. The install fails unless the cluster has its CustomResourceDefinition. Add the chart that brings it.`,
        ),
    ),
    ...byRelease(
      custom.filter((header) => defined.has(groupOf(header)) && !configuration.test(header.kind)),
      (path, titles) =>
        unknown("fit-unknown-rule", path, `A controller may make pods and claims for ${titles}, which are not judged.`),
    ),
  ];
}

/** Helm fails on a kind that the cluster does not know yet, and releases are installed side by side. */
export function lateDefinitions(spec: Spec, headers: Header[]): Finding[] {
  const definers = new Map<string, Set<string>>(spec.argocd.enabled ? [["argoproj.io", new Set(["argocd"])]] : []);
  for (const { kind, title, path } of headers.filter(({ path }) => path.startsWith("charts."))) {
    const group = title.replace(/^[^.]*\./, "");
    if (kind === "CustomResourceDefinition") definers.set(group, new Set([...(definers.get(group) ?? []), path]));
  }
  return headers.flatMap((header) => {
    const { path } = header;
    const sources = [...(definers.get(groupOf(header)) ?? [])];
    if (!path.startsWith("charts.") || sources.length === 0 || sources.includes(path)) return [];
    if (sources.some((source) => earlierReleases(spec, path).has(source))) return [];
    const name = listed(sources.map((source) => source.replace("charts.", "")));
    const uses = `It has objects of ${groupOf(header)}, whose kinds ${name} brings`;
    return sources.every((source) => earlierReleases(spec, source).has(path))
      ? error("fit-order", path, `${uses} only afterwards. Turn their dependsOn around.`)
      : warning("fit-order", path, `${uses}, so a first install can fail. Add ${name} to its dependsOn.`);
  });
}
