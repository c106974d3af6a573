// `helm template` says yes when a chart asks for a removed API version, and no flag changes that. Such a chart renders
// an object that an install would not make, which must not be held against it.
import { readdir, readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { gunzipSync } from "node:zlib";
import { removalOf } from "../../fit/api-versions";
import { type ReleaseSpec, sourceOf } from "../../model/releases";
import { isMap } from "../../model/tidy";
import { helm, type HelmOptions, Unrendered, withChart, withEmptyFolder } from "./helm";

/** All the files of the chart and its subcharts, as one text. */
async function sourceText(release: ReleaseSpec, options: HelmOptions): Promise<string> {
  const unpack = async (file: string): Promise<string> => gunzipSync(await readFile(file)).toString();
  const local = sourceOf(release) === "path";
  try {
    if (local && /\.(tgz|tar\.gz)$/.test(release.chart)) return await unpack(resolve(options.folder, release.chart));
    return await withEmptyFolder(async (scratch) => {
      await withChart(release, options, (chart) =>
        helm([local ? "package" : "pull", ...chart, `--destination=${scratch}`], options),
      );
      const [archive = ""] = await readdir(scratch);
      return unpack(join(scratch, archive));
    });
  } catch (cause) {
    throw cause instanceof Unrendered ? cause : new Unrendered("its archive cannot be read.");
  }
}

type Stale = Record<string, unknown>;

/** The objects of removed versions that the chart uses only after asking whether they are served. */
export async function askedForStale(release: ReleaseSpec, objects: unknown[], options: HelmOptions): Promise<Stale[]> {
  const stale = objects.filter(isMap).filter(({ apiVersion, kind }) => removalOf(String(apiVersion), String(kind)));
  if (stale.length === 0) return [];
  const questions = (await sourceText(release, options)).split("\n").filter((line) => line.includes("APIVersions"));
  return stale.filter(({ apiVersion }) => questions.some((line) => line.includes(`"${String(apiVersion)}"`)));
}
