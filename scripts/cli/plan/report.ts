// The report's words, whatever it is printed as.
import type { Finding } from "../../../components/model/findings";
import { plural } from "../../../components/model/words";
import { address, events, type MachineChange } from "./changes";
import type { Cost } from "./cost";
import { priceList } from "./instance-types";
import type { Review } from "./review";

export interface Report {
  verdict: string;
  findings: Finding[];
  machines: string[];
  machineNotes: string[];
  /** The heading first and the total last, or nothing. */
  costRows: string[][];
  costNotes: string[];
}

export function reportOf(review: Review): Report {
  const { findings, machines, cost, previousCost } = review;
  const count = (severity: Finding["severity"]): number => findings.filter((f) => f.severity === severity).length;
  const counts = `${plural(count("error"), "error")}, ${plural(count("warning"), "warning")}, ${count("unknown")} unknown`;
  return {
    verdict: `${count("error") > 0 ? "Refused" : "Passed"}: ${counts}.`,
    findings,
    machines: groupBy(machines, ({ change, pool, reasons }) => [change, pool, ...reasons].join()).map(sentence),
    machineNotes: machines.length > 0 ? machineNotes(review) : ["They cannot be listed; the findings say why."],
    costRows: cost.items.length > 0 ? costRows(cost, previousCost) : [],
    costNotes: cost.items.length > 0 ? costNotes(cost, previousCost) : ["Unknown."],
  };
}

export function groupBy<Item>(items: Item[], keyOf: (item: Item) => string): [Item, ...Item[]][] {
  const groups = new Map<string, [Item, ...Item[]]>();
  for (const item of items) {
    const group = groups.get(keyOf(item));
    if (group) group.push(item);
    else groups.set(keyOf(item), [item]);
  }
  return [...groups.values()];
}

function sentence(group: [MachineChange, ...MachineChange[]]): string {
  const [{ change, role, instanceType, reasons, restart }] = group;
  const slots = group.map(({ slot }) => slot);
  const named = slots.length > 6 ? `${slots.slice(0, 5).join(", ")} and ${slots.length - 5} more` : slots.join(", ");
  const what = `${plural(group.length, role === "worker" ? "worker" : "control plane")} (${named})`;
  return {
    create: `Create ${what}: ${instanceType}.`,
    keep: `Keep ${what}.`,
    update: `${restart ? "Restart the API server of" : "Update in place"} ${what}, to change ${reasons.join(" and ")}.`,
    replace: `Replace ${what}, to change ${reasons.join(" and ")}.`,
    remove: `Drain and remove ${what}.`,
  }[change];
}

function machineNotes({ machines, findings, zonesAssumed, previousCost }: Review): string[] {
  const count = (change: MachineChange["change"]): number => machines.filter((each) => each.change === change).length;
  const planes = machines.filter(({ role }) => role === "control-plane");
  const single = planes.filter(({ change }) => change !== "remove").length === 1;
  const notes: [boolean, string][] = [
    [findings.some(({ severity }) => severity === "error"), "None of this happens while there is an error."],
    [!previousCost, "This is a new cluster's list. To see a change, pass the earlier file as --previous."],
    [
      count("replace") > 0,
      "New machines start before old ones leave, so what is replaced runs, and is billed, twice for a while: up to " +
        `${machines.length + count("replace")} machines at once.`,
    ],
    [
      count("replace") + count("remove") > 0,
      "Replaced and removed machines lose their disks. One with a local volume is kept, unless its pool has discardLocalData.",
    ],
    [machines.some(({ reasons }) => reasons.includes(events)), "Stored Events are dropped."],
    [
      machines.some(({ restart }) => restart),
      single ? "The API is down while its only server restarts." : "API servers restart one at a time.",
    ],
    [
      machines.some(({ reasons }) => reasons.includes(address)),
      "Nodes move one at a time. Pods keep running, and each node's are cut off from other nodes for a moment.",
    ],
    [single && planes.length > 1, "One control plane is left, and the cluster does not survive its loss."],
    [
      zonesAssumed,
      "A count of zones is taken to mean a, b, c and so on. AWS may offer others, which changes the machines' names.",
    ],
  ];
  return notes.filter(([applies]) => applies).map(([, note]) => note);
}

function dollars(usd: number | null): string {
  return usd === null ? "unknown" : usd.toLocaleString("en-US", { style: "currency", currency: "USD" });
}

function costRows(after: Cost, before: Cost | undefined): string[][] {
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

function costNotes(after: Cost, before: Cost | undefined): string[] {
  const { region, date } = priceList;
  const basis =
    `On-demand list prices for ${region} as of ${date}, at 730 hours a month. Backups, traffic, load balancer capacity, CPU ` +
    "credits and tax come on top.";
  const [now, then] = [after, before].map((cost) => (after.reference ? cost?.reference : cost)?.monthlyUsd ?? null);
  if (typeof now !== "number") return [basis];
  const elsewhere = after.reference
    ? [`This region's prices are not listed. In ${region} it would cost ${dollars(now)}.`]
    : [];
  if (typeof then !== "number") return [...elsewhere, basis];
  const difference = `That is ${dollars(Math.abs(now - then))} a month ${now > then ? "more" : "less"} than before.`;
  return [...elsewhere, now === then ? "The cost does not change." : difference, basis];
}
