import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { Component } from "../component";
import { apiPort } from "../spec/firewall";
import type { MachineSpec } from "../spec/machines";
import type { ApiLoadBalancer } from "./load-balancer";
import { tags, userTag } from "./tags";

// An instance from before this tag may be gone, and could then not be updated.
const userOnce = [`tags["${userTag}"]`];

export interface MachineArgs {
  clusterId: string;
  spec: MachineSpec;
  ami: pulumi.Input<string>;
  subnetId: pulumi.Input<string>;
  securityGroupId: pulumi.Input<string>;
  instanceProfile: pulumi.Input<string>;
  /** Becomes a tag, so that `npm run cluster -- ssh` needs no output of a finished `up`. */
  sshUser?: string;
  userData: (hostKey: tls.PrivateKey) => pulumi.Input<string>;
  /** Where to register it. That starts while the machine boots, because AWS takes minutes. */
  loadBalancers: ApiLoadBalancer[];
  /** Public addresses by instance id, where they are known to be newer than Pulumi's state. */
  currentAddresses: Map<string, string>;
  /** A second interface, and whether the load balancers and the cluster use it. */
  secondary?: { subnetId: pulumi.Input<string>; advertised: boolean };
}

export interface Attached {
  address: string;
  mac: string;
}

/** One EC2 instance with its SSH host key. Only its second interface changes; any other change makes a new Machine. */
export class Machine extends Component {
  readonly spec: MachineSpec;
  readonly instanceId: pulumi.Output<string>;
  readonly nodeName: pulumi.Output<string>;
  readonly privateIp: pulumi.Output<string>;
  readonly secondary?: pulumi.Output<Attached>;
  readonly advertiseIp: pulumi.Output<string>;
  readonly publicIp: pulumi.Output<string>;
  readonly hostKey: pulumi.Output<string>;

  constructor(name: string, args: MachineArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Machine", name, opts);
    const { spec } = args;
    const hostKey = new tls.PrivateKey(`${name}-host-key`, { algorithm: "ED25519" }, { parent: this });
    const instance = new aws.ec2.Instance(
      name,
      {
        ami: args.ami,
        instanceType: spec.instanceType,
        subnetId: args.subnetId,
        associatePublicIpAddress: true,
        vpcSecurityGroupIds: [args.securityGroupId],
        iamInstanceProfile: args.instanceProfile,
        // One hop keeps ordinary pods away from the role and from the host key in the user data.
        metadataOptions: { httpEndpoint: "enabled", httpTokens: "required", httpPutResponseHopLimit: 1 },
        rootBlockDevice: { volumeType: "gp3", volumeSize: spec.diskGb, encrypted: true, deleteOnTermination: true },
        userData: pulumi.secret(args.userData(hostKey)),
        tags: { ...tags(args.clusterId, spec.slot), ...(args.sshUser && { [userTag]: args.sshUser }) },
      },
      // For each of these, the provider would stop or replace the instance without the cluster being told.
      {
        parent: this,
        ignoreChanges: ["ami", "userData", "instanceType", "associatePublicIpAddress", "rootBlockDevice", ...userOnce],
      },
    );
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
    this.publicIp = pulumi
      .all([instance.id, instance.publicIp])
      .apply(([id, stored]) => args.currentAddresses.get(id) ?? stored);
    this.hostKey = hostKey.publicKeyOpenssh.apply((key) => key.trim());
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
