import type { Finding } from "../model/findings";
import { related } from "../model/paths";
import type { Spec } from "../model/settings";
import { catalogue } from "./catalogue";

/** The codes that `checks.ignore` has no power over. */
export const binding = new Set(
  catalogue.flatMap(({ entries }) => entries.filter((one) => one.binding).map(({ code }) => code)),
);

/** The findings that stand once the user's overrides are applied. None does that judges a stand-in. */
export function withoutIgnored(findings: Finding[], spec: Spec | undefined): Finding[] {
  return findings.flatMap((finding) => {
    const ofStandIn = spec?.standIns?.some(
      ({ path }) => finding.path.length >= path.length && related(path, finding.path),
    );
    if (ofStandIn && finding.severity !== "unknown" && finding.code !== "last-value-unknown") return [];
    if (!spec?.checks.ignore.some(({ code, path }) => code === finding.code && path === finding.path)) return [finding];
    if (!binding.has(finding.code)) return [];
    return [{ ...finding, message: `${finding.message} checks.ignore cannot override this.` }];
  });
}
