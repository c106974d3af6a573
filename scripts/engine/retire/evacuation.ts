// Empties the Nodes that are leaving, unless that would lose the only copy of something.
import pLimit from "p-limit";
import type { NodesInput } from "../../../components/model/step-inputs";
import { all, Refusal } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { replaceDeadDns } from "../cluster/dns";
import { awaitDetached, drain } from "../cluster/drain";
import { isDead, type KubeNode } from "../cluster/node-status";
import { podsOn } from "../cluster/pods";
import type { ClusterConnection } from "../connection";
import type { Entry } from "../ledger-entry";
import { localData, nodeNamed, type Volume } from "./local-data";

const atOnce = 10;

type Leaver = Pick<Entry, "role" | "pool" | "drainTimeoutSeconds" | "discardLocalData"> & { address?: string };
export type Leaving = [name: string, machine: Leaver][];

const settingsOf = ({ role, pool }: Leaver): string => (role === "worker" ? `workers.${pool}` : "controlPlane");

/** Any setting of a pool that has left the stack file would otherwise bring its machines back. */
const putBack = (pools: NodesInput["pools"], { pool }: Leaver): string =>
  Object.hasOwn(pools, pool) ? "" : "put the pool back with count: 0 and ";

export async function evacuate(
  cluster: ClusterConnection,
  machines: Leaving,
  pools: NodesInput["pools"],
  nodes: Map<string, KubeNode>,
  cordon: (node: KubeNode) => Promise<void>,
): Promise<void> {
  const { api } = cluster;
  // A pool that has left the stack file keeps the settings that it last had.
  const leaving: Leaving = machines.map(([name, machine]) => [name, { ...machine, ...pools[machine.pool] }]);
  const limit = pLimit(atOnce);
  await refuseDataLoss(cluster, nodes, leaving, pools);
  // All of them first, so that no pod moves twice.
  await all(leaving.flatMap(([name]) => nodes.get(name) ?? []).map((node) => limit(() => cordon(node))));
  // Again, since pods could land on them until now.
  await refuseDataLoss(cluster, nodes, leaving, pools);
  await replaceDeadDns(api, nodes);

  const empty = async ([name, entry]: Leaving[number]): Promise<void> => {
    const longer =
      entry.role === "worker" ? ` ${putBack(pools, entry)}raise ${settingsOf(entry)}.drainTimeoutSeconds,` : "";
    const advice = `Make room for its pods, relax their budget,${longer} or revert the edit.`;
    if (await drain(api, name, { seconds: entry.drainTimeoutSeconds, advice })) await awaitDetached(api, name);
  };
  await all(leaving.filter(([, { role }]) => role === "worker").map((each) => limit(() => empty(each))));
  // One at a time, because what runs only on control planes often has all its replicas on the leaving ones.
  for (const each of leaving.filter(([, { role }]) => role === "control-plane")) await empty(each);
}

/** A scaling pool's machine is known to run, and has no address on record. */
async function kubeletListens(io: Io, { address }: Leaver): Promise<boolean> {
  if (address === undefined) return true;
  return io.dial(address, 10250).then(
    (connection) => Boolean(connection.destroy()),
    () => false,
  );
}

async function refuseDataLoss(
  { api, jumpHost }: ClusterConnection,
  nodes: Map<string, KubeNode>,
  leaving: Leaving,
  pools: NodesInput["pools"],
): Promise<void> {
  const staying = [...nodes].filter(([name]) => !leaving.some(([other]) => other === name)).map(([, node]) => node);
  const volumes = await api.list<Volume>("/api/v1/persistentvolumes");
  const refusals: string[] = [];
  for (const [name, entry] of leaving) {
    const node = nodes.get(name);
    if ((node && isDead(node)) || entry.discardLocalData) continue;
    const lost = localData(node ?? nodeNamed(name), await podsOn(api, name), volumes, staying);
    if (lost.length === 0 || !(node ?? (await kubeletListens(jumpHost, entry)))) continue;
    const fix = `Move or delete that, or revert the edit. To give it up, ${putBack(pools, entry)}set ${settingsOf(entry)}.discardLocalData: true.`;
    refusals.push([`${name} holds the only copy of something. ${fix}`, ...lost].join("\n  "));
  }
  if (refusals.length > 0) throw new Refusal(["No machine is drained or deleted.", ...refusals].join("\n"));
}
