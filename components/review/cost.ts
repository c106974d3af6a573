// What a cluster costs while it does nothing. Whatever depends on its use comes on top.
import { hasAlerts } from "../model/backup-settings";
import { gp3Baseline } from "../model/machine-settings";
import { bastionOf, type MachineSpec, ownDisks } from "../model/machines";
import { natGateways } from "../model/network-settings";
import { atMin, hasScaling } from "../model/scaling";
import type { Layout } from "./changes";
import { priceList } from "./instance-types";
import { hourlyPrice, priceTable, spotSaving } from "./prices";

const hoursInMonth = 730;
const monthly = {
  loadBalancer: 0.0225 * hoursInMonth,
  nat: 0.045 * hoursInMonth,
  address: 0.005 * hoursInMonth,
  diskGb: 0.08,
  iops: 0.005,
  throughput: 0.04,
  // A mail or two a month is within what SNS sends for nothing.
  alarmWithMetric: 0.4,
  alarm: 0.1,
};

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
  /** The region whose prices these are. */
  region?: string;
  /** With scaling pools, which the other figures take at their `max`: the total at their `min`. */
  atMinMonthlyUsd?: number;
  /** With Spot: the total if each such machine saves the most that its family has. */
  leastMonthlyUsd?: number;
  /** If the region lacks a price here: the same cluster where there are some. */
  reference?: { region: string; monthlyUsd: number };
}

export function costOf(layout: Layout, region: string | undefined): Cost {
  const atMax = costOfMachines(layout, region);
  const pricedIn = atMax.reference?.region ?? atMax.region;
  if (!hasScaling(layout.spec) || !pricedIn) return atMax;
  const least = total(itemsOf({ ...layout, machines: atMin(layout.machines) }, pricedIn));
  return { ...atMax, atMinMonthlyUsd: least ?? undefined };
}

function costOfMachines(layout: Layout, region: string | undefined): Cost {
  const priced = region !== undefined && Object.hasOwn(priceTable.regions, region);
  const usual = itemsOf(layout, priceList.region);
  const items = priced ? itemsOf(layout, region) : usual.map((each) => ({ ...each, monthlyUsd: null }));
  const [monthlyUsd, reference] = [total(items), total(usual)];
  if (!priced || monthlyUsd === null)
    return {
      monthlyUsd,
      items,
      ...(reference !== null && { reference: { region: priceList.region, monthlyUsd: reference } }),
    };
  const saved = layout.machines
    .filter(({ spot }) => spot)
    .reduce((sum, { instanceType: type }) => sum + (hourlyPrice(type, region) ?? 0) * spotSaving(type, region), 0);
  return { monthlyUsd, items, region, ...(saved > 0 && { leastMonthlyUsd: cents(monthlyUsd - saved * hoursInMonth) }) };
}

type Priced = Pick<
  MachineSpec,
  "path" | "pool" | "instanceType" | "diskGb" | "spot" | "scaling" | "otherInstanceTypes"
>;

function itemsOf({ spec, zones, machines }: Layout, region: string): CostItem[] {
  const { network } = spec;
  const bastion = bastionOf(spec, zones);
  const instances: Priced[] = [...machines, ...(bastion ? [{ ...bastion, pool: "bastion", path: "bastion" }] : [])];
  const kinds = [...new Map(instances.map((machine) => [machine.path, machine])).values()];
  const gateways = natGateways(network, zones.length);
  const balancerAddresses = network.access === "internet" ? zones.length : 0;
  const machineAddresses = network.topology === "public" ? machines.length : Number(bastion !== undefined);
  const disks = [...instances.map(({ diskGb }) => diskGb), ...machines.flatMap(ownDisks).map(({ gb }) => gb)];
  const beyond = (speed: keyof typeof gp3Baseline): number =>
    machines.flatMap(ownDisks).reduce((sum, disk) => sum + disk[speed] - gp3Baseline[speed], 0);
  const watched = instances.filter(({ scaling }) => !scaling);
  const alarms = hasAlerts(spec.alerts) ? watched.length + Math.min(spec.controlPlane.count, 2) : 0;
  // A faster disk costs more in the same proportion as a plain one.
  const diskFactor = (priceTable.regions[region]?.gp3Gb ?? monthly.diskGb) / monthly.diskGb;
  return [
    ...kinds.map(({ path, pool, instanceType, otherInstanceTypes = [], spot }) => {
      const types = [instanceType, ...otherInstanceTypes];
      const prices = types.flatMap((type) => hourlyPrice(type, region) ?? []);
      const hourly = prices.length === types.length ? Math.max(...prices) : undefined;
      const count = instances.filter((machine) => machine.path === path).length;
      // Spot never costs more than on demand.
      return item(
        `${pool}: ${types.join(" or ")}${spot ? " on Spot, at most" : ""}`,
        count,
        hourly && hourly * hoursInMonth,
      );
    }),
    item(
      "gp3 disks, in GB",
      disks.reduce((sum, gb) => sum + gb, 0),
      monthly.diskGb * diskFactor,
    ),
    item("Extra IOPS of disks", beyond("iops"), monthly.iops * diskFactor),
    item("Extra throughput of disks, in MiB/s", beyond("throughput"), monthly.throughput * diskFactor),
    item("Network load balancers", balancerAddresses > 0 ? 2 : 1, monthly.loadBalancer),
    item("NAT gateways", gateways, monthly.nat),
    item("Public IPv4 addresses", machineAddresses + balancerAddresses + gateways, monthly.address),
    item("Backup alarm", Number(spec.backups.enabled), monthly.alarmWithMetric),
    item("Alarms for the API and the instances", alarms, monthly.alarm),
  ].filter(({ quantity }) => quantity > 0);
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
