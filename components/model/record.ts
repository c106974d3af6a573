// What a cluster remembers about itself, so that a preview can judge a change. No secrets go in.
import { z } from "zod";
import { poolDigests } from "./machines";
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
  pki: z.object({ version, caExpires: z.iso.datetime() }).optional(),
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
      /** `poolDigests`. */
      hardware: z.record(z.string(), z.string()).optional(),
      defaultWorkers: z.boolean(),
      backups: z.boolean(),
    })
    .optional(),
  /** How many runs have mended the stack's own objects in the cluster. */
  repairs: z.object({ version, count: z.number() }).optional(),
});

export type ClusterRecord = z.output<typeof recordSchema>;

export function pkiRecord(caExpires: string): Required<ClusterRecord>["pki"] {
  return { version: formatVersion, caExpires };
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
): ClusterRecord & Required<Pick<ClusterRecord, "network" | "kubernetes" | "choices" | "tunnel">> {
  const { vpcCidr, podCidr, serviceCidr, advertiseOn, existing } = spec.network;
  const ids = [...new Set([...(earlier.restores?.ids ?? []), ...(spec.restore ? [spec.restore.id] : [])])];
  return {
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
      hardware: poolDigests(spec),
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
    const entries = Object.entries(parts).map(([name, json]) => [name, JSON.parse(json) as unknown]);
    return recordSchema.parse(Object.fromEntries(entries));
  } catch {
    return undefined;
  }
}

/** Where a cluster's SSM parameters are. Given a stack's id, where all of its clusters' are. */
export function recordFolder(id: string): string {
  return `/kubeadm-aws/${id}/`;
}
