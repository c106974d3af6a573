import { z } from "zod";
import {
  cidr,
  counter,
  flag,
  instanceType,
  kubernetesVersion,
  labels,
  name,
  policyArns,
  taint,
  text,
  whole,
  zone,
} from "./fields";
import { setup } from "./host-settings";
import { effect, inPlace, inPlaceUnlessScaling, noEffect, replaces } from "./meta";
import { outside } from "./outside";
import { audit, controlPlaneArgs, ecrPulls, etcd, kubelet } from "./program-settings";

export const defaultPool = "general";
export const defaultDrainSeconds = 600;

const hardware = {
  instanceType: instanceType.default("t3.medium").describe("amd64 or arm64.").meta(replaces),
  diskGb: whole(20, 16384).default(40).describe("The encrypted gp3 root disk.").meta(replaces),
  generation: counter
    .default(0)
    .describe("Raise it to replace the machines, which then take the newest image.")
    .meta(replaces),
};

const discardLocalData = flag
  .default(false)
  .describe("Lets a machine leave with a bound local volume, or a pod that has no controller. Both are then lost.")
  .meta(inPlace);

const port = whole(1, 65535);

/** In `from`, the cluster's own machines. */
export const ownNodes = "nodes";

const openPort = z.union(
  [
    port,
    z
      .strictObject({
        port: port.describe("The port, or the first of a range."),
        toPort: port.optional().describe("The last of the range."),
        protocol: z.enum(["tcp", "udp"]).optional().describe("Without it, TCP."),
        from: z
          .array(z.union([z.literal(ownNodes), cidr]).meta(outside("range")))
          .min(1)
          .optional()
          .describe("Ranges, or `nodes` for the cluster's own machines. Without it, every address."),
      })
      .meta({ title: "OpenPort" }),
  ],
  {
    error:
      "Use a port, or { port, toPort, protocol: tcp or udp, from: [RANGE or nodes] }, in which only port is required.",
  },
);

const openPorts = z
  .array(openPort, { error: "Use a list of ports, such as [80, 443]." })
  .default([])
  .describe(
    "TCP ports open to every address, or `{ port, toPort, protocol, from }`, where `from` lists ranges or `nodes`.",
  )
  .meta(inPlace);

const securityGroupIds = z
  .array(
    name(/^sg-[0-9a-f]{8,17}$/, "Use a security group's id, such as sg-0123456789abcdef0.").meta(
      outside("securityGroup"),
    ),
    {
      error: "Use a list of ids.",
    },
  )
  .max(3, "Use at most 3. AWS allows an interface 5, and the stack may need 2.")
  .default([])
  .describe("Security groups of your own, for each machine's first interface.")
  .meta(inPlaceUnlessScaling);

const ownSetup = setup.optional().describe("For these machines, after the cluster's `setup`.");

export const mounts = { containerd: "/var/lib/containerd", etcd: "/var/lib/etcd" } as const;

/** What a gp3 disk has at no extra cost. */
export const gp3Baseline = { iops: 3000, throughput: 125 };

const disk = z
  .strictObject({
    mount: z
      .enum(mounts, { error: `Use ${mounts.containerd} or, on control planes, ${mounts.etcd}.` })
      .describe("The folder that it holds. etcd's is for control planes."),
    sizeGb: whole(8, 16384).describe("Its size."),
    iops: whole(gp3Baseline.iops, 16_000).default(gp3Baseline.iops).describe("At most 500 for each GB."),
    throughput: whole(gp3Baseline.throughput, 1000)
      .default(gp3Baseline.throughput)
      .describe("In MiB/s. At most a quarter of `iops`."),
  })
  .meta({ title: "Disk" });

const disks = z
  .array(disk, { error: "Use a list of { mount, sizeGb }." })
  .default([])
  .describe("Encrypted gp3 disks beside the root disk.")
  .meta(replaces);

const surgeFix = 'Use a number of machines from 1 to 1000, or a share of the pool such as "25%".';

export const image = z
  .strictObject({
    os: z
      .enum(["ubuntu-24.04", "debian-13"], { error: "Use ubuntu-24.04 or debian-13, or set image.id and image.user." })
      .default("ubuntu-24.04")
      .describe("New machines take the newest official image."),
    id: name(/^ami-[0-9a-f]{8,17}$/, "Use an AMI id, such as ami-0123456789abcdef0.")
      .optional()
      .describe(
        "Your own Debian or Ubuntu image, with cloud-init, sudo, SSH forwarding and `sshd_config.d`. Takes the place of `os`.",
      )
      .meta(outside("image")),
    user: text(/^[a-z_][-a-z0-9_]{0,31}$/, "Use a login name, such as ubuntu.")
      .optional()
      .describe("The default user of the image in `id`.")
      .meta(effect("Change it only together with `id`.")),
  })
  .meta(replaces);

export const controlPlane = z.strictObject({
  count: z
    .literal([1, 3, 5], {
      error: "Use 1, 3 or 5. etcd needs a majority, so an even count survives no more failures than one fewer does.",
    })
    .default(1)
    .describe("Three survive the loss of one machine, and five the loss of two.")
    .meta(effect("Members join or leave one at a time.")),
  ...hardware,
  disks,
  schedulable: flag
    .default(false)
    .describe("Removes the NoSchedule taint, so that ordinary pods run here.")
    .meta(inPlace),
  eventsEtcd: flag
    .default(false)
    .describe("Keeps Events in a second etcd.")
    .meta(effect("A change restarts the API servers in turn, and drops the stored Events.")),
  etcd: etcd.prefault({}),
  openPorts,
  securityGroupIds,
  iamPolicies: policyArns
    .describe("Managed policies for the control planes' role. Only the host's network can use it.")
    .meta(inPlace),
  setup: ownSetup,
  extraArgs: controlPlaneArgs.prefault({}),
  audit: audit.prefault({}),
  kubelet: kubelet.prefault({}),
  ecrPulls,
  discardLocalData,
});

const scaling = z
  .strictObject({
    min: whole(0, 5000).describe("The fewest machines."),
    max: whole(1, 5000).describe("The most. Equal to `min`, the pool heals and does not scale."),
    idleSeconds: whole(10, 86400)
      .default(600)
      .describe("How long a machine must not be needed before the autoscaler removes it."),
  })
  .describe("In place of `count`: Auto Scaling groups that follow the pods, and replace dead machines.")
  .meta(
    effect(
      "Adding or removing it replaces the machines, and a cluster's first or last such pool restarts the API servers " +
        "in turn. New limits add or drain machines.",
    ),
  );

const pool = z
  .strictObject({
    count: whole(0, 1000)
      .default(2)
      .describe("The number of machines.")
      .meta(effect("Raising it adds machines, and lowering it drains the highest slots.")),
    scaling: scaling.optional(),
    ...hardware,
    otherInstanceTypes: z
      .array(instanceType, { error: "Use a list of instance types." })
      .max(39, "Use at most 39, which with instanceType is what AWS allows a group.")
      .optional()
      .describe("With `scaling`: types that will do as well, of the same size and architecture.")
      .meta(effect("Only later machines follow a change.")),
    disks,
    maxSurge: z
      .union([z.int({ error: surgeFix }).min(1, surgeFix).max(1000, surgeFix), text(/^(100|[1-9]\d?)%$/, surgeFix)], {
        error: surgeFix,
      })
      .optional()
      .describe(
        "How many extra machines a replacement may use. With `scaling` it goes in rounds of that many, 1 by default. " +
          "With `count` all start at once, so the preview refuses more. A share, such as `25%`, is rounded up.",
      )
      .meta(noEffect),
    kubernetesVersion: kubernetesVersion
      .optional()
      .describe("Holds the pool back, by up to three minor versions.")
      .meta(replaces),
    spot: flag
      .default(false)
      .describe("Spot instances, which AWS can end at any time. Without `scaling`, only `up --refresh` replaces one.")
      .meta(replaces),
    zones: z
      .array(zone, { error: "Use a list of zone names." })
      .min(1, "Name a zone, or remove this setting.")
      .optional()
      .describe("Those of the cluster's zones that the machines take in turn.")
      .meta(effect("A change replaces the machines that move.")),
    image: image.optional().describe("Takes the place of the cluster's `image`."),
    iamPolicies: policyArns
      .describe("Managed policies for a role of the pool's own. Only the host's network can use it.")
      .meta(inPlace),
    openPorts,
    securityGroupIds,
    setup: ownSetup,
    ecrPulls,
    kubelet: kubelet.prefault({}),
    labels: labels.default({}).describe("Node labels.").meta(inPlace),
    taints: z
      .array(taint, { error: "Use a list of { key, value, effect }." })
      .default([])
      .describe("Node taints.")
      .meta(inPlace),
    drainTimeoutSeconds: whole(10, 86400)
      .default(defaultDrainSeconds)
      .describe("How long leaving machines may take to drain before `pulumi up` gives up and keeps them.")
      .meta(noEffect),
    discardLocalData,
  })
  .meta({ title: "Pool" });

// 36 characters keep a Node's name within the 63 of its hostname label.
const poolName = name(
  /^(?!control-plane$)[a-z]([-a-z0-9]{0,34}[a-z0-9])?$/,
  'Name a pool with up to 36 letters, digits and inner hyphens, starting with a letter; not "control-plane".',
);

export const workers = z
  .record(poolName, pool, { error: "Use a map of pools by name, such as { general: { count: 2 } }." })
  .describe("Worker pools by name. Without this setting there is one pool, `general`; `{}` gives none.");

export const slots = z
  .record(
    z.string().trim().toLowerCase(),
    z
      .strictObject({
        generation: counter.optional().describe("Raise it to replace this one machine."),
        zone: zone.optional().describe("Moves the slot to another of the cluster's zones, by replacing its machine."),
      })
      .meta({ title: "Slot" }),
    { error: "Use a map by slot, such as { control-plane-0: { generation: 1 } }." },
  )
  .describe("Settings for single slots, such as `control-plane-0` or `general-1`.")
  .meta(effect("A change replaces the slot's machine."));
