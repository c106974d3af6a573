import { createHash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../process";

/** The lab deletes things in its cache, so it takes only a folder that is empty or already its own. */
export function claim(cache: string): void {
  const marker = ".kubeadm-aws-lab";
  mkdirSync(cache, { recursive: true });
  const entries = readdirSync(cache).filter((entry) => entry !== "lost+found");
  if (entries.length > 0 && !entries.includes(marker)) {
    throw new Error(`${cache} holds files that are not the lab's. Set LAB_CACHE to a new or empty folder.`);
  }
  writeFileSync(join(cache, marker), "");
}

/** The folder that `build` fills, built again only when the recipe changes or the last build did not finish. */
export async function cached(
  parent: string,
  recipe: string,
  build: (folder: string) => Promise<unknown>,
): Promise<string> {
  const folder = join(parent, createHash("sha256").update(recipe).digest("hex").slice(0, 12));
  // A marker and not a rename, because a conda prefix cannot be moved.
  const marker = `${folder}.done`;
  if (existsSync(marker) && existsSync(folder)) return folder;

  mkdirSync(parent, { recursive: true });
  const entries = readdirSync(parent).map((entry) => join(parent, entry));
  await remove(...entries.filter((entry) => entry.endsWith(".done")));
  await remove(...entries);
  await build(folder);
  writeFileSync(marker, "");
  return folder;
}

export async function remove(...paths: string[]): Promise<void> {
  await run(["rm", "-rf", "--one-file-system", "--", ...paths]);
}
