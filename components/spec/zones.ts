import { block } from "./cidr";

export const maxZones = 6;

export function zoneCount(wanted: number | string[]): number {
  return typeof wanted === "number" ? wanted : new Set(wanted).size;
}

/**
 * The cluster's zones, in the order that numbers their subnets. Zones that are in use keep their place, however the
 * setting is ordered and whatever AWS offers today.
 */
export function chooseZones(wanted: number | string[], inUse: string[], offered: string[]): string[] {
  if (Array.isArray(wanted)) return [...new Set([...inUse, ...wanted])];
  return [...new Set([...inUse, ...offered.toSorted()])].slice(0, Math.max(wanted, inUse.length));
}

/** A zone's subnet. The subnets take the first quarter of the VPC, which leaves room for three more sets. */
export function subnetCidr(vpcCidr: string, zoneIndex: number): string {
  return block(vpcCidr, 5, zoneIndex);
}
