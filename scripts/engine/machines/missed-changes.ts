import type { WantedNode } from "../../../components/model/step-inputs";
import type { Kubernetes } from "../../remote/kubernetes";
import { say } from "../../remote/log";
import { interfaceDiffers } from "../addresses/addresses";
import { listNodes, outageOf } from "../cluster/nodes";
import type { Ledger } from "../ledger";
import { digestOf, kubeletDigest } from "../ledger-entry";
import { transitions } from "../transitions";
import { needsMending } from "./mend";

/**
 * At the end of a step, which has gone on without the dead machines. The preview then notices when one is back.
 * `unreached` are those that the step tried in vain.
 */
export async function recordMissedChanges(
  api: Kubernetes,
  ledger: Ledger,
  nodes: WantedNode[],
  unreached: string[],
): Promise<void> {
  const missed = (node: WantedNode): boolean => {
    const entry = ledger.get(node.name);
    const differs = entry.kubelet !== kubeletDigest(node) || entry.limits !== digestOf(node.limits);
    return differs || entry.restored === true || interfaceDiffers(entry, node) || needsMending(ledger, node);
  };
  const listed = nodes.filter(({ name }) => ledger.entries.has(name));
  const behind = listed.filter(missed).map(({ name }) => name);
  const current = listed.map(({ name }) => name).filter((name) => !behind.includes(name));
  for (const name of behind) say(`${name} has missed a change. The first \`up\` after it is back makes it.`);
  await ledger.record(behind, transitions.changeMissed(true));
  await ledger.record(current, transitions.changeMissed(false));
  const seen = await listNodes(api);
  // A Node that was deleted while the step ran is left for the next one.
  const outage = (name: string): string | undefined =>
    seen.has(name) || unreached.includes(name) ? outageOf(seen.get(name)) : undefined;
  for (const { name } of listed) await ledger.record(name, transitions.outageSeen(outage(name)));
}
