import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import type { SubnetFacts } from "../checks/existing-vpc";
import { Component, known } from "../component";
import { anywhere } from "../model/firewall";
import { purpose, tags } from "../model/tags";
import { subnetCidr, type Tier } from "../model/zones";

export interface NetworkArgs {
  clusterId: string;
  vpcCidr: string;
  /** In the order that numbers the subnets. Only ever add to the end. */
  zones: string[];
  /** Whether to make subnets for the nodes' second interfaces. */
  secondary?: boolean;
  /** Puts the nodes in private subnets, behind a NAT gateway in each of the first so many zones. */
  nat?: { gateways: number; region: string };
  /** Makes nothing, and uses these. */
  existing?: { vpcId: string; subnets: SubnetFacts[]; publicSubnets: SubnetFacts[] };
}

type ByZone = Map<string, pulumi.Output<string>>;

/** A VPC with a public subnet in each zone, and private ones and ones for second interfaces if they are wanted. */
export class Network extends Component {
  readonly vpcId: pulumi.Output<string>;
  /** The nodes' own, by zone. */
  readonly subnetIds: ByZone = new Map();
  readonly secondarySubnetIds: ByZone = new Map();
  readonly publicSubnetIds: ByZone = new Map();
  /** For the internal load balancer. In the stack's own VPC they are the public ones, which outlast a change of topology. */
  readonly internalSubnetIds: ByZone;
  readonly routeTableIds: pulumi.Output<string>[] = [];
  readonly natIps: pulumi.Output<string>[] = [];
  /** What a public address needs in order to work. It leaves out NAT, which takes minutes. */
  readonly internet: pulumi.Resource[] = [];

  constructor(
    private readonly name: string,
    private readonly args: NetworkArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("Network", name, opts);
    const { clusterId, vpcCidr, existing } = args;
    if (existing) {
      // Through this component, so that whatever uses the VPC waits for what the component depends on.
      this.vpcId = this.urn.apply(() => existing.vpcId);
      const idOf = (id: string): pulumi.Output<string> => this.urn.apply(() => id);
      for (const { zone, id } of existing.subnets) this.subnetIds.set(zone, idOf(id));
      for (const { zone, id } of existing.publicSubnets) this.publicSubnetIds.set(zone, idOf(id));
      for (const address of new Set(existing.subnets.map(({ natIp }) => natIp))) {
        if (address) this.natIps.push(pulumi.output(address));
      }
    } else {
      const vpc = {
        cidrBlock: vpcCidr,
        enableDnsHostnames: true,
        enableDnsSupport: true,
        tags: tags(clusterId, "vpc"),
      };
      this.vpcId = new aws.ec2.Vpc(name, vpc, { parent: this }).id;
      this.createSubnets();
    }
    this.internalSubnetIds = existing ? this.subnetIds : this.publicSubnetIds;
    this.registerOutputs();
  }

  private createSubnets(): void {
    const { name, vpcId } = this;
    const { clusterId, zones, secondary, nat } = this.args;
    const child = { parent: this };
    const gateway = new aws.ec2.InternetGateway(name, { vpcId, tags: tags(clusterId, "gateway") }, child);
    const open = this.routeTable("public");
    const route = { routeTableId: open, destinationCidrBlock: anywhere, gatewayId: gateway.id };
    this.internet.push(new aws.ec2.Route(`${name}-internet`, route, child));
    for (const zone of zones) this.publicSubnetIds.set(zone, this.subnet("public", zone, open));

    const gateways = zones.slice(0, nat?.gateways ?? 0).map((zone) => this.natGateway(zone));
    for (const [index, zone] of zones.entries()) {
      const table = nat ? this.routeTable(`private-${zone}`) : open;
      if (nat) {
        const out = {
          routeTableId: table,
          destinationCidrBlock: anywhere,
          natGatewayId: gateways[index] ?? gateways[0],
        };
        new aws.ec2.Route(`${name}-nat-${zone}`, out, child);
      }
      this.subnetIds.set(zone, nat ? this.subnet("private", zone, table) : known(this.publicSubnetIds, zone));
      if (secondary) this.secondarySubnetIds.set(zone, this.subnet("secondary", zone, table));
    }
    if (!nat) return;
    // Snapshots and ECR's image layers then cost no NAT traffic.
    const s3 = {
      serviceName: `com.amazonaws.${nat.region}.s3`,
      vpcEndpointType: "Gateway",
      tags: tags(clusterId, "s3"),
    };
    new aws.ec2.VpcEndpoint(`${name}-s3`, { ...s3, vpcId, routeTableIds: this.routeTableIds.slice(1) }, child);
  }

  /** Routes are resources of their own, so that users can add theirs to the table. */
  private routeTable(part: string): pulumi.Output<string> {
    const args = { vpcId: this.vpcId, tags: tags(this.args.clusterId, part) };
    const { id } = new aws.ec2.RouteTable(`${this.name}-${part}`, args, { parent: this });
    this.routeTableIds.push(id);
    return id;
  }

  private subnet(tier: Tier, zone: string, routeTableId: pulumi.Output<string>): pulumi.Output<string> {
    const { clusterId, vpcCidr, zones } = this.args;
    const [part, cidrBlock] = [`${tier}-${zone}`, subnetCidr(vpcCidr, zones.indexOf(zone), tier)];
    const own = `${this.name}-${part}`;
    const ownTags = { ...tags(clusterId, part), ...(tier !== "secondary" && { [purpose]: `${tier}-subnet` }) };
    const args = { vpcId: this.vpcId, availabilityZone: zone, cidrBlock, tags: ownTags };
    const { id } = new aws.ec2.Subnet(own, args, { parent: this });
    const association = new aws.ec2.RouteTableAssociation(own, { subnetId: id, routeTableId }, { parent: this });
    if (tier === "public") this.internet.push(association);
    return id;
  }

  private natGateway(zone: string): pulumi.Output<string> {
    const [own, ownTags] = [`${this.name}-nat-${zone}`, tags(this.args.clusterId, `nat-${zone}`)];
    const address = new aws.ec2.Eip(own, { domain: "vpc", tags: ownTags }, { parent: this });
    this.natIps.push(address.publicIp);
    const args = { allocationId: address.allocationId, subnetId: known(this.publicSubnetIds, zone), tags: ownTags };
    return new aws.ec2.NatGateway(own, args, { parent: this, dependsOn: this.internet }).id;
  }
}
