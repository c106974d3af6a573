import { createHash, hkdfSync } from "node:crypto";
import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { Component } from "../component";
import { encryptionConfiguration, encryptionFile } from "./cluster-configuration";
import { validity } from "./renewal";
import { type Credentials, guardUser } from "./step-inputs";

const caHours = 20 * 365 * 24;
const ecdsa = { algorithm: "ECDSA", ecdsaCurve: "P256" };

export interface PkiArgs {
  /** Of the admin's and the steps' certificates. */
  lifetimeMinutes: number;
}

interface Authority {
  key: tls.PrivateKey;
  certificate: tls.SelfSignedCert;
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
  /** What each control plane holds, by path. */
  readonly files: pulumi.Output<Record<string, string>>;

  /** Tells whether any key or CA that the cluster cannot do without has been replaced. */
  readonly digest: pulumi.Output<string>;

  constructor(name: string, { lifetimeMinutes }: PkiArgs, opts?: pulumi.ComponentResourceOptions) {
    super("Pki", name, opts);
    const ca = this.authority(`${name}-ca`, "kubernetes");
    const etcdCa = this.authority(`${name}-etcd-ca`, "etcd-ca");
    const frontProxyCa = this.authority(`${name}-front-proxy-ca`, "front-proxy-ca");
    // RSA, because not everything that verifies service-account tokens accepts ECDSA.
    const serviceAccounts = this.key(`${name}-service-accounts`, { algorithm: "RSA", rsaBits: 2048 });
    const encryptionSeed = this.key(`${name}-encryption`, { algorithm: "ED25519" });

    const authorities = [ca, etcdCa, frontProxyCa].map(({ certificate }) => certificate);

    this.lifetime = ca.key;
    this.caCertificate = ca.certificate.certPem;
    this.caExpires = pulumi
      .all(authorities.map(({ validityEndTime }) => validityEndTime))
      .apply((ends) => new Date(Math.min(...ends.map((end) => Date.parse(end)))).toISOString());
    this.sshKey = this.key(`${name}-ssh`, { algorithm: "ED25519" });
    const admin = { commonName: "kubeadm-aws:admin", organization: "kubeadm:cluster-admins" };
    this.admin = this.client(`${name}-admin`, ca, admin, lifetimeMinutes);
    this.etcdClient = this.client(`${name}-etcd-client`, etcdCa, { commonName: "kubeadm-aws" }, lifetimeMinutes);
    // A guard runs with the inputs that it was stored with, however long ago. It may read one ConfigMap.
    this.guard = this.client(`${name}-guard`, ca, { commonName: guardUser }, caHours * 60);
    this.files = pulumi.secret<Record<string, pulumi.Input<string>>>({
      "/etc/kubernetes/pki/ca.crt": ca.certificate.certPem,
      "/etc/kubernetes/pki/ca.key": ca.key.privateKeyPem,
      "/etc/kubernetes/pki/etcd/ca.crt": etcdCa.certificate.certPem,
      "/etc/kubernetes/pki/etcd/ca.key": etcdCa.key.privateKeyPem,
      "/etc/kubernetes/pki/front-proxy-ca.crt": frontProxyCa.certificate.certPem,
      "/etc/kubernetes/pki/front-proxy-ca.key": frontProxyCa.key.privateKeyPem,
      "/etc/kubernetes/pki/sa.key": serviceAccounts.privateKeyPem,
      "/etc/kubernetes/pki/sa.pub": serviceAccounts.publicKeyPem,
      [encryptionFile]: encryptionSeed.privateKeyPem.apply((pem) => encryptionConfiguration(encryptionKey(pem))),
    });
    this.digest = pulumi
      .all([...authorities.map(({ certPem }) => certPem), serviceAccounts.publicKeyPem, encryptionSeed.publicKeyPem])
      .apply((pems) => createHash("sha256").update(pems.join("").replace(/\s/g, "")).digest("hex"));
    this.registerOutputs();
  }

  private key(name: string, args: tls.PrivateKeyArgs): tls.PrivateKey {
    return new tls.PrivateKey(name, args, { parent: this });
  }

  private authority(name: string, commonName: string): Authority {
    const key = this.key(name, ecdsa);
    const certificate = new tls.SelfSignedCert(
      name,
      {
        privateKeyPem: key.privateKeyPem,
        subject: { commonName },
        isCaCertificate: true,
        validityPeriodHours: caHours,
        allowedUses: ["cert_signing", "digital_signature"],
      },
      { parent: this },
    );
    return { key, certificate };
  }

  private client(
    name: string,
    ca: Authority,
    subject: tls.types.input.CertRequestSubject,
    minutes: number,
  ): pulumi.Output<Credentials> {
    const { privateKeyPem } = this.key(name, ecdsa);
    const request = new tls.CertRequest(name, { privateKeyPem, subject }, { parent: this });
    const certificate = new tls.LocallySignedCert(
      name,
      {
        certRequestPem: request.certRequestPem,
        caCertPem: ca.certificate.certPem,
        caPrivateKeyPem: ca.key.privateKeyPem,
        ...validity(minutes),
        allowedUses: ["digital_signature", "client_auth"],
      },
      { parent: this },
    );
    return pulumi.secret({ ca: ca.certificate.certPem, cert: certificate.certPem, key: privateKeyPem });
  }
}

/** Part of the stored format: another derivation would make every stored Secret unreadable. */
export function encryptionKey(seedPem: string): string {
  return Buffer.from(hkdfSync("sha256", seedPem.replace(/\s/g, ""), "", "kubeadm-aws secrets", 32)).toString("base64");
}
