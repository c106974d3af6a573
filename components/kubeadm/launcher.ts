// Where scripts/step.cjs is. A guard runs the path that it stored, so the path must outlast upgrades of the package.
import { existsSync, mkdirSync, realpathSync, renameSync, writeFileSync } from "node:fs";
import { dirname, join, relative, resolve, sep } from "node:path";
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

/**
 * A plugin's folder differs by computer and by version. So the state names a file in the project instead, which each
 * run points at the plugin that is installed now. The operator's commands get one beside it.
 */
export function pluginLauncher(project: string, code: string): string {
  const scripts = dirname(resolve(project, launcherPath(project, code)));
  const folder = join(project, ".kubeadm-aws");
  const pointer = (name: string): string => `require(${JSON.stringify(join(scripts, name))});\n`;
  mkdirSync(join(folder, "scripts"), { recursive: true });
  for (const [name, text] of [
    [".gitignore", "*\n"],
    [file, pointer("step.cjs")],
    ["cli.cjs", pointer("bin.cjs")],
  ] as const) {
    // A step of another stack in this folder may be reading it.
    const draft = join(folder, `${name}.${process.pid}`);
    writeFileSync(draft, text);
    renameSync(draft, join(folder, name));
  }
  return `.kubeadm-aws/${file}`;
}
