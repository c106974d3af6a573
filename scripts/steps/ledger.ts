// The list of Nodes that this stack made, kept in the cluster. An entry is written before its machine joins and
// deleted after it has left. A machine with one is never deleted. ledger-repair.ts puts back what is lost.
import { createHash } from "node:crypto";
import { z } from "zod";
import type { Credentials, WantedNode } from "../../components/kubeadm/step-inputs";
import { apiPort } from "../../components/spec/firewall";
import { fromJson } from "../../components/spec/tidy";
import { dialDirectly, readerOf } from "../remote/https";
import { type Kubernetes, type Metadata, systemPath } from "../remote/kubernetes";

export const ledgerName = "kubeadm-aws-nodes";
export const ledgerPath = `${systemPath}/configmaps/${ledgerName}`;
const keysAnnotation = "kubeadm-aws/keys-digest";

export interface StoredLedger {
  metadata: Metadata;
  data?: Record<string, string>;
}

// Part of the stored format. Fields of later releases are kept.
const entrySchema = z.looseObject({
  role: z.enum(["control-plane", "worker"]),
  pool: z.string(),
  address: z.string(),
  /** During a move, the address that parts of it may still use. */
  movingFrom: z.string().optional(),
  /** The address of the second interface that it has set up. Empty while that is changing. */
  secondary: z.string().optional(),
  sshUser: z.string(),
  hostKey: z.string(),
  drainTimeoutSeconds: z.number(),
  discardLocalData: z.boolean().optional(),
  /** `joined`: kubeadm has finished. `ready`: the Node has since been Ready, with a pod network. */
  state: z.enum(["joining", "joined", "ready"]),
  /** The labels, and the taints as `key:effect`, that the stack set and may therefore remove. */
  labels: z.array(z.string()).default([]),
  taints: z.array(z.string()).default([]),
  /** The stack cordoned it, and so may uncordon it. */
  cordoned: z.boolean().optional(),
  /** A digest of the settings that a control plane runs. Absent while they are changing. */
  applied: z.string().optional(),
  eventsEtcd: z.boolean().optional(),
  /** A control plane whose upgrade has begun and not ended. */
  upgrading: z.boolean().optional(),
  /** A worker whose Node came from a snapshot, and has not been compared with its machine. */
  restored: z.boolean().optional(),
  /** The `converge` setting that it has followed, unless that is 0. */
  converged: z.number().optional(),
  /** A digest of the kubelet's own settings, if it has any. Empty while they are changing. */
  kubelet: z.string().optional(),
  /** A digest of the limits that the machine is known to have. */
  limits: z.string().optional(),
});

export type Entry = z.output<typeof entrySchema>;

export function digestOf(settings: object): string {
  return createHash("sha256").update(JSON.stringify(settings)).digest("hex").slice(0, 16);
}

export function kubeletDigest({ kubelet }: WantedNode): string | undefined {
  return kubelet && digestOf(kubelet);
}

export function newEntry(node: WantedNode, state: Entry["state"]): Entry {
  const { role, pool, sshUser, hostKey, drainTimeoutSeconds } = node;
  return {
    role,
    pool,
    address: node.advertiseIp,
    secondary: node.secondary?.address,
    sshUser,
    hostKey,
    drainTimeoutSeconds,
    state,
    converged: node.converge || undefined,
    kubelet: kubeletDigest(node),
    labels: [],
    taints: [],
  };
}

/** The names in the ledger, by one call to a load balancer and with no SSH. */
export async function peekAtLedger(host: string, credentials: Credentials): Promise<string[] | undefined> {
  const stored = await readerOf({ dial: dialDirectly, address: host, port: apiPort, credentials })<StoredLedger>(
    ledgerPath,
  );
  return stored && Object.keys(stored.data ?? {});
}

export class Ledger {
  /** Without those that cannot be read. */
  readonly entries = new Map<string, Entry>();
  /** Of the keys that the cluster was made with. */
  readonly keysDigest?: string;

  private constructor(
    private readonly api: Kubernetes,
    private readonly found?: StoredLedger,
  ) {
    this.keysDigest = found?.metadata.annotations?.[keysAnnotation];
    for (const [name, json] of Object.entries(found?.data ?? {})) {
      const entry = parseEntry(json);
      if (entry) this.entries.set(name, entry);
    }
  }

  /** It may be gone or wrong, so steps get theirs from `repairLedger`. */
  static async read(api: Kubernetes): Promise<Ledger> {
    return new Ledger(api, await api.get<StoredLedger>(ledgerPath));
  }

  /** Its existence marks a new cluster as complete. */
  static async create(api: Kubernetes, entries: Map<string, Entry>, keysDigest?: string): Promise<void> {
    await api.create(`${systemPath}/configmaps`, {
      metadata: { name: ledgerName, annotations: { [keysAnnotation]: keysDigest } },
      data: Object.fromEntries([...entries].map(([node, entry]) => [node, JSON.stringify(entry)])),
    });
  }

  /** Makes these the entries, in place of those that were read. */
  async replaceAll(entries: Map<string, Entry>): Promise<void> {
    if (!this.found) await Ledger.create(this.api, entries);
    await this.write([...entries]);
    for (const node of Object.keys(this.found?.data ?? {})) if (!entries.has(node)) await this.remove(node);
  }

  /** For a ledger that was made again. */
  async recordKeys(keysDigest: string): Promise<void> {
    await this.api.patch(ledgerPath, { metadata: { annotations: { [keysAnnotation]: keysDigest } } });
  }

  ofRole(role: Entry["role"]): [string, Entry][] {
    return [...this.entries].filter(([, entry]) => entry.role === role);
  }

  put(node: string, entry: Entry): Promise<void> {
    return this.write([[node, entry]]);
  }

  /** Several Nodes take one call, since each call stores and returns the whole ledger. */
  async update(nodes: string | string[], changes: Partial<Entry>): Promise<void> {
    const changed = [nodes].flat().map((node): [string, Entry] => {
      const entry = this.entries.get(node);
      if (!entry) throw new RangeError(`${node} is not in the ledger.`);
      return [node, { ...entry, ...changes }];
    });
    await this.write(changed);
  }

  private async write(entries: [string, Entry][]): Promise<void> {
    const data = entries
      .map(([node, entry]) => [node, JSON.stringify(entry)] as const)
      .filter(([node, json]) => json !== JSON.stringify(this.entries.get(node)));
    if (data.length > 0) await this.api.patch(ledgerPath, { data: Object.fromEntries(data) });
    for (const [node, entry] of entries) this.entries.set(node, entry);
  }

  async remove(node: string): Promise<void> {
    await this.api.patch(ledgerPath, { data: { [node]: null } });
    this.entries.delete(node);
  }
}

/** Undefined if it has been edited beyond reading. */
export function parseEntry(json: string): Entry | undefined {
  return entrySchema.safeParse(fromJson(json)).data;
}
