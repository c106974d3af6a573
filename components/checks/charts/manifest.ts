// From what helm prints to objects.
import { parse } from "yaml";
import { oldBooleans } from "./booleans";
import { Unrendered } from "./helm";

const limits = { objects: 10_000, mib: 8 };
const separator = /^---(?=\s|$)/m;

/** Schemas are most of a chart's text, would take seconds to parse, and decide nothing. */
function withoutSchema(document: string): string {
  const [head = ""] = document.split(/^spec:/m, 1);
  return /^kind: CustomResourceDefinition\r?$/m.test(head) && /^apiVersion:/m.test(head) ? head : document;
}

/** With every line where it was, so that an error can name it. */
export function withoutSchemas(text: string): string {
  const blanked = (document: string): string => {
    const kept = withoutSchema(document);
    return kept + document.slice(kept.length).replace(/[^\n]+/g, "");
  };
  return text.split(separator).map(blanked).join("---");
}

export function readManifest(text: string): unknown[] {
  const documents = text.split(separator).map(withoutSchema);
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
