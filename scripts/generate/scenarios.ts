// docs/scenarios.md.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { cell, page } from "./markdown";

const folder = join(__dirname, "../../test/scenarios");
const intro =
  "It lists what each scenario tests, and is no record of a run. [Testing](testing.md) says how to run one.";

/** A scenario's source, with each call of a group of steps from `support/` replaced by that group. */
function sourceOf(file: string): string {
  const read = (name: string): string => readFileSync(join(folder, name), "utf8");
  const support = readdirSync(join(folder, "support")).map((name) => read(`support/${name}`));
  const groups = support.join("\n").matchAll(/^export function (\w+)\(.*\): void \{$([^]*?)^\}/gm);
  const bodies = new Map([...groups].map(([, name, body]) => [name, body]));
  return read(file).replaceAll(/^(\w+)\(.*\);$/gm, (call, name: string) => `${call}${bodies.get(name) ?? ""}`);
}

/** From the file's opening comment, and the titles of its steps. */
function section(file: string): string {
  const source = sourceOf(file);
  const about = /^(\/\/.*\n)+/.exec(source)?.[0].replaceAll(/^\/\/ /gm, "") ?? "";
  const steps = [...source.matchAll(/^ *(\w*[sS]tep|test)\(\s*["`](.+?)["`],/gm)].map(
    ([, kind, title = ""]) =>
      `- ${cell(title.replaceAll(/\$\{.*?\}/g, "…"))}${kind === "longStep" ? " (with `--long`)" : ""}`,
  );
  return [`## ${file.replace(".test.ts", "")}`, cell(about.trim()), steps.join("\n")].filter(Boolean).join("\n\n");
}

export function scenariosReference(): string {
  const files = readdirSync(folder).filter((file) => file.endsWith(".test.ts"));
  return page("Scenarios", "`test/scenarios/`", intro, ...files.sort().map(section));
}
