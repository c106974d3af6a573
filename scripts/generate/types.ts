// components/types.ts. An editor shows comments, and not what a schema says of itself.
import { outputsShape, settingsShape } from "../../components/model/interface";
import { type Field, helpOf, namedTypes, type ObjectShape, type Shape } from "../../components/model/shapes";

function typeOf(shape: Shape, inputs: boolean): string {
  const inner = (part: Shape): string => typeOf(part, inputs);
  const own = (): string => {
    if (shape.kind === "object") return shape.name;
    if (shape.kind === "choice") return shape.values.map((value) => JSON.stringify(value)).join(" | ");
    if (shape.kind === "union") return shape.options.map(inner).join(" | ");
    if (shape.kind === "list") return `Array<${inner(shape.of)}>`;
    if (shape.kind === "map") return `Record<string, ${inner(shape.of)}>`;
    return { string: "string", boolean: "boolean", any: "unknown", integer: "number", number: "number" }[shape.kind];
  };
  return inputs && shape.input && shape.kind !== "any" ? `Input<${own()}>` : own();
}

function interfaces(top: ObjectShape, inputs: boolean, help: (field: Field) => string[]): string[] {
  const member = (field: Field): string => {
    const comment = help(field).join("\n   *\n   * ").replaceAll("*/", "*\\/");
    return `  /**\n   * ${comment}\n   */\n  ${field.key}${field.required ? "" : "?"}: ${typeOf(field.shape, inputs)};\n`;
  };
  return [top, ...namedTypes(top)].map(
    ({ name, fields }) => `export interface ${name} {\n${fields.map(member).join("")}}`,
  );
}

export function typesSource(): string {
  const parts = [
    '// `npm run docs` generates this file from the schemas in model/, so make changes there.\nimport type { Input } from "@pulumi/pulumi";',
    ...interfaces(settingsShape, true, helpOf),
    ...interfaces(outputsShape, false, ({ description, secret }) => [secret ? `Secret. ${description}` : description]),
  ];
  return `${parts.join("\n\n")}\n`;
}
