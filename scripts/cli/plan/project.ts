// The Pulumi project that a stack file belongs to.
import { existsSync, readdirSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { outsideConfig } from "../../../components/model/config";
import type { Finding } from "../../../components/model/findings";
import { upwards } from "../../../components/model/folders";
import { rewrittenText } from "../../../components/model/rewritten-text";
import { isMap } from "../../../components/model/tidy";
import { reading, Unreadable } from "./files";
import { readPulumiYaml } from "./pulumi-yaml";

export interface Project {
  name: string;
  /** Where Pulumi.yaml is. */
  root: string;
  /** Where its stack files are. */
  folder: string;
  /** The config that Pulumi.yaml gives to every stack. */
  defaults: Record<string, unknown>;
  findings?: Finding[];
}

export function projectFileIn(folder: string): string | undefined {
  return ["Pulumi.yaml", "Pulumi.yml"].map((name) => join(folder, name)).find(existsSync);
}

/** Undefined if this is not a stack file's name. */
export function stackNameOf(fileName: string): string | undefined {
  return /^Pulumi\.(.+)\.ya?ml$/.exec(fileName)?.[1];
}

/** The project in the first of `folders` that has one, itself or above it. */
export function findProject(...folders: string[]): Project {
  const candidates = folders.flatMap((folder) => upwards(resolve(folder)));
  const file = candidates.map(projectFileIn).find(Boolean);
  if (!file) return { name: "kubeadm-aws", root: ".", folder: ".", defaults: {} };
  const { document, text } = readPulumiYaml(file, []);
  const { name, config, stackConfigDir } = document;
  if (typeof name !== "string") throw new Unreadable(file, "It lacks the project's name. Add `name: kubeadm-aws`.");
  const defaults = Object.entries(isMap(config) ? config : {})
    .map(([key, entry]) => [key, isMap(entry) ? (entry.value ?? entry.default) : entry] as const)
    .filter(([, value]) => value !== undefined);
  const folder = join(dirname(file), typeof stackConfigDir === "string" ? stackConfigDir : "");
  return {
    name,
    root: dirname(file),
    folder: relative(".", folder) || ".",
    defaults: Object.fromEntries(defaults),
    findings: [...outsideConfig(file, Object.keys(document), name), ...rewrittenText(text, name)],
  };
}

/** `stack` may be qualified, as in `organization/project/dev`. */
export function stackFile({ folder }: Project, stack: string): string {
  const name = stack.split("/").at(-1);
  const files = reading(folder, () => readdirSync(folder));
  const stacks = new Map(files.map((file) => [stackNameOf(file), file]));
  stacks.delete(undefined);
  const file = stacks.get(name ?? "");
  if (file) return join(folder, file);
  const choice = stacks.size > 0 ? `--stack with one of ${[...stacks.keys()].join(", ")}, or ` : "";
  throw new Unreadable(join(folder, `Pulumi.${name}.yaml`), `It does not exist. Use ${choice}--file.`);
}
