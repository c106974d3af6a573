// The ConfigMap through which the step tells the controller about the pools, and remembers a roll.
import type { ScalingPool } from "../../../components/model/step-inputs";
import { type Kubernetes, systemPath } from "../../remote/kubernetes";
import type { Reader } from "../../remote/replies";

const collection = `${systemPath}/configmaps`;
export const storedName = "kubeadm-aws-pools";
export const storedPath = `${collection}/${storedName}`;

export type PoolSettings = Pick<ScalingPool, "labels" | "taints" | "drainTimeoutSeconds" | "discardLocalData"> & {
  /** The keys of labels, and the taints as `key:effect`, that the Nodes may still have from earlier settings. */
  former?: Record<"labels" | "taints", string[]>;
};

/** How many machines a pool had in each zone. */
export type Sizes = Record<string, number>;

/** Part of the stored format. Both are by pool, and kept as JSON lists of pairs. */
export interface Stored {
  /** A pool that has left the stack file stays until its machines are gone. */
  pools: Map<string, PoolSettings>;
  /** Its sizes when a roll began, until that has ended. Nothing else tells a surge from the pool's own size. */
  rolls: Map<string, Sizes>;
}

export async function readStored(read: Reader): Promise<Stored | undefined> {
  const found = await read<{ data?: Record<string, string> }>(storedPath);
  const mapAt = <Value>(key: string): Map<string, Value> =>
    new Map(JSON.parse(found?.data?.[key] ?? "[]") as [string, Value][]);
  return found && { pools: mapAt("pools"), rolls: mapAt("rolls") };
}

export function writeStored(api: Kubernetes, parts: Partial<Stored>): Promise<void> {
  const data = Object.entries(parts).map(([key, map]) => [key, JSON.stringify([...map])] as const);
  return api.put(collection, storedName, { data: Object.fromEntries(data) });
}
