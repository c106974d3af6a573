// Joins the new workers, keeps labels, taints and addresses right, and waits until they are Ready. Of the other workers,
// it connects only to the silent ones and to those whose addresses, limits or kubelet's settings change, unless
// `converge` has changed or a snapshot was restored.
import pLimit from "p-limit";
import type { NodesInput, WantedNode } from "../../components/kubeadm/step-inputs";
import { all } from "../remote/retry";
import { Addresses } from "./addresses";
import { awaitInternal } from "./balancers";
import { pointFlannel } from "./flannel";
import { announce, JoinAttempts, kubeadmJoin } from "./join";
import { alignKubelet } from "./kubelet";
import type { Ledger } from "./ledger";
import { alignLimits } from "./limits";
import { Link, patience, unlessDead } from "./link";
import { mend, needsMending } from "./mend";
import { alignNode, awaitRegistration, type KubeNode, listNodes, nodePath, readiness } from "./nodes";
import { withLedger } from "./recovery";
import { renewKubelet, silentNodes } from "./renewal";
import { checkRestoredWorker } from "./restored-data";
import { settle } from "./settling";
import { clearTokens } from "./tokens";

const atOnce = 25;

export async function convergeWorkers(input: NodesInput): Promise<void> {
  const link = await Link.open(input, patience.running, input.clusterUid);
  await withLedger(link, input.workers, (ledger) => converge(input, link, ledger));
}

async function converge(input: NodesInput, link: Link, ledger: Ledger): Promise<void> {
  const limit = pLimit(atOnce);
  await all(input.workers.map((node) => limit(() => unlessDead(checkRestoredWorker(link, ledger, node)))));
  const nodes = await listNodes(link.api);
  const absent = ({ name }: WantedNode): boolean => !nodes.has(name) || ledger.entries.get(name)?.state === "joining";

  // First, so that a revert gives the old workers back even if a new one cannot join.
  const present = input.workers.filter((node) => !absent(node));
  const joiners = input.workers.filter(absent);
  await all(present.map((node) => limit(() => alignNode(link.api, ledger, node, nodes.get(node.name)))));
  if (joiners.length > 0) await awaitInternal(link);
  const silent = await silentNodes(link.api);
  const [quiet, working] = [
    present.filter(({ name }) => silent.has(name)),
    present.filter(({ name }) => !silent.has(name)),
  ];
  // Before any join, which would take minutes to fail on a bad argument.
  for (const node of working) await alignKubelet(link, ledger, node);
  await all([
    ...joiners.map((node) => limit(() => join(link, ledger, node))),
    ...quiet.map((node) => limit(() => renewKubelet(link, node))),
  ]);
  // Its settings may be what silences it.
  for (const node of quiet) await unlessDead(alignKubelet(link, ledger, node));
  await clearTokens(link.api, "worker");
  // One at a time, so that a failure costs one node.
  for (const node of present.filter((each) => needsMending(ledger, each))) await unlessDead(mend(link, ledger, node));
  for (const node of present) await alignLimits(link, ledger, node);

  const addresses = new Addresses(link, ledger);
  // A dead worker is needed only if it is to move.
  const addInterface = (node: WantedNode): Promise<unknown> =>
    silent.has(node.name) ? unlessDead(addresses.addInterface(node)) : addresses.addInterface(node);
  await all(input.workers.map((node) => limit(() => addInterface(node))));
  for (const node of input.workers) await addresses.move(node);
  await all(input.workers.map((node) => limit(() => unlessDead(addresses.removeInterface(node)))));

  await settle(link, ledger, input.workers);
}

async function join(link: Link, ledger: Ledger, node: WantedNode): Promise<void> {
  const state = ledger.entries.get(node.name)?.state;
  const prepared = link.prepare(node, state ? patience.running : patience.booting).then(() => true);
  // A worker that served, died and had its Node deleted blocks nothing.
  if (!(await (state === "ready" ? unlessDead(prepared) : prepared))) return;

  // An interrupted join may have gone through, and the Node may have pods by now.
  let joined = readiness(await link.api.get<KubeNode>(nodePath(node.name))).status === "True";
  const attempts = new JoinAttempts();
  while (!joined) {
    await announce(link, ledger, node);
    try {
      await kubeadmJoin(link, node);
      joined = true;
    } catch (error) {
      await attempts.failed(node.name, error);
    }
  }
  await awaitRegistration(link.api, node.name);
  await alignNode(link.api, ledger, node);
  const onSecond = ledger.entries.get(node.name)?.address === node.secondary?.address;
  if (onSecond && node.advertiseIp !== node.privateIp) await pointFlannel(link.api, node);
  await ledger.update(node.name, { state: "joined" });
}
