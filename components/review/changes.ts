// What `pulumi up` would do to each slot.
import { isDeepStrictEqual } from "node:util";
import type { Taint } from "../model/fields";
import { firstBootSettings } from "../model/host";
import { hasOwnCertificate } from "../model/kubeadm/kubelet";
import { imageName, listPools, type MachineSpec, ownDisks, type Role } from "../model/machines";
import { type Parsed, wasRead } from "../model/parse";
import { hasScaling, scalingPools } from "../model/scaling";
import type { Spec } from "../model/settings";

export interface Layout {
  spec: Spec;
  zones: string[];
  machines: MachineSpec[];
}

export interface MachineChange {
  name: string;
  slot: string;
  role: Role;
  pool: string;
  instanceType: string;
  zone: string;
  change: "create" | "keep" | "update" | "replace" | "remove";
  /** What differs, for an update or a replacement. */
  reasons: string[];
  /** Whether an update restarts its API server. */
  restart: boolean;
  /** The NoExecute taints that an update adds. */
  evicting?: string[];
  /** If it stands for a whole scaling pool. */
  scaling?: { min: number; max: number };
}

const deciding = [
  "kubernetesVersion",
  "controlPlane",
  "workers",
  "image",
  "slots",
  "network.zones",
  "network.topology",
  "network.existing",
];

/** Whether every setting that decides the machines was read. A misspelt key may be any of them. */
export function decidesMachines(parsed: Parsed): boolean {
  const misspelt = parsed.findings.some(({ code }) => code === "unknown-setting");
  return parsed.spec !== undefined && !misspelt && deciding.every((path) => wasRead(parsed, path));
}

/** Each slot's machine, and one for each scaling pool. */
function unitsOf({ machines, zones }: Layout): MachineSpec[] {
  const pools = scalingPools(machines).map((one) => ({
    ...one,
    slot: `the pool ${one.pool}`,
    zone: [...new Set(one.zones ?? zones)].join(", "),
  }));
  return [...machines.filter(({ scaling }) => !scaling), ...pools];
}

export function changesOf(before: Layout | undefined, after: Layout): MachineChange[] {
  const old = new Map(before && unitsOf(before).map((machine) => [machine.slot, machine]));
  const units = unitsOf(after);
  const wanted = new Set(units.map(({ slot }) => slot));
  const changed = units.map((machine) => {
    const was = old.get(machine.slot);
    if (!before || !was) return entry(machine, "create");
    const reasons = differing(inPlace(was, before), inPlace(machine, after));
    const { restore } = after.spec;
    if (machine.role === "control-plane" && restore && restore.id !== before.spec.restore?.id) reasons.push(restored);
    if (was.name !== machine.name) {
      const [from, to] = [hardware(was, before), hardware(machine, after)];
      const causes = differing(from, to).map((key) => `${key} from ${from[key]} to ${to[key]}`);
      // A scaling pool rolls for the first two. The others lose data, whichever machine has it.
      const named = machine.scaling ? [kubeletSettings, enforcing, keys, ownGroups] : [restored, events];
      const boot = differing(firstBootSettings(before.spec, was), firstBootSettings(after.spec, machine));
      return entry(machine, "replace", [...causes, ...boot, ...reasons.filter((reason) => named.includes(reason))]);
    }
    const restart = machine.role === "control-plane" && reasons.some((reason) => restarting.includes(reason));
    const had = was.taints.map(taintText);
    const evicting = machine.taints.map(taintText).filter((one) => one.endsWith(":NoExecute") && !had.includes(one));
    const update = entry(machine, reasons.length > 0 ? "update" : "keep", reasons);
    return { ...update, restart, ...(evicting.length > 0 && { evicting }) };
  });
  const removed = [...old.values()].filter(({ slot }) => !wanted.has(slot));
  return [...changed, ...removed.map((machine) => entry(machine, "remove"))];
}

const taintText = ({ key, value, effect }: Taint): string => `${key}${value ? `=${value}` : ""}:${effect}`;

function entry(machine: MachineSpec, change: MachineChange["change"], reasons: string[] = []): MachineChange {
  const { name, slot, role, pool, instanceType, zone, scaling } = machine;
  const limits = scaling && { scaling: { min: scaling.min, max: scaling.max } };
  return { name, slot, role, pool, instanceType, zone, change, reasons, restart: false, ...limits };
}

function differing(from: Record<string, unknown>, to: Record<string, unknown>): string[] {
  return Object.keys({ ...to, ...from }).filter((key) => !isDeepStrictEqual(from[key], to[key]));
}

/** Only words a replacement. The machine's name decides it, as it does for Pulumi. */
function hardware(machine: MachineSpec, { spec }: Layout): Record<string, string | number> {
  return {
    type: machine.instanceType,
    image: imageName(machine.image ?? spec.image),
    topology: spec.network.topology,
    market: machine.spot ? "spot" : "on-demand",
    zone: machine.zone,
    disk: `${machine.diskGb} GB`,
    "other disks":
      ownDisks(machine)
        .map(({ holds, gb, iops, throughput }) => `${gb} GB (${iops} IOPS, ${throughput} MiB/s) for ${holds}`)
        .join(" and ") || "none",
    generation: machine.generation,
    "slot generation": spec.slots[machine.slot]?.generation ?? 0,
    Kubernetes: machine.role === "worker" ? (machine.kubernetesVersion ?? spec.kubernetesVersion) : "",
  };
}

export const events = "where Events are stored";
export const address = "the advertised address";
const version = "the Kubernetes version";
export const restored = "the restored snapshot";
const serverArguments = "the API server's arguments";
const lifetime = "the certificates' lifetime";
const quota = "etcd's quota";
const byHand = "what was changed by hand";
const kubeletSettings = "the kubelet's settings";
const enforcing = "the enforcing of NetworkPolicies";
const keys = "the keys";
const ownGroups = "security groups";
const restarting = [keys, byHand, quota, events, address, version, restored, serverArguments, lifetime];

function inPlace(
  { role, pool, zone, labels, taints, kubelet, ecrPulls, scaling, otherInstanceTypes, securityGroupIds }: MachineSpec,
  { spec, zones }: Layout,
): Record<string, unknown> {
  const node = {
    labels,
    taints: new Set(taints.map(taintText)),
    "the second interface": spec.network.secondaryInterface,
    [address]: spec.network.advertiseOn,
    [byHand]: scaling ? undefined : spec.converge,
    [kubeletSettings]: [kubelet, ecrPulls],
    [enforcing]: spec.networkPolicy,
    [keys]: spec.keys,
    [ownGroups]: new Set(securityGroupIds),
    registries: spec.registries,
  };
  const { openPorts, iamPolicies } = spec.workers[pool] ?? {};
  const groups = scaling && { "its limits": scaling, "its zones": zone, "its other types": otherInstanceTypes };
  if (role === "worker") return { ...node, ...groups, "open ports": openPorts, "IAM policies": iamPolicies };
  const { apiServer, ...otherArguments } = spec.controlPlane.extraArgs;
  return {
    ...node,
    // Each zone's Elastic IP is in it too.
    "the API certificate": new Set([...spec.api.extraSans, spec.api.dnsName, zones.length, spec.network.access]),
    [version]: spec.kubernetesVersion,
    [serverArguments]: [
      apiServer,
      spec.controlPlane.audit,
      spec.api.shutdownDelaySeconds,
      hasScaling(spec),
      spec.api.oidc && { ...spec.api.oidc, adminGroups: undefined },
      [spec.podIdentity.enabled, spec.podIdentity.existingIssuer?.url],
      listPools(spec).some(([, one]) => hasOwnCertificate(one)),
    ],
    "the controller manager's or scheduler's arguments": otherArguments,
    [lifetime]: spec.certificates.lifetime,
    "open ports": spec.controlPlane.openPorts,
    "IAM policies": spec.controlPlane.iamPolicies,
    [quota]: spec.controlPlane.etcd.quotaGb,
    [events]: spec.controlPlane.eventsEtcd,
  };
}
