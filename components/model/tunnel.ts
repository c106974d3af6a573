// How flannel carries pods' packets between nodes.
import { valueAt } from "./chart-values";
import type { Spec } from "./settings";

const defaultPorts: Record<string, number> = { vxlan: 8472, wireguard: 51820, udp: 8285 };

/** By their names in flannel's values. An `mtu` of 0 is that of the machine's interface. */
export interface Tunnel {
  backend: string;
  backendPort: number;
  vni: number;
  mtu: number;
}

/** A value that is a secret or an output counts as not set, and a check refuses it. */
export function tunnelOf({ flannel }: Spec): Tunnel {
  const text = (key: keyof Tunnel): string | undefined => {
    const value = valueAt(flannel.values, ["flannel", key]);
    return typeof value === "string" || typeof value === "number" ? String(value) : undefined;
  };
  const backend = text("backend") ?? "vxlan";
  return {
    backend,
    backendPort: Number(text("backendPort")) || (defaultPorts[backend] ?? 8472),
    vni: Number(text("vni")) || 1,
    mtu: Number(text("mtu")) || 0,
  };
}
