// A copy of the repository as it was before a change, with that commit's Pulumi.yaml, charts and manifests.
import { spawnSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { Unreadable } from "./files";
import { findProject, type Project, projectFileIn } from "./project";

export interface Base {
  project: Project;
  /** Where the copy has what the working tree has at `path`, if it does. */
  find: (path: string) => string | undefined;
}

export function checkOutBase(commit: string, { root, name }: Project, scratch: string): Base {
  // With an index of its own, git changes nothing in the clone.
  const env = { ...process.env, GIT_INDEX_FILE: join(scratch, "index") };
  const git = (cwd: string, ...args: string[]): string => {
    const { status, stdout } = spawnSync("git", args, { cwd, env, encoding: "utf8" });
    if (status === 0) return stdout.replace(/\n$/, "");
    throw new Error("--base: git cannot read that commit. Run this in a clone, and fetch the commit first.");
  };
  const id = git(root, "rev-parse", "--verify", "--end-of-options", `${commit}^{commit}`);
  const [top, copy] = [git(root, "rev-parse", "--show-toplevel"), join(scratch, "tree") + sep];
  git(top, "read-tree", id);
  git(top, "checkout-index", "--all", `--prefix=${copy}`);
  const inCopy = (path: string): string => join(copy, relative(top, path), sep);
  const find = (path: string): string | undefined =>
    inCopy(path).startsWith(copy) && existsSync(inCopy(path)) ? inCopy(path) : undefined;
  return { project: projectIn(inCopy(root), name), find };
}

/** A change that adds or mends Pulumi.yaml is compared with one that has only the name. */
function projectIn(folder: string, name: string): Project {
  try {
    if (projectFileIn(folder)) return findProject(folder);
  } catch (cause) {
    if (!(cause instanceof Unreadable)) throw cause;
  }
  const file = join(folder, "Pulumi.yaml");
  mkdirSync(folder, { recursive: true });
  // It may be a link, which a write would follow out of the copy.
  rmSync(file, { force: true });
  writeFileSync(file, JSON.stringify({ name }));
  return findProject(folder);
}
