import * as pulumi from "@pulumi/pulumi";
import * as tls from "@pulumi/tls";
import { Component, known } from "../component";
import { generationName, type Generations } from "../model/key-generations";
import { keyFiles, type Keyring, type KeySet } from "../model/kubeadm/keyring";
import { validity } from "../model/kubeadm/renewal";
import { keyNames, keysDigest, type RecoveryBundle } from "../model/recovery-bundle";
import { adminUser, type Credentials, guardUser } from "../model/step-inputs";
import { caHours, caSubject, ecdsa, type Keys, newKeys, type Pair, recoveredKeys } from "./keys";

export interface PkiArgs {
  /** Of the admin's and the steps' certificates. */
  lifetimeMinutes: number;
  generations: Generations;
  /** Another cluster's keys, to use in place of new ones as generation 0. */
  recovered?: pulumi.Input<RecoveryBundle>;
  /** As the record has it. It stands once keys have been rotated, since the first CAs are then free to expire. */
  firstKeys?: string;
}

/** The CAs whose certificates are shown to someone who may know only an earlier one. */
const authorities = { ca: "kubernetes", etcdCa: "etcd-ca" };
type Authority = keyof typeof authorities;

interface Generation extends Keys {
  ssh: tls.PrivateKey;
  /** Each CA as the one before has signed it, then that one's, and so on. */
  chains: Record<Authority, pulumi.Output<string>[]>;
}

/** A client that has not restarted for more rotations than this no longer knows the API servers. */
const longestChain = 8;

/** sshd ends a connection at the sixth key. */
const sshKeysTried = 5;

/** A rotation or a renewal deletes these, which a Cluster's `protect` must not prevent. */
const passing = { protect: false };

/** Every long-lived key. They belong to the stack and to no machine, so any control plane can be lost. */
export class Pki extends Component {
  /** Lives exactly as long as the cluster: the `deletedWith` of whatever needs no deleting when the cluster goes. */
  readonly lifetime: pulumi.Resource;
  /** Every trusted CA, the current one first. */
  readonly caCertificate: pulumi.Output<string>;
  /** When the first of the current CAs ends, in RFC 3339. */
  readonly caExpires: pulumi.Output<string>;
  readonly admin: pulumi.Output<Credentials>;
  readonly etcdClient: pulumi.Output<Credentials>;
  readonly guard: pulumi.Output<Credentials>;
  readonly sshKey: tls.PrivateKey;
  /** With the earlier ones, which a machine may still have. */
  readonly sshPrivateKeys: pulumi.Output<string>;
  readonly keys: Keys["keys"];
  /** The public halves of the trusted keys for ServiceAccounts' tokens. */
  readonly tokenKeys: pulumi.Output<string>[];
  readonly keyring: pulumi.Output<Keyring>;
  /** What each control plane holds, by path. */
  readonly files: pulumi.Output<Record<string, string>>;

  /** Of the cluster's first keys. Tells whether any that it cannot do without has been replaced. */
  readonly digest: pulumi.Output<string>;
  /** Keys that a preview does not know yet are no reason to replace anything: `up` refuses any but the cluster's. */
  readonly keysAreUnknown: boolean;

  private readonly all = new Map<number, Generation>();

  constructor(
    name: string,
    private readonly args: PkiArgs,
    opts?: pulumi.ComponentResourceOptions,
  ) {
    super("Pki", name, opts);
    const { lifetimeMinutes, recovered, generations, firstKeys } = args;
    const { current, highest, trusted, shutOut } = generations;
    this.keysAreUnknown = pulumi.Output.isInstance(recovered);
    for (let number = 0; number <= highest; number++) this.all.set(number, this.createGeneration(name, number));
    const [first, own] = [known(this.all, 0), known(this.all, current)];

    this.lifetime = first.lifetime;
    this.keys = own.keys;
    this.caExpires = own.caExpires;
    this.caCertificate = this.bundle("ca");
    this.tokenKeys = this.those(trusted).map(({ keys }) => keys.serviceAccounts.public);
    this.sshKey = own.ssh;
    const logins = this.those([...trusted, ...shutOut]).slice(0, sshKeysTried);
    this.sshPrivateKeys = pulumi.concat(...logins.map(({ ssh }) => ssh.privateKeyOpenssh));

    const client = (part: string, ca: Authority, subject: object, minutes: number): pulumi.Output<Credentials> =>
      this.issue(`${generationName(name, current)}-${part}`, ca, { subject }, minutes, "client_auth");
    const admin = { commonName: adminUser, organization: "kubeadm:cluster-admins" };
    this.admin = client("admin", "ca", admin, lifetimeMinutes);
    this.etcdClient = client("etcd-client", "etcdCa", { commonName: "kubeadm-aws" }, lifetimeMinutes);
    // A guard runs with the inputs that it was stored with, however long ago. It may read the ledger and the Nodes.
    this.guard = client("guard", "ca", { commonName: guardUser }, caHours * 60);

    const lineage = pulumi.output(recovered).apply((bundle) => ({ ...bundle?.lineage }));
    this.keyring = this.createKeyring(lineage.apply(({ encryptionSeeds }) => ({ encryptionSeeds })));
    this.files = this.keyring.apply((ring) => keyFiles(ring));
    const made = pulumi.all(keyNames.map((key) => first.keys[key].public)).apply(keysDigest);
    const digest = pulumi.all([lineage, made]).apply(([{ digest: inherited }, fresh]) => inherited ?? fresh);
    this.digest = highest > 0 && firstKeys ? pulumi.output(firstKeys) : pulumi.unsecret(digest);
    this.registerOutputs();
  }

  /** For a program on the control planes that the API servers call. It lasts as long as the CA. */
  loopbackServer(name: string): pulumi.Output<Credentials> {
    const request = { subject: { commonName: "localhost" }, ipAddresses: ["127.0.0.1"] };
    return this.issue(generationName(name, this.args.generations.current), "ca", request, caHours * 60, "server_auth");
  }

  private those(numbers: number[]): Generation[] {
    return numbers.map((number) => known(this.all, number));
  }

  private bundle(ca: Authority): pulumi.Output<string> {
    return pulumi.concat(...this.those(this.args.generations.trusted).map(({ keys }) => keys[ca].public));
  }

  private createGeneration(cluster: string, number: number): Generation {
    const [name, before, { recovered }] = [generationName(cluster, number), this.all.get(number - 1), this.args];
    const made = recovered && !before ? recoveredKeys(name, recovered, this) : newKeys(name, number, this);
    const chainOf = (ca: Authority): pulumi.Output<string>[] => {
      if (!before) return [];
      const request = {
        privateKeyPem: made.keys[ca].private,
        subject: caSubject(authorities[ca], number, made.keys[ca].private),
      };
      const uses = { isCaCertificate: true, allowedUses: ["cert_signing", "digital_signature"] };
      const link = this.sign(`${name}-${authorities[ca]}-link`, request, before.keys[ca], {
        ...uses,
        validityPeriodHours: caHours,
      });
      return [link, ...before.chains[ca]].slice(0, longestChain);
    };
    const ssh = new tls.PrivateKey(`${name}-ssh`, { algorithm: "ED25519" }, { parent: this });
    return { ...made, ssh, chains: { ca: chainOf("ca"), etcdCa: chainOf("etcdCa") } };
  }

  private createKeyring(inherited: pulumi.Output<{ encryptionSeeds?: string[] }>): pulumi.Output<Keyring> {
    const { current, highest, trusted, shutOut } = this.args.generations;
    const setOf = ({ keys, chains }: Generation): object => ({
      keys,
      chain: highest > 0 ? pulumi.concat(...chains.ca) : undefined,
    });
    const publicKeys = (numbers: number[]): pulumi.Output<string>[] =>
      this.those(numbers).map(({ ssh }) => ssh.publicKeyOpenssh.apply((key) => key.trim()));
    const seeds = pulumi.all([...this.all.values()].map(({ keys }) => keys.encryption.private));
    return pulumi.secret({
      generation: current,
      trusted: pulumi.output(this.those(trusted).map(setOf)) as pulumi.Output<[KeySet, ...KeySet[]]>,
      encryptionSeeds: pulumi
        .all([inherited, seeds])
        .apply(([{ encryptionSeeds = [] }, own]) => [...new Set([...encryptionSeeds, ...own])]),
      logins: { trusted: publicKeys(trusted), shutOut: publicKeys(shutOut) },
    });
  }

  /** With its chain, so that a machine which has not been told of this CA yet accepts it too. */
  private issue(
    name: string,
    ca: Authority,
    names: Omit<tls.CertRequestArgs, "privateKeyPem">,
    minutes: number,
    use: "client_auth" | "server_auth",
  ): pulumi.Output<Credentials> {
    const { keys, chains } = known(this.all, this.args.generations.current);
    const { privateKeyPem } = new tls.PrivateKey(name, ecdsa, { parent: this, ...passing });
    const terms = { ...validity(minutes), allowedUses: ["digital_signature", use] };
    const cert = this.sign(name, { privateKeyPem, ...names }, keys[ca], terms);
    return pulumi.secret({ ca: this.bundle(ca), cert: pulumi.concat(cert, ...chains[ca]), key: privateKeyPem });
  }

  private sign(
    name: string,
    request: tls.CertRequestArgs,
    ca: Pair,
    terms: Omit<tls.LocallySignedCertArgs, "certRequestPem" | "caCertPem" | "caPrivateKeyPem">,
  ): pulumi.Output<string> {
    const { certRequestPem } = new tls.CertRequest(name, request, { parent: this, ...passing });
    const ignoreChanges = this.keysAreUnknown ? ["caCertPem", "caPrivateKeyPem"] : [];
    const args = { certRequestPem, caCertPem: ca.public, caPrivateKeyPem: ca.private, ...terms };
    return new tls.LocallySignedCert(name, args, { parent: this, ...passing, ignoreChanges }).certPem;
  }
}
