// Joins the new workers, keeps labels, taints and addresses right, and waits for every new Node. Of the other workers,
// it connects only to the silent ones and to those whose addresses or kubelet's settings change, unless
// `converge` has changed or a snapshot was restored.
import pLimit from "p-limit";
import type { NodesInput, WantedNode } from "../../components/kubeadm/step-inputs";
import { systemPath } from "../remote/kubernetes";
import { say } from "../remote/log";
import { all, reason, waitFor } from "../remote/retry";
import { Addresses } from "./addresses";
import { awaitInternal } from "./balancers";
import { evict, type Pod } from "./drain";
import { pointFlannel } from "./flannel";
import { announce, JoinAttempts, kubeadmJoin } from "./join";
import { alignKubelet } from "./kubelet";
import type { Ledger } from "./ledger";
import { Link, patience, unlessDead } from "./link";
import { mend, needsMending } from "./mend";
import { alignNode, awaitRegistration, type KubeNode, listNodes, nodePath, readiness } from "./nodes";
import { openLedger } from "./recovery";
import { renewKubelet, silentNodes } from "./renewal";
import { checkRestoredWorker } from "./restored-data";
import { clearTokens } from "./tokens";

const atOnce = 25;
const readySeconds = 300;

export async function convergeWorkers(input: NodesInput): Promise<void> {
  const link = await Link.open(input, patience.running, input.clusterUid);
  const ledger = await openLedger(link);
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
  await clearTokens(link.api);
  // One at a time, so that a failure costs one node.
  for (const node of present.filter((each) => needsMending(ledger, each))) await unlessDead(mend(link, ledger, node));

  const addresses = new Addresses(link, ledger);
  await all(input.workers.map((node) => limit(() => addresses.addInterface(node))));
  for (const node of input.workers) await addresses.move(node);
  await all(input.workers.map((node) => limit(() => unlessDead(addresses.removeInterface(node)))));

  const fresh = [...input.controlPlanes, ...input.workers].filter(
    ({ name }) => ledger.entries.get(name)?.state === "joined",
  );
  if (fresh.length === 0) return;
  await awaitReady(link, fresh);
  await spreadDns(link);
  await ledger.update(
    fresh.map(({ name }) => name),
    { state: "ready" },
  );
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

async function awaitReady(link: Link, wanted: WantedNode[]): Promise<void> {
  say(`waiting for ${wanted.length} new Nodes to be Ready`);
  const look = async (): Promise<void> => {
    const nodes = await listNodes(link.api);
    const waiting = wanted
      .map(({ name }) => ({ name, ...readiness(nodes.get(name)) }))
      .filter(({ status }) => status !== "True")
      .map(({ name, message }) => `${name}: ${message}`);
    if (waiting.length > 0) throw new Error(waiting.join("\n  "));
  };
  await waitFor((why) => `not Ready yet: ${why.split("\n")[0]}`, readySeconds, look).catch((error: unknown) => {
    const advice = "Look at the pods in kube-flannel, or replace the machine by raising slots.SLOT.generation.";
    throw new Error(`Not Ready after ${readySeconds} s. ${advice}\n  ${reason(error)}`);
  });
}

/** Both CoreDNS pods start on the first Node to be Ready, whose death would then stop all name resolution. */
async function spreadDns({ api }: Link): Promise<void> {
  const pods = await api.list<Pod>(`${systemPath}/pods`, { labelSelector: "k8s-app=kube-dns" });
  const [first, second] = pods;
  const together = first?.spec.nodeName && pods.every((pod) => pod.spec.nodeName === first.spec.nodeName);
  if (together && second && (await listNodes(api)).size > 1) await evict(api, second);
}
