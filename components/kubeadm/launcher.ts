// Where scripts/step.cjs is. A guard runs the path that it stored, so the path must outlast upgrades of the package.
import { existsSync, realpathSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { upwards } from "../model/folders";

const file = "scripts/step.cjs";

/** Relative to `project`, so that a copy in another folder shows no difference. `code` is a folder of this package. */
export function launcherPath(project: string, code: string): string {
  const real = upwards(code)
    .map((folder) => join(folder, file))
    .find(existsSync);
  if (!real) throw new Error(`${file} is not above ${code}. Install pulumi-kubeadm-aws again, and do not bundle it.`);
  // pnpm keeps a package in a folder that names its version, behind a link that does not.
  const links = real.split(sep).includes("node_modules") ? upwards(project) : [];
  const link = links
    .map((folder) => join(folder, "node_modules/pulumi-kubeadm-aws", file))
    .find((path) => existsSync(path) && realpathSync(path) === real);
  return relative(project, link ?? real).replaceAll("\\", "/");
}
