import * as pulumi from "@pulumi/pulumi";
import { withoutIgnored } from "./checks/ignore";
import { describeFinding, type Finding } from "./model/findings";
import type { Spec } from "./model/settings";

/** Shows the findings that stand, and throws if any is an error. */
export function report(findings: Finding[], spec: Spec | undefined): void {
  const standing = withoutIgnored(findings, spec);
  for (const finding of standing) if (finding.severity !== "error") void pulumi.log.warn(describeFinding(finding));
  const errors = standing.filter(({ severity }) => severity === "error").map(describeFinding);
  if (errors.length === 0) return;
  const refusal = new pulumi.RunError(["These settings cannot work:", ...errors].join("\n  - "));
  // Once the program's own code has ended, the SDK prints the stack of even this kind of error.
  throw Object.assign(refusal, { stack: refusal.message });
}
