// Makes the ledger true again from the Nodes, etcd's members and the stack, so that nothing rests on its being whole.
import { slotLabel } from "../../components/model/kubeadm/node-configuration";
import { parseNodeName } from "../../components/model/machine-names";
import { defaultDrainSeconds } from "../../components/model/machine-settings";
import type { WantedNode } from "../../components/model/step-inputs";
import type { EtcdMember } from "../remote/etcd";
import { say } from "../remote/log";
import { hasPodNetwork, internalIp, type KubeNode, listNodes, sshAnnotation } from "./cluster/node-status";
import { putOwnObjects } from "./cluster/own-objects";
import type { ClusterConnection } from "./connection";
import { Ledger } from "./ledger";
import type { Entry } from "./ledger-entry";

function placeOf(name: string): Pick<Entry, "role" | "pool"> | undefined {
  const parts = parseNodeName(name);
  return parts && { role: parts.role, pool: parts.pool };
}

export function isOwnNode({ metadata }: KubeNode): boolean {
  return metadata.labels?.[slotLabel] !== undefined && placeOf(metadata.name) !== undefined;
}

/** With no digest of settings, so that the steps apply them all again. That leaves alone what is right. */
function adopted(name: string, address: string, converge: number, node?: KubeNode): Entry | undefined {
  const place = placeOf(name);
  const [sshUser = "", ...hostKey] = node?.metadata.annotations?.[sshAnnotation]?.split(" ") ?? [];
  return (
    place && {
      ...place,
      address,
      sshUser,
      hostKey: hostKey.join(" "),
      drainTimeoutSeconds: defaultDrainSeconds,
      state: hasPodNetwork(node) ? "ready" : "joined",
      // A restore or a new Node may have changed its pod range, and only the lost entry said so.
      registering: true,
      // Its pods may not show one yet, and removing one that is not there does no harm.
      eventsEtcd: place.role === "control-plane" || undefined,
      secondary: "",
      // The step that would apply them may have run already.
      behind: true,
      converged: converge || undefined,
      kubelet: "",
      labels: [],
      taints: [],
    }
  );
}

/** Of a worker that has moved since the snapshot which its entry came from. */
export function unrecordedAddress(node: KubeNode, entry: Entry | undefined): string | undefined {
  const atRest = entry?.role === "worker" && entry.state === "ready" && !entry.movingFrom;
  return atRest && internalIp(node) !== entry.address ? internalIp(node) : undefined;
}

type Wanted = Pick<WantedNode, "name" | "role" | "pool" | "sshUser" | "hostKey" | "converge">;

/** The entries as they should be. One for a machine that the stack cannot have made is left out. */
export function repairEntries(entries: Map<string, Entry>, nodes: KubeNode[], wanted: Wanted[]): Map<string, Entry> {
  const byName = new Map(wanted.map((machine) => [machine.name, machine]));
  const unlisted = nodes
    .filter((node) => !entries.has(node.metadata.name) && (isOwnNode(node) || byName.has(node.metadata.name)))
    .map((node) => {
      const { name } = node.metadata;
      return [name, adopted(name, internalIp(node) ?? "", wanted[0]?.converge ?? 0, node)] as const;
    });
  const addresses = new Map(
    nodes.map((node) => [node.metadata.name, unrecordedAddress(node, entries.get(node.metadata.name))]),
  );
  return new Map(
    [...entries, ...unlisted].flatMap(([name, entry]): [string, Entry][] => {
      const machine = byName.get(name);
      const facts = machine
        ? { role: machine.role, pool: machine.pool, sshUser: machine.sshUser, hostKey: machine.hostKey }
        : placeOf(name);
      const address = addresses.get(name);
      // As an unfinished move, because flannel must be told too.
      const moved = address && { address, movingFrom: entry?.address };
      return entry && facts ? [[name, { ...entry, ...facts, ...moved }]] : [];
    }),
  );
}

export async function repairLedger({ api, access }: ClusterConnection, workers: WantedNode[]): Promise<Ledger> {
  // Before the ledger: another step may be joining machines, and lists each before its Node appears.
  const nodes = await listNodes(api);
  const ledger = await Ledger.read(api);
  const entries = repairEntries(ledger.entries, [...nodes.values()], [...access.controlPlanes, ...workers]);
  const added = [...entries.keys()].filter((name) => !ledger.entries.has(name));
  if (added.length > 0) say(`Listing again in the ledger: ${added.join(", ")}`);
  await ledger.replaceAll(entries);
  await putOwnObjects(api);
  return ledger;
}

/** A member of the stack's that has lost both its entry and its Node still votes. */
export async function adoptMembers(
  { access }: ClusterConnection,
  ledger: Ledger,
  members: Pick<EtcdMember, "name" | "address">[],
): Promise<void> {
  for (const { name, address } of members.filter((member) => !ledger.entries.has(member.name))) {
    const entry = adopted(name, address, access.controlPlanes[0]?.converge ?? 0);
    const { sshUser = "", hostKey = "" } = access.controlPlanes.find((node) => node.name === name) ?? {};
    if (entry?.role === "control-plane") await ledger.add(name, { ...entry, sshUser, hostKey });
  }
}
