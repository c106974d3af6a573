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

/** A node's interfaces. */
export const sides = ["primary", "secondary"] as const;

/** Each kind of subnet takes a quarter of the VPC, in this order. The last quarter stays free. */
const tiers = ["public", "secondary", "private"] as const;
export type Tier = (typeof tiers)[number];

export function tierRange(vpcCidr: string, tier: Tier): string {
  return block(vpcCidr, 2, tiers.indexOf(tier));
}

export function subnetCidr(vpcCidr: string, zoneIndex: number, tier: Tier = "public"): string {
  return block(tierRange(vpcCidr, tier), 3, zoneIndex);
}
