// One `up` makes every new machine before it removes an old one. These judge that moment.
import { error, type Finding } from "../model/findings";
import type { MachineSpec } from "../model/machines";
import { machinesPerSubnet, nodesInPodRange } from "../model/room";
import type { Spec } from "../model/settings";
import { surgeOf } from "../model/surge";
import { fullestZone } from "./ranges";

const inSteps =
  "Do it in steps: add a pool with the new settings, and move a few machines in each `up` by the two counts. " +
  "For an upgrade, hold the old pool back with its kubernetesVersion. For a newer image, raise fewer slots' generations at a time.";

function overMaxSurge({ workers }: Spec, replaced: MachineSpec[]): Finding[] {
  return Object.entries(workers).flatMap(([pool, { maxSurge = Infinity, count, scaling }]) => {
    const most = scaling ? Infinity : surgeOf(maxSurge, count);
    const surge = replaced.filter((machine) => machine.pool === pool).length;
    const why = `This edit runs ${surge} new machines beside the old ones, and one \`up\` cannot keep that to ${most}.`;
    return surge > most ? error("surge-too-large", `workers.${pool}.maxSurge`, `${why} ${inSteps}`) : [];
  });
}

function overRoom(path: string, room: number, atPeak: number, atEnd: number): Finding[] {
  // Another check says that the end does not fit.
  if (atPeak <= room || atEnd > room) return [];
  const where = path === "network.podCidr" ? "The pod range" : "A subnet";
  const why = `${where} has room for ${room} machines, and this edit needs ${atPeak} until the old ones have left.`;
  // With no address to spare, a step of one machine would be refused as well.
  const fix = atEnd < room ? inSteps : "Lower a pool's count in an `up` of its own first, and then go in steps.";
  return [error("no-room-to-replace", path, `${why} ${fix}`)];
}

export function checkSurge(spec: Spec, before: MachineSpec[], after: MachineSpec[]): Finding[] {
  const [names, slots] = [new Set(after.map(({ name }) => name)), new Set(after.map(({ slot }) => slot))];
  // A scaling pool rolls within its surge, which the checks of the ranges count.
  const leaving = before.filter(({ name, scaling }) => !scaling && !names.has(name));
  const peak = [...after, ...leaving];
  return [
    ...overMaxSurge(
      spec,
      leaving.filter(({ slot }) => slots.has(slot)),
    ),
    // An edit that only removes machines asks for no room.
    ...(peak.length === before.length ? [] : roomAtPeak(spec, peak, after)),
  ];
}

function roomAtPeak(spec: Spec, peak: MachineSpec[], end: MachineSpec[]): Finding[] {
  const pods = overRoom("network.podCidr", nodesInPodRange(spec), peak.length, end.length);
  // An existing VPC is judged by its free addresses.
  if (spec.network.existing) return pods;
  return [...pods, ...overRoom("network.vpcCidr", machinesPerSubnet(spec), fullestZone(peak), fullestZone(end))];
}
