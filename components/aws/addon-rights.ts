// What the AWS controllers need of the account: their rights, and tags to find their way by.
import { ownerTag } from "../model/aws-addons-values";
import type { addonAccounts } from "../model/issuer";
import type { Spec } from "../model/settings";
import { clusterTag, type Purpose } from "../model/tags";
import { partitionOf } from "../resolve/region";

type Equals = Record<string, string | string[]>;

function allow(Action: string[], Resource: string | string[], equals?: Equals): object {
  return { Effect: "Allow", Action, Resource, ...(equals && { Condition: { StringEquals: equals } }) };
}

const of =
  (service: string) =>
  (names: string): string[] =>
    names.split(" ").map((name) => `${service}:${name}`);
const [ec2, elb] = [of("ec2"), of("elasticloadbalancing")];

/** Tags can be set only on what is new or already its own, so that it cannot adopt anything. */
function balancerStatements(owner: string, arn: (type: string) => string): object[] {
  const [asked, owned] = [{ [`aws:RequestTag/${owner}`]: "owned" }, { [`aws:ResourceTag/${owner}`]: "owned" }];
  const reads = [
    ...ec2("DescribeAvailabilityZones DescribeInstances DescribeRouteTables DescribeSecurityGroups DescribeSubnets"),
    // The controller calls none of these, but Elastic Load Balancing may on its behalf.
    ...ec2("DescribeAccountAttributes DescribeAddresses DescribeInternetGateways DescribeVpcs"),
    ...elb("DescribeLoadBalancers DescribeLoadBalancerAttributes DescribeLoadBalancerPolicies DescribeListeners"),
    ...elb("DescribeTargetGroups DescribeTargetGroupAttributes DescribeTargetHealth"),
  ];
  const changes = [
    ...elb("AddTags DeleteLoadBalancer ModifyLoadBalancerAttributes"),
    // Classic load balancers.
    ...elb("ApplySecurityGroupsToLoadBalancer AttachLoadBalancerToSubnets DetachLoadBalancerFromSubnets"),
    ...elb("ConfigureHealthCheck CreateLoadBalancerListeners DeleteLoadBalancerListeners CreateLoadBalancerPolicy"),
    ...elb("SetLoadBalancerPoliciesForBackendServer SetLoadBalancerPoliciesOfListener"),
    ...elb("RegisterInstancesWithLoadBalancer DeregisterInstancesFromLoadBalancer"),
    // Network load balancers.
    ...elb("CreateListener ModifyListener DeleteListener SetSecurityGroups"),
    ...elb("ModifyTargetGroup ModifyTargetGroupAttributes DeleteTargetGroup RegisterTargets DeregisterTargets"),
  ];
  const creations = ["CreateLoadBalancer", "CreateTargetGroup", "CreateListener"];
  return [
    allow(reads, "*"),
    allow(elb("CreateLoadBalancer CreateTargetGroup"), "*", asked),
    allow(elb("AddTags"), "*", { ...asked, "elasticloadbalancing:CreateAction": creations }),
    allow(changes, "*", owned),
    // An existing VPC has no tag of ours. The new group must have one all the same.
    allow(ec2("CreateSecurityGroup"), arn("vpc")),
    allow(ec2("CreateSecurityGroup"), arn("security-group"), asked),
    allow(ec2("CreateTags"), arn("security-group"), { ...asked, "ec2:CreateAction": "CreateSecurityGroup" }),
    allow(ec2("DeleteSecurityGroup"), arn("security-group"), owned),
    allow(ec2("AuthorizeSecurityGroupIngress RevokeSecurityGroupIngress"), arn("security-group"), {
      [`aws:ResourceTag/${owner}`]: ["owned", "shared"],
    }),
  ];
}

/** The driver's own mark keeps the machines' root disks out of reach, however they are tagged. */
function volumeStatements(owner: string, arn: (type: string) => string, clusterId: string): object[] {
  const marked = (kind: string): Equals => ({
    [`aws:${kind}/${owner}`]: "owned",
    [`aws:${kind}/ebs.csi.aws.com/cluster`]: "true",
  });
  const [asked, owned] = [marked("RequestTag"), marked("ResourceTag")];
  const [volume, snapshot] = [arn("volume"), arn("snapshot")];
  const reads = [
    ...ec2("DescribeAvailabilityZones DescribeInstances DescribeInstanceTypes DescribeSnapshots"),
    ...ec2("DescribeVolumes DescribeVolumesModifications DescribeVolumeStatus"),
  ];
  const creations = ["CreateVolume", "CopyVolumes", "CreateSnapshot"];
  return [
    allow(reads, "*"),
    allow(ec2("CreateVolume CopyVolumes"), volume, asked),
    allow(ec2("CreateSnapshot"), snapshot, asked),
    allow(ec2("CreateTags"), [volume, snapshot], { ...asked, "ec2:CreateAction": creations }),
    allow(ec2("AttachVolume DetachVolume ModifyVolume DeleteVolume CopyVolumes CreateSnapshot"), volume, owned),
    allow(ec2("CreateVolume DeleteSnapshot"), snapshot, owned),
    allow(ec2("AttachVolume DetachVolume"), arn("instance"), { [`aws:ResourceTag/${clusterTag}`]: clusterId }),
  ];
}

/** Of any key that the service is asked to use, since older volumes and snapshots keep the key of their time. */
export function keyUse(service: "ec2" | "s3", actions: string): object {
  const Condition = { StringLike: { "kms:ViaService": `${service}.*.amazonaws.com*` } };
  return { ...allow(of("kms")(actions), "*"), Condition };
}

/** Of each add-on that is on. */
export function addonStatements(
  { addons, kmsKeyArn }: Spec,
  clusterId: string,
  region: string,
): [keyof typeof addonAccounts, object[]][] {
  const owner = ownerTag(clusterId);
  const arn = (type: string): string => `arn:${partitionOf(region)}:ec2:*:*:${type}/*`;
  const keys = keyUse("ec2", "CreateGrant Decrypt DescribeKey GenerateDataKeyWithoutPlaintext ReEncrypt*");
  const all: ReturnType<typeof addonStatements> = [
    ["cloudController", balancerStatements(owner, arn)],
    ["ebsCsi", [...volumeStatements(owner, arn, clusterId), ...(kmsKeyArn ? [keys] : [])]],
  ];
  return all.filter(([addon]) => addons[addon]);
}

/**
 * The cloud controller learns the cluster's name from its instance, and opens ports in a worker's one tagged group.
 * These are `shared`, since it may delete what is `owned`.
 */
export function addonTags({ addons }: Spec, clusterId: string, kind: Purpose): Record<string, string> {
  if (!addons.cloudController) return {};
  return {
    [ownerTag(clusterId)]: "shared",
    ...(kind === "public-subnet" && { "kubernetes.io/role/elb": "1" }),
    ...(kind === "private-subnet" && { "kubernetes.io/role/internal-elb": "1" }),
  };
}
