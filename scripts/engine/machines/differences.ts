// How a machine can differ from what the stack wants, going by its Node and its entry in the ledger.
import type { WantedNode } from "../../../components/model/step-inputs";
import type { KubeNode } from "../cluster/node-status";
import { isNewNode } from "../cluster/nodes";
import { digestOf, type Entry, kubeletDigest } from "../ledger-entry";

/** Whether its Node was deleted, or has been registered anew and lacks what the stack put on it. */
export function needsNodeSetup(node: KubeNode | undefined, entry: Entry): boolean {
  return entry.state !== "joining" && (!node || entry.registering === true || isNewNode(node, entry));
}

/** Once for each value of `converge`. */
export function needsMending(entry: Entry, node: WantedNode): boolean {
  return (entry.converged ?? 0) !== node.converge;
}

export function kubeletDiffers(entry: Entry, node: WantedNode): boolean {
  return entry.kubelet !== kubeletDigest(node);
}

export function limitsDiffer(entry: Entry, node: WantedNode): boolean {
  return entry.limits !== digestOf(node.limits);
}

export function interfaceDiffers(entry: Entry, { secondary }: WantedNode): boolean {
  return entry.secondary !== secondary?.address;
}

export function needsInterface(entry: Entry, node: WantedNode): boolean {
  return node.secondary !== undefined && interfaceDiffers(entry, node);
}

/** The address that a node has yet to leave: its old one or, when a move is reverted, its new one. */
export function addressToLeave(entry: Entry, { advertiseIp }: Pick<WantedNode, "advertiseIp">): string | undefined {
  return entry.address === advertiseIp ? entry.movingFrom : entry.address;
}

/** Those of `nodes` that are in the ledger and pass the test. */
export function where(
  entries: Map<string, Entry>,
  nodes: WantedNode[],
  test: (entry: Entry, node: WantedNode) => unknown,
): WantedNode[] {
  return nodes.filter((node) => {
    const entry = entries.get(node.name);
    return entry && test(entry, node);
  });
}
