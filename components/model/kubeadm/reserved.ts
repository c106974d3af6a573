// What a node keeps from its pods, for the system, the kubelet and containerd.
import type { Slot } from "../machines";
import { valuesOf } from "./arguments";

export interface Size {
  cpus: number;
  memoryMib: number;
}

export interface Reserved {
  cpuMillis: number;
  memoryMib: number;
}

type Tier = [upTo: number, share: number];

// GKE's tiers, which EKS uses for CPU too.
const cpuTiers: Tier[] = [
  [1000, 0.06],
  [2000, 0.01],
  [4000, 0.005],
  [Infinity, 0.0025],
];
const memoryTiers: Tier[] = [
  [4096, 0.25],
  [8192, 0.2],
  [16_384, 0.1],
  [131_072, 0.06],
  [Infinity, 0.02],
];

function shareOf(amount: number, tiers: Tier[]): number {
  const parts = tiers.map(([upTo, share], index) => {
    const from = tiers[index - 1]?.[0] ?? 0;
    return Math.max(0, Math.min(amount, upTo) - from) * share;
  });
  return Math.round(parts.reduce((sum, part) => sum + part));
}

export const kubeletArgument = ({ kubelet }: Pick<Slot, "kubelet">, name: string): string[] =>
  valuesOf(kubelet?.extraArgs ?? {}, name);

export function maxPodsOf(slot: Pick<Slot, "kubelet">): number {
  return Number(kubeletArgument(slot, "max-pods").at(-1)) || 110;
}

export function reservedFor(slot: Pick<Slot, "kubelet">, { cpus, memoryMib }: Size): Reserved {
  // EKS's rule, which is the smaller on a large machine: the kubelet and containerd grow with the pods.
  const byPods = 255 + 11 * maxPodsOf(slot);
  return {
    cpuMillis: slot.kubelet?.reserved.cpuMillis ?? shareOf(cpus * 1000, cpuTiers),
    memoryMib: slot.kubelet?.reserved.memoryMib ?? Math.min(shareOf(memoryMib, memoryTiers), byPods),
  };
}

/** In MiB. An `--eviction-hard` that does not name memory leaves no margin. */
export function evictionMargin(given: string[], memoryMib: number): number {
  if (given.length === 0) return 100;
  const [, amount = 0, unit = "Mi"] = /memory\.available<([\d.]+)(Mi|Gi|M|G|%)/.exec(given.join()) ?? [];
  const mib: Record<string, number> = { Mi: 1, Gi: 1024, M: 1e6 / 2 ** 20, G: 1e9 / 2 ** 20, "%": memoryMib / 100 };
  return Number(amount) * (mib[unit] ?? 0);
}
