import { error, type Finding } from "../spec/findings";
import type { MachineSpec } from "../spec/machines";
import type { Spec } from "../spec/settings";

export interface InstanceTypeFacts {
  architecture: "amd64" | "arm64";
  cpus: number;
  memoryMib: number;
  zones: string[];
}

/** What the AWS region offers. An instance type that it lacks has no entry. */
export interface RegionFacts {
  name: string;
  zones: string[];
  instanceTypes: Map<string, InstanceTypeFacts>;
}

export function checkInstanceTypes(spec: Spec, region: RegionFacts): Finding[] {
  const pools = Object.entries(spec.workers).filter(([, pool]) => pool.count > 0);
  const missing = [
    { path: "controlPlane", ...spec.controlPlane },
    ...pools.map(([name, pool]) => ({ path: `workers.${name}`, ...pool })),
  ]
    .filter(({ instanceType }) => !region.instanceTypes.has(instanceType))
    .map(({ path, instanceType }) =>
      error("unknown-instance-type", `${path}.instanceType`, `${region.name} has no ${instanceType}. Choose another.`),
    );
  const { instanceType } = spec.controlPlane;
  const size = region.instanceTypes.get(instanceType);
  if (!size || (size.cpus >= 2 && size.memoryMib >= 2048)) return missing;
  const message = `kubeadm needs 2 CPUs and 2 GiB; ${instanceType} has ${size.cpus} and ${size.memoryMib / 1024}.`;
  return [...missing, error("control-plane-too-small", "controlPlane.instanceType", `${message} Try t3.medium.`)];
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
  const outside = Object.entries(spec.slots)
    .filter(([, { zone }]) => zone !== undefined && !zones.includes(zone))
    .map(([slot]) =>
      error("slot-zone", `slots.${slot}.zone`, `Use one of ${zones.join(", ")}, or add the zone to network.zones.`),
    );
  return [...unknown, ...outside];
}

export function checkOfferings(machines: MachineSpec[], region: RegionFacts): Finding[] {
  const findings = machines
    .filter(({ zone }) => region.zones.includes(zone))
    .filter(({ instanceType, zone }) => region.instanceTypes.get(instanceType)?.zones.includes(zone) === false)
    .map(({ path, instanceType, zone }) =>
      error(
        "type-not-in-zone",
        `${path}.instanceType`,
        `${zone} does not offer ${instanceType}. Choose another type, or move the slots with slots.NAME.zone.`,
      ),
    );
  return [...new Map(findings.map((finding) => [finding.path + finding.message, finding])).values()];
}

/** `architecture` is that of image.id, if AWS still lists it. */
export function checkImage(image: Spec["image"], architecture: string | undefined, region: RegionFacts): Finding[] {
  const needed = new Set([...region.instanceTypes.values()].map((facts) => facts.architecture));
  if (image.id && architecture === undefined && needed.size > 1) {
    const fix = "Use instance types of one architecture, or image.os.";
    return [error("image-architecture", "image.id", `No image runs on both amd64 and arm64. ${fix}`)];
  }
  const misfits = [...region.instanceTypes].filter(([, facts]) => facts.architecture !== architecture);
  if (architecture === undefined || misfits.length === 0) return [];
  const message = `The image is for ${architecture}, which ${misfits.map(([type]) => type).join(" and ")} cannot run.`;
  return [error("image-architecture", "image.id", `${message} Change the image or the instance type.`)];
}
