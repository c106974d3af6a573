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

/** A node's interfaces. The subnets of each take a quarter of the VPC, in this order, and half of it stays free. */
export const sides = ["primary", "secondary"] as const;
export type Side = (typeof sides)[number];

export function sideRange(vpcCidr: string, side: Side): string {
  return block(vpcCidr, 2, sides.indexOf(side));
}

export function subnetCidr(vpcCidr: string, zoneIndex: number, side: Side = "primary"): string {
  return block(sideRange(vpcCidr, side), 3, zoneIndex);
}
