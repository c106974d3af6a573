// Read-only questions to AWS, asked before any resource is registered.
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { InstanceTypeFacts, RegionFacts } from "../checks/region";
import { bastionSlot } from "../spec/machines";
import type { Spec } from "../spec/settings";
import { clusterTag, tags } from "./tags";

export function partitionOf(region: string): string {
  return region.startsWith("cn-") ? "aws-cn" : region.startsWith("us-gov-") ? "aws-us-gov" : "aws";
}

export async function describeRegion(instanceTypes: string[], opts: pulumi.InvokeOptions): Promise<RegionFacts> {
  const [region, zones, types] = await Promise.all([
    aws.getRegion({}, opts),
    // Local and Wavelength Zones cannot hold this kind of load balancer.
    aws.getAvailabilityZones({ filters: [{ name: "zone-type", values: ["availability-zone"] }] }, opts),
    Promise.all([...new Set(instanceTypes)].map((type) => describeInstanceType(type, opts))),
  ]);
  return { name: region.region, zones: zones.names, instanceTypes: new Map(types.flat()) };
}

async function describeInstanceType(type: string, opts: pulumi.InvokeOptions): Promise<[string, InstanceTypeFacts][]> {
  const { locations } = await aws.ec2.getInstanceTypeOfferings(
    { locationType: "availability-zone", filters: [{ name: "instance-type", values: [type] }] },
    opts,
  );
  if (locations.length === 0) return [];
  const facts = await aws.ec2.getInstanceType({ instanceType: type }, opts);
  const architecture = facts.supportedArchitectures.includes("arm64") ? "arm64" : "amd64";
  return [[type, { architecture, cpus: facts.defaultVcpus, memoryMib: facts.memorySize, zones: locations }]];
}

/** Public addresses by instance id, as they are now. Pulumi's state misses the new one after a stop and start. */
export async function currentAddresses(
  clusterId: string,
  { network }: Spec,
  opts: pulumi.InvokeOptions,
): Promise<Map<string, string>> {
  const instanceTags = network.topology === "private" ? tags(clusterId, bastionSlot) : { [clusterTag]: clusterId };
  const find = (filters: aws.types.input.ec2.GetInstancesFilter[]): Promise<aws.ec2.GetInstancesResult> =>
    aws.ec2.getInstances({ instanceTags, instanceStateNames: ["running"], filters }, opts);
  const all = await find([]);
  // The list of addresses skips instances that have none, and then no longer lines up with the ids.
  const results =
    all.ids.length === all.publicIps.length
      ? [all]
      : await Promise.all(all.ids.map((id) => find([{ name: "instance-id", values: [id] }])));
  return new Map(
    results.flatMap(({ ids, publicIps }) => publicIps.map((address, index) => [ids[index] ?? "", address] as const)),
  );
}

/** The ids of the control planes that are not terminated. A stopped one could be started again. */
export async function existingControlPlanes(clusterId: string, opts: pulumi.InvokeOptions): Promise<string[]> {
  // There are at most five slots. A wildcard would also match a pool named control-plane-x.
  const values = [0, 1, 2, 3, 4].map((index) => `${clusterId}/control-plane-${index}`);
  const instanceStateNames = ["pending", "running", "shutting-down", "stopping", "stopped"];
  return (await aws.ec2.getInstances({ instanceStateNames, filters: [{ name: "tag:Name", values }] }, opts)).ids;
}
