// What the ledger knows of one machine.
import { createHash } from "node:crypto";
import { z } from "zod";
import type { WantedNode } from "../../components/model/step-inputs";
import { fromJson } from "../../components/model/tidy";

// Part of the stored format. Fields of later releases are kept.
const entrySchema = z.looseObject({
  role: z.enum(["control-plane", "worker"]),
  pool: z.string(),
  address: z.string(),
  /** During a move, the address that parts of it may still use. */
  movingFrom: z.string().optional(),
  /** The address of the second interface that it has set up. Empty while that is changing or unknown. */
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
  /** Those that the stack has taken off. A kubelet registers a new Node with the taints that it joined with. */
  droppedTaints: z.array(z.string()).optional(),
  /** A digest of those labels and taints with their values, as they were last set. */
  marks: z.string().optional(),
  /** Its Node was deleted, and the new one is not set up yet. */
  registering: z.boolean().optional(),
  /** Its bridge has been taken down, and its pods may still be in the old Node's range. */
  podsAstray: z.boolean().optional(),
  /** It was out of reach when the last `up` had a change for it. */
  behind: z.boolean().optional(),
  /** The `outageOf` its Node, when a step last went on without it. */
  down: z.string().optional(),
  /** Format 1 noted the stack's own cordon here, and not on the Node. */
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
  /** A digest of the kubelet's own settings. Empty while they are changing. */
  kubelet: z.string().optional(),
  /** The quota in bytes that its etcd is known to run with, and so its other flags too. */
  etcdQuota: z.number().optional(),
  /** A digest of the limits that the machine is known to have. */
  limits: z.string().optional(),
  /** After a rotation: the keys that a control plane trusts, those that it signs with, and what a kubelet has of both. */
  trusts: z.string().optional(),
  signs: z.string().optional(),
  kubeletKeys: z.string().optional(),
});

export type Entry = z.output<typeof entrySchema>;

export function digestOf(settings: object): string {
  return createHash("sha256").update(JSON.stringify(settings)).digest("hex").slice(0, 16);
}

export function kubeletDigest({ kubelet }: WantedNode): string {
  return digestOf(kubelet);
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

/** Undefined if it has been edited beyond reading. */
export function parseEntry(json: string): Entry | undefined {
  return entrySchema.safeParse(fromJson(json)).data;
}
