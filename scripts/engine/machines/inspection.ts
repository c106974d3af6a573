import type { Inspection as Found } from "../../../components/model/node-scripts";
import type { Shell } from "../../remote/io";
import type { ClusterConnection } from "../connection";
import type { Ledger } from "../ledger";

export type Inspection = Found & { name: string };

export async function inspect(shell: Shell): Promise<Inspection> {
  return { ...(JSON.parse(await shell.run("inspect", {})) as Found), name: shell.name };
}

/** The wanted control planes that answer at once. */
export async function inspectAnswering(cluster: ClusterConnection): Promise<Inspection[]> {
  const machines = await Promise.allSettled(cluster.access.controlPlanes.map((node) => cluster.on(node, 0, inspect)));
  return machines.flatMap((machine) => (machine.status === "fulfilled" ? machine.value : []));
}

/** The first of the ledger's control planes to answer, if any does. */
export async function inspectLeaving(cluster: ClusterConnection, ledger: Ledger): Promise<Inspection[]> {
  const members = ledger.ofRole("control-plane").filter(([, { state }]) => state !== "joining");
  return Promise.any(members.map(async ([name, entry]) => [await cluster.onMember(name, entry, inspect)])).catch(
    () => [],
  );
}
