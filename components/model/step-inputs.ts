// What the program tells the steps in scripts/engine, as JSON on standard input.
import type { Taint } from "./fields";
import type { Setup } from "./host-settings";
import type { Keyring } from "./kubeadm/keyring";
import type { OwnDisk, Role } from "./machines";
import type { PolicySettings } from "./network-policy";

export const adminUser = "kubeadm-aws:admin";
export const guardUser = "kubeadm-aws:guard";

/** A client certificate with its key, and the CA to trust; all PEM. */
export interface Credentials {
  ca: string;
  cert: string;
  key: string;
}

export interface Software {
  kubernetesVersion: string;
  /** The base URL of the Kubernetes apt repositories. */
  packages: string;
  /** A registry mirror, or empty. */
  images: string;
}

/** What a machine needs in order to use its second interface. */
export interface SecondInterface {
  address: string;
  mac: string;
  router: string;
  /** Holds the second addresses of all nodes. */
  range: string;
  podCidr: string;
}

/** What a kubelet has on top of the cluster's configuration. */
export interface KubeletSettings {
  args: string[];
  /** Reserved for the system. */
  cpuMillis: number;
  memoryMib: number;
  ecrPulls: boolean;
  /** More fields of its KubeletConfiguration. */
  configuration: object;
}

/** The settings of a machine's system, none of which restarts a pod. */
export interface Limits {
  /** For each process of a pod. */
  openFiles: number;
  /** For each user of the machine. */
  inotifyInstances: number;
  journalMib: number;
  /** How long the kubelet may hold up a shutdown. */
  shutdownSeconds: number;
  /** Without it, the rules that kube-router has left are removed. */
  networkPolicy: boolean;
  /** A digest of `registryFiles`, if there are any. */
  registries?: string;
}

/** A machine that the program wants in the cluster. */
export interface WantedNode {
  name: string;
  slot: string;
  pool: string;
  role: Role;
  instanceId: string;
  instanceType: string;
  region: string;
  zone: string;
  privateIp: string;
  secondary?: SecondInterface;
  /** One of those two addresses. */
  advertiseIp: string;
  /** Where Pulumi reaches it by SSH, through the bastion if there is one. */
  sshHost: string;
  /** Only if that is not its public address. Empty if it has none. */
  publicIp?: string;
  sshUser: string;
  hostKey: string;
  labels: Record<string, string>;
  taints: Taint[];
  drainTimeoutSeconds: number;
  discardLocalData?: true;
  /** Of its kubelet. */
  kubernetesVersion: string;
  /** The `converge` setting. */
  converge: number;
  kubelet: KubeletSettings;
  limits: Limits;
  disks?: OwnDisk[];
}

export interface BackupSettings {
  bucket: string;
  region: string;
  everyMinutes: number;
}

export interface Restore {
  id: string;
  snapshot: string;
  region: string;
  /** The control planes' instances that were not terminated when this `up` began. */
  oldMembers: string[];
}

/** What every step needs in order to reach the cluster. */
export interface Access {
  /** After a rotation, several keys in a row. */
  sshPrivateKey: string;
  admin: Credentials;
  etcdClient: Credentials;
  /** The load balancers' names. Pulumi uses `public`, which with `network.access: vpn` is the internal one too. */
  hosts: { public: string; internal: string };
  bastion?: { address: string; user: string; hostKey: string };
  controlPlanes: WantedNode[];
  software: Software;
  eventsEtcd: boolean;
  /** Of the certificates that machines hold. */
  lifetimeMinutes: number;
  /** Only in a cluster that has had more than its first keys. */
  keyring?: Keyring;
  /** What a new machine needs before it installs anything, by path. */
  hostFiles?: Record<string, string>;
  registryFiles?: Record<string, string>;
  /** By pool, `control-plane` among them. */
  setups?: Record<string, Setup>;
}

export interface ControlPlaneSetup extends Access {
  clusterConfiguration: string;
  /** The same without verifying kubelets, for as long as some still sign their own certificates. */
  laxConfiguration: string;
  etcdQuotaBytes: number;
  policies?: PolicySettings;
  certSans: string[];
  /** Keys and kubeadm patches, by path. */
  files: Record<string, string>;
  keysDigest: string;
  /** A digest of scripts/node. The timers run copies, which a new release must replace. */
  nodeFiles: string;
  backups?: BackupSettings;
}

export interface BootstrapInput extends ControlPlaneSetup {
  /** Whether Kubernetes has ever run in this stack. If so, it can only be adopted. */
  existed: boolean;
  /** Takes the place of `kubeadm init`, if no cluster existed. */
  restore?: Restore;
  /** The Helm releases that Pulumi is about to install. */
  releases: { name: string; namespace: string }[];
}

export interface ControlPlaneInput extends ControlPlaneSetup {
  /** The UID of the `kube-system` namespace. */
  clusterUid: string;
}

export interface SystemInput extends ControlPlaneInput {
  dnsReplicas: number;
  /** Those of `api.oidc`. */
  adminGroups?: string[];
  podIdentity?: PodIdentitySetup;
  /** Of the EBS driver's StorageClass, if that is the stack's. */
  volumeParameters?: Record<string, string>;
}

/** What the pods of the stack's own programs need in order to reach AWS. */
export interface Surroundings {
  region: string;
  /** The proxy's variables. */
  env?: Record<string, string>;
  /** Whether the machines trust CAs that the images do not. */
  privateCas?: boolean;
}

export interface PodIdentitySetup {
  region: string;
  serving: Credentials;
  issuer: string;
  /** Roles' ARNs, by `NAMESPACE/SERVICE_ACCOUNT`. */
  roles: Record<string, string>;
}

export interface RestoreInput extends ControlPlaneInput {
  /** Absent if the record says that it has been done. */
  restore?: Restore;
}

export interface BackupInput extends Access {
  backups: BackupSettings;
}

export interface NodesInput extends Access {
  clusterUid: string;
  workers: WantedNode[];
  networkTest: boolean;
  /** By name, `control-plane` among them. A pool may have no machine left to speak for it. */
  pools: Record<string, { drainTimeoutSeconds: number; discardLocalData: boolean; scales?: true }>;
}

export interface WantedGroup {
  name: string;
  zone: string;
  min: number;
  max: number;
}

export interface ScalingPool extends Pick<WantedNode, "labels" | "taints" | "drainTimeoutSeconds"> {
  name: string;
  groups: WantedGroup[];
  maxSurge: number | string;
  discardLocalData: boolean;
  roleArn: string;
}

/** What the programs that look after scaling pools need. */
export interface ScalingPrograms extends Omit<Surroundings, "region"> {
  partition: string;
  queueUrl: string;
  /** The authenticator's. */
  serving: Omit<Credentials, "ca">;
  /** scripts/controller, as one file. */
  controller: string;
}

export interface RetireInput extends NodesInput {
  /** Even without such a pool, since the last one's machines must be drained. `programs` is then absent. */
  scaling: { clusterId: string; region: string; pools: ScalingPool[]; programs?: ScalingPrograms };
}

export interface SshHost {
  name: string;
  address: string;
  user: string;
  /** One `ssh-ed25519 AAAA…` line. */
  hostKey: string;
}

export interface HostKeysInput extends Pick<Access, "sshPrivateKey" | "bastion" | "hosts"> {
  /** `firstKey` is the one that it boots with, and `privateKey` is that of `hostKey`. */
  machines: (SshHost & { slot: string; instanceId: string; firstKey: string; privateKey: string })[];
}

export interface LookInput {
  host: string;
  admin: Credentials;
  networkPolicy: boolean;
  /** Whether the cluster has scaling pools, and is to keep some. */
  scaling?: boolean;
  /** The same for pod identity. */
  podIdentity?: boolean;
  /** The NoExecute taints that the pools are to have. */
  evicting?: Record<string, Taint[]>;
}

/** What `look` finds. */
export interface Drift {
  /** What the steps will mend, a sentence each. */
  mendable: string[];
  /** The Nodes whose kubelets are silent. Only a person can decide to replace those. */
  dead: string[];
  /** The pods that a taint will evict once it is set, as `NAMESPACE/NAME`. */
  evicted?: string[];
}

/** Another stack's cluster. */
export interface ReachTarget {
  stack: string;
  server: string;
  ca: string;
  /** Whether `server` is its internal load balancer. */
  internal: boolean;
}

export interface ReachInput {
  /** The cluster that runs Argo CD. */
  hub: { host: string; admin: Credentials; clusterUid: string; egressIps: string[]; vpcCidr: string };
  namespace: string;
  targets: ReachTarget[];
}

/** Part of the stored format: a guard is deleted with the input that an earlier release gave it. */
export interface GuardInput {
  nodeName: string;
  host: string;
  /** For when `host` does not answer: the edit that removes the machine may remove that load balancer too. */
  internalHost?: string;
  credentials: Credentials;
  /** Only for a control plane. */
  etcd?: EtcdAccess;
}

/** The control planes as they were at the last `up` that wanted the guard's own. */
export interface EtcdAccess extends Pick<Access, "sshPrivateKey" | "bastion"> {
  machines: SshHost[];
}

/** Stored like GuardInput. */
export interface AddressGuardInput extends Omit<GuardInput, "nodeName" | "etcd"> {
  range: string;
}

/** Stored like GuardInput. */
export interface GroupGuardInput extends Omit<GuardInput, "nodeName" | "etcd"> {
  pool: string;
  group: string;
}

export interface StepInputs {
  look: LookInput;
  "host-keys": HostKeysInput;
  bootstrap: BootstrapInput;
  restore: RestoreInput;
  "control-plane": ControlPlaneInput;
  backup: BackupInput;
  workers: NodesInput;
  retire: RetireInput;
  system: SystemInput;
  verify: NodesInput;
  reach: ReachInput;
  guard: GuardInput;
  "address-guard": AddressGuardInput;
  "group-guard": GroupGuardInput;
}
