import { distinct, error, type Finding, warning } from "../model/findings";
import { type Kind, listInstanceTypes, listKinds, type MachineSpec } from "../model/machines";
import type { Spec } from "../model/settings";

export interface InstanceTypeFacts {
  architecture: "amd64" | "arm64";
  cpus: number;
  memoryMib: number;
  /** NVIDIA's. */
  gpus?: number;
  zones: string[];
}

/** What the AWS region offers. An instance type that it lacks has no entry. */
export interface RegionFacts {
  name: string;
  zones: string[];
  instanceTypes: Map<string, InstanceTypeFacts>;
}

export function checkInstanceTypes(spec: Spec, region: RegionFacts): Finding[] {
  const missing = [...listInstanceTypes(spec)]
    .filter(([, type]) => !region.instanceTypes.has(type))
    .map(([path, type]) => error("unknown-instance-type", path, `${region.name} has no ${type}. Choose another.`));
  const { instanceType } = spec.controlPlane;
  const size = region.instanceTypes.get(instanceType);
  if (!size || (size.cpus >= 2 && size.memoryMib >= 2048)) return missing;
  const message = `kubeadm needs 2 CPUs and 2 GiB; ${instanceType} has ${size.cpus} and ${size.memoryMib / 1024}.`;
  return [...missing, error("control-plane-too-small", "controlPlane.instanceType", `${message} Try t3.medium.`)];
}

export function smallWorkers(spec: Spec, region: RegionFacts): Finding[] {
  return listKinds(spec).flatMap(({ path, instanceType }) => {
    const memoryMib = region.instanceTypes.get(instanceType)?.memoryMib ?? Infinity;
    if (!path.startsWith("workers.") || memoryMib > 1024) return [];
    const why = `The ${memoryMib} MiB of a ${instanceType} leave next to nothing beside the system, the kubelet and containerd.`;
    return warning("worker-too-small", `${path}.instanceType`, `${why} Use a type with 2 GiB or more.`);
  });
}

/** Zones in `inUse` are not questioned: AWS may hide a zone that is down, and that is when slots must move. */
export function checkZones(spec: Spec, zones: string[], inUse: string[], region: RegionFacts): Finding[] {
  const wanted = spec.network.zones;
  if (typeof wanted === "number" && zones.length < wanted) {
    const message = `${region.name} has ${zones.length} zones that offer these instance types, not ${wanted}.`;
    return [error("too-few-zones", "network.zones", `${message} Lower the count, or choose other types.`)];
  }
  const unknown = zones
    .filter((zone) => !region.zones.includes(zone) && !inUse.includes(zone))
    .map((zone) => error("unknown-zone", "network.zones", `Replace ${zone} with one of ${region.zones.join(", ")}.`));
  const outside = [...chosenZones(spec)]
    .filter(([, zone]) => !zones.includes(zone))
    .map(([path]) => error("slot-zone", path, `Use one of ${zones.join(", ")}, or add the zone to network.zones.`));
  return [...unknown, ...outside];
}

/** Each zone that a setting picks from the cluster's, by the setting's path. */
export function chosenZones({ slots, workers, bastion }: Spec): Map<string, string> {
  const chosen: (readonly [string, string | undefined])[] = [
    ...Object.entries(slots).map(([slot, { zone }]) => [`slots.${slot}.zone`, zone] as const),
    ...Object.entries(workers).flatMap(([pool, { zones = [] }]) =>
      zones.map((zone, index) => [`workers.${pool}.zones[${index}]`, zone] as const),
    ),
    ["bastion.zone", bastion.zone],
  ];
  return new Map(chosen.flatMap(([path, zone]) => (zone ? [[path, zone]] : [])));
}

export function checkOfferings(
  machines: Pick<MachineSpec, "path" | "instanceType" | "zone" | "scaling">[],
  region: RegionFacts,
): Finding[] {
  const findings = machines
    .filter(({ zone }) => region.zones.includes(zone))
    .filter(({ instanceType, zone }) => region.instanceTypes.get(instanceType)?.zones.includes(zone) === false)
    .map(({ path, instanceType, zone, scaling }) =>
      error(
        "type-not-in-zone",
        `${path}.instanceType`,
        `${zone} does not offer ${instanceType}. Choose another type, or ${scaling ? `set ${path}.zones` : "move the slots with slots.NAME.zone"}.`,
      ),
    );
  return distinct(findings);
}

/** `architectures` has those of the user's own images that AWS still lists, by id. */
export function checkImages(spec: Spec, architectures: Map<string, string>, region: RegionFacts): Finding[] {
  const kinds = listKinds(spec);
  const own = new Map(kinds.flatMap(({ imagePath, image: { id } }) => (id ? [[imagePath, id]] : [])));
  return [...own].flatMap(([path, id]) =>
    checkImage(
      `${path}.id`,
      architectures.get(id),
      kinds.filter(({ imagePath }) => imagePath === path),
      region,
    ),
  );
}

function checkImage(path: string, architecture: string | undefined, users: Kind[], region: RegionFacts): Finding[] {
  const types = [...region.instanceTypes].filter(([type]) => users.some(({ instanceType }) => instanceType === type));
  if (architecture === undefined) {
    if (new Set(types.map(([, facts]) => facts.architecture)).size <= 1) return [];
    const fix = "Use instance types of one architecture, or image.os.";
    return [error("image-architecture", path, `No image runs on both amd64 and arm64. ${fix}`)];
  }
  const misfits = types.filter(([, facts]) => facts.architecture !== architecture);
  if (misfits.length === 0) return [];
  const message = `The image is for ${architecture}, which ${misfits.map(([type]) => type).join(" and ")} cannot run.`;
  return [error("image-architecture", path, `${message} Change the image or the instance type.`)];
}

/** A kubelet that has nothing left to give does not start. */
export function checkReserved(machines: MachineSpec[], region: RegionFacts): Finding[] {
  return machines.flatMap(({ index, path, instanceType, kubelet }) => {
    const size = region.instanceTypes.get(instanceType);
    if (index > 0 || !size || !kubelet) return [];
    const { cpuMillis = 0, memoryMib = 0 } = kubelet.reserved;
    if (cpuMillis * 2 <= size.cpus * 1000 && memoryMib * 2 <= size.memoryMib) return [];
    const has = `${instanceType}, which has ${size.cpus} CPUs and ${size.memoryMib} MiB`;
    return error("reserved-too-much", `${path}.kubelet.reserved`, `That is over half of a ${has}. Reserve less.`);
  });
}
