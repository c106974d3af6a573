// What each machine may do in AWS.
import * as pulumi from "@pulumi/pulumi";
import { addonStatements, keyUse } from "../aws/addon-rights";
import { metricNamespace } from "../aws/alarms";
import { NodeRole } from "../aws/node-role";
import type { Foundation } from "../foundation";
import type { Role } from "../model/machines";
import { usesSessionManager } from "../model/network-settings";
import type { Spec } from "../model/settings";
import { snapshotArn } from "../resolve/snapshot";

const allow = (Action: string[]): object => ({ Effect: "Allow", Action, Resource: "*" });

// Not AWS's managed policy, which can also read every parameter in the account.
const sessions = allow([
  "ssm:UpdateInstanceInformation",
  ...["Create", "Open"].flatMap((verb) => [`ssmmessages:${verb}ControlChannel`, `ssmmessages:${verb}DataChannel`]),
]);

const pulls = allow(
  ["GetAuthorizationToken", "BatchCheckLayerAvailability", "BatchGetImage", "GetDownloadUrlForLayer"].map(
    (action) => `ecr:${action}`,
  ),
);

const reports = {
  ...allow(["cloudwatch:PutMetricData"]),
  Condition: { StringEquals: { "cloudwatch:namespace": metricNamespace } },
};

function common(spec: Spec, ecrPulls: boolean): object[] {
  return [...(usesSessionManager(spec) ? [sessions] : []), ...(ecrPulls ? [pulls] : [])];
}

export interface Roles {
  shared: NodeRole;
  /** Of the pools that have rights of their own, by name. */
  own: Map<string, NodeRole>;
}

export function createRoles(name: string, role: Role, foundation: Foundation, parent: pulumi.Resource): Roles {
  const { clusterId, spec, region, sources } = foundation.plan;
  if (role === "control-plane") {
    const statements = [
      ...common(spec, spec.controlPlane.ecrPulls),
      ...(spec.backups.enabled ? [reports] : []),
      ...snapshotKeys(spec),
    ];
    const addons = spec.podIdentity.enabled ? [] : addonStatements(spec, clusterId, region);
    const args = {
      ...{ clusterId, role, allowed: snapshotRights(foundation), statements },
      policies: { arns: spec.controlPlane.iamPolicies, sources },
      addonStatements: addons.flatMap(([, each]) => each),
    };
    return { shared: new NodeRole(`${name}-${role}`, args, { parent }), own: new Map() };
  }
  const own = Object.entries(spec.workers)
    // The cluster knows a scaling pool's machines by their role.
    .filter(([, { iamPolicies, ecrPulls, scaling }]) => ecrPulls || iamPolicies.length > 0 || scaling)
    .map(([pool, { iamPolicies, ecrPulls }]) => {
      const policies = { arns: iamPolicies, sources };
      const args = { clusterId, role, policies, statements: common(spec, ecrPulls) };
      // With the longest names and Pulumi's suffix, this fills IAM's 64 characters.
      return [pool, new NodeRole(`${name}-${pool}-iam`, args, { parent })] as const;
    });
  const shared = new NodeRole(`${name}-${role}`, { clusterId, role, statements: common(spec, false) }, { parent });
  return { shared, own: new Map(own) };
}

/** A node can add snapshots, but not delete them, and reads only the one that it is to restore. */
function snapshotRights({ backups, plan }: Foundation): Record<string, pulumi.Input<string>> {
  const { restore } = plan.spec;
  const own = backups && pulumi.interpolate`${backups.bucketArn}/snapshots/*`;
  return {
    ...(own && { "s3:PutObject": own, "s3:PutObjectTagging": own }),
    ...(restore && { "s3:GetObject": snapshotArn(restore.snapshot, plan.region) }),
  };
}

function snapshotKeys({ kmsKeyArn, backups, restore }: Spec): object[] {
  return [
    ...(kmsKeyArn && backups.enabled ? [keyUse("s3", "GenerateDataKey")] : []),
    ...(restore ? [keyUse("s3", "Decrypt")] : []),
  ];
}
