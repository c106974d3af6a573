// A control plane's keys as files: those of one generation sign and encrypt, and those of every trusted one are accepted.
import { createHash, hkdfSync } from "node:crypto";
import { keyNames, keysDigest, type RecoveryBundle } from "../recovery-bundle";
import { toYaml } from "./yaml";

const pki = "/etc/kubernetes/pki";
export const encryptionFile = "/etc/kubernetes/encryption/config.yaml";

/** ca.crt can hold several CAs, which the controller manager refuses to sign with. */
export const signingCaFile = `${pki}/signing-ca.crt`;

export const isKeyFile = (path: string): boolean => path.startsWith(pki) || path === encryptionFile;

export interface KeySet {
  keys: RecoveryBundle["keys"];
  /** Its CA as the earlier CAs have signed it, for clients that know only one of those. */
  chain?: string;
}

export interface Keyring {
  generation: number;
  /** The first is the one that is to sign. */
  trusted: [KeySet, ...KeySet[]];
  /** Of every generation that there has been, the oldest first. */
  encryptionSeeds: string[];
  /** Public SSH keys. */
  logins: Record<"trusted" | "shutOut", string[]>;
}

/** Part of the stored format: another derivation would make every stored Secret unreadable. */
export function encryptionKey(seedPem: string): string {
  return Buffer.from(hkdfSync("sha256", seedPem.replace(/\s/g, ""), "", "kubeadm-aws secrets", 32)).toString("base64");
}

/** Stored likewise, since each Secret names its key. Two stacks that restore one cluster must not share a name. */
function encryptionName(seed: string, index: number): string {
  return index === 0 ? "key1" : `key-${createHash("sha256").update(encryptionKey(seed)).digest("hex").slice(0, 8)}`;
}

/** The first of its keys encrypts. */
function encryptionConfiguration(seeds: string[], current: string): string {
  const all = seeds.map((seed, index) => ({ name: encryptionName(seed, index), secret: encryptionKey(seed) }));
  const isCurrent = ({ secret }: { secret: string }): number => Number(secret === encryptionKey(current));
  const keys = all.toSorted((a, b) => isCurrent(b) - isCurrent(a));
  return toYaml({
    apiVersion: "apiserver.config.k8s.io/v1",
    kind: "EncryptionConfiguration",
    resources: [{ resources: ["secrets"], providers: [{ secretbox: { keys } }] }],
  });
}

export const idOf = ({ keys }: KeySet): string => keysDigest(keyNames.map((name) => keys[name].public)).slice(0, 8);

/** The public halves, with the signer's first, which is the one that kubeadm and OpenSSL take. */
export function bundleOf(
  { trusted }: Pick<Keyring, "trusted">,
  name: keyof KeySet["keys"],
  signer = trusted[0],
): string {
  return [signer, ...trusted.filter((set) => set !== signer)].map(({ keys }) => keys[name].public).join("");
}

/** By path. */
export function keyFiles(ring: Keyring, signer = ring.trusted[0]): Record<string, string> {
  const { ca, etcdCa, frontProxyCa, serviceAccounts, encryption } = signer.keys;
  return {
    [`${pki}/ca.crt`]: bundleOf(ring, "ca", signer),
    [`${pki}/ca.key`]: ca.private,
    [signingCaFile]: ca.public,
    ...(signer.chain !== undefined && { [`${pki}/chain.crt`]: signer.chain }),
    [`${pki}/etcd/ca.crt`]: bundleOf(ring, "etcdCa", signer),
    [`${pki}/etcd/ca.key`]: etcdCa.private,
    [`${pki}/front-proxy-ca.crt`]: bundleOf(ring, "frontProxyCa", signer),
    [`${pki}/front-proxy-ca.key`]: frontProxyCa.private,
    [`${pki}/sa.key`]: serviceAccounts.private,
    [`${pki}/sa.pub`]: bundleOf(ring, "serviceAccounts", signer),
    [encryptionFile]: encryptionConfiguration(ring.encryptionSeeds, encryption.private),
  };
}
