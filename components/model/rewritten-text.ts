// Text that YAML takes for a number, a date or a boolean, and so hands to the program in other characters.
import { parseDocument, type ScalarTag } from "yaml";
import { error, type Finding, warning } from "./findings";
import { type Path, pathText } from "./paths";
import { withLineFeeds } from "./text";
import { isMap } from "./tidy";

/** What Go's YAML parser, which Pulumi uses, does not leave as text. */
const notText =
  /^([-+]?(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][-+]?\d+)?|[-+]?0([xX][\da-fA-F_]+|[oObB][0-7_]+)|True|TRUE|False|FALSE|\d{4}-\d\d?-\d\d?([Tt ]\d.*)?)$/;

/** Stands for a value that would not come back as it was typed. */
class Rewritten {
  constructor(readonly typed: string) {}
}

const marking: ScalarTag = {
  tag: "rewritten",
  default: true,
  test: notText,
  resolve: (typed) => (String(Number(typed)) === typed ? typed : new Rewritten(typed)),
};

/** The settings that take any text, and so cannot tell a number from the text that was meant. */
const freeText =
  /^(tags\.|workers\.[^.]+\.(labels\.|taints\.\d+\.value$)|(controlPlane|workers\.[^.]+)(\.kubelet)?\.extraArgs\.)/;
const helmValue = /^(flannel|argocd|addons\.\w+|charts\.[^.]+)\.values\./;

function judge(value: unknown, path: Path): Finding[] {
  if (Array.isArray(value)) return value.flatMap((item, index) => judge(item, [...path, index]));
  if (isMap(value)) return Object.entries(value).flatMap(([key, inner]) => judge(inner, [...path, key]));
  if (!(value instanceof Rewritten)) return [];
  // An argument or a Helm value that is typed as True means the boolean.
  if (/^[TF]/.test(value.typed) && (path.includes("extraArgs") || helmValue.test(path.join(".")))) return [];
  const message = "YAML does not read this as text, and would change how it is written. Put it in quotes.";
  if (freeText.test(path.join("."))) return [error("rewritten-text", pathText(path), message)];
  // A chart may want the number, as with a file's mode.
  if (!helmValue.test(path.join(".")) || /^0o?[0-7]+$/.test(value.typed)) return [];
  return [
    warning("rewritten-text", pathText(path), `${message} If you mean the value, write it in its shortest form.`),
  ];
}

/** `yaml` is a stack file or Pulumi.yaml that is known to be valid. */
export function rewrittenText(yaml: string, project: string): Finding[] {
  const options = { schema: "failsafe", merge: true, uniqueKeys: false, logLevel: "error" } as const;
  const document: unknown = parseDocument(withLineFeeds(yaml), { ...options, customTags: [marking] }).toJS({
    maxAliasCount: -1,
  });
  if (!isMap(document) || !isMap(document.config)) return [];
  return Object.entries(document.config).flatMap(([key, given]) => {
    // Pulumi.yaml, which alone has a name, wraps each value.
    const value = "name" in document && isMap(given) ? (given.value ?? given.default) : given;
    return judge(value, [key.startsWith(`${project}:`) ? key.slice(project.length + 1) : key]);
  });
}
