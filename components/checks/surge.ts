// One `up` makes every new machine before it removes an old one. These judge that moment.
import { error, type Finding } from "../model/findings";
import { poolDigests } from "../model/machines";
import { type ClusterRecord, countsOf } from "../model/record";
import type { Spec } from "../model/settings";
import { zoneCount } from "../model/zones";
import { machinesPerSubnet, nodesInPodRange } from "./ranges";

interface PoolChange {
  pool: string;
  /** How many more machines it has at the peak than both before and after. */
  surge: number;
  peak: number;
}

function poolChanges(spec: Spec, { choices }: ClusterRecord): PoolChange[] {
  const [counts, digests] = [new Map(Object.entries(countsOf(spec))), poolDigests(spec)];
  const earlier = new Map(Object.entries(choices?.counts ?? {}));
  const hardware = new Map(Object.entries(choices?.hardware ?? {}));
  return [...new Set([...counts.keys(), ...earlier.keys()])].map((pool) => {
    const [before, after] = [earlier.get(pool) ?? 0, counts.get(pool) ?? 0];
    const surge = hardware.has(pool) && hardware.get(pool) !== digests[pool] ? Math.min(before, after) : 0;
    return { pool, surge, peak: Math.max(before, after) + surge };
  });
}

const inSteps =
  "Do it in steps: add a pool with the new settings, and move a few machines in each `up` by the two counts. " +
  "For an upgrade, hold the old pool back with its kubernetesVersion. For a newer image, raise a few slots' generations.";

function overMaxSurge({ workers }: Spec, { pool, surge }: PoolChange): Finding[] {
  const { maxSurge = Infinity, count = 0 } = workers[pool] ?? {};
  const most = typeof maxSurge === "number" ? maxSurge : Math.ceil((parseInt(maxSurge) * count) / 100);
  if (surge <= most) return [];
  const why = `This edit runs ${surge} new machines beside the old ones, and one \`up\` cannot keep that to ${most}.`;
  return [error("surge-too-large", `workers.${pool}.maxSurge`, `${why} ${inSteps}`)];
}

function overRoom(path: string, room: number, atPeak: number, atEnd: number): Finding[] {
  // Another check says that the end does not fit.
  if (atPeak <= room || atEnd > room) return [];
  const where = path === "network.podCidr" ? "The pod range" : "A subnet";
  const why = `${where} has room for ${room} machines, and this edit needs ${atPeak} until the old ones have left.`;
  return [error("no-room-to-replace", path, `${why} ${inSteps}`)];
}

export function checkSurge(spec: Spec, record: ClusterRecord): Finding[] {
  const changes = poolChanges(spec, record);
  const [peaks, ends] = [changes.map(({ pool, peak }) => [pool, peak] as const), Object.entries(countsOf(spec))];
  const total = (counts: typeof peaks): number => counts.reduce((sum, [, count]) => sum + count, 0);
  // Every pool's first zone may be the same one.
  const inOneZone = (counts: typeof peaks): number =>
    total(
      counts.map(([pool, count]) => [
        pool,
        Math.ceil(count / zoneCount(spec.workers[pool]?.zones ?? spec.network.zones)),
      ]),
    );
  return [
    ...changes.flatMap((change) => overMaxSurge(spec, change)),
    ...overRoom("network.podCidr", nodesInPodRange(spec), total(peaks), total(ends)),
    // An existing VPC is judged by its free addresses.
    ...(spec.network.existing
      ? []
      : overRoom("network.vpcCidr", machinesPerSubnet(spec), inOneZone(peaks), inOneZone(ends))),
  ];
}
