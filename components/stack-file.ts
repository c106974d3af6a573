// What only the stack file shows: a setting that has lost its indentation, text that Pulumi has made a number, and
// which parts of a secret setting are not encrypted.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseDocument } from "yaml";
import { outsideConfig } from "./model/config";
import type { Finding } from "./model/findings";
import { upwards } from "./model/folders";
import { rewrittenText } from "./model/rewritten-text";
import { decodeText, withLineFeeds } from "./model/text";
import { fromJson } from "./model/tidy";

function findFile(folder: string, name: string): string[] {
  return ["yaml", "yml"].map((ending) => join(folder, `${name}.${ending}`)).filter(existsSync);
}

/** Pulumi has accepted the file, so only its outline matters here. */
function outline(file: string): Record<string, unknown> {
  const document = parseDocument(withLineFeeds(decodeText(readFileSync(file))));
  return Object(document.toJS({ maxAliasCount: -1 })) as Record<string, unknown>;
}

/** Pulumi.yaml and the stack file. `folder` is where the program runs. A file that `--config-file` names is not seen. */
function configFiles(folder: string, stack: string): string[] {
  const [projectFile] = upwards(folder).flatMap((each) => findFile(each, "Pulumi"));
  if (!projectFile) return [];
  const { stackConfigDir } = outline(projectFile);
  const stacks = join(dirname(projectFile), typeof stackConfigDir === "string" ? stackConfigDir : "");
  return [projectFile, ...findFile(stacks, `Pulumi.${stack}`)];
}

/** The text of each value in it, also in a map or list that is given as JSON. */
export function leavesOf(given: unknown): string[] {
  const value = fromJson(given);
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(leavesOf) : [String(value)];
}

/** What the files show to whoever reads them. */
export function plainValues(folder: string, stack: string): Set<string> {
  return new Set(configFiles(folder, stack).flatMap((file) => leavesOf(outline(file).config)));
}

export function misreadSettings(folder: string, project: string, stack: string): Finding[] {
  return configFiles(folder, stack).flatMap((file) => [
    ...outsideConfig(file, Object.keys(outline(file)), project),
    ...rewrittenText(decodeText(readFileSync(file)), project),
  ]);
}
