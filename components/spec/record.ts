// What a cluster remembers about itself, so that a preview can judge a change. No secrets go in.
import { z } from "zod";
import type { Spec } from "./settings";

const formatVersion = 1;
const version = z.literal(formatVersion);

const recordSchema = z.object({
  /** Written before the network, so that it holds after a first `up` that fails. */
  network: z.object({ version, vpcCidr: z.string(), zones: z.array(z.string()) }).optional(),
  /** Written once Kubernetes runs. */
  kubernetes: z
    .object({ version, kubernetesVersion: z.string(), podCidr: z.string(), serviceCidr: z.string() })
    .optional(),
  pki: z.object({ version, caExpires: z.iso.datetime() }).optional(),
});

export type ClusterRecord = z.output<typeof recordSchema>;

export function pkiRecord(caExpires: string): Required<ClusterRecord>["pki"] {
  return { version: formatVersion, caExpires };
}

export function recordOf(spec: Spec, zones: string[]): Required<Omit<ClusterRecord, "pki">> {
  const { vpcCidr, podCidr, serviceCidr } = spec.network;
  return {
    network: { version: formatVersion, vpcCidr, zones },
    kubernetes: { version: formatVersion, kubernetesVersion: spec.kubernetesVersion, podCidr, serviceCidr },
  };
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
