// Keeps the stack's labels, taints and cordons on the Nodes of its slots.
import { generationSetting } from "../../../components/model/machine-names";
import { coerce } from "semver";
import type { Taint } from "../../../components/model/fields";
import type { WantedNode } from "../../../components/model/step-inputs";
import type { Kubernetes } from "../../remote/kubernetes";
import { retry, waitFor } from "../../remote/retry";
import type { Ledger } from "../ledger";
import { digestOf, type Entry } from "../ledger-entry";
import { transitions } from "../transitions";
import { isStartupTaint, type KubeNode, nodePath, sshAnnotation, taintId, taintsText } from "./node-status";

/** On a Node that the stack has cordoned, and so may uncordon. It outlasts a lost ledger. */
const cordonAnnotation = "kubeadm-aws/cordoned";

const hasOwnCordon = ({ metadata }: KubeNode, entry: Pick<Entry, "cordoned">): boolean =>
  metadata.annotations?.[cordonAnnotation] !== undefined || entry.cordoned === true;

/** Whether the Node that the stack had marked was deleted, and its kubelet has registered this one. */
export function isNewNode({ metadata }: KubeNode, entry: Entry): boolean {
  return entry.marks !== undefined && metadata.annotations?.[sshAnnotation] === undefined;
}

export function versionOf(node: KubeNode | undefined): string | undefined {
  return coerce(node?.status.nodeInfo?.kubeletVersion)?.version;
}

/** `kubeadm join` returns as soon as the kubelet has its certificate, which is before the Node exists. */
export async function awaitRegistration(api: Kubernetes, name: string): Promise<void> {
  await waitFor(api.clock, `${name}: waiting for its Node`, 300, async () => {
    if (!(await api.get(nodePath(name))))
      throw new Error(
        `${name}: its kubelet registers no Node. Read its journal, or replace it by raising ${generationSetting(name)}.`,
      );
  });
}

/** Of those labels and taints that the stack owns, with their values. */
export function marksDigest(
  { labels = {}, taints = [] }: { labels?: Record<string, string>; taints?: Taint[] },
  owned: Pick<Entry, "labels" | "taints">,
): string {
  const ownTaints = taints.filter((taint) => owned.taints.includes(taintId(taint)) && !isStartupTaint(taint));
  return digestOf([owned.labels.toSorted().map((key) => [key, labels[key]]), taintsText(ownTaints)]);
}

/** The merge patch that gives a Node what is wanted, and takes away only what the stack put there. */
export function nodePatch(
  node: KubeNode,
  wanted: Pick<WantedNode, "labels" | "taints"> & { ssh?: string },
  owned: { labels: string[]; taints: string[]; cordoned?: boolean },
): object | undefined {
  const present = node.metadata.labels ?? {};
  const labels = [
    ...owned.labels.filter((key) => key in present && !(key in wanted.labels)).map((key) => [key, null]),
    ...Object.entries(wanted.labels).filter(([key, value]) => present[key] !== value),
  ];
  const before = node.spec.taints ?? [];
  const ours = new Set([...owned.taints, ...wanted.taints.map(taintId)]);
  const due = wanted.taints.filter((taint) => !isStartupTaint(taint) || before.map(taintId).includes(taintId(taint)));
  const taints = [...before.filter((taint) => !ours.has(taintId(taint))), ...due];
  const lifted = hasOwnCordon(node, owned);
  const annotations = {
    ...(wanted.ssh !== node.metadata.annotations?.[sshAnnotation] && { [sshAnnotation]: wanted.ssh }),
    ...(lifted && { [cordonAnnotation]: null }),
  };
  const annotated = Object.keys(annotations).length > 0;
  if (labels.length === 0 && taintsText(taints) === taintsText(before) && !annotated) return undefined;
  return {
    // A list is replaced as a whole, so it must not have changed since it was read.
    metadata: {
      resourceVersion: node.metadata.resourceVersion,
      labels: Object.fromEntries(labels) as object,
      ...(annotated && { annotations }),
    },
    spec: { taints, ...(lifted && { unschedulable: null }) },
  };
}

/** `seen` saves a read when the Node is right already. */
export async function alignNode(api: Kubernetes, ledger: Ledger, machine: WantedNode, seen?: KubeNode): Promise<void> {
  const wanted = { ...machine, ssh: `${machine.sshUser} ${machine.hostKey}` };
  const { name } = wanted;
  const own = { labels: Object.keys(wanted.labels), taints: wanted.taints.map(taintId) };
  await ledger.record(name, transitions.markingStarted(own));
  const claimed = ledger.get(name);
  if (!seen || nodePatch(seen, wanted, claimed)) {
    await retry(api.clock, 30, async () => {
      const node = await api.get<KubeNode>(nodePath(name));
      // The patch takes away the sign of it.
      if (node && isNewNode(node, claimed)) await ledger.record(name, transitions.newNodeSeen());
      const patch = node && nodePatch(node, wanted, ledger.get(name));
      if (patch) await api.patch(nodePath(name), patch);
    });
  }
  await ledger.record(name, transitions.marked(machine, own, marksDigest(wanted, own)));
}

/** One patch carries the cordon and the marks that say whose it is, so that no fault parts them. */
export function cordonPatch(on: boolean, annotation: string, label?: string): object {
  const mark = on ? "true" : null;
  return {
    metadata: { annotations: { [annotation]: mark }, ...(label && { labels: { [label]: mark } }) },
    spec: { unschedulable: on || null },
  };
}

/** A cordon that is there already stays its owner's. */
export async function cordon(api: Kubernetes, node: KubeNode): Promise<void> {
  if (!node.spec.unschedulable) await api.patch(nodePath(node.metadata.name), cordonPatch(true, cordonAnnotation));
}

export async function uncordon(api: Kubernetes, node: KubeNode, entry: Entry): Promise<void> {
  if (hasOwnCordon(node, entry)) await api.patch(nodePath(node.metadata.name), cordonPatch(false, cordonAnnotation));
}
