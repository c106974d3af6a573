// Whether a VPC that the stack did not make can hold the cluster.
import { overlap } from "../model/cidr";
import { error, type Finding } from "../model/findings";
import type { MachineSpec } from "../model/machines";
import { hasBastion } from "../model/network-settings";
import type { ClusterRecord } from "../model/record";
import { scalingSurge } from "../model/scaling";
import type { Spec } from "../model/settings";

export interface SubnetFacts {
  id: string;
  zone: string;
  range?: string;
  freeAddresses: number;
  /** Where its default route leads. */
  wayOut: "internet gateway" | "elsewhere" | "nowhere";
  /** The public address of the NAT gateway that it leads to. */
  natIp?: string;
}

export interface VpcFacts {
  /** The first is the primary one. */
  ranges: [string, ...string[]];
  resolvesNames: boolean;
  /** Those of the named subnets that are in this VPC. */
  subnets: Map<string, SubnetFacts>;
}

const base = "network.existing";

/** What a load balancer wants free in each of its subnets. */
const balancerRoom = 8;

export function subnetsOf(ids: string[] = [], { subnets }: VpcFacts): SubnetFacts[] {
  return ids.flatMap((id) => subnets.get(id) ?? []);
}

/** The spec with the VPC's own range and zones. */
export function inVpc(spec: Spec, vpc: VpcFacts): Spec {
  const subnets = subnetsOf(spec.network.existing?.subnetIds, vpc);
  const [vpcCidr, ...others] = vpc.ranges;
  // Only those that hold nodes, since a change of noProxy replaces the machines.
  const used = others.filter((other) => subnets.some(({ range }) => range && overlap(range, other)));
  return {
    ...spec,
    ...(spec.proxy && { proxy: { ...spec.proxy, noProxy: [...new Set([...spec.proxy.noProxy, ...used])] } }),
    network: { ...spec.network, vpcCidr, zones: subnets.map(({ zone }) => zone) },
  };
}

export function checkVpc(spec: Spec, vpc: VpcFacts, machines: MachineSpec[], record: ClusterRecord): Finding[] {
  const { network } = spec;
  const { vpcId, subnetIds = [], publicSubnetIds = [] } = network.existing ?? {};
  const nodeZones = subnetsOf(subnetIds, vpc).map(({ zone }) => zone);

  const judge = (key: string, ids: string[], isPublic: boolean): Finding[] =>
    ids.flatMap((id, index) => {
      const [path, subnet] = [`${base}.${key}[${index}]`, vpc.subnets.get(id)];
      if (!subnet) return error("existing-vpc", path, `${vpcId} has no subnet ${id}. Use one of its own.`);
      const { zone, wayOut, freeAddresses } = subnet;
      if (subnetsOf(ids.slice(0, index), vpc).some((other) => other.zone === zone)) {
        return error("existing-vpc", path, `This is a second subnet in ${zone}. Name one for each zone.`);
      }
      const nodes =
        key === "subnetIds" ? machines.filter((machine) => machine.zone === zone).length + scalingSurge(spec) : 0;
      // Once the cluster exists, its own addresses count as taken.
      const short = !record.network?.zones.includes(zone) && freeAddresses < nodes + balancerRoom;
      const room = `${id} has ${freeAddresses} free addresses, and needs ${nodes + balancerRoom}. Use a larger one.`;
      // The proxy is then the way out.
      const closed = spec.proxy && !isPublic && wayOut === "nowhere";
      return [
        ...(closed ? [] : checkRoute(path, id, wayOut, isPublic)),
        ...(short ? [error("subnet-full", path, room)] : []),
      ];
    });

  const publicZones = subnetsOf(publicSubnetIds, vpc).map(({ zone }) => zone);
  const uncovered = hasBastion(network) ? nodeZones.filter((zone) => !publicZones.includes(zone)) : [];
  const noDns = "The VPC resolves no names, and nodes find the API by name. Turn on its DNS resolution.";
  return [
    ...(vpc.resolvesNames ? [] : [error("vpc-dns", `${base}.vpcId`, noDns)]),
    ...judge("subnetIds", subnetIds, network.topology === "public"),
    ...judge("publicSubnetIds", publicSubnetIds, true),
    ...uncovered.map((zone) => error("existing-vpc", `${base}.publicSubnetIds`, `Add a public subnet in ${zone}.`)),
    ...(["podCidr", "serviceCidr"] as const).flatMap((key) =>
      vpc.ranges
        .filter((range) => overlap(range, network[key]))
        .map((range) => error("ranges-overlap", `network.${key}`, `It overlaps ${range} of the VPC. Choose another.`)),
    ),
  ];
}

export const isRouteFinding = ({ code }: Finding): boolean => code === "subnet-route";

function checkRoute(path: string, id: string, wayOut: SubnetFacts["wayOut"], isPublic: boolean): Finding[] {
  if (wayOut === (isPublic ? "internet gateway" : "elsewhere")) return [];
  const message = isPublic
    ? `${id} has no default route to an internet gateway. Use a public subnet; nodes in private ones take network.topology: private.`
    : `${id} has no default route to a NAT or transit gateway, so its nodes could not fetch their packages. Use a private subnet that has one, or set proxy.`;
  return [error("subnet-route", path, message)];
}

/** A load balancer cannot leave a subnet, or a VPC, and keep its name. */
export function checkVpcChange({ network }: Spec, { network: before }: ClusterRecord): Finding[] {
  if (!before) return [];
  const [was, now] = [before.existing, network.existing];
  if (was?.vpcId !== now?.vpcId) {
    const fix = was ? `Set it back to ${was.vpcId}` : "Remove this setting";
    return [error("fixed-setting", base, `The cluster cannot move to another VPC. ${fix}, or make a new stack.`)];
  }
  const inUse = hasBastion(network) ? (["subnetIds", "publicSubnetIds"] as const) : (["subnetIds"] as const);
  return inUse.flatMap((key) =>
    (was?.[key] ?? [])
      .filter((id) => !now?.[key]?.includes(id))
      .map((id) =>
        error("fixed-setting", `${base}.${key}`, `A load balancer is in ${id}, and cannot leave. Put it back.`),
      ),
  );
}
