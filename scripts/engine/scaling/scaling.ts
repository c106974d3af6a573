// Sets up what looks after scaling pools, opens their groups, and empties those that are no longer wanted.
import { parseScalingName, poolLabel } from "../../../components/model/scaling-names";
import type { RetireInput, ScalingPool } from "../../../components/model/step-inputs";
import type { Kubernetes } from "../../remote/kubernetes";
import { retry } from "../../remote/retry";
import { listNodes } from "../cluster/node-status";
import type { ClusterConnection } from "../connection";
import type { Ledger } from "../ledger";
import { reconcile } from "../reconcile";
import { actionsOn } from "./actions";
import { forgetOldSetups, installScaling, removeScaling } from "./install";
import { formerMarks, markNodes } from "./marks";
import { ScalingObserver, type ScalingState } from "./observe";
import { planScaling, type ScalingAction } from "./plan";
import { type PoolSettings, readStored, writeStored } from "./stored";

/** Gives true if it must run again once the machines of slots have left. */
export async function convergeScaling(
  cluster: ClusterConnection,
  ledger: Ledger,
  input: RetireInput,
): Promise<boolean> {
  const { api } = cluster;
  const { pools, programs } = input.scaling;
  const stored = await readStored(api.read);
  if (!programs && !stored && !(await hasScalingNodes(api))) return false;
  const changing = new Map(stored?.pools);
  for (const pool of pools)
    changing.set(pool.name, { ...settingsOf(pool), former: formerMarks(changing.get(pool.name)) });
  await writeStored(api, { pools: changing });
  if (programs) await installScaling(api, input, programs);

  const observer = new ScalingObserver(cluster, ledger, input);
  await retry(api.clock, 60, () => markAll(api, observer));
  const { rolls } = await reconcile<ScalingState, ScalingAction>({
    look: () => observer.look(),
    plan: (seen, history) => planScaling(pools, seen, history),
    actions: actionsOn(cluster, ledger, input, observer),
  });
  if (programs) {
    await writeStored(api, { pools: new Map(pools.map((pool) => [pool.name, settingsOf(pool)])) });
    if (rolls.size === 0) await forgetOldSetups(api, input);
  } else {
    await removeScaling(api);
  }
  return rolls.size > 0;
}

function settingsOf({ labels, taints, drainTimeoutSeconds, discardLocalData }: ScalingPool): PoolSettings {
  return { labels, taints, drainTimeoutSeconds, discardLocalData };
}

async function hasScalingNodes(api: Kubernetes): Promise<boolean> {
  return [...(await listNodes(api, { labelSelector: poolLabel })).keys()].some(parseScalingName);
}

/** The controller does the same, but `up` is not done before they are there. */
async function markAll(api: Kubernetes, observer: ScalingObserver): Promise<void> {
  const { pools, instances, nodes } = await observer.look();
  const refused = await markNodes(api, pools, instances, nodes);
  if (refused.length > 0) throw new Error(`The labels and taints of ${refused.join(", ")} cannot be set.`);
}
