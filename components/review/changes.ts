// What `pulumi up` would do to each slot.
import { isDeepStrictEqual } from "node:util";
import type { Taint } from "../model/fields";
import { hasOwnCertificate } from "../model/kubeadm/kubelet";
import { imageName, listPools, type MachineSpec, ownDisks, type Role } from "../model/machines";
import { type Parsed, wasRead } from "../model/parse";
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

export function changesOf(before: Layout | undefined, after: Layout): MachineChange[] {
  const old = new Map(before?.machines.map((machine) => [machine.slot, machine]));
  const wanted = new Set(after.machines.map(({ slot }) => slot));
  const changed = after.machines.map((machine) => {
    const was = old.get(machine.slot);
    if (!before || !was) return entry(machine, "create");
    const reasons = differing(inPlace(was, before), inPlace(machine, after));
    const { restore } = after.spec;
    if (machine.role === "control-plane" && restore && restore.id !== before.spec.restore?.id) reasons.push(restored);
    if (was.name !== machine.name) {
      const [from, to] = [hardware(was, before), hardware(machine, after)];
      const causes = differing(from, to).map((key) => `${key} from ${from[key]} to ${to[key]}`);
      // These lose data, whichever machine has it.
      return entry(machine, "replace", [
        ...causes,
        ...reasons.filter((reason) => reason === restored || reason === events),
      ]);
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
  const { name, slot, role, pool, instanceType, zone } = machine;
  return { name, slot, role, pool, instanceType, zone, change, reasons, restart: false };
}

function differing(from: Record<string, unknown>, to: Record<string, unknown>): string[] {
  return Object.keys(to).filter((key) => !isDeepStrictEqual(from[key], to[key]));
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
const restarting = [byHand, quota, events, address, version, restored, serverArguments, lifetime];

function inPlace(
  { role, pool, labels, taints, kubelet, ecrPulls }: MachineSpec,
  { spec, zones }: Layout,
): Record<string, unknown> {
  const node = {
    labels,
    taints: new Set(taints.map(taintText)),
    "the second interface": spec.network.secondaryInterface,
    [address]: spec.network.advertiseOn,
    [byHand]: spec.converge,
    "the kubelet's settings": [kubelet, ecrPulls],
    "the enforcing of NetworkPolicies": spec.networkPolicy,
  };
  const { openPorts, iamPolicies } = spec.workers[pool] ?? {};
  if (role === "worker") return { ...node, "open ports": openPorts, "IAM policies": iamPolicies };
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
      listPools(spec).some(([, one]) => hasOwnCertificate(one)),
    ],
    "the controller manager's or scheduler's arguments": otherArguments,
    [lifetime]: spec.certificates.lifetime,
    "open ports": spec.controlPlane.openPorts,
    [quota]: spec.controlPlane.etcd.quotaGb,
    [events]: spec.controlPlane.eventsEtcd,
  };
}
