// The list of Nodes that this stack made, kept in the cluster. An entry is written before its machine joins and
// deleted after it has left. Nodes without one are never touched, and machines with one are never deleted.
import { createHash } from "node:crypto";
import { z } from "zod";
import { type Credentials, guardUser, type WantedNode } from "../../components/kubeadm/step-inputs";
import { apiPort } from "../../components/spec/firewall";
import { call, complaint, dialDirectly } from "../remote/https";
import { type Kubernetes, type Metadata, systemPath } from "../remote/kubernetes";
import { Refusal } from "../remote/retry";
import { admitOnlyListedNodes } from "./admission";

const name = "kubeadm-aws-nodes";
const keysAnnotation = "kubeadm-aws/keys-digest";
export const ledgerPath = `${systemPath}/configmaps/${name}`;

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

/** The entries as they are stored, by one call to a load balancer and with no SSH. */
export async function peekAtLedger(host: string, credentials: Credentials): Promise<Map<string, string>> {
  const reply = await call({ dial: dialDirectly, address: host, port: apiPort, credentials }, "GET", ledgerPath);
  if (reply.status !== 200) throw new Error(complaint(reply));
  return new Map(Object.entries((reply.body as { data?: Record<string, string> }).data ?? {}));
}

export class Ledger {
  private constructor(
    private readonly api: Kubernetes,
    readonly entries: Map<string, Entry>,
    /** Of the keys that the cluster was made with. */
    readonly keysDigest: string | undefined,
  ) {}

  static async read(api: Kubernetes): Promise<Ledger> {
    const stored = await api.get<{ metadata: Metadata; data?: Record<string, string> }>(ledgerPath);
    if (!stored) {
      throw new Refusal(`The ConfigMap kube-system/${name} is gone. See "The ledger is lost" in docs/operations.md.`);
    }
    const entries = Object.entries(stored.data ?? {}).map(([node, json]) => [node, parseEntry(node, json)] as const);
    return new Ledger(api, new Map(entries), stored.metadata.annotations?.[keysAnnotation]);
  }

  /** Its existence marks the cluster as complete, so what goes with it comes first. */
  static async create(api: Kubernetes, keysDigest: string, node: string, entry: Entry): Promise<void> {
    const rbac = "rbac.authorization.k8s.io";
    const metadata = { name };
    await api.create(`/apis/${rbac}/v1/namespaces/kube-system/roles`, {
      metadata,
      rules: [{ apiGroups: [""], resources: ["configmaps"], resourceNames: [name], verbs: ["get"] }],
    });
    await api.create(`/apis/${rbac}/v1/namespaces/kube-system/rolebindings`, {
      metadata,
      roleRef: { apiGroup: rbac, kind: "Role", name },
      subjects: [{ apiGroup: rbac, kind: "User", name: guardUser }],
    });
    await admitOnlyListedNodes(api, name);
    await api.create(`${systemPath}/configmaps`, {
      metadata: { name, annotations: { [keysAnnotation]: keysDigest } },
      data: { [node]: JSON.stringify(entry) },
    });
  }

  /** For a ledger that was made again by hand. */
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

export function parseEntry(node: string, json: string): Entry {
  try {
    return entrySchema.parse(JSON.parse(json));
  } catch {
    throw new Refusal(`This release cannot read ${node} in the ConfigMap kube-system/${name}. Undo any edit of it.`);
  }
}
