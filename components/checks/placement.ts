import type { Finding } from "../model/findings";
import { bastionOf, listKinds, listMachines, type MachineSpec } from "../model/machines";
import type { ClusterRecord } from "../model/record";
import type { Spec } from "../model/settings";
import { chooseZones } from "../model/zones";
import { topicRegion } from "./alerts";
import { issuerChange } from "./arguments/issuer";
import { checkChanges } from "./changes";
import { etcdMemory } from "./etcd";
import { checkVpcChange } from "./existing-vpc";
import { keyRegion } from "./host";
import { issuerLoss, issuerRegion } from "./identity";
import { removedInterface } from "./interfaces";
import { checkKeys } from "./keys";
import { tunnelChange, vpnRoute } from "./network";
import { subnetRoom } from "./ranges";
import {
  checkImages,
  checkInstanceTypes,
  checkOfferings,
  checkReserved,
  checkZones,
  smallWorkers,
  type RegionFacts,
} from "./region";
import { checkRemovals } from "./removals";
import { checkRestore } from "./restore";
import { mixedTypes, zonesWithoutRoom } from "./scaling";
import { checkSurge } from "./surge";
import { emptiedZones, zoneMajority } from "./zones";

export interface Placement {
  zones: string[];
  machines: MachineSpec[];
  findings: Finding[];
}

/** Puts the machines in zones, and runs every check that needs more than the settings. */
export function place(
  spec: Spec,
  record: ClusterRecord,
  region: RegionFacts,
  imageArchitectures = new Map<string, string>(),
): Placement {
  const everywhere = listKinds(spec).filter(({ zones }) => !zones);
  const types = everywhere.flatMap(({ instanceType }) => region.instanceTypes.get(instanceType) ?? []);
  const inUse = record.network?.zones ?? [];
  const suitable = region.zones.filter((zone) => types.every((facts) => facts.zones.includes(zone)));
  const zones = chooseZones(spec.network.zones, inUse, suitable);
  const machines = zones.length > 0 ? listMachines(spec, zones) : [];
  const before = record.applied && inUse.length > 0 ? listMachines(record.applied, inUse) : [];
  const bastion = bastionOf(spec, zones);
  const findings = [
    ...checkChanges(spec, record),
    ...checkRemovals(spec, record),
    ...subnetRoom(spec, machines),
    ...checkSurge(spec, before, machines),
    ...zoneMajority(spec, machines, zones),
    ...emptiedZones(spec, before, machines),
    ...issuerChange(spec, record.applied),
    ...tunnelChange(spec, record),
    ...topicRegion(spec, region.name),
    ...keyRegion(spec, region.name),
    ...issuerRegion(spec, region.name),
    ...issuerLoss(spec, record.applied),
    ...checkKeys(spec, record),
    ...checkVpcChange(spec, record),
    ...vpnRoute(spec, record),
    ...checkRestore(spec, record),
    ...removedInterface(spec, record),
    ...checkInstanceTypes(spec, region),
    ...mixedTypes(machines, region),
    ...zonesWithoutRoom(machines, zones),
    ...smallWorkers(spec, region),
    ...checkImages(spec, imageArchitectures, region),
    ...checkZones(spec, zones, inUse, region),
    ...checkOfferings([...machines, ...(bastion ? [{ ...bastion, path: "bastion" }] : [])], region),
    ...checkReserved(machines, region),
    ...etcdMemory(spec, region),
  ];
  return { zones, machines, findings };
}
