// What each script in scripts/node takes, as JSON on standard input, and what it prints.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Setup } from "./host-settings";
import type { Keyring } from "./kubeadm/keyring";
import type { OwnDisk, Role } from "./machines";
import type { BackupSettings, Limits, SecondInterface } from "./step-inputs";

/** What install.sh puts on a machine. */
export interface Installation {
  role: Role;
  /** Its version. Empty to fetch only kubeadm and its images. */
  kubelet: string;
  kubeadm: string;
  packages: string;
  images: string;
}

/** For a machine's kubelet and interfaces, and the certificates that name those. */
export interface MachineSetup {
  name: string;
  privateIp: string;
  secondary?: SecondInterface;
  lifetimeSeconds: number;
  limits: Limits;
  kubeletFiles: Record<string, string>;
  registryFiles?: Record<string, string>;
  disks?: OwnDisk[];
}

/** For `kubeadm init` or `kubeadm join`. */
export interface NodeSetup extends MachineSetup {
  software: Installation;
  config: string;
  /** By path. */
  files: Record<string, string>;
  eventsPod?: object;
}

export interface ControlPlaneSettings {
  config: string;
  files: Record<string, string>;
  advertiseIp: string;
  user: string;
  readyPath: string;
  lifetimeSeconds: number;
  renewalTurns: string;
  backups?: BackupSettings;
}

export interface EtcdSettings extends Pick<ControlPlaneSettings, "advertiseIp" | "readyPath"> {
  flags: Record<string, string>;
  eventsMetricsUrl: string;
  /** Whether the API server leaves service first, and is waited for. It cannot start while etcd is full. */
  gently: boolean;
}

export interface Rekeying extends Pick<ControlPlaneSettings, "advertiseIp" | "user" | "readyPath" | "lifetimeSeconds"> {
  /** A control plane's key files by path, for each set of keys that it could sign with. */
  choices: Record<string, Record<string, string>>;
  /** One of those. Without it, the machine goes on signing as it does. */
  signer?: string;
}

export interface KubeletKeys {
  /** The trusted CAs. Its certificates are to be from the first. */
  ca: string;
  /** A kubeconfig with a join token. */
  bootstrap: string;
  user: string;
  logins: Keyring["logins"];
}

/** What patches.sh prints, as JSON. Times are in seconds since 1970. */
export interface PatchState {
  kernel: string;
  containerd: string;
  /** 0 if the file system does not say. */
  imageBuilt: number;
  /** 0 unless an update waits for a reboot. */
  rebootDue: number;
}

export interface UpgradeOrder {
  command: "fetch" | "upgrade" | "addons";
  /** No control plane is done yet, so this one also upgrades the cluster's own settings. */
  first: boolean;
  version: string;
  /** What is fetched while everything still runs. */
  kubeadm: Installation;
  software: Installation;
  upgradeConfig: string;
  advertiseIp?: string;
  readyPath: string;
}

/** The parts of a restore, in their order. */
export type RestoreAction =
  | { action: "look" }
  | {
      /** Changes nothing that runs. */
      action: "fetch";
      snapshot: string;
      region: string;
      name: string;
      advertiseIp: string;
      kubeadm: Installation;
      keysDigest: string;
      /** The names of the keys that Secrets can be read with. */
      encryptionKeys: string[];
      ca: string;
      clusterUid?: string;
    }
  | { action: "stop" }
  | ({ action: "start"; advertiseIp: string } & NodeSetup)
  | { action: "finish" | "commit" };

/** What inspect.sh prints, as JSON. */
export interface Inspection {
  initializing: boolean;
  etcdData: boolean;
  usesEventsEtcd: boolean;
  restoring: boolean;
  upgrading: boolean;
  /** The files that mark the restores which are done. */
  restoreMarkers: string[];
}

/** `from` is the test pod's address. It dials each of `addresses`, and looks up `name`. */
export type ProbeOrder =
  { action: "image" } | { action: "call"; from: string; addresses: string[]; port: number; name: string };

/** What probe.sh prints after a call, as JSON. `resolved` is an address, or empty. */
export interface ProbeResult {
  reached: string[];
  resolved: string;
}

type Nothing = Record<string, never>;

/** One call of an AWS service that speaks the Query protocol. */
export interface AwsQuery {
  service: "autoscaling" | "ec2";
  region: string;
  /** The request's body. */
  form: string;
}

export interface ScriptInputs {
  "aws-query": AwsQuery;
  backup: { reason: string; backups?: BackupSettings };
  callers: { address: string };
  configure: ControlPlaneSettings;
  "etcd-settings": EtcdSettings;
  events: { peerPort: number; eventsPod?: object };
  "host-key": { key: string };
  init: ({ action: "run" } & NodeSetup) | { action: "undo" | "commit" };
  inspect: Nothing;
  interface: MachineSetup;
  join: NodeSetup;
  "kubelet-certificate": { bootstrap?: string };
  "kubelet-keys": KubeletKeys;
  "kubelet-settings": MachineSetup;
  leave: { stop: "api" | "all" };
  limits: MachineSetup;
  members: Nothing;
  mend: { software: Installation };
  move: MachineSetup & { from: string; to: string };
  patches: Nothing;
  "pod-range": Nothing;
  /** The machine may have no jq yet. So it takes install.sh's arguments, and the files as words of PATH,BASE64. */
  prepare: { hostFiles: string; registryFiles: string; setup?: Setup };
  probe: ProbeOrder;
  reclaim: { action: "compact" | "defragment"; port: number };
  register: Nothing;
  rekey: Rekeying;
  renew: { when: "due" | "expired" };
  restore: RestoreAction & { id: string };
  upgrade: UpgradeOrder;
}

interface ScriptOutputs {
  "kubelet-certificate": "expired" | "";
  renew: "renewed" | "due" | "";
  restore: "done" | "";
}

export type Script = keyof ScriptInputs;
export type ScriptOutput<Name extends Script> = Name extends keyof ScriptOutputs ? ScriptOutputs[Name] : string;

/** Each file of scripts/node, in a fixed order. */
export function nodeFiles(): [name: string, text: string][] {
  const folder = join(__dirname, "../../scripts/node");
  return readdirSync(folder)
    .sort()
    .map((name) => [name, readFileSync(join(folder, name), "utf8")]);
}

export function nodeFilesDigest(): string {
  return createHash("sha256").update(JSON.stringify(nodeFiles())).digest("hex").slice(0, 16);
}
