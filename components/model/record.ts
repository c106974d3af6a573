// What a cluster remembers about itself, so that a preview can judge a change. No secrets go in.
import { z } from "zod";
import { readApplied } from "./applied";
import { generationsOf } from "./key-generations";
import type { Spec } from "./settings";
import { tunnelOf } from "./tunnel";
import { sides } from "./zones";

const formatVersion = 1;
const version = z.literal(formatVersion);

const recordSchema = z.object({
  /** Written before the network, so that it holds after a first `up` that fails. */
  network: z
    .object({
      version,
      vpcCidr: z.string(),
      zones: z.array(z.string()),
      existing: z
        .object({ vpcId: z.string(), subnetIds: z.array(z.string()), publicSubnetIds: z.array(z.string()).optional() })
        .optional(),
    })
    .optional(),
  /** Written once Kubernetes runs. */
  kubernetes: z
    .object({
      version,
      kubernetesVersion: z.string(),
      podCidr: z.string(),
      serviceCidr: z.string(),
      /** The digest of the keys in `recoveryBundle`, if the cluster was made from one. */
      recoveredKeys: z.string().optional(),
    })
    .optional(),
  /** `firstKeys` is the digest that the ledger and the snapshots know the cluster by. */
  pki: z.object({ version, caExpires: z.iso.datetime(), firstKeys: z.string().optional() }).optional(),
  /** Written before any step, so that a revert still knows of the keys that some machines were given. */
  keys: z.object({ version, highest: z.number(), shutOut: z.array(z.number()) }).optional(),
  /** Every issuer that pod identity has had. Tokens name it for a while, and stored ones for ever. */
  issuers: z.object({ version, urls: z.array(z.string()) }).optional(),
  /** Written once every node has moved to its second interface, and deleted once all have left it. */
  addresses: z.object({ version, advertiseOn: z.enum(sides) }).optional(),
  /** Written once pods have reached each other through it. */
  tunnel: z
    .object({ version, backend: z.string(), backendPort: z.number(), vni: z.number(), mtu: z.number() })
    .optional(),
  /** The ids that have been restored. */
  restores: z.object({ version, ids: z.array(z.string()) }).optional(),
  /** What an edit could drop without saying so. */
  choices: z
    .object({
      version,
      /** By pool, `control-plane` among them. */
      counts: z.record(z.string(), z.number()),
      defaultWorkers: z.boolean(),
      backups: z.boolean(),
    })
    .optional(),
  /** `releasesDigest`, as of the last `up` that finished. */
  releases: z.object({ version, digest: z.string() }).optional(),
  /** How many runs have mended the stack's own objects in the cluster. */
  repairs: z.object({ version, count: z.number() }).optional(),
});

export type RecordParts = z.output<typeof recordSchema>;

export type ClusterRecord = RecordParts & {
  /** The public settings of the last `up` that finished. */
  applied?: Spec;
  /** The generations that have a part `keys-N`. Pulumi deletes that last, once no guard or machine is left on them. */
  keysInUse?: number[];
};

export function releasesRecord(digest: string): Required<ClusterRecord>["releases"] {
  return { version: formatVersion, digest };
}

export function pkiRecord(pki: { caExpires: string; firstKeys: string }): Required<ClusterRecord>["pki"] {
  return { version: formatVersion, ...pki };
}

export function issuersRecord(urls: string[]): Required<ClusterRecord>["issuers"] {
  return { version: formatVersion, urls: [...new Set(urls)] };
}

export function repairsRecord(count: number): Required<ClusterRecord>["repairs"] {
  return { version: formatVersion, count };
}

/** Of the pools that have machines, in a fixed order. */
export function countsOf({ controlPlane, workers }: Spec): Record<string, number> {
  const counts = Object.entries({ ...workers, "control-plane": controlPlane }).map(
    ([pool, { count }]) => [pool, count] as const,
  );
  return Object.fromEntries(counts.filter(([, count]) => count > 0).sort());
}

/** What the record says once `spec` has been applied. Only a preview knows the earlier record and the bundle's digest. */
export function recordOf(
  spec: Spec,
  zones: string[],
  earlier: ClusterRecord = {},
  recoveredKeys = "",
): ClusterRecord & Required<Pick<ClusterRecord, "network" | "kubernetes" | "choices" | "tunnel" | "keys">> {
  const { vpcCidr, podCidr, serviceCidr, advertiseOn, existing } = spec.network;
  const ids = [...new Set([...(earlier.restores?.ids ?? []), ...(spec.restore ? [spec.restore.id] : [])])];
  const { highest, shutOut } = generationsOf(spec, earlier);
  return {
    keys: { version: formatVersion, highest, shutOut },
    network: { version: formatVersion, vpcCidr, zones, ...(existing && { existing }) },
    kubernetes: {
      version: formatVersion,
      kubernetesVersion: spec.kubernetesVersion,
      podCidr,
      serviceCidr,
      ...(spec.recoveryBundle && { recoveredKeys }),
    },
    choices: {
      version: formatVersion,
      counts: countsOf(spec),
      defaultWorkers: spec.unwritten?.includes("workers") ?? false,
      backups: spec.backups.enabled,
    },
    tunnel: { version: formatVersion, ...tunnelOf(spec) },
    ...(ids.length > 0 && { restores: { version: formatVersion, ids } }),
    ...(advertiseOn === "secondary" && { addresses: { version: formatVersion, advertiseOn } }),
  };
}

export function pendingRestore({ restore }: Spec, { restores }: ClusterRecord): Spec["restore"] {
  return restore && !restores?.ids.includes(restore.id) ? restore : undefined;
}

/** Reads the stored parts, by name. Undefined if one is damaged or in a later format. */
export function parseRecord(parts: Record<string, string>): ClusterRecord | undefined {
  try {
    const read = Object.fromEntries(Object.entries(parts).map(([name, json]) => [name, JSON.parse(json) as unknown]));
    const applied = readApplied(read);
    const keysInUse = Object.keys(read).flatMap((name) => /^keys-(\d+)$/.exec(name)?.slice(1).map(Number) ?? []);
    return { ...recordSchema.parse(read), ...(applied && { applied }), ...(keysInUse.length > 0 && { keysInUse }) };
  } catch {
    return undefined;
  }
}

/** Where a cluster's SSM parameters are. Given a stack's id, where all of its clusters' are. */
export function recordFolder(id: string): string {
  return `/kubeadm-aws/${id}/`;
}
