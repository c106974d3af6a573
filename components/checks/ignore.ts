import type { Finding } from "../model/findings";
import { related } from "../model/paths";
import type { Spec } from "../model/settings";

/** The codes that `checks.ignore` has no power over. */
export const binding = new Set([
  // Going on would destroy a cluster, or make one that only a destroy can mend.
  ...["fixed-setting", "zone-removed", "region-changed", "version-downgrade", "version-skipped"],
  ...["flannel-pod-cidr", "reserved-label", "unknown-zone", "ca-expired", "interface-in-use"],
  ...["version-skew", "recovery-bundle", "default-pool-dropped", "setting-dropped", "unread-setting"],
  // There is nothing to go on with.
  ...["invalid-setting", "unknown-setting", "too-many-machines", "cluster-name", "unreadable-file", "other-namespace"],
  ...["unknown-instance-type", "too-few-zones", "slot-zone", "dns-zone", "no-second-interface"],
  ...["no-peers", "existing-vpc", "plain-setting", "skipped-input"],
]);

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
