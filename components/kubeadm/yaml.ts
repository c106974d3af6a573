import { stringify } from "yaml";

/** YAML for Kubernetes and cloud-init. Both read version 1.1, in which a bare `no` or `1:30` is not text. */
export function toYaml(...documents: object[]): string {
  return documents
    .map((document) => stringify(document, { version: "1.1", lineWidth: 0, aliasDuplicateObjects: false }))
    .join("---\n");
}
