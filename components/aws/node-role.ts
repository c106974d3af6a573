import * as aws from "@pulumi/aws";
import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import type { Role } from "../spec/machines";
import { tags } from "./tags";

export interface NodeRoleArgs {
  clusterId: string;
  role: Role;
}

/** The machines' identity in AWS. It has no permissions, since nothing on a node calls AWS. */
export class NodeRole extends Component {
  readonly instanceProfile: pulumi.Output<string>;

  constructor(name: string, args: NodeRoleArgs, opts?: pulumi.ComponentResourceOptions) {
    super("NodeRole", name, opts);
    const ownTags = tags(args.clusterId, args.role);
    const assumeRolePolicy = JSON.stringify({
      Version: "2012-10-17",
      Statement: [{ Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } }],
    });
    const role = new aws.iam.Role(name, { assumeRolePolicy, tags: ownTags }, { parent: this });
    this.instanceProfile = new aws.iam.InstanceProfile(name, { role: role.name, tags: ownTags }, { parent: this }).name;
    this.registerOutputs();
  }
}
