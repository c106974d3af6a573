// From what helm prints to objects.
import { parse } from "yaml";
import { oldBooleans } from "./booleans";
import { Unrendered } from "./helm";

const limits = { objects: 10_000, mib: 8 };

/** Schemas are most of a chart's text, would take seconds to parse, and decide nothing. */
function withoutSchema(document: string): string {
  const [head = ""] = document.split(/^spec:/m, 1);
  return /^kind: CustomResourceDefinition\r?$/m.test(head) && /^apiVersion:/m.test(head) ? head : document;
}

export function readManifest(text: string): unknown[] {
  const documents = text.split(/^---(?=\s|$)/m).map(withoutSchema);
  const size = documents.reduce((total, { length }) => total + length, 0);
  if (documents.length > limits.objects + 1 || size > limits.mib * 2 ** 20) {
    throw new Unrendered(`it renders to over ${limits.objects} objects or ${limits.mib} MiB.`);
  }
  try {
    // Helm accepts a repeated key, and so many charts have one.
    const options = { merge: true, uniqueKeys: false, logLevel: "error" } as const;
    const read = (document: string): unknown => parse(document, { ...options, customTags: [oldBooleans] });
    return documents.map(read).filter((object) => object !== null);
  } catch {
    throw new Unrendered("what it renders cannot be read as YAML. Look at it with `helm template`.");
  }
}
