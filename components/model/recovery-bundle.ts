// Everything besides a snapshot that a new stack needs in order to become the same cluster. Part of the stored format.
import { createHash } from "node:crypto";
import { z } from "zod";

const prefix = "kubeadm-aws-1";

/** PEM. The public half of a CA is its certificate. */
const pair = z.object({ public: z.string(), private: z.string() });

const bundleSchema = z.object({
  keys: z.object({ ca: pair, etcdCa: pair, frontProxyCa: pair, serviceAccounts: pair, encryption: pair }),
  /** Once keys have been rotated: the digest of the first ones, and every encryption key, the oldest first. */
  lineage: z.object({ digest: z.string(), encryptionSeeds: z.array(z.string()) }).optional(),
  caExpires: z.iso.datetime(),
  podCidr: z.string(),
  serviceCidr: z.string(),
});

export type RecoveryBundle = z.output<typeof bundleSchema>;
export type KeyName = keyof RecoveryBundle["keys"];

export const keyNames: KeyName[] = ["ca", "etcdCa", "frontProxyCa", "serviceAccounts", "encryption"];

const sha256 = (text: string): string => createHash("sha256").update(text).digest("hex");

/** Of the public halves, in the order of `keyNames`. The ledger holds it. */
export function keysDigest(publicHalves: string[]): string {
  return sha256(publicHalves.join("").replace(/\s/g, ""));
}

export function bundleDigest({ keys }: RecoveryBundle): string {
  return keysDigest(keyNames.map((name) => keys[name].public));
}

/** One word, so that no shell or YAML changes it. */
export function encodeBundle(bundle: RecoveryBundle): string {
  const body = Buffer.from(JSON.stringify(bundleSchema.parse(bundle))).toString("base64url");
  return [prefix, body, sha256(body).slice(0, 16)].join(".");
}

/** Undefined if it is damaged or in a later format. */
export function decodeBundle(text: string): RecoveryBundle | undefined {
  const [format, body = "", checksum] = text.replace(/\s/g, "").split(".");
  if (format !== prefix || checksum !== sha256(body).slice(0, 16)) return undefined;
  try {
    return bundleSchema.parse(JSON.parse(Buffer.from(body, "base64url").toString()));
  } catch {
    return undefined;
  }
}
