// A VPC that someone else has made, with a public, a private and an isolated subnet in each of two zones.
import { aws, texts } from "./account";

async function make(kind: string, parameters: Record<string, string> = {}): Promise<string> {
  return texts(await aws("ec2", `Create${kind}`, parameters), `${kind[0].toLowerCase()}${kind.slice(1)}Id`)[0];
}

export async function createVpc() {
  const VpcId = await make("Vpc", { CidrBlock: "172.20.0.0/16" });
  const InternetGatewayId = await make("InternetGateway");
  await aws("ec2", "AttachInternetGateway", { VpcId, InternetGatewayId });
  let count = 0;
  const subnets = async (wayOut?: object): Promise<string[]> => {
    const ids = [];
    for (const AvailabilityZone of ["us-east-1c", "us-east-1b"]) {
      ids.push(await make("Subnet", { VpcId, AvailabilityZone, CidrBlock: `172.20.${count++}.0/24` }));
    }
    // Otherwise they have the main table, which leads nowhere.
    if (!wayOut) return ids;
    const RouteTableId = await make("RouteTable", { VpcId });
    await aws("ec2", "CreateRoute", { RouteTableId, DestinationCidrBlock: "0.0.0.0/0", ...wayOut });
    for (const SubnetId of ids) await aws("ec2", "AssociateRouteTable", { RouteTableId, SubnetId });
    return ids;
  };
  const open = await subnets({ GatewayId: InternetGatewayId });
  const address = await aws("ec2", "AllocateAddress", { Domain: "vpc" });
  const NatGatewayId = await make("NatGateway", { SubnetId: open[0], AllocationId: texts(address, "allocationId")[0] });
  const [natIp] = texts(address, "publicIp");
  return { vpcId: VpcId, natIp, open, behindNat: await subnets({ NatGatewayId }), isolated: await subnets() };
}

/** All that AWS says of the VPC's own parts, their tags included, but for how many addresses are free. */
export async function describeVpc(vpcId: string): Promise<string[]> {
  const filter = (name: string) => ({ "Filter.1.Name": name, "Filter.1.Value.1": vpcId });
  const parts = await Promise.all([
    ...["Vpcs", "Subnets", "RouteTables", "NatGateways", "VpcEndpoints", "NetworkAcls"].map((kind) =>
      aws("ec2", `Describe${kind}`, filter("vpc-id")),
    ),
    aws("ec2", "DescribeInternetGateways", filter("attachment.vpc-id")),
  ]);
  return parts.map((xml) => xml.replace(/<availableIpAddressCount>\d+/g, ""));
}
