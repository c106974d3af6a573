import type { Finding } from "../spec/findings";
import { listMachines, type MachineSpec } from "../spec/machines";
import type { ClusterRecord } from "../spec/record";
import type { Spec } from "../spec/settings";
import { chooseZones } from "../spec/zones";
import { checkChanges } from "./changes";
import { removedInterface } from "./interfaces";
import { checkImage, checkInstanceTypes, checkOfferings, checkZones, type RegionFacts } from "./region";
import { checkRestore } from "./restore";

export interface Placement {
  zones: string[];
  machines: MachineSpec[];
  findings: Finding[];
}

/** Puts the machines in zones, and runs every check that needs more than the settings. */
export function place(spec: Spec, record: ClusterRecord, region: RegionFacts, imageArchitecture?: string): Placement {
  const types = [...region.instanceTypes.values()];
  const inUse = record.network?.zones ?? [];
  const suitable = region.zones.filter((zone) => types.every((facts) => facts.zones.includes(zone)));
  const zones = chooseZones(spec.network.zones, inUse, suitable);
  const machines = zones.length > 0 ? listMachines(spec, zones) : [];
  const findings = [
    ...checkChanges(spec, record),
    ...checkRestore(spec, record),
    ...removedInterface(spec, record),
    ...checkInstanceTypes(spec, region),
    ...checkImage(spec.image, imageArchitecture, region),
    ...checkZones(spec, zones, inUse, region),
    ...checkOfferings(machines, region),
  ];
  return { zones, machines, findings };
}
