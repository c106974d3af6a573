// What the region offers, asked before any resource is registered.
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { InstanceTypeFacts, RegionFacts } from "../checks/region";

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
  const gpus = facts.gpuses?.find(({ manufacturer }) => manufacturer === "NVIDIA")?.count;
  return [[type, { architecture, cpus: facts.defaultVcpus, memoryMib: facts.memorySize, gpus, zones: locations }]];
}
