// docs/settings.md and docs/outputs.md.
import { outputsShape, settingsShape } from "../../components/model/interface";
import { type Field, objectsIn, type Shape } from "../../components/model/shapes";
import { page, table } from "./markdown";

export interface Row extends Field {
  path: string;
}

/** A row for the field, and one for each under it. */
export function rowsOf(field: Field, path = field.key): Row[] {
  const { shape } = field;
  const inside = path + (shape.kind === "map" ? ".NAME" : shape.kind === "list" ? "[]" : "");
  const fields = objectsIn(shape).flatMap((object) => object.fields);
  return [{ ...field, path }, ...fields.flatMap((inner) => rowsOf(inner, `${inside}.${inner.key}`))];
}

export function typeOf(shape: Shape): string {
  if ("least" in shape && shape.most === Number.MAX_SAFE_INTEGER) return shape.kind;
  if ("least" in shape) return `${shape.kind} from ${shape.least} to ${shape.most}`;
  if (shape.kind === "choice") return shape.values.map((value) => `\`${value}\``).join(" or ");
  if (shape.kind === "list") return `list of ${typeOf(shape.of).replace(/^map$/, "maps")}`;
  if (shape.kind === "union") {
    const isText = shape.options.some(({ kind }) => kind === "boolean");
    return isText ? "text" : shape.options.map(typeOf).join(", or ");
  }
  return { string: "text", boolean: "boolean", any: "anything", map: "map", object: "map" }[shape.kind];
}

const source = "the schema in `components/model/`";

export function settingsReference(): string {
  const intro =
    "Each heading is a key in the stack file, such as `kubeadm-aws:network`; `NAME` stands for a name that you give.\n" +
    "In a program, a setting that is marked Input [takes an Output](library.md#values-from-other-resources).";
  const line = ({ path, shape, required, fallback, description, effect = "" }: Row): string[] => [
    `\`${path}\``,
    typeOf(shape) + (shape.input || (shape.kind === "map" && shape.of.input) ? "; Input" : ""),
    required ? "required" : fallback === undefined ? "none" : `\`${fallback}\``,
    description,
    effect,
  ];
  const head = ["Setting", "Type", "Default", "Description", "On a live cluster"];
  const sections = settingsShape.fields.map((field) => `## ${field.key}\n\n${table(head, rowsOf(field).map(line))}`);
  return page("Settings", source, intro, ...sections);
}

export function outputsReference(): string {
  const intro =
    "They change when an `up` has got as far as a working cluster. For one that a stack does not export, or after an\n" +
    "`up` that failed, use [`npm run cluster -- output NAME`](status.md#output). `workers` has the fields of `controlPlanes`.";
  const rows = outputsShape.fields
    .flatMap((field) => rowsOf(field))
    .filter(({ path }) => !path.startsWith("workers["))
    .map(({ path, shape, secret, description }) => [
      `\`${path}\``,
      typeOf(shape) + (secret ? "; secret" : ""),
      description,
    ]);
  return page("Outputs", source, intro, table(["Output", "Type", "Meaning"], rows));
}
