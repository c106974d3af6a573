// The step that joins new workers and keeps the others right. Of those others, it connects only to the silent ones and
// to those that differ from the stack.
import type { NodesInput, WantedNode } from "../../../components/model/step-inputs";
import type { Io } from "../../remote/io";
import { Addresses } from "../addresses/addresses";
import { renewKubelet, silentNodes } from "../certificates/renewal";
import { awaitInternal } from "../cluster/balancers";
import { pointFlannel } from "../cluster/flannel";
import { type KubeNode, nodePath, readiness } from "../cluster/node-status";
import { alignNode, awaitRegistration } from "../cluster/nodes";
import { clearTokens } from "../cluster/tokens";
import { ClusterConnection, sshSeconds } from "../connection";
import { rekeyKubelet } from "../keys/machines";
import { keyStateOf } from "../keys/plan";
import type { Ledger } from "../ledger";
import { newEntry } from "../ledger-entry";
import { restoreNode } from "../machines/deleted-node";
import { JoinAttempts, kubeadmJoin, prepareToJoin, recordJoin } from "../machines/join";
import { recordMissedChanges } from "../machines/missed-changes";
import { awaitNewNodes } from "../machines/readiness";
import { mend, setKubelet, setLimits } from "../machines/settings";
import { observeForStep } from "../observe";
import { type Act, eachOf, reconcile } from "../reconcile";
import { withLedger } from "../recovery";
import { checkRestoredWorker } from "../restore/restored-data";
import { transitions } from "../transitions";
import { planWorkers, type WorkerAction, type WorkersState } from "./plan";

export async function convergeWorkers(io: Io, input: NodesInput): Promise<void> {
  const { workers } = input;
  const keys = input.keyring && keyStateOf(input.keyring);
  const cluster = await ClusterConnection.open(io, input, sshSeconds.running, input.clusterUid);
  await withLedger(cluster, workers, async (ledger) => {
    const seen = await reconcile<WorkersState, WorkerAction>({
      look: async () => ({ ...(await observeForStep(cluster, ledger)), silent: await silentNodes(cluster.api) }),
      plan: (state, history) => planWorkers(workers, state, history, keys),
      actions: actionsOn(cluster, ledger, workers),
    });
    await clearTokens(cluster.api, "worker");
    await recordMissedChanges(ledger, workers, seen, keys);
  });
}

type Work = (node: WantedNode, seen: WorkersState) => Promise<unknown>;

function actionsOn(
  cluster: ClusterConnection,
  ledger: Ledger,
  workers: WantedNode[],
): Record<WorkerAction, Act<WorkersState>> {
  const addresses = new Addresses(cluster, ledger);
  const each = (work: Work): Act<WorkersState> => eachOf(workers, work);
  const eachAlive = (work: Work): Act<WorkersState> =>
    each((node, seen) => cluster.unlessDead(node.name, work(node, seen)));
  // A worker that reports and cannot be reached is no dead one, so that is an error.
  const eachUnlessSilent = (work: Work): Act<WorkersState> =>
    each((node, seen) =>
      seen.silent.has(node.name) ? cluster.unlessDead(node.name, work(node, seen)) : work(node, seen),
    );
  return {
    "check-pod-range": eachAlive((node) => checkRestoredWorker(cluster, ledger, node)),
    mark: each((node, { nodes }) => alignNode(cluster.api, ledger, node, nodes.get(node.name))),
    "restore-node": eachAlive((node, { nodes }) => restoreNode(cluster, ledger, node, nodes.get(node.name))),
    "set-kubelet": eachUnlessSilent((node) => setKubelet(cluster, ledger, node)),
    async join(names, seen) {
      await awaitInternal(cluster);
      await each((node) => join(cluster, ledger, node))(names, seen);
    },
    rekey: eachUnlessSilent((node) => rekeyKubelet(cluster, ledger, node)),
    renew: each((node) => renewKubelet(cluster, node)),
    mend: eachAlive((node) => mend(cluster, ledger, node)),
    "set-limits": eachAlive((node) => setLimits(cluster, ledger, node)),
    "set-interface": eachUnlessSilent((node) => addresses.setInterface(node)),
    move: each((node) => addresses.move(node)),
    "await-ready": (names) => awaitNewNodes(cluster, ledger, names),
  };
}

async function join(cluster: ClusterConnection, ledger: Ledger, node: WantedNode): Promise<void> {
  if (!(await prepareToJoin(cluster, ledger, node))) return;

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
}
