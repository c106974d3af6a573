import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import type { Role } from "../model/machines";
import { tags } from "../model/tags";

export interface NodeRoleArgs {
  clusterId: string;
  role: Role;
  /** What it may do: each action, with the ARN that it may be done to. */
  allowed?: Record<string, pulumi.Input<string>>;
  /** Further statements of its policy. */
  statements?: object[];
  /** Managed policies by their ARNs, each with what it is to be attached as. */
  policies?: Map<string, pulumi.Input<string>>;
}

/** The machines' identity in AWS. */
export class NodeRole extends Component {
  readonly arn: pulumi.Output<string>;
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
    this.instanceProfile = new aws.iam.InstanceProfile(name, { role: role.name, tags: ownTags }, { parent: this }).name;
    const Statement = [
      ...Object.entries(args.allowed ?? {}).map(([Action, Resource]) => ({ Effect: "Allow", Action, Resource })),
      ...(args.statements ?? []),
    ];
    if (Statement.length > 0) {
      const policy = pulumi.jsonStringify({ Version: "2012-10-17", Statement });
      new aws.iam.RolePolicy(name, { role: role.name, policy }, { parent: this });
    }
    // Named by the ARN. Under any other name a move would attach the policy again, and then detach it.
    for (const [arn, policyArn] of args.policies ?? []) {
      new aws.iam.RolePolicyAttachment(`${name}-${arn}`, { role: role.name, policyArn }, { parent: this });
    }
    this.registerOutputs();
  }
}
