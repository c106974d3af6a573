// A helm that reaches nothing. Importing this puts it first on the path, so that no test runs the real one.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";

const scratch = mkdtempSync(join(tmpdir(), "helm-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

// A chart is a folder with a script that plays `helm template`, with the values in $given. One from a repository has no objects.
const script = `#!/bin/sh
PATH=/usr/bin:/bin
case $1 in
  package) exec tar -czf "\${3#--destination=}/chart.tgz" -C "$2" . ;;
  template) [ ! -d "$3" ] || { cd "$3" && echo "$@" >arguments && given=$(cat) && printf %s "$given" >values && . ./script; } ;;
esac
`;
writeFileSync(join(scratch, "helm"), script, { mode: 0o755 });

export const helmFolder = scratch;
process.env.PATH = [scratch, process.env.PATH].join(delimiter);

export function chartRunning(commands: string, files: Record<string, string> = {}): string {
  const folder = mkdtempSync(join(scratch, "chart-"));
  for (const [name, text] of Object.entries({ ...files, script: commands })) writeFileSync(join(folder, name), text);
  return folder;
}

/** The path of a chart that renders to these objects. */
export function chartOf(objects: object[], files: Record<string, string> = {}): string {
  const rendered = objects.map((object) => `---\n${JSON.stringify(object)}\n`).join("");
  return chartRunning("cat rendered", { ...files, rendered });
}

/** What helm was last given for the chart. Throws if it never ran. */
export function givenTo(chart: string): { args: string[]; values: unknown } {
  const read = (name: string) => readFileSync(join(chart, name), "utf8");
  return { args: read("arguments").trim().split(" "), values: JSON.parse(read("values")) };
}
