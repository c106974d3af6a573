import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { Component, known } from "../component";
import { runnerAddress, runnerTakesOver } from "../config";
import { type Group, groups, type Rule, runnerRules } from "../model/firewall";
import { purpose, tags } from "../model/tags";

export interface FirewallArgs {
  clusterId: string;
  vpcId: pulumi.Input<string>;
  rules: Rule[];
  /** Groups to make even while they have no rules. */
  spare?: Group[];
  /** Lets no runner in from the internet. */
  vpn?: boolean;
}

type GroupIds = Record<(typeof groups)[number], pulumi.Output<string>> & Partial<Record<Group, pulumi.Output<string>>>;

/** The security groups. Each rule is a resource, so that a new range opens before the old one closes. */
export class Firewall extends Component {
  readonly groupIds: GroupIds;

  constructor(
    name: string,
    { clusterId, vpcId, rules, spare = [], vpn }: FirewallArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("Firewall", name, opts);
    const group = (part: Group): aws.ec2.SecurityGroup =>
      new aws.ec2.SecurityGroup(
        `${name}-${part}`,
        {
          vpcId,
          description: `kubeadm-aws ${part}`,
          tags: { ...tags(clusterId, part), ...(part === "worker" && { [purpose]: "worker-group" }) },
        },
        { parent: this },
      );
    const wanted = new Set([...groups, ...spare, ...rules.map((rule) => rule.group)]);
    const made = new Map([...wanted].map((part) => [part, group(part)]));
    for (const rule of rules) createRule(name, rule, made, { parent: this });

    // `pulumi destroy --target` closes these, and refuses if anything depends on them. So they are children of their
    // group, where a dependency on this component does not reach, and the ids wait for them through a bare promise.
    const runner = !vpn && runnerAddress();
    const openings = (runner ? runnerRules(runner, rules, runnerTakesOver()) : []).map((rule) =>
      createRule(name, rule, made, { parent: known(made, rule.group), protect: false, retainOnDelete: false }),
    );
    const opened = Promise.all(openings.map(({ urn }) => new Promise((resolve) => urn.apply(resolve))));
    const ids = [...made].map(([part, { id }]) => [part, id.apply((value) => opened.then(() => value))]);
    this.groupIds = Object.fromEntries(ids) as GroupIds;
    this.registerOutputs();
  }
}

function createRule(
  name: string,
  { peer, ...rule }: Rule,
  made: Map<Group, aws.ec2.SecurityGroup>,
  opts: pulumi.CustomResourceOptions,
): pulumi.CustomResource {
  const Kind = rule.direction === "in" ? aws.vpc.SecurityGroupIngressRule : aws.vpc.SecurityGroupEgressRule;
  return new Kind(
    `${name}-${rule.name}`,
    {
      securityGroupId: known(made, rule.group).id,
      description: rule.purpose,
      ipProtocol: rule.protocol === "all" ? "-1" : rule.protocol,
      fromPort: rule.ports?.[0],
      toPort: rule.ports?.[1],
      ...("cidr" in peer ? { cidrIpv4: peer.cidr } : { referencedSecurityGroupId: known(made, peer.group).id }),
    },
    opts,
  );
}
