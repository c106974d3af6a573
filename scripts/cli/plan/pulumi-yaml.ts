// A YAML file as the Pulumi CLI reads it, where that differs from YAML 1.2.
import type { Scalar } from "yaml";
import { type Finding, warning } from "../../../components/model/findings";
import { isMap } from "../../../components/model/tidy";
import { readText, Unreadable } from "./files";
import { parseYaml, yamlLimits } from "./yaml";

const maxStackKib = 256;
const maxValues = 100_000;

/** With its text, since a pipe can be read only once. */
export function readPulumiYaml(file: string, findings: Finding[]): { document: Record<string, unknown>; text: string } {
  const text = readText(file, maxStackKib);
  const misread = (message: string): number => findings.push(warning("misread-value", file, message));
  const reread = (scalar: Scalar, line: number): void => {
    const surprise = readAsGo(scalar);
    if (surprise) misread(`Pulumi reads a value on line ${line} as ${surprise}`);
  };
  const budget = { ...yamlLimits, values: maxValues };
  const [first = {}, ...rest] = parseYaml(file, text, { reread, budget });
  if (rest.length > 0) misread('Pulumi reads nothing after the first document. Remove the "---" that ends it.');
  if (!isMap(first)) throw new Unreadable(file, 'It is not a map of settings. Put them under "config:".');
  return { document: first, text };
}

/** Gives the scalar the value that Go's parser would, and says what became of it if few would expect that. */
function readAsGo(scalar: Scalar): string | undefined {
  const source = scalar.source ?? "";
  if (source.includes(":\u00a0")) return "text, because a no-break space follows its colon. Type an ordinary one.";
  if (/^\d{4}-\d\d-\d\d$/.test(source) && !Number.isNaN(Date.parse(source))) {
    scalar.value = `${source} 00:00:00 +0000 UTC`;
    return "a date, and adds a time to it. Put it in quotes.";
  }
  const digits = /^\d/.test(source) ? source.replaceAll("_", "") : "";
  if (!/^(\d+|0b[01]+)$/.test(digits)) return undefined;
  const octal = /^0[0-7]+$/.test(digits);
  scalar.value = octal ? parseInt(digits, 8) : Number(digits);
  return scalar.value === Number(digits)
    ? undefined
    : "an octal number. Remove the leading zero, or use quotes for text.";
}
