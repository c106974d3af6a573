import { hkdfSync } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { Component } from "../component";
import { encryptionConfiguration, encryptionFile } from "../model/kubeadm/cluster-configuration";
import { validity } from "../model/kubeadm/renewal";
import { keyNames, keysDigest, type RecoveryBundle } from "../model/recovery-bundle";
import { adminUser, type Credentials, guardUser } from "../model/step-inputs";
import { caHours, ecdsa, type Keys, newKeys, type Pair, recoveredKeys } from "./keys";

export interface PkiArgs {
  /** Of the admin's and the steps' certificates. */
  lifetimeMinutes: number;
  /** Another cluster's keys, to use in place of new ones. */
  recovered?: pulumi.Input<RecoveryBundle>;
}

/** Every long-lived key. They belong to the stack and to no machine, so any control plane can be lost. */
export class Pki extends Component {
  /** Lives exactly as long as the cluster: the `deletedWith` of whatever needs no deleting when the cluster goes. */
  readonly lifetime: pulumi.Resource;
  readonly caCertificate: pulumi.Output<string>;
  /** When the first of the CAs ends, in RFC 3339. */
  readonly caExpires: pulumi.Output<string>;
  readonly admin: pulumi.Output<Credentials>;
  readonly etcdClient: pulumi.Output<Credentials>;
  readonly guard: pulumi.Output<Credentials>;
  readonly sshKey: tls.PrivateKey;
  readonly keys: Keys["keys"];
  /** What each control plane holds, by path. */
  readonly files: pulumi.Output<Record<string, string>>;

  /** Tells whether any key or CA that the cluster cannot do without has been replaced. */
  readonly digest: pulumi.Output<string>;
  /** Keys that a preview does not know yet are no reason to replace anything: `up` refuses any but the cluster's. */
  readonly keysAreUnknown: boolean;

  constructor(name: string, { lifetimeMinutes, recovered }: PkiArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Pki", name, opts);
    const { keys, caExpires, lifetime } = recovered ? recoveredKeys(name, recovered, this) : newKeys(name, this);
    const { ca, etcdCa, frontProxyCa, serviceAccounts, encryption } = keys;

    this.keys = keys;
    this.keysAreUnknown = pulumi.Output.isInstance(recovered);
    this.lifetime = lifetime;
    this.caCertificate = ca.public;
    this.caExpires = caExpires;
    this.sshKey = this.key(`${name}-ssh`, { algorithm: "ED25519" });
    const admin = { commonName: adminUser, organization: "kubeadm:cluster-admins" };
    this.admin = this.client(`${name}-admin`, ca, admin, lifetimeMinutes);
    this.etcdClient = this.client(`${name}-etcd-client`, etcdCa, { commonName: "kubeadm-aws" }, lifetimeMinutes);
    // A guard runs with the inputs that it was stored with, however long ago. It may read the ledger and the Nodes.
    this.guard = this.client(`${name}-guard`, ca, { commonName: guardUser }, caHours * 60);
    this.files = pulumi.secret<Record<string, pulumi.Input<string>>>({
      "/etc/kubernetes/pki/ca.crt": ca.public,
      "/etc/kubernetes/pki/ca.key": ca.private,
      "/etc/kubernetes/pki/etcd/ca.crt": etcdCa.public,
      "/etc/kubernetes/pki/etcd/ca.key": etcdCa.private,
      "/etc/kubernetes/pki/front-proxy-ca.crt": frontProxyCa.public,
      "/etc/kubernetes/pki/front-proxy-ca.key": frontProxyCa.private,
      "/etc/kubernetes/pki/sa.key": serviceAccounts.private,
      "/etc/kubernetes/pki/sa.pub": serviceAccounts.public,
      [encryptionFile]: encryption.private.apply((pem) => encryptionConfiguration(encryptionKey(pem))),
    });
    this.digest = pulumi.all(keyNames.map((key) => keys[key].public)).apply(keysDigest);
    this.registerOutputs();
  }

  private key(name: string, args: tls.PrivateKeyArgs): tls.PrivateKey {
    return new tls.PrivateKey(name, args, { parent: this });
  }

  private client(
    name: string,
    ca: Pair,
    subject: tls.types.input.CertRequestSubject,
    minutes: number,
  ): pulumi.Output<Credentials> {
    const { privateKeyPem } = this.key(name, ecdsa);
    const request = new tls.CertRequest(name, { privateKeyPem, subject }, { parent: this });
    const certificate = new tls.LocallySignedCert(
      name,
      {
        certRequestPem: request.certRequestPem,
        caCertPem: ca.public,
        caPrivateKeyPem: ca.private,
        ...validity(minutes),
        allowedUses: ["digital_signature", "client_auth"],
      },
      // A renewal replaces it, which a Cluster's `protect` must not prevent.
      { parent: this, protect: false, ignoreChanges: this.keysAreUnknown ? ["caCertPem", "caPrivateKeyPem"] : [] },
    );
    return pulumi.secret({ ca: ca.public, cert: certificate.certPem, key: privateKeyPem });
  }
}

/** Part of the stored format: another derivation would make every stored Secret unreadable. */
export function encryptionKey(seedPem: string): string {
  return Buffer.from(hkdfSync("sha256", seedPem.replace(/\s/g, ""), "", "kubeadm-aws secrets", 32)).toString("base64");
}
