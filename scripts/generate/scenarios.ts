// docs/scenarios.md.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cell, page } from "./markdown";

const folder = join(__dirname, "../../test/scenarios");
const intro =
  "It lists what each scenario tests, and is no record of a run. [Testing](testing.md) says how to run one.";

const read = (file: string): string => readFileSync(join(folder, file), "utf8");

/** The source of each function in `support/` that can define steps, by its name. */
function stepGroups(): Map<string, string> {
  const support = readdirSync(join(folder, "support")).map((file) => read(`support/${file}`));
  const functions = support.join("\n").matchAll(/^export function (\w+)\(.*\): void \{$([^]*?)^\}/gm);
  return new Map([...functions].map(([, name = "", body = ""]) => [name, body]));
}

/** From the file's opening comment, and the titles of its steps and of the groups that it calls. */
function section(file: string, groups: Map<string, string>): string {
  const source = read(file).replaceAll(/^(\w+)\(.*\);$/gm, (call, name: string) => call + (groups.get(name) ?? ""));
  const about = /^(\/\/.*\n)+/.exec(source)?.[0].replaceAll(/^\/\/ /gm, "") ?? "";
  const steps = [...source.matchAll(/^ *(\w*[sS]tep|test)\(\s*["`](.+?)["`],/gm)].map(
    ([, kind, title = ""]) =>
      `- ${cell(title.replaceAll(/\$\{.*?\}/g, "…"))}${kind === "longStep" ? " (with `--long`)" : ""}`,
  );
  return [`## ${file.replace(".test.ts", "")}`, cell(about.trim()), steps.join("\n")].filter(Boolean).join("\n\n");
}

export function scenariosReference(): string {
  const files = readdirSync(folder).filter((file) => file.endsWith(".test.ts"));
  const groups = stepGroups();
  return page("Scenarios", "`test/scenarios/`", intro, ...files.sort().map((file) => section(file, groups)));
}
