// Arguments and feature gates that the planned version does not have. scripts/argument-table.ts writes the table.
import { minor } from "semver";
import { error, type Finding, unknown } from "../../model/findings";
import { itemsOf, type Program } from "../../model/kubeadm/arguments";
import { didYouMean } from "../../model/suggest";
import type { Argument } from "./given";
import stored from "./table.json";

/** A letter for each of the table's minor versions: `y` it exists, `-` it does not, `t` and `f` it is locked so. */
type Presence = Record<string, string>;

export interface ArgumentTable {
  minors: number[];
  arguments: Record<Program, Presence>;
  /** Of admission. */
  plugins: Presence;
  gates: Presence;
}

const table: ArgumentTable = stored;
export const newestKnown = Math.max(...table.minors);

function judge(
  known: Presence,
  name: string,
  what: string,
  { path, version }: Argument,
  wanted?: string,
): Finding | undefined {
  if (!Object.hasOwn(known, name)) {
    const message = `This program does not know ${what}. ${didYouMean(name, Object.keys(known))}Check it against Kubernetes ${version}.`;
    return unknown("argument-unknown", path, message);
  }
  const letters = known[name] ?? "";
  const at = table.minors.indexOf(Math.min(minor(version), newestKnown));
  const [letter, absent] = [
    letters[at],
    `Kubernetes ${version} does not have ${what}, so the program would not start.`,
  ];
  if (letter === "-") {
    const arrives = table.minors.find((_, index) => index > at && letters[index] !== "-");
    return error("argument-absent", path, `${absent} Remove it${arrives ? `, or use 1.${arrives}` : ""}.`);
  }
  if (!wanted || (letter !== "t" && letter !== "f") || letter === wanted) return undefined;
  return error("argument-absent", path, `Kubernetes ${version} does not let ${what} be changed. Remove it.`);
}

export function absentArgument(argument: Argument): Finding[] {
  const { program, name, values, path } = argument;
  if (program === "apiServer" && /^(en|dis)able-admission-plugins$/.test(name))
    return itemsOf(values).flatMap(
      (plugin) => judge(table.plugins, plugin, `the admission plugin ${plugin}`, argument) ?? [],
    );
  if (name !== "feature-gates") return [judge(table.arguments[program], name, `--${name}`, argument) ?? []].flat();
  return itemsOf(values).flatMap((item) => {
    const [, gate, value] = /^(?:kube:)?(\w+) *= *(1|t|true|0|f|false)$/i.exec(item) ?? [];
    if (!gate || !value)
      return error("invalid-setting", path, "Use NAME=true or NAME=false, with commas between them.");
    return judge(table.gates, gate, `the feature gate ${gate}`, argument, /^[1t]/i.test(value) ? "t" : "f") ?? [];
  });
}
