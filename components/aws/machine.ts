import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { Component } from "../component";
import { apiPort } from "../spec/firewall";
import type { MachineSpec } from "../spec/machines";
import type { ApiLoadBalancer } from "./load-balancer";
import { tags } from "./tags";

export interface MachineArgs {
  clusterId: string;
  spec: MachineSpec;
  ami: pulumi.Input<string>;
  subnetId: pulumi.Input<string>;
  securityGroupId: pulumi.Input<string>;
  instanceProfile: pulumi.Input<string>;
  userData: (hostKey: tls.PrivateKey) => pulumi.Input<string>;
  /** Where to register it. That starts while the machine boots, because AWS takes minutes. */
  loadBalancers: ApiLoadBalancer[];
  /** Public addresses by instance id, where they are known to be newer than Pulumi's state. */
  currentAddresses: Map<string, string>;
}

/** One EC2 instance with its SSH host key. It is never changed, only replaced by a Machine of another name. */
export class Machine extends Component {
  readonly spec: MachineSpec;
  readonly instanceId: pulumi.Output<string>;
  readonly nodeName: pulumi.Output<string>;
  readonly privateIp: pulumi.Output<string>;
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
        tags: tags(args.clusterId, spec.slot),
      },
      // For each of these, the provider would stop or replace the instance without the cluster being told.
      {
        parent: this,
        ignoreChanges: ["ami", "userData", "instanceType", "associatePublicIpAddress", "rootBlockDevice"],
      },
    );
    for (const { scheme, targetGroupArn } of args.loadBalancers) {
      new aws.lb.TargetGroupAttachment(
        `${name}-${scheme}`,
        { targetGroupArn, targetId: instance.privateIp, port: apiPort },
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
}
