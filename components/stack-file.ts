// Pulumi reads only what is under "config:", and passes over a setting that has lost its indentation.
import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseDocument } from "yaml";
import { outsideConfig } from "./model/config";
import type { Finding } from "./model/findings";
import { upwards } from "./model/folders";
import { decodeText } from "./model/text";

function findFile(folder: string, name: string): string[] {
  return ["yaml", "yml"].map((ending) => join(folder, `${name}.${ending}`)).filter(existsSync);
}

/** Pulumi has accepted the file, so only its outline matters here. */
function outline(file: string): Record<string, unknown> {
  const document = parseDocument(decodeText(readFileSync(file)));
  return Object(document.toJS({ maxAliasCount: -1 })) as Record<string, unknown>;
}

/** `folder` is where the program runs. A file that `--config-file` names is not seen. */
export function misplacedSettings(folder: string, project: string, stack: string): Finding[] {
  const [projectFile] = upwards(folder).flatMap((each) => findFile(each, "Pulumi"));
  if (!projectFile) return [];
  const { stackConfigDir } = outline(projectFile);
  const stacks = join(dirname(projectFile), typeof stackConfigDir === "string" ? stackConfigDir : "");
  const files = [projectFile, ...findFile(stacks, `Pulumi.${stack}`)];
  return files.flatMap((file) => outsideConfig(file, Object.keys(outline(file)), project));
}
