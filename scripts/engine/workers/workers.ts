// Joins the new workers, keeps labels, taints and addresses right, and waits until they are Ready. Of the other workers,
// it connects only to the silent ones and to those whose addresses, limits or kubelet's settings change, unless
// `converge` has changed or a snapshot was restored.
import pLimit from "p-limit";
import type { NodesInput, WantedNode } from "../../../components/model/step-inputs";
import { all } from "../../remote/errors";
import type { Io } from "../../remote/io";
import { Addresses } from "../addresses/addresses";
import { renewKubelet, silentNodes } from "../certificates/renewal";
import { awaitInternal } from "../cluster/balancers";
import { pointFlannel } from "../cluster/flannel";
import { alignNode, awaitRegistration, type KubeNode, listNodes, nodePath, readiness } from "../cluster/nodes";
import { clearTokens } from "../cluster/tokens";
import { ClusterConnection, sshSeconds } from "../connection";
import type { Ledger } from "../ledger";
import { newEntry } from "../ledger-entry";
import { restoreNode } from "../machines/deleted-node";
import { JoinAttempts, kubeadmJoin, recordJoin } from "../machines/join";
import { alignKubelet } from "../machines/kubelet";
import { alignLimits } from "../machines/limits";
import { mend, needsMending } from "../machines/mend";
import { recordMissedChanges } from "../machines/missed-changes";
import { awaitNewNodes } from "../machines/readiness";
import { withLedger } from "../recovery";
import { checkRestoredWorker } from "../restore/restored-data";
import { transitions } from "../transitions";

const atOnce = 25;

export async function convergeWorkers(io: Io, input: NodesInput): Promise<void> {
  const cluster = await ClusterConnection.open(io, input, sshSeconds.running, input.clusterUid);
  await withLedger(cluster, input.workers, (ledger) => converge(input, cluster, ledger));
}

async function converge(input: NodesInput, cluster: ClusterConnection, ledger: Ledger): Promise<void> {
  const limit = pLimit(atOnce);
  await all(input.workers.map((node) => limit(() => cluster.unlessDead(checkRestoredWorker(cluster, ledger, node)))));
  const nodes = await listNodes(cluster.api);
  const absent = ({ name }: WantedNode): boolean => !nodes.has(name) || ledger.entries.get(name)?.state === "joining";

  // First, so that a revert gives the old workers back even if a new one cannot join.
  const present = input.workers.filter((node) => !absent(node));
  const joiners = input.workers.filter(absent);
  await all(present.map((node) => limit(() => alignNode(cluster.api, ledger, node, nodes.get(node.name)))));
  if (joiners.length > 0) await awaitInternal(cluster);
  const silent = await silentNodes(cluster.api);
  const [quiet, working] = [
    present.filter(({ name }) => silent.has(name)),
    present.filter(({ name }) => !silent.has(name)),
  ];
  for (const node of present.filter(({ name }) => ledger.get(name).registering))
    await cluster.unlessDead(restoreNode(cluster, ledger, node));
  // Before any join, which would take minutes to fail on a bad argument.
  for (const node of working) await alignKubelet(cluster, ledger, node);
  const unreached: string[] = [];
  await all<unknown>([
    ...joiners.map((node) => limit(async () => (await join(cluster, ledger, node)) || unreached.push(node.name))),
    ...quiet.map((node) => limit(() => renewKubelet(cluster, node))),
  ]);
  // Its settings may be what silences it.
  for (const node of quiet) await cluster.unlessDead(alignKubelet(cluster, ledger, node));
  await clearTokens(cluster.api, "worker");
  // One at a time, so that a failure costs one node.
  for (const node of present.filter((each) => needsMending(ledger, each)))
    await cluster.unlessDead(mend(cluster, ledger, node));
  for (const node of present) await alignLimits(cluster, ledger, node);

  const addresses = new Addresses(cluster, ledger);
  // A dead worker is needed only if it is to move.
  const addInterface = (node: WantedNode): Promise<unknown> =>
    silent.has(node.name) || unreached.includes(node.name)
      ? cluster.unlessDead(addresses.addInterface(node))
      : addresses.addInterface(node);
  await all(input.workers.map((node) => limit(() => addInterface(node))));
  for (const node of input.workers) await addresses.move(node);
  await all(input.workers.map((node) => limit(() => cluster.unlessDead(addresses.removeInterface(node)))));

  await recordMissedChanges(cluster.api, ledger, input.workers, unreached);
  await awaitNewNodes(cluster, ledger, input.workers);
}

/** False if it is dead. */
async function join(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<boolean> {
  const state = ledger.entries.get(node.name)?.state;
  const prepared = cluster.prepare(node, state ? sshSeconds.running : sshSeconds.booting).then(() => true);
  // A worker that served, died and had its Node deleted blocks nothing.
  if (!(await (state === "ready" ? cluster.unlessDead(prepared) : prepared))) return false;

  // An interrupted join may have gone through, and the Node may have pods by now.
  let joined = readiness(await cluster.api.get<KubeNode>(nodePath(node.name))).status === "True";
  const attempts = new JoinAttempts(cluster.clock);
  while (!joined) {
    await recordJoin(cluster, ledger, node);
    try {
      await kubeadmJoin(cluster, node);
      joined = true;
    } catch (error) {
      await attempts.failed(node.name, error);
    }
  }
  if (!ledger.entries.has(node.name)) await ledger.add(node.name, newEntry(node, "joining"));
  await awaitRegistration(cluster.api, node.name);
  await alignNode(cluster.api, ledger, node);
  const onSecond = ledger.entries.get(node.name)?.address === node.secondary?.address;
  if (onSecond && node.advertiseIp !== node.privateIp) await pointFlannel(cluster.api, node);
  await ledger.record(node.name, transitions.joined());
  return true;
}
