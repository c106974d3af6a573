// Read-only questions about the VPC of `network.existing`.
import { setTimeout as sleep } from "node:timers/promises";
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { checkVpc, isRouteFinding, type SubnetFacts, type VpcFacts } from "../checks/existing-vpc";
import { withoutIgnored } from "../checks/ignore";
import { describeFinding } from "../model/findings";
import { holdsStandIn, type Spec } from "../model/settings";
import { blame } from "./blame";

/** Longer than AWS takes to make a NAT gateway. */
const routeMinutes = 10;

/**
 * A subnet's id is known before its routes are made, so if the program may be making them, `up` waits for those.
 * Undefined without `network.existing`, and while the VPC's id is not known.
 */
export async function describeVpc(
  spec: Spec,
  routesMayFollow: boolean,
  opts: pulumi.InvokeOptions,
): Promise<VpcFacts | undefined> {
  const { existing } = spec.network;
  if (!existing || holdsStandIn(spec, existing.vpcId)) return undefined;
  const end = Date.now() + routeMinutes * 60_000;
  for (let asked = 0; ; asked++) {
    const vpc = await readVpc(existing, opts);
    const [missing] = withoutIgnored(checkVpc(spec, vpc, [], {}), spec).filter(isRouteFinding);
    if (!missing || !routesMayFollow || pulumi.runtime.isDryRun() || Date.now() > end) return vpc;
    if (asked === 2) {
      const waiting = `Waiting up to ${routeMinutes} minutes, in case the program is still making the route.`;
      void pulumi.log.info(`${waiting} ${describeFinding(missing)}`, opts.parent);
    }
    await sleep(5000);
  }
}

async function readVpc(
  existing: NonNullable<Spec["network"]["existing"]>,
  opts: pulumi.InvokeOptions,
): Promise<VpcFacts> {
  const { vpcId, subnetIds, publicSubnetIds = [] } = existing;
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
    range: subnet.cidrBlock,
    freeAddresses: subnet.availableIpAddressCount,
    wayOut: !out ? "nowhere" : out.gatewayId?.startsWith("igw-") ? "internet gateway" : "elsewhere",
    natIp: nat ? nat.publicIp : undefined,
  };
}
