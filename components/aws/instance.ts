// What nodes and the bastion have in common.
import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { type BastionSpec, type MachineSpec, ownDisks } from "../model/machines";
import { tags, userTag } from "../model/tags";
import { type Alerts, watchInstance } from "./alarms";
import { shortageAdvice, warnIfSlow } from "./slow-launch";

const diskSettings = ["volumeSize", "volumeType", "iops", "throughput", "encrypted", "kmsKeyId", "deleteOnTermination"];

const ignoreChanges = [
  // For each of these, the provider would stop or replace the instance without the cluster being told.
  ...["ami", "userData", "instanceType", "associatePublicIpAddress", "instanceMarketOptions"],
  // Of the disk, only the tags change in place.
  ...diskSettings.map((key) => `rootBlockDevice.${key}`),
  // Stacks of format 1 can lack it, and an update of an instance that is gone would fail.
  "metadataOptions.instanceMetadataTags",
];

export const gp3 = { volumeType: "gp3", encrypted: true, deleteOnTermination: true };

/** scripts/node/disks.sh looks for these, where the instance does not rename them. */
const deviceNames = { containerd: "/dev/xvdf", etcd: "/dev/xvdg" };

export const metadataOptions = {
  httpEndpoint: "enabled",
  httpTokens: "required",
  // One hop keeps ordinary pods away from the role.
  httpPutResponseHopLimit: 1,
  // An account can turn this on by default, and EC2 then refuses a tag key with a slash, like the cloud controller's.
  instanceMetadataTags: "disabled",
};

export function extraDisks(
  spec: Pick<MachineSpec, "disks">,
  kmsKeyId: string | undefined,
): (typeof gp3 & Record<"volumeSize" | "iops" | "throughput", number> & { deviceName: string; kmsKeyId?: string })[] {
  return ownDisks(spec).map(({ holds, gb, ...speed }) => ({
    ...gp3,
    ...speed,
    kmsKeyId,
    deviceName: deviceNames[holds],
    volumeSize: gb,
  }));
}

/** Out of credits, a burstable machine is slowed until etcd and the kubelet miss their heartbeats. */
export function creditsFor(instanceTypes: string[]): { cpuCredits: string } | undefined {
  return instanceTypes.every((type) => /^t\d/.test(type)) ? { cpuCredits: "unlimited" } : undefined;
}

export interface LaunchArgs {
  clusterId: string;
  alerts: Alerts;
  ami: pulumi.Input<string>;
  subnetId: pulumi.Input<string>;
  kmsKeyArn?: string;
  /** Becomes a tag, so that `npm run cluster -- ssh` needs no output of a finished `up`. */
  sshUser?: string;
  spec: MachineSpec | BastionSpec;
  userData: (hostKey: tls.PrivateKey) => pulumi.Input<string>;
  /** Public addresses by instance id, where they are known to be newer than Pulumi's state. */
  currentAddresses: Map<string, string>;
}

export interface Launched {
  instance: aws.ec2.Instance;
  /** Empty if it has none. */
  publicIp: pulumi.Output<string>;
  hostKey: pulumi.Output<string>;
}

/** An instance with an SSH host key of its own. */
export function launch(
  name: string,
  args: LaunchArgs,
  { slot, diskGb, ...own }: Omit<aws.ec2.InstanceArgs, "tags"> & { slot: string; diskGb: number; tags?: object },
  parent: pulumi.Resource,
): Launched {
  const hostKey = new tls.PrivateKey(`${name}-host-key`, { algorithm: "ED25519" }, { parent });
  const userData = pulumi.secret(args.userData(hostKey));
  const disks = "disks" in args.spec ? extraDisks(args.spec, args.kmsKeyArn) : [];
  const instance = new aws.ec2.Instance(
    name,
    {
      ...own,
      ami: args.ami,
      subnetId: args.subnetId,
      metadataOptions,
      rootBlockDevice: { ...gp3, volumeSize: diskGb, kmsKeyId: args.kmsKeyArn },
      ebsBlockDevices: disks.length > 0 ? disks : undefined,
      creditSpecification: creditsFor([args.spec.instanceType]),
      userData,
      tags: { ...tags(args.clusterId, slot), ...(args.sshUser && { [userTag]: args.sshUser }), ...own.tags },
    },
    // After a refresh the list holds the volumes of pods too, and a change of it would replace the instance.
    { parent, ignoreChanges: [...ignoreChanges, ...(disks.length > 0 ? ["ebsBlockDevices"] : [])] },
  );
  watchInstance(name, args.alerts, { id: instance.id, slot }, { parent });
  const inputs = [own, args.ami, args.subnetId, userData];
  warnIfSlow(instance, inputs, shortageAdvice(args.spec), parent);
  return {
    instance,
    publicIp: pulumi
      .all([instance.id, instance.publicIp])
      .apply(([id, stored]) => args.currentAddresses.get(id) ?? (stored || "")),
    // There is none if `--target` has skipped a new machine.
    hostKey: hostKey.publicKeyOpenssh.apply((key?: string) => key?.trim() ?? ""),
  };
}
