import { Document, visit } from "yaml";

/** YAML for Kubernetes and cloud-init. Both read version 1.1, in which a bare `no` or `1:30` is not text. */
export function toYaml(...documents: object[]): string {
  return documents.map(serialize).join("---\n");
}

function serialize(value: object): string {
  const document = new Document(value, { version: "1.1", aliasDuplicateObjects: false });
  visit(document, {
    // Go's parser also takes forms such as 0o17 and 0X1F for numbers.
    Scalar(_, node) {
      if (typeof node.value === "string" && /^[-+.]?\d\S*$/.test(node.value)) node.type = "QUOTE_DOUBLE";
    },
  });
  return document.toString({ lineWidth: 0, directives: false });
}
