import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { Component } from "../component";
import { apiPort } from "../model/api-port";
import type { MachineSpec } from "../model/machines";
import { purpose, tags } from "../model/tags";
import { launch, type LaunchArgs } from "./instance";
import type { ApiLoadBalancer } from "./load-balancer";

// A persistent request would start an instance that Pulumi does not know.
const spot = {
  marketType: "spot",
  spotOptions: { spotInstanceType: "one-time", instanceInterruptionBehavior: "terminate" },
};

export interface MachineArgs extends LaunchArgs {
  spec: MachineSpec;
  /** True unless it is set. */
  publicAddress?: boolean;
  securityGroupId: pulumi.Input<string>;
  /** More groups, for the first interface. */
  otherGroupIds: pulumi.Input<string>[];
  instanceProfile: pulumi.Input<string>;
  /** Where to register it. That starts while the machine boots, because AWS takes minutes. */
  loadBalancers: ApiLoadBalancer[];
  /** A second interface, and whether the load balancers and the cluster use it. */
  secondary?: { subnetId: pulumi.Input<string>; advertised: boolean };
}

export interface Attached {
  address: string;
  mac: string;
}

/** One EC2 instance with its SSH host keys. A change of its hardware, image or subnet makes a new Machine. */
export class Machine extends Component {
  readonly spec: MachineSpec;
  readonly instanceId: pulumi.Output<string>;
  readonly nodeName: pulumi.Output<string>;
  readonly privateIp: pulumi.Output<string>;
  readonly secondary?: pulumi.Output<Attached>;
  readonly advertiseIp: pulumi.Output<string>;
  readonly publicIp: pulumi.Output<string>;
  /** The one in its user data, which is good only for handing it the lasting one. */
  readonly firstHostKey: pulumi.Output<string>;
  readonly hostKey: pulumi.Output<string>;
  readonly privateHostKey: pulumi.Output<string>;

  constructor(name: string, args: MachineArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Machine", name, opts);
    const { spec } = args;
    const own = {
      slot: spec.slot,
      diskGb: spec.diskGb,
      instanceType: spec.instanceType,
      associatePublicIpAddress: args.publicAddress ?? true,
      vpcSecurityGroupIds: [args.securityGroupId, ...args.otherGroupIds],
      iamInstanceProfile: args.instanceProfile,
      tags: { [purpose]: "instance" },
      instanceMarketOptions: spec.spot ? spot : undefined,
    };
    const { instance, publicIp, hostKey } = launch(name, args, own, this);
    this.secondary = args.secondary && this.attach(name, instance, args.secondary.subnetId, args);
    const moved = args.secondary?.advertised ? this.secondary : undefined;
    this.advertiseIp = moved?.apply(({ address }) => address) ?? instance.privateIp;
    for (const { scheme, targetGroupArn } of args.loadBalancers) {
      // Each address has a name of its own, so that a revert finds the old target still in place.
      new aws.lb.TargetGroupAttachment(
        `${name}-${scheme}${moved ? "-secondary" : ""}`,
        { targetGroupArn, targetId: this.advertiseIp, port: apiPort },
        { parent: this },
      );
    }
    this.spec = spec;
    this.instanceId = instance.id;
    this.nodeName = pulumi.interpolate`${spec.slot}-${instance.id}`;
    this.privateIp = instance.privateIp;
    this.publicIp = publicIp;
    const lasting = new tls.PrivateKey(`${name}-lasting-host-key`, { algorithm: "ED25519" }, { parent: this });
    this.firstHostKey = hostKey;
    this.hostKey = lasting.publicKeyOpenssh.apply((key) => key.trim());
    this.privateHostKey = lasting.privateKeyOpenssh;
    this.registerOutputs();
  }

  /** After the launch, because AWS gives no public address to an instance that starts with two interfaces. */
  private attach(
    name: string,
    instance: aws.ec2.Instance,
    subnetId: pulumi.Input<string>,
    { clusterId, spec, securityGroupId }: MachineArgs,
  ): pulumi.Output<Attached> {
    const secondary = new aws.ec2.NetworkInterface(
      `${name}-secondary`,
      {
        subnetId,
        securityGroups: [securityGroupId],
        description: pulumi.interpolate`The second interface of ${instance.id}`,
        tags: tags(clusterId, spec.slot),
      },
      // A new instance needs a new one, since the old instance works on until it is retired.
      { parent: this, replaceOnChanges: ["description"] },
    );
    const attachment = new aws.ec2.NetworkInterfaceAttachment(
      `${name}-secondary`,
      { instanceId: instance.id, networkInterfaceId: secondary.id, deviceIndex: 1 },
      { parent: this },
    );
    return pulumi
      .all([secondary.privateIp, secondary.macAddress, attachment.id])
      .apply(([address, mac]) => ({ address, mac }));
  }
}
