// Whether releases have changed, where their settings alone would not say.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { type ReleaseSpec, sourceOf } from "../../model/releases";
import { isMap } from "../../model/tidy";

const sha256 = (content: string | Buffer): string => createHash("sha256").update(content).digest("hex");

/** Hidden files are left out, since editors and git leave different ones on each computer. */
function contentDigest(path: string): string {
  if (!existsSync(path)) return "";
  if (!statSync(path).isDirectory()) return sha256(readFileSync(path));
  const names = readdirSync(path).filter((name) => !name.startsWith("."));
  return sha256(JSON.stringify(names.sort().map((name) => [name, contentDigest(join(path, name))])));
}

/** Of a local chart's files, whose path starts at `folder`. */
export function chartDigest(release: ReleaseSpec, folder: string): string | undefined {
  return sourceOf(release) === "path" ? contentDigest(resolve(folder, release.chart)).slice(0, 16) : undefined;
}

/** The values must be plain data. They may hold a secret, so the digest is too short to confirm a guess at it. */
export function releasesDigest(releases: ReleaseSpec[], folder: string): string {
  const contents = releases.map((release) => {
    const { name, namespace, chart, repo, version, defaults, values } = release;
    return [name, namespace, chart, repo, version, defaults, values, chartDigest(release, folder)];
  });
  const sorted = (_: string, value: unknown): unknown =>
    isMap(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
  return sha256(JSON.stringify(contents, sorted)).slice(0, 4);
}
