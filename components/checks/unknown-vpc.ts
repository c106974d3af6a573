// What a preview can say of a VPC that the same program is making.
import { type Finding, unknown } from "../model/findings";
import { listKinds } from "../model/machines";
import { holdsStandIn, type Spec } from "../model/settings";
import { isRouteFinding, subnetsOf, type VpcFacts } from "./existing-vpc";
import type { RegionFacts } from "./region";

/** The zones that pools, slots and the bastion ask for. */
export function namedZones({ workers, slots, bastion }: Spec): string[] {
  const ofPools = Object.values(workers).flatMap(({ zones = [] }) => zones);
  return [...new Set([...ofPools, ...[...Object.values(slots), bastion].flatMap(({ zone }) => zone ?? [])])];
}

/** `read` with a subnet for each stand-in, in zones that the settings could work with. */
export function assumeVpc(spec: Spec, read: VpcFacts | undefined, region: RegionFacts): VpcFacts | undefined {
  const { existing, vpcCidr } = spec.network;
  if (!existing || !holdsStandIn(spec, existing)) return read;
  const vpc: VpcFacts = { ranges: [vpcCidr], resolvesNames: true, ...read, subnets: new Map(read?.subnets) };
  const add = (ids: string[], zones: string[]): void => {
    for (const id of ids.filter((each) => !read || holdsStandIn(spec, each))) {
      const taken = subnetsOf(ids, vpc).map(({ zone }) => zone);
      const zone = zones.find((each) => !taken.includes(each));
      if (zone) vpc.subnets.set(id, { id, zone, freeAddresses: Infinity, wayOut: "nowhere" });
    }
  };
  const kinds = listKinds(spec);
  const offered = region.zones.filter((zone) =>
    kinds.every(({ instanceType }) => region.instanceTypes.get(instanceType)?.zones.includes(zone)),
  );
  add(existing.subnetIds, [...namedZones(spec), ...offered.sort(), ...region.zones]);
  const nodeZones = subnetsOf(existing.subnetIds, vpc).map(({ zone }) => zone);
  add(existing.publicSubnetIds ?? [], [...nodeZones, ...region.zones]);
  return vpc;
}

/** The program may be about to make a route that is missing now. */
export function awaitingRoute(finding: Finding): Finding {
  if (!isRouteFinding(finding)) return finding;
  const message = `${finding.message} If the program makes that route, \`pulumi up\` waits for it.`;
  return unknown("waiting-setting", finding.path, message);
}
