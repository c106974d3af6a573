// What a change does to the machines and to those who use the cluster, in the words of `plan` and of the preview.
import { plural } from "../model/words";
import { address, events, type MachineChange, restored } from "./changes";

export function machineSentences(machines: MachineChange[]): string[] {
  return groupBy(machines, ({ change, pool, scaling, reasons }) => [change, pool, !scaling, ...reasons].join()).map(
    sentence,
  );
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
  const [{ change, role, instanceType, reasons, restart, scaling }] = group;
  const slots = group.map(({ slot }) => slot);
  const named = slots.length > 6 ? `${slots.slice(0, 5).join(", ")} and ${slots.length - 5} more` : slots.join(", ");
  const what = scaling
    ? `${named} (${scaling.min} to ${plural(scaling.max, "worker")})`
    : `${plural(group.length, role === "worker" ? "worker" : "control plane")} (${named})`;
  return {
    create: `Create ${what}: ${instanceType}.`,
    keep: `Keep ${what}.`,
    update: `${restart ? "Restart the API server of" : "Update in place"} ${what}, to change ${reasons.join(" and ")}.`,
    replace: `Replace ${what}, to change ${reasons.join(" and ")}.`,
    remove: `Drain and remove ${what}.`,
  }[change];
}

export function effectsOf(machines: MachineChange[]): string[] {
  const slots = machines.filter(({ scaling }) => !scaling);
  const replaced = slots.filter(({ change }) => change === "replace").length;
  const planes = machines.filter(({ role }) => role === "control-plane");
  const single = planes.filter(({ change }) => change !== "remove").length === 1;
  const restoring = machines.some(({ reasons }) => reasons.includes(restored));
  const evictions = machines.flatMap(({ pool, evicting = [] }) =>
    evicting.map((taint) => `The taint ${taint} evicts every pod of ${pool} that does not tolerate it.`),
  );
  const notes: [boolean, string][] = [
    [
      replaced > 0,
      "New machines start before old ones leave, so what is replaced runs, and is billed, twice for a while: up to " +
        `${slots.length + replaced} machines at once.`,
    ],
    [
      machines.some(({ scaling, change }) => scaling && change === "replace"),
      "A scaling pool is replaced in rounds of maxSurge machines. None leaves before its successor takes pods.",
    ],
    [
      machines.some(({ change }) => change === "replace" || change === "remove"),
      "Replaced and removed machines lose their disks. One with a local volume is kept, unless its pool has discardLocalData.",
    ],
    [machines.some(({ reasons }) => reasons.includes(events)), "Stored Events are dropped."],
    [restoring, "The API is down during the restore, and every write since the snapshot is lost."],
    [
      !restoring && machines.some(({ restart }) => restart),
      single ? "The API is down while its only server restarts." : "API servers restart one at a time.",
    ],
    [
      machines.some(({ reasons }) => reasons.includes(address)),
      "Nodes move one at a time. Pods keep running, and each node's are cut off from other nodes for a moment.",
    ],
    [single && planes.length > 1, "One control plane is left, and the cluster does not survive its loss."],
  ];
  return [...new Set(evictions), ...notes.filter(([applies]) => applies).map(([, note]) => note)];
}
