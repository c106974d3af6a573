// What a cluster costs while it does nothing. Whatever depends on its use comes on top.
import type { Slot } from "../../components/spec/machines";
import { instanceTypes, priceList } from "./instance-types";

const hoursInMonth = 730;
const monthly = { loadBalancer: 0.0225 * hoursInMonth, address: 0.005 * hoursInMonth, diskGb: 0.08 };

export interface CostItem {
  name: string;
  quantity: number;
  /** Null if the price is not known. */
  monthlyUsd: number | null;
}

export interface Cost {
  /** Null if any item's is. */
  monthlyUsd: number | null;
  items: CostItem[];
  /** For a region that has no prices here: the same cluster where there are some. */
  reference?: { region: string; monthlyUsd: number };
}

export function costOf(machines: Slot[], zoneCount: number, region: string | undefined): Cost {
  const pools = [...new Map(machines.map((machine) => [machine.pool, machine])).values()];
  const items = [
    ...pools.map(({ pool, instanceType }) => {
      const hourly = instanceTypes.get(instanceType)?.hourlyUsd;
      const count = machines.filter((machine) => machine.pool === pool).length;
      return item(`${pool}: ${instanceType}`, count, hourly && hourly * hoursInMonth);
    }),
    item(
      "gp3 disks, in GB",
      machines.reduce((sum, { diskGb }) => sum + diskGb, 0),
      monthly.diskGb,
    ),
    item("Network load balancers", 2, monthly.loadBalancer),
    item("Public IPv4 addresses", machines.length + zoneCount, monthly.address),
  ];
  const monthlyUsd = total(items);
  if (region === priceList.region) return { monthlyUsd, items };
  return {
    monthlyUsd: null,
    items: items.map((each) => ({ ...each, monthlyUsd: null })),
    ...(monthlyUsd === null ? {} : { reference: { region: priceList.region, monthlyUsd } }),
  };
}

function item(name: string, quantity: number, price: number | undefined): CostItem {
  return { name, quantity, monthlyUsd: price === undefined ? null : cents(quantity * price) };
}

function total(items: CostItem[]): number | null {
  if (items.some(({ monthlyUsd }) => monthlyUsd === null)) return null;
  return cents(items.reduce((sum, { monthlyUsd }) => sum + (monthlyUsd ?? 0), 0));
}

function cents(usd: number): number {
  return Math.round(usd * 100) / 100;
}
