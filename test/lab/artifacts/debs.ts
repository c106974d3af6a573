// Kubernetes packages, in signed repositories shaped as those of pkgs.k8s.io.
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { part, run } from "./cache";
import type { Kubernetes } from "./kubernetes";

const recipes = join(__dirname, "debs");
const installer = join(__dirname, "install-stripped.sh");

function buildDeb(cache: string, name: string, version: string, folder: string, programs: string[]): Promise<string> {
  const script = join(recipes, "package.sh");
  const tree = join(recipes, name);
  return part(
    cache,
    `deb-${name}`,
    { files: [script, installer, tree, ...programs], values: [version, folder] },
    (out) => run(script, [out, tree, `${version}-1.1`, folder, ...programs]),
  );
}

function buildCniDeb(cache: string, tools: string): Promise<string> {
  const version = readdirSync(join(tools, "conda-meta"))
    .map((file) => /^cni-plugins-([\d.]+)-/.exec(file)?.[1])
    .find(Boolean);
  if (!version) throw new Error(`${tools} does not hold the conda package cni-plugins.`);
  const plugins = readdirSync(join(tools, "lib/cni")).map((name) => join(tools, "lib/cni", name));
  return buildDeb(cache, "kubernetes-cni", version, "opt/cni/bin", plugins);
}

/**
 * Returns a folder with one repository for each minor version, at `core:/stable:/v1.NN/deb`. Under `ended` and
 * `expired` they have a key that has expired, and under `ended` the next minor version has the renewed one.
 */
export async function buildAptRepositories(cache: string, tools: string, releases: Kubernetes[]): Promise<string> {
  const cni = await buildCniDeb(cache, tools);
  const minors = new Map<string, string[]>();
  for (const { prefix, version } of releases) {
    const minor = version.replace(/\.\d+$/, "");
    const debs = minors.get(minor) ?? [cni];
    for (const name of ["kubelet", "kubeadm", "kubectl"]) {
      debs.push(await buildDeb(cache, name, version, "usr/bin", [join(prefix, "bin", name)]));
    }
    minors.set(minor, debs);
  }

  const script = join(recipes, "repository.sh");
  return part(cache, "apt", { files: [__filename, script], values: [...minors] }, async (out) => {
    const place = (kind: string, minor: string): string => join(out, kind, `core:/stable:/v${minor}/deb`);
    for (const [minor, debs] of minors) await run(script, [place("", minor), ...debs]);
    const [[minor, debs] = ["", []]] = minors;
    const next = minor.replace(/\d+$/, (number) => String(Number(number) + 1));
    await run(script, [place("ended", minor), ...debs], { RENEWED_KEY: join(place("ended", next), "Release.key") });
    await run(script, [place("expired", minor), ...debs], { RENEWED_KEY: "/dev/null" });
  });
}

/** A repository beside the image's own. apt prefers its packages where they are newer. */
export function buildDebianUpdates(cache: string, debs: string[]): Promise<string> {
  const script = join(recipes, "flat.sh");
  return part(cache, "debian-updates", { files: [script, ...debs] }, (out) => run(script, [out, ...debs]));
}
