import type * as pulumi from "@pulumi/pulumi";
import { Component } from "../component";
import { bastionSlot, type BastionSpec } from "../model/machines";
import { launch, type LaunchArgs } from "./instance";

export interface BastionArgs extends LaunchArgs {
  spec: BastionSpec;
  securityGroupId: pulumi.Input<string>;
}

/** The way to private nodes' SSH. It has no role and no key but its host key, so it can be replaced at any time. */
export class Bastion extends Component {
  readonly publicIp: pulumi.Output<string>;
  readonly hostKey: pulumi.Output<string>;

  constructor(name: string, args: BastionArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Bastion", name, opts);
    const own = {
      slot: bastionSlot,
      diskGb: args.spec.diskGb,
      instanceType: args.spec.instanceType,
      associatePublicIpAddress: true,
      vpcSecurityGroupIds: [args.securityGroupId],
    };
    ({ publicIp: this.publicIp, hostKey: this.hostKey } = launch(name, args, own, this));
    this.registerOutputs();
  }
}
