// What the name of one of the stack's Nodes, SLOT-INSTANCE_ID, says.
import type { Role } from "./machines";
import { parseScalingName } from "./scaling-names";

/** Undefined for a name that the stack cannot have given. */
export function parseNodeName(name: string): { role: Role; pool: string; slot: string } | undefined {
  const [, slot, pool] = /^(([a-z][-a-z0-9]*)-\d+)-i-[0-9a-f]+$/.exec(name) ?? [];
  return slot && pool ? { role: pool === "control-plane" ? pool : "worker", pool, slot } : undefined;
}

/** Of a slot's Node or a scaling pool's. */
export function poolOfNode(name: string): string | undefined {
  return (parseNodeName(name) ?? parseScalingName(name))?.pool;
}

export function machineNamed<Machine extends { name: string }>(machines: Machine[], name: string): Machine {
  const machine = machines.find((each) => each.name === name);
  if (!machine) throw new RangeError(`${name} is not a machine of this stack.`);
  return machine;
}

/** The setting that replaces the machine when it is raised. */
export function generationSetting(name: string): string {
  const pool = parseScalingName(name)?.pool;
  return pool ? `workers.${pool}.generation` : `slots.${parseNodeName(name)?.slot ?? "SLOT"}.generation`;
}

/** For a machine whose kubelet is silent. The API cannot tell whether it is off, or only broken or cut off. */
export function deadAdvice(name: string): string {
  return `Start it, or replace it by raising ${generationSetting(name)}. If it is running, raise converge.`;
}
