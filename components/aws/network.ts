import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { subnetCidr } from "../spec/zones";
import { tags } from "./tags";

export interface NetworkArgs {
  clusterId: string;
  vpcCidr: string;
  /** In the order that numbers the subnets. Only ever add to the end. */
  zones: string[];
  /** Whether to make subnets for the nodes' second interfaces. */
  secondary?: boolean;
}

/** A VPC with a public subnet in each zone, and another for second interfaces if they are wanted. */
export class Network extends Component {
  readonly vpcId: pulumi.Output<string>;
  /** By zone. */
  readonly subnetIds = new Map<string, pulumi.Output<string>>();
  readonly secondarySubnetIds = new Map<string, pulumi.Output<string>>();

  constructor(
    name: string,
    { clusterId, vpcCidr, zones, secondary }: NetworkArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("Network", name, opts);
    const child = { parent: this };
    const vpc = new aws.ec2.Vpc(
      name,
      { cidrBlock: vpcCidr, enableDnsHostnames: true, enableDnsSupport: true, tags: tags(clusterId, "vpc") },
      child,
    );
    const vpcId = (this.vpcId = vpc.id);
    const gateway = new aws.ec2.InternetGateway(name, { vpcId, tags: tags(clusterId, "gateway") }, child);
    // Routes are resources of their own, so that users can add theirs to this table.
    const table = new aws.ec2.RouteTable(`${name}-public`, { vpcId, tags: tags(clusterId, "public") }, child);
    new aws.ec2.Route(
      `${name}-internet`,
      { routeTableId: table.id, destinationCidrBlock: "0.0.0.0/0", gatewayId: gateway.id },
      child,
    );
    const subnetOf = (part: string, zone: string, cidrBlock: string): pulumi.Output<string> => {
      const subnet = new aws.ec2.Subnet(
        `${name}-${part}`,
        { vpcId, availabilityZone: zone, cidrBlock, tags: tags(clusterId, part) },
        child,
      );
      new aws.ec2.RouteTableAssociation(`${name}-${part}`, { subnetId: subnet.id, routeTableId: table.id }, child);
      return subnet.id;
    };
    for (const [index, zone] of zones.entries()) {
      this.subnetIds.set(zone, subnetOf(`public-${zone}`, zone, subnetCidr(vpcCidr, index)));
      if (!secondary) continue;
      this.secondarySubnetIds.set(zone, subnetOf(`secondary-${zone}`, zone, subnetCidr(vpcCidr, index, "secondary")));
    }
    this.registerOutputs();
  }
}
