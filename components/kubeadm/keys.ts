// The keys that make a cluster the one that it is: new ones, or those of the cluster that it restores.
import { createHash } from "node:crypto";
import * as command from "@pulumi/command";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { type KeyName, keyNames, type RecoveryBundle } from "../model/recovery-bundle";

export const caHours = 20 * 365 * 24;
export const ecdsa = { algorithm: "ECDSA", ecdsaCurve: "P256" };

/** PEM. The public half of a CA is its certificate. */
export type Pair = Record<"public" | "private", pulumi.Output<string>>;

export interface Keys {
  keys: Record<KeyName, Pair>;
  caExpires: pulumi.Output<string>;
  lifetime: pulumi.Resource;
}

/** Later CAs are named after their keys, since a chain between two of one name would look like a root. */
export function caSubject(
  kind: string,
  generation: number,
  key: pulumi.Output<string>,
): { commonName: pulumi.Input<string> } {
  const digest = key.apply((pem) => createHash("sha256").update(pem).digest("hex").slice(0, 8));
  return { commonName: generation === 0 ? kind : pulumi.interpolate`${kind}-${pulumi.unsecret(digest)}` };
}

export function newKeys(name: string, generation: number, parent: pulumi.Resource): Keys {
  const authority = (
    own: string,
    commonName: string,
  ): { pair: Pair; key: tls.PrivateKey; end: pulumi.Output<string> } => {
    const key = new tls.PrivateKey(`${name}-${own}`, ecdsa, { parent });
    const certificate = new tls.SelfSignedCert(
      `${name}-${own}`,
      {
        privateKeyPem: key.privateKeyPem,
        subject: caSubject(commonName, generation, key.privateKeyPem),
        isCaCertificate: true,
        validityPeriodHours: caHours,
        allowedUses: ["cert_signing", "digital_signature"],
      },
      { parent },
    );
    return { pair: { public: certificate.certPem, private: key.privateKeyPem }, key, end: certificate.validityEndTime };
  };
  const pair = (own: string, args: tls.PrivateKeyArgs): Pair => {
    const key = new tls.PrivateKey(`${name}-${own}`, args, { parent });
    return { public: key.publicKeyPem, private: key.privateKeyPem };
  };
  const ca = authority("ca", "kubernetes");
  const etcdCa = authority("etcd-ca", "etcd-ca");
  const frontProxyCa = authority("front-proxy-ca", "front-proxy-ca");
  return {
    keys: {
      ca: ca.pair,
      etcdCa: etcdCa.pair,
      frontProxyCa: frontProxyCa.pair,
      // RSA, because not everything that verifies service-account tokens accepts ECDSA.
      serviceAccounts: pair("service-accounts", { algorithm: "RSA", rsaBits: 2048 }),
      encryption: pair("encryption", { algorithm: "ED25519" }),
    },
    caExpires: pulumi
      .all([ca.end, etcdCa.end, frontProxyCa.end])
      .apply((ends) => new Date(Math.min(...ends.map((end) => Date.parse(end)))).toISOString()),
    lifetime: ca.key,
  };
}

export function recoveredKeys(name: string, bundle: pulumi.Input<RecoveryBundle>, parent: pulumi.Resource): Keys {
  const { keys, caExpires } = pulumi.unsecret(pulumi.output(bundle));
  const pairOf = (key: KeyName): [KeyName, Pair] => [
    key,
    { public: keys[key].public, private: pulumi.secret(keys[key].private) },
  ];
  return {
    keys: Object.fromEntries(keyNames.map(pairOf)) as Keys["keys"],
    caExpires,
    // It runs nothing.
    lifetime: new command.local.Command(`${name}-recovered-keys`, {}, { parent }),
  };
}
