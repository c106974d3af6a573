import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import type { Role } from "../model/machines";
import { tags } from "../model/tags";
import type { Plan } from "../resolve/plan";

export const policyOf = (...Statement: object[]): pulumi.Output<string> =>
  pulumi.jsonStringify({ Version: "2012-10-17", Statement: Statement.map((one) => ({ Effect: "Allow", ...one })) });

export function attachPolicies(
  name: string,
  role: pulumi.Input<string>,
  arns: string[],
  sources: Plan["sources"],
  parent: pulumi.Resource,
): void {
  for (const arn of new Set(arns)) {
    // Through its Output, so that Pulumi detaches a policy before it deletes it.
    const policyArn = sources.get(arn)?.apply(() => arn) ?? arn;
    // Named by the ARN. Under any other name a move would attach the policy again, and then detach it.
    new aws.iam.RolePolicyAttachment(`${name}-${arn}`, { role, policyArn }, { parent });
  }
}

export interface NodeRoleArgs {
  clusterId: string;
  role: Role;
  /** What it may do: each action, with the ARN that it may be done to. */
  allowed?: Record<string, pulumi.Input<string>>;
  /** Further statements of its policy. */
  statements?: object[];
  /** Managed policies, and the Outputs that they came from. */
  policies?: { arns: string[]; sources: Plan["sources"] };
  /** A policy apart from the other. When the add-ons get roles of their own, it goes only after they have moved. */
  addonStatements?: object[];
}

/** The machines' identity in AWS. */
export class NodeRole extends Component {
  readonly arn: pulumi.Output<string>;
  readonly roleName: pulumi.Output<string>;
  readonly instanceProfile: pulumi.Output<string>;

  constructor(name: string, args: NodeRoleArgs, opts?: pulumi.ComponentResourceOptions) {
    super("NodeRole", name, opts);
    const ownTags = tags(args.clusterId, args.role);
    const assumeRolePolicy = JSON.stringify({
      Version: "2012-10-17",
      Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } }],
    });
    const role = new aws.iam.Role(name, { assumeRolePolicy, tags: ownTags }, { parent: this });
    this.arn = role.arn;
    this.roleName = role.name;
    this.instanceProfile = new aws.iam.InstanceProfile(name, { role: role.name, tags: ownTags }, { parent: this }).name;
    const Statement = [
      ...Object.entries(args.allowed ?? {}).map(([Action, Resource]) => ({ Effect: "Allow", Action, Resource })),
      ...(args.statements ?? []),
    ];
    if (Statement.length > 0) {
      const policy = pulumi.jsonStringify({ Version: "2012-10-17", Statement });
      new aws.iam.RolePolicy(name, { role: role.name, policy }, { parent: this });
    }
    if (args.addonStatements?.length) {
      const policy = policyOf(...args.addonStatements);
      new aws.iam.RolePolicy(`${name}-addons`, { role: role.name, policy }, { parent: this });
    }
    if (args.policies) attachPolicies(name, role.name, args.policies.arns, args.policies.sources, this);
    this.registerOutputs();
  }
}
