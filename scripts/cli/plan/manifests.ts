// A folder of Kubernetes manifests, as one release for each file.
import { readdirSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { Scalar } from "yaml";
import { oldBooleans } from "../../../components/checks/charts/booleans";
import { withoutSchemas } from "../../../components/checks/charts/manifest";
import type { Release } from "../../../components/fit";
import { type Finding, unknown } from "../../../components/model/findings";
import { isMap } from "../../../components/model/tidy";
import { reading, readText, Unreadable } from "./files";
import { parseYaml, yamlLimits } from "./yaml";

const manifestLimits = { entries: 10_000, kib: 8192, kibWithSchemas: 131_072, objects: 10_000 };

export interface Manifests {
  releases: Release[];
  findings: Finding[];
}

const templated = /^(Chart\.yaml|kustomization\.ya?ml|Kustomization)$/;

export function readManifests(folder: string): Manifests {
  const findings: Finding[] = [];
  // Relative, so that checks.ignore holds wherever the folder is checked out.
  const pathOf = (file: string): string => relative(folder, file) || "--manifests";
  const skip = (file: string, why: string): number => findings.push(unknown("manifests-unread", pathOf(file), why));
  const limit = (count: number, most: number, what: string): void => {
    if (count > most) throw new Unreadable(folder, `It holds over ${most} ${what}. Name a smaller folder.`);
  };

  const files = listFiles(folder, skip, (count) => limit(count, manifestLimits.entries, "files and folders"));
  const bytes = files.reduce((sum, file) => sum + reading(file, () => statSync(file).size), 0);
  limit(bytes / 1024, manifestLimits.kibWithSchemas, "KiB of YAML and JSON");
  const texts = new Map(files.map((file) => [file, withoutSchemas(readText(file, manifestLimits.kibWithSchemas))]));
  const kept = [...texts.values()].reduce((sum, { length }) => sum + length, 0);
  limit(kept / 1024, manifestLimits.kib, "KiB of YAML and JSON, apart from the schemas of custom resources");
  let count = 0;
  const budget = { ...yamlLimits };
  const releases = [...texts].flatMap(([file, text]) => {
    const objects = objectsOf(parseYaml(file, text, { budget, reread: readAsKubectl }));
    limit((count += objects.length), manifestLimits.objects, "objects");
    if (objects.some(isApplication))
      skip(file, "What its Argo CD Applications deploy is not fetched, and so not judged.");
    return objects.length > 0 ? [{ path: pathOf(file), namespace: "default", objects }] : [];
  });
  if (count === 0 && findings.length === 0) skip(folder, "It has no Kubernetes objects in .yaml, .yml or .json files.");
  return { releases, findings };
}

function readAsKubectl(scalar: Scalar): void {
  if (typeof scalar.value === "string" && oldBooleans.test.test(scalar.value))
    scalar.value = oldBooleans.resolve(scalar.value);
}

function listFiles(top: string, skip: (path: string, why: string) => void, seen: (count: number) => void): string[] {
  let count = 0;
  const list = (folder: string): string[] => {
    const entries = reading(folder, () => readdirSync(folder, { withFileTypes: true }));
    seen((count += entries.length));
    if (entries.some(({ name }) => templated.test(name))) {
      skip(folder, "Helm charts and Kustomize folders are not rendered. Render it into a folder, and pass that.");
      return [];
    }
    const visible = entries.filter(({ name }) => !name.startsWith(".")).sort((a, b) => (a.name < b.name ? -1 : 1));
    return visible.flatMap((entry) => {
      const path = join(folder, entry.name);
      if (entry.isSymbolicLink()) skip(path, "Links are not followed. Copy what it points to.");
      if (entry.isDirectory()) return list(path);
      return entry.isFile() && /\.(ya?ml|json)$/i.test(entry.name) ? [path] : [];
    });
  };
  return list(top);
}

/** Leaves out what does not claim to be an object, such as Helm values. */
function objectsOf(documents: unknown[]): Record<string, unknown>[] {
  return documents
    .flat()
    .flatMap((one) =>
      isMap(one) && one.kind === "List" && Array.isArray(one.items) ? (one.items as unknown[]) : [one],
    )
    .filter(isMap)
    .filter((one) => "apiVersion" in one || "kind" in one);
}

function isApplication({ apiVersion, kind }: Record<string, unknown>): boolean {
  return apiVersion === "argoproj.io/v1alpha1" && (kind === "Application" || kind === "ApplicationSet");
}
