import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import type { Group, Rule } from "../spec/firewall";
import { tags } from "./tags";

export interface FirewallArgs {
  clusterId: string;
  vpcId: pulumi.Input<string>;
  rules: Rule[];
}

/** The security groups. Each rule is a resource, so that a new range opens before the old one closes. */
export class Firewall extends Component {
  readonly groupIds: Record<Group, pulumi.Output<string>>;

  constructor(name: string, { clusterId, vpcId, rules }: FirewallArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Firewall", name, opts);
    const child = { parent: this };
    const group = (part: Group): pulumi.Output<string> =>
      new aws.ec2.SecurityGroup(
        `${name}-${part}`,
        { vpcId, description: `kubeadm-aws ${part}`, tags: tags(clusterId, part) },
        child,
      ).id;
    this.groupIds = {
      "control-plane": group("control-plane"),
      worker: group("worker"),
      "internal-api": group("internal-api"),
      "public-api": group("public-api"),
    };
    for (const { peer, ...rule } of rules) {
      const Kind = rule.direction === "in" ? aws.vpc.SecurityGroupIngressRule : aws.vpc.SecurityGroupEgressRule;
      new Kind(
        `${name}-${rule.name}`,
        {
          securityGroupId: this.groupIds[rule.group],
          description: rule.purpose,
          ipProtocol: rule.protocol === "all" ? "-1" : rule.protocol,
          fromPort: rule.ports?.[0],
          toPort: rule.ports?.[1],
          ...("cidr" in peer ? { cidrIpv4: peer.cidr } : { referencedSecurityGroupId: this.groupIds[peer.group] }),
        },
        child,
      );
    }
    this.registerOutputs();
  }
}
