import { minor, valid } from "semver";
import { error, type Finding, warning } from "../model/findings";
import { type ClusterRecord, pendingRestore } from "../model/record";
import { bundleDigest, type RecoveryBundle } from "../model/recovery-bundle";
import type { Spec } from "../model/settings";

const refuseBundle = (message: string): Finding[] => [error("recovery-bundle", "recoveryBundle", message)];

/** What the settings and the record show. */
export function checkRestore(spec: Spec, record: ClusterRecord): Finding[] {
  const restore = pendingRestore(spec, record);
  const loss =
    `THIS RESTORES THE CLUSTER FROM ${restore?.snapshot}. EVERY WRITE SINCE THAT SNAPSHOT WILL BE LOST, and the API ` +
    "is down meanwhile. Remove `restore` if you do not want that.";
  return [...(restore ? [warning("restore-loses-writes", "restore", loss)] : []), ...bundleChange(spec, record)];
}

function bundleChange({ recoveryBundle }: Spec, { kubernetes }: ClusterRecord): Finding[] {
  if (!kubernetes || (kubernetes.recoveredKeys === undefined) === (recoveryBundle === undefined)) return [];
  return refuseBundle(
    recoveryBundle
      ? "This cluster has keys of its own, and they cannot change. Remove the setting, or use it in a new stack."
      : "This cluster runs on the bundle's keys. Put the setting back; `npm run cluster -- output recoveryBundle` prints it.",
  );
}

/** `bundle` is the setting, decoded. */
export function checkBundle(spec: Spec, record: ClusterRecord, bundle: RecoveryBundle | undefined): Finding[] {
  if (!spec.recoveryBundle) {
    if (record.kubernetes || !spec.restore) return [];
    return refuseBundle(
      "A new stack can restore only with the old cluster's keys. Set this to its bundle, as a secret.",
    );
  }
  if (!bundle)
    return refuseBundle(
      "This is not a whole bundle. Set it again, from `npm run cluster -- output recoveryBundle` in the old stack, or from Secrets Manager.",
    );
  const running = record.kubernetes?.recoveredKeys;
  if (running && running !== bundleDigest(bundle)) {
    return refuseBundle(
      "The cluster was made from another bundle. Put that back; `npm run cluster -- output recoveryBundle` prints it.",
    );
  }
  return (["podCidr", "serviceCidr"] as const)
    .filter((range) => bundle[range] !== spec.network[range])
    .map((range) =>
      error("fixed-setting", `network.${range}`, `The cluster in recoveryBundle has ${bundle[range]}. Set it to that.`),
    );
}

/** What S3 says of a snapshot. */
export type SnapshotFacts = { problem: string } | { kubernetesVersion?: string };

export function checkSnapshot({ kubernetesVersion: wanted }: Spec, facts: SnapshotFacts | undefined): Finding[] {
  const path = "restore.snapshot";
  if (!facts) return [];
  if ("problem" in facts) {
    const fix = "Choose one from `npm run cluster -- backup list`, and set restore.region if it is in another region.";
    return [error("snapshot-missing", path, `It cannot be read: ${facts.problem} ${fix}`)];
  }
  const taken = valid(facts.kubernetesVersion);
  if (!taken || [0, 1].includes(minor(wanted) - minor(taken))) return [];
  const fix = `Choose another, or restore it into a new stack with kubernetesVersion ${taken}.`;
  return [error("snapshot-version", path, `It is from Kubernetes ${taken}, whose data ${wanted} may not read. ${fix}`)];
}
