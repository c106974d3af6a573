// Audit rules whose fields are each valid, and wrong together.
import { error, type Finding, warning } from "../model/findings";
import type { Spec } from "../model/settings";

type Rule = Spec["controlPlane"]["audit"]["rules"][number];

const narrowsByCaller = ({ users = [], userGroups = [], verbs = [], namespaces = [] }: Rule): boolean =>
  [users, userGroups, verbs, namespaces].flat().length > 0;

function coversSecrets({ resources = [], nonResourceURLs = [] }: Rule): boolean {
  if (resources.length === 0) return nonResourceURLs.length === 0;
  return resources.some(
    ({ group = "", resources: kinds = [] }) =>
      ["", "*"].includes(group) && (kinds.length === 0 || kinds.includes("secrets") || kinds.includes("*")),
  );
}

export function auditRules({ controlPlane: { audit } }: Spec): Finding[] {
  return audit.rules.flatMap((rule, index) => {
    const { level, resources = [], namespaces = [], nonResourceURLs = [] } = rule;
    const path = `controlPlane.audit.rules[${index}]`;
    if (nonResourceURLs.length > 0 && resources.length + namespaces.length > 0)
      return error(
        "audit-rule",
        path,
        "The API server refuses nonResourceURLs beside resources or namespaces. Use two rules.",
      );
    if (resources.some((one) => one.resourceNames?.length && !one.resources?.length))
      return error(
        "audit-rule",
        path,
        "The API server refuses resourceNames without resources. Name the resources too.",
      );
    if (level === "None" && !narrowsByCaller(rule) && resources.length + nonResourceURLs.length === 0)
      return warning(
        "audit-rule",
        path,
        "This matches every request, so only the rules before it log anything. Narrow it, if that is not meant.",
      );
    const spared = audit.rules
      .slice(0, index)
      .some((one) => !logsBodies(one) && coversSecrets(one) && !narrowsByCaller(one));
    if (!logsBodies(rule) || !coversSecrets(rule) || spared) return [];
    const fix = "Put { level: Metadata, resources: [{ resources: [secrets] }] } before it.";
    return warning("audit-rule", path, `This writes the content of Secrets to the log. ${fix}`);
  });
}

const logsBodies = ({ level }: Rule): boolean => level.startsWith("Request");
