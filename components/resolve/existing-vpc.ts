// Read-only questions about the VPC of `network.existing`.
import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import type { SubnetFacts, VpcFacts } from "../checks/existing-vpc";
import type { Spec } from "../model/settings";
import { blame } from "./blame";

export async function describeVpc({ network }: Spec, opts: pulumi.InvokeOptions): Promise<VpcFacts | undefined> {
  if (!network.existing) return undefined;
  const { vpcId, subnetIds, publicSubnetIds = [] } = network.existing;
  const problem = "The VPC cannot be read. Use the id of a VPC in this account and region.";
  const vpc = await aws.ec2.getVpc({ id: vpcId }, opts).catch(blame("network.existing.vpcId", problem));
  const { ids } = await aws.ec2.getSubnets({ filters: [{ name: "vpc-id", values: [vpcId] }] }, opts);
  const named = ids.filter((id) => subnetIds.includes(id) || publicSubnetIds.includes(id));
  const subnets = await Promise.all(named.map((id) => describeSubnet(id, vpc, opts)));
  const others = vpc.cidrBlockAssociations.filter((it) => it.state === "associated" && it.cidrBlock !== vpc.cidrBlock);
  return {
    ranges: [vpc.cidrBlock, ...others.map(({ cidrBlock }) => cidrBlock)],
    resolvesNames: vpc.enableDnsSupport,
    subnets: new Map(subnets.map((subnet) => [subnet.id, subnet])),
  };
}

async function describeSubnet(id: string, vpc: aws.ec2.GetVpcResult, opts: pulumi.InvokeOptions): Promise<SubnetFacts> {
  const [subnet, tables] = await Promise.all([
    aws.ec2.getSubnet({ id }, opts),
    aws.ec2.getRouteTables({ vpcId: vpc.id, filters: [{ name: "association.subnet-id", values: [id] }] }, opts),
  ]);
  const { routes } = await aws.ec2.getRouteTable({ routeTableId: tables.ids[0] ?? vpc.mainRouteTableId }, opts);
  const out = routes.find(({ cidrBlock }) => cidrBlock === "0.0.0.0/0");
  // One that has been deleted must not stop the edit that would mend a cluster.
  const nat = out?.natGatewayId && (await aws.ec2.getNatGateway({ id: out.natGatewayId }, opts).catch(() => undefined));
  return {
    id,
    zone: subnet.availabilityZone,
    freeAddresses: subnet.availableIpAddressCount,
    wayOut: !out ? "nowhere" : out.gatewayId?.startsWith("igw-") ? "internet gateway" : "elsewhere",
    natIp: nat ? nat.publicIp : undefined,
  };
}
