import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Component, known } from "../component";
import { ownerTag } from "../model/aws-addons-values";
import type { MachineSpec } from "../model/machines";
import { drainHook, poolTag, scalingTag } from "../model/scaling-names";
import { tags } from "../model/tags";
import { creditsFor, extraDisks, gp3, metadataOptions } from "./instance";

export interface ScalingGroupsArgs {
  clusterId: string;
  /** Any one of the pool's machines. */
  spec: MachineSpec;
  /** By zone. Each gets a group. */
  subnetIds: Map<string, pulumi.Input<string>>;
  ami: string;
  rootDevice: string;
  kmsKeyArn?: string;
  userData: pulumi.Input<string>;
  publicAddress: boolean;
  securityGroupIds: pulumi.Input<string>[];
  instanceProfile: pulumi.Input<string>;
  userTags: Record<string, string>;
  autoscalerTags: Record<string, string>;
}

/**
 * One launch template, and an Auto Scaling group in each zone. An edit that needs new machines makes new groups, so the
 * old ones go on launching machines that work until the new ones are proven.
 */
export class ScalingGroups extends Component {
  /** By zone. */
  readonly names: Map<string, pulumi.Output<string>>;

  constructor(name: string, args: ScalingGroupsArgs, opts?: pulumi.ComponentResourceOptions) {
    super("ScalingGroups", name, opts);
    const template = createTemplate(name, args, this);
    const zones = [...args.subnetIds.keys()];
    this.names = new Map(zones.map((zone) => [zone, createGroup(`${name}-${zone}`, zone, template, args, this).name]));
    this.registerOutputs();
  }
}

const typesOf = ({ instanceType, otherInstanceTypes = [] }: MachineSpec): string[] => [
  ...new Set([instanceType, ...otherInstanceTypes]),
];

function ownTags({ clusterId, spec, userTags }: ScalingGroupsArgs): Record<string, string> {
  return { ...userTags, ...tags(clusterId, spec.pool), [poolTag]: spec.pool, [scalingTag(clusterId)]: "true" };
}

function createTemplate(name: string, args: ScalingGroupsArgs, parent: pulumi.Resource): aws.ec2.LaunchTemplate {
  const { clusterId, spec, kmsKeyArn: kmsKeyId } = args;
  const root = { ...gp3, deviceName: args.rootDevice, volumeSize: spec.diskGb, kmsKeyId };
  const disks = [root, ...extraDisks(spec, kmsKeyId)];
  return new aws.ec2.LaunchTemplate(
    name,
    {
      imageId: args.ami,
      instanceType: spec.instanceType,
      userData: args.userData,
      metadataOptions,
      creditSpecification: creditsFor(typesOf(spec)),
      iamInstanceProfile: { name: args.instanceProfile },
      networkInterfaces: [
        {
          associatePublicIpAddress: String(args.publicAddress),
          deleteOnTermination: "true",
          securityGroups: args.securityGroupIds,
        },
      ],
      blockDeviceMappings: disks.map(({ deviceName, encrypted, deleteOnTermination, ...ebs }) => ({
        deviceName,
        ebs: { ...ebs, encrypted: String(encrypted), deleteOnTermination: String(deleteOnTermination) },
      })),
      tagSpecifications: [
        // With the cloud controller's tag from the start, since running machines get no later one.
        { resourceType: "instance", tags: { ...ownTags(args), [ownerTag(clusterId)]: "shared" } },
        { resourceType: "volume", tags: ownTags(args) },
      ],
      tags: tags(clusterId, spec.pool),
    },
    { parent },
  );
}

function createGroup(
  name: string,
  zone: string,
  template: aws.ec2.LaunchTemplate,
  args: ScalingGroupsArgs,
  parent: pulumi.Resource,
): aws.autoscaling.Group {
  const { spec } = args;
  const group = new aws.autoscaling.Group(
    name,
    {
      // The step `retire` opens it once the cluster can take its machines. From then on the autoscaler sizes it.
      minSize: 0,
      maxSize: 0,
      waitForCapacityTimeout: "0",
      vpcZoneIdentifiers: [known(args.subnetIds, zone)],
      mixedInstancesPolicy: {
        launchTemplate: {
          launchTemplateSpecification: { launchTemplateId: template.id, version: template.latestVersion.apply(String) },
          overrides: typesOf(spec).map((instanceType) => ({ instanceType })),
        },
        instancesDistribution: {
          onDemandAllocationStrategy: "prioritized",
          onDemandPercentageAboveBaseCapacity: spec.spot ? 0 : 100,
          spotAllocationStrategy: "price-capacity-optimized",
        },
      },
      // Should a roll call off a launch too late, AWS takes that machine, and not one with pods.
      terminationPolicies: ["NewestInstance"],
      // For a destroy, which drains nothing. At any other time its guard sees to it that it is empty.
      forceDelete: true,
      tags: Object.entries({ ...ownTags(args), ...args.autoscalerTags }).map(([key, value]) => ({
        key,
        value,
        propagateAtLaunch: false,
      })),
    },
    { parent, ignoreChanges: ["minSize", "maxSize", "desiredCapacity"] },
  );
  new aws.autoscaling.LifecycleHook(
    name,
    {
      name: drainHook,
      autoscalingGroupName: group.name,
      lifecycleTransition: "autoscaling:EC2_INSTANCE_TERMINATING",
      // Within what AWS allows.
      heartbeatTimeout: Math.min(Math.max(spec.drainTimeoutSeconds, 30), 7200),
      defaultResult: "CONTINUE",
    },
    { parent },
  );
  return group;
}
