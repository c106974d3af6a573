// The monthly cost, in the words of `plan` and of the preview.
import type { Cost } from "./cost";
import { priceList } from "./instance-types";
import { priceTable } from "./prices";

function dollars(usd: number | null): string {
  return usd === null ? "unknown" : usd.toLocaleString("en-US", { style: "currency", currency: "USD" });
}

export function costRows(after: Cost, before: Cost | undefined): string[][] {
  const columns = before ? [before, after] : [after];
  const names = new Set(columns.flatMap(({ items }) => items.map(({ name }) => name)));
  // The pools of both columns come first, and then what every cluster has.
  const ordered = [...names].toSorted((a, b) => Number(b.includes(":")) - Number(a.includes(":")));
  const cell = ({ items }: Cost, name: string): string => {
    const item = items.find((each) => each.name === name);
    if (items.length === 0) return "unknown";
    return item ? `${dollars(item.monthlyUsd)} for ${item.quantity}` : "none";
  };
  return [
    ["Item", ...(before ? ["Before", "After"] : ["Cost"])],
    ...ordered.map((name) => [name, ...columns.map((cost) => cell(cost, name))]),
    ["Total", ...columns.map(({ monthlyUsd }) => dollars(monthlyUsd))],
  ];
}

export function costNotes(after: Cost, before: Cost | undefined): string[] {
  const region = after.region ?? priceList.region;
  const own = region !== priceList.region && priceTable.regions[region];
  const basis =
    `On-demand list prices for ${region} as of ${(own || priceList).date}, at 730 hours a month` +
    `${own ? `; for load balancers, NAT and alarms those of ${priceList.region}` : ""}. Backups, traffic, load balancer ` +
    "capacity, CPU credits and tax come on top.";
  const [now, then] = [after, before].map((cost) => (after.reference ? cost?.reference : cost)?.monthlyUsd ?? null);
  if (typeof now !== "number") return [basis];
  const remarks = [
    after.reference && `Some of this region's prices are not listed. In ${region} it would cost ${dollars(now)}.`,
    after.atMinMonthlyUsd !== undefined &&
      `That is with each scaling pool at its max. With each at its min, it is ${dollars(after.atMinMonthlyUsd)}.`,
    after.leastMonthlyUsd !== undefined &&
      `With Spot it is from ${dollars(after.leastMonthlyUsd)} to ${dollars(now)}, going by the savings of ${priceTable.spotDate}.`,
  ].filter((note) => typeof note === "string");
  if (typeof then !== "number") return [...remarks, basis];
  const difference = `That is ${dollars(Math.abs(now - then))} a month ${now > then ? "more" : "less"} than before.`;
  return [...remarks, now === then ? "The cost does not change." : difference, basis];
}

/** The totals of `costRows`, as a sentence. */
export function costSentence(after: Cost, before: Cost | undefined): string {
  const now = dollars(after.monthlyUsd);
  return `Monthly cost: ${before ? `${dollars(before.monthlyUsd)} before, and ${now} after` : now}.`;
}
