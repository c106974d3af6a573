// Objects that are not Kubernetes' own. What their controllers will do is not judged.
import { type Finding, unknown } from "../model/findings";
import { listReleases } from "../model/releases";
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
