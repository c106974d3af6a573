// What instances and disks cost in each region. scripts/price-table.ts writes the table.
import { instanceTypes, priceList } from "./instance-types";
import stored from "./price-table.json";

export interface RegionPrices {
  date: string;
  /** For a month. */
  gp3Gb?: number;
  /** The hourly price of each family's `referenceType`, and the most that Spot has saved on any size, in percent. */
  families: Record<string, number[]>;
}

export interface PriceTable {
  spotDate: string;
  regions: Record<string, RegionPrices>;
}

export const priceTable: PriceTable = stored;

export const familyOf = (type: string): string => type.replace(/\..*/, "");
export const referenceType = (family: string): string =>
  `${family}.${instanceTypes.has(`${family}.large`) ? "large" : "xlarge"}`;

/** The sizes of a family cost the same multiples of each other everywhere. */
export function hourlyPrice(type: string, region: string): number | undefined {
  const listed = instanceTypes.get(type)?.hourlyUsd;
  if (!listed || region === priceList.region) return listed;
  const [there] = priceTable.regions[region]?.families[familyOf(type)] ?? [];
  const reference = instanceTypes.get(referenceType(familyOf(type)))?.hourlyUsd;
  return there && reference && (listed * there) / reference;
}

/** As a share of the on-demand price. */
export function spotSaving(type: string, region: string): number {
  return (priceTable.regions[region]?.families[familyOf(type)]?.[1] ?? 0) / 100;
}
