// The pools that have `scaling`. Pulumi makes their groups and guards, and never sees a machine.
import * as pulumi from "@pulumi/pulumi";
import type { NodeRole } from "../aws/node-role";
import { ScalingGroups, type ScalingGroupsArgs } from "../aws/scaling-groups";
import { ScalingSupport } from "../aws/scaling-support";
import { known } from "../component";
import { planNode } from "../fit/nodes";
import type { Foundation } from "../foundation";
import { markTags, sizeTags } from "../model/autoscaler-tags";
import { hostFiles, proxyEnvironment, setupOf } from "../model/host";
import { installation, softwareOf } from "../model/kubeadm/cloud-init";
import { kubeletSettings } from "../model/kubeadm/kubelet";
import { selfJoinUserData } from "../model/kubeadm/self-join";
import { ownDisks } from "../model/machines";
import { defaultSurge, groupsOf, scalingPools } from "../model/scaling";
import { scalingTag } from "../model/scaling-names";
import type { RetireInput, ScalingPool } from "../model/step-inputs";
import { loginUser } from "../resolve/images";
import { partitionOf } from "../resolve/region";
import { controllerBundle } from "./controller-bundle";
import { type Fleet, guardAccess, limitsOf, otherGroupIds } from "./machines";
import { groupGuard } from "./step";

type Pool = ReturnType<typeof scalingPools>[number];

export interface Scaling {
  input: pulumi.Output<RetireInput["scaling"]>;
  /** What has to exist before a step may open the groups. */
  ready: pulumi.Resource[];
  /** By pool. */
  outputs: Record<string, { groups: pulumi.Output<string>[]; min: number; max: number }>;
}

export function createScaling(
  name: string,
  foundation: Foundation,
  workers: Fleet,
  controlPlaneRole: NodeRole,
  parent: pulumi.Resource,
): Scaling {
  const { clusterId, region, machines, spec } = foundation.plan;
  const wanted = scalingPools(machines);
  if (wanted.length === 0) return { input: pulumi.output({ clusterId, region, pools: [] }), ready: [], outputs: {} };
  const support = new ScalingSupport(`${name}-scaling`, { clusterId, roleName: controlPlaneRole.roleName }, { parent });
  const opts = { parent, dependsOn: [workers.infrastructure, support] };
  const pools = wanted.map((pool) => createPool(name, pool, workers.roleOf(pool.pool), foundation, opts));
  const programs = {
    partition: partitionOf(region),
    queueUrl: support.queueUrl,
    serving: foundation.pki.loopbackServer(`${name}-authenticator`),
    controller: controllerBundle(),
    env: spec.proxy && proxyEnvironment(spec),
    privateCas: spec.trustedCertificates.length > 0 || undefined,
  };
  return {
    input: pulumi.output({ clusterId, region, pools: pools.map(({ input }) => input), programs }),
    ready: pools.flatMap(({ guards }) => guards),
    outputs: Object.fromEntries(pools.map(({ pool, output }) => [pool, output])),
  };
}

function createPool(
  name: string,
  spec: Pool,
  role: NodeRole,
  foundation: Foundation,
  opts: pulumi.ComponentResourceOptions,
): { pool: string; input: pulumi.Output<ScalingPool>; guards: pulumi.Resource[]; output: Scaling["outputs"][string] } {
  const { plan, pki, network } = foundation;
  const { pool, scaling, labels, taints, drainTimeoutSeconds, discardLocalData = false } = spec;
  const shares = groupsOf(scaling, spec.zones ?? plan.zones);
  const subnetIds = new Map(shares.map(({ zone }) => [zone, known(network.subnetIds, zone)]));
  const made = new ScalingGroups(`${name}-${spec.name}`, { ...launchArgs(spec, role, foundation), subnetIds }, opts);
  const groups = shares.map((share) => ({ ...share, name: known(made.names, share.zone) }));
  const guards = groups.map(({ zone, name: group }) =>
    groupGuard(`${name}-${spec.name}-${zone}`, group, pulumi.output({ pool, group, ...guardAccess(foundation) }), {
      parent: opts.parent,
      dependsOn: [made],
      deletedWith: pki.lifetime,
    }),
  );
  const maxSurge = plan.spec.workers[pool]?.maxSurge ?? defaultSurge;
  const settings = { labels, taints, maxSurge, drainTimeoutSeconds, discardLocalData };
  return {
    pool,
    guards,
    input: pulumi.output({ name: pool, groups, roleArn: role.arn, ...settings }),
    output: { groups: groups.map((group) => group.name), min: scaling.min, max: scaling.max },
  };
}

function launchArgs(spec: Pool, role: NodeRole, foundation: Foundation): Omit<ScalingGroupsArgs, "subnetIds"> {
  const { plan, firewall } = foundation;
  const { most: allocatable } = planNode(spec, (type) => plan.sizes.get(type));
  return {
    clusterId: plan.clusterId,
    spec,
    ami: known(plan.images, spec.path),
    rootDevice: known(plan.rootDevices, spec.path),
    userData: userDataOf(spec, foundation),
    publicAddress: plan.spec.network.topology === "public",
    securityGroupIds: [firewall.groupIds.worker, ...otherGroupIds(spec, foundation)],
    kmsKeyArn: plan.spec.kmsKeyArn,
    instanceProfile: role.instanceProfile,
    userTags: plan.spec.tags,
    autoscalerTags: { ...markTags(spec), ...sizeTags(allocatable, spec.scaling.idleSeconds) },
  };
}

function userDataOf(spec: Pool, { plan, pki, internalApi }: Foundation): pulumi.Output<string> {
  const settings = {
    pool: spec.pool,
    region: plan.region,
    audience: scalingTag(plan.clusterId),
    software: installation(softwareOf(plan.spec), "worker", spec.kubernetesVersion),
    kubelet: kubeletSettings(spec, known(plan.sizes, spec.instanceType)),
    limits: limitsOf(plan),
    disks: ownDisks(spec),
    setup: setupOf(plan.spec, spec),
    sshUser: loginUser(spec.image ?? plan.spec.image),
  };
  return pulumi
    .all([internalApi.dnsName, pki.keys.ca.public, pki.sshKey.publicKeyOpenssh])
    .apply(([host, ca, loginKey]) =>
      selfJoinUserData({ ...settings, host, ca, loginKey, hostFiles: hostFiles(plan.spec, host) }),
    );
}
