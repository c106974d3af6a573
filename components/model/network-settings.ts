import { z } from "zod";
import { cidrs, counter, flag, instanceType, name, sizedCidr, whole, zone } from "./fields";
import { effect, fixed, inPlace, noEffect } from "./meta";
import { outside } from "./outside";
import { maxZones, sides } from "./zones";

const zonesFix = `Use a count from 1 to ${maxZones}, or a list of that many zone names, such as [us-east-1a, us-east-1b].`;
const subnetsFix = `Use a list of 1 to ${maxZones} subnet ids, one for each zone.`;

const subnetIds = z
  .array(
    name(/^subnet-[0-9a-f]{8,17}$/, "Use a subnet's id, such as subnet-0123456789abcdef0.").meta(outside("subnet")),
    { error: subnetsFix },
  )
  .min(1, subnetsFix)
  .max(maxZones, subnetsFix)
  .meta(
    effect("Subnets can be added but not removed. Adding one for the nodes replaces the machines that move to it."),
  );

const existing = z.strictObject({
  vpcId: name(/^vpc-[0-9a-f]{8,17}$/, "Use a VPC's id, such as vpc-0123456789abcdef0.")
    .describe("The VPC.")
    .meta(outside("vpc")),
  subnetIds: subnetIds.describe("The nodes' subnets, one for each zone."),
  publicSubnetIds: subnetIds
    .optional()
    .describe("For the public load balancer and the bastion of a private cluster, in the same zones."),
});

export const network = z.strictObject({
  vpcCidr: sizedCidr(16, 22)
    .default("10.0.0.0/16")
    .describe("The VPC's range. Each zone's subnet is a 32nd of it.")
    .meta(fixed),
  podCidr: sizedCidr(8, 22).default("10.244.0.0/16").describe("Pod addresses; each node takes a /24.").meta(fixed),
  serviceCidr: sizedCidr(12, 27).default("10.96.0.0/12").describe("Service addresses.").meta(fixed),
  zones: z
    .union([whole(1, maxZones), z.array(zone).min(1, zonesFix).max(maxZones, zonesFix)], { error: zonesFix })
    .default(3)
    .describe(
      "How many availability zones to use, or their names. Each takes an Elastic IP for the public load balancer, and " +
        "another if it has a NAT gateway.",
    )
    .meta(
      effect(
        "Zones can be added but not removed. Adding one spreads the slots again, which replaces the machines that move.",
      ),
    ),
  topology: z
    .enum(["public", "private"], { error: "Use public or private." })
    .default("public")
    .describe("`private` puts the nodes behind NAT, and SSH behind a bastion.")
    .meta(effect("A change replaces every machine.")),
  nat: z
    .enum(["per-zone", "single"], { error: "Use per-zone or single." })
    .default("per-zone")
    .describe("A private cluster's NAT gateways, each with an Elastic IP. A single one fails with the first zone.")
    .meta(effect("Changes in place, and changes `egressIps`.")),
  access: z
    .enum(["internet", "vpn"], { error: "Use internet or vpn." })
    .default("internet")
    .describe("`vpn` leaves no public API or SSH, and Pulumi must run in `peerCidrs`.")
    .meta(inPlace),
  peerCidrs: cidrs
    .default([])
    .describe(
      "VPN or peered ranges that may reach the internal API endpoint and NodePorts, and with `access: vpn` SSH too. " +
        "Routing is up to you.",
    )
    .meta(noEffect),
  secondaryInterface: flag
    .default(false)
    .describe("Gives every node a second network interface, in subnets of its own.")
    .meta(inPlace),
  advertiseOn: z
    .enum(sides, { error: "Use primary or secondary." })
    .default("primary")
    .describe("The interface that carries the cluster's own traffic.")
    .meta(effect("A change moves the nodes in place, one at a time.")),
  existing: existing
    .optional()
    .describe("A VPC to use in place of `vpcCidr`, `zones` and `nat`. It is checked, and never changed or deleted.")
    .meta({ ...fixed, title: "ExistingVpc" }),
});

export const bastion = z.strictObject({
  instanceType: instanceType.default("t3.micro").describe("It runs `image`, and only forwards SSH."),
  diskGb: whole(8, 1024).default(10).describe("At least what the image needs."),
  zone: zone.optional().describe("One of the cluster's zones. Without it, the first."),
  generation: counter.default(0).describe("Raise it to replace the bastion."),
});

type Network = z.output<typeof network>;

export function hasBastion({ topology, access }: Network): boolean {
  return topology === "private" && access === "internet";
}

export function natGateways({ topology, nat, existing }: Network, zones: number): number {
  if (topology === "public" || existing) return 0;
  return nat === "single" ? 1 : zones;
}

export function usesSessionManager(spec: { sessionManager?: boolean; network: Network }): boolean {
  return spec.sessionManager ?? (spec.network.topology === "private" || spec.network.access === "vpn");
}
