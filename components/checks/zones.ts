// What the loss of a zone, or of a zone's workers, would cost.
import { type Finding, warning } from "../model/findings";
import type { MachineSpec } from "../model/machines";
import type { Spec } from "../model/settings";
import { fullestZone } from "./ranges";

export function zoneMajority({ network }: Spec, machines: MachineSpec[], zones: string[]): Finding[] {
  const members = machines.filter(({ role }) => role === "control-plane");
  const most = fullestZone(members);
  if (members.length === 1 || most * 2 < members.length) return [];
  const why = `One zone holds ${most} of etcd's ${members.length} members, so its loss ends the quorum.`;
  const [path, fix] =
    zones.length >= 3
      ? ["slots", "Spread them with slots.NAME.zone."]
      : [network.existing ? "network.existing.subnetIds" : "network.zones", "Use three zones."];
  return [warning("zone-majority", path, `${why} ${fix}`)];
}

export function emptiedZones({ addons }: Spec, before: MachineSpec[], after: MachineSpec[]): Finding[] {
  if (!addons.ebsCsi) return [];
  const takesPods = ({ role, taints }: MachineSpec): boolean => role === "worker" || taints.length === 0;
  const kept = new Set(after.filter(takesPods).map(({ zone }) => zone));
  const emptied = new Map(before.filter(takesPods).map(({ zone, path }) => [zone, path]));
  const fix = "Move their data first, or keep a worker there with a pool's zones or slots.NAME.zone.";
  return [...emptied].flatMap(([zone, path]) =>
    kept.has(zone)
      ? []
      : warning(
          "zone-emptied",
          path,
          `${zone} loses its last worker, so pods with a volume there stay Pending. ${fix}`,
        ),
  );
}
