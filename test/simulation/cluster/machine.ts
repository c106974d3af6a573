// One instance: what is on its disk, what runs on it, and what has gone wrong with it.
import type { Role } from "../../../components/model/machines";
import type { EtcdCluster, Member } from "./etcd";
import type { Store } from "./store";

/** What the simulation puts in the place of kubeadm's ClusterConfiguration. */
export interface Configuration {
  kubernetesVersion: string;
  certSans: string[];
  eventsEtcd: boolean;
  etcdQuota: number;
  /** A `service-account-issuer` that locks out the pods which run. */
  otherIssuer?: boolean;
  /** The issuers, once there has been pod identity. */
  apiServer?: { extraArgs: { name: string; value: string }[] };
}

export class Machine {
  readonly instanceId: string;
  readonly name: string;
  readonly privateIp: string;
  readonly secondIp: string;

  /** What its kubelet registers with, if it is a scaling pool's. */
  labels?: Record<string, string>;

  on = true;
  terminated = false;
  /** Cut off from the other machines too, or only from Pulumi. */
  cutOff?: "all" | "pulumi";
  slow = false;
  /** It has as many pods as it may. */
  full = false;
  /** Its pods reach no other node. */
  dropsPackets = false;
  /** When it last lost its power or its network. */
  troubleSince = -Infinity;
  boots = 0;
  /** Each ends one SSH connection. */
  readonly logins = new Set<() => void>();
  /** The script that holds the lock. */
  script?: { name: string; ended: Promise<unknown>; killed?: boolean };

  /** Its image runs systemd-networkd. */
  networkd = true;
  /** Whether its second interface is set up. */
  hasSecond = false;
  kubeletFiles?: Record<string, string>;
  kubelet?: { version: string; address: string; taints: object[]; running: boolean; registered?: boolean };
  lastBeat = 0;
  /** Until when the lease of an API server that was not stopped keeps it among the endpoints. */
  listedUntil = 0;
  /** By generation: a control plane's keys, its kubelet's certificate, and the SSH keys that it lets in. */
  keys = { signs: 0, trusts: [0] };
  certificate?: number;
  authorized = [0];
  etcdQuota?: number;
  /** The UID of the pod whose flanneld runs, and the pod range that this has written down. */
  flannel?: string;
  subnet?: string;
  /** The range of its bridge, which the first pod makes. */
  bridge?: string;
  etcd: Partial<Record<EtcdCluster["kind"], { cluster: EtcdCluster; member: Member; running: boolean }>> = {};
  /** It needs its etcds in order to start. */
  apiServer?: { configuration: Configuration; started?: boolean };
  readonly markers = new Set<string>();
  /** The id of a restore that has stopped it and not finished. */
  restoring?: string;
  /** The snapshot that a restore has fetched. */
  staged?: Store;

  constructor(
    number: number,
    readonly slot: string,
    readonly role: Role,
  ) {
    this.instanceId = `i-${number.toString(16).padStart(3, "0")}`;
    this.name = `${slot}-${this.instanceId}`;
    [this.privateIp, this.secondIp] = [1, 2].map((tier) => `10.${tier}.${number >> 8}.${number & 255}`);
  }

  get connected(): boolean {
    return this.on && this.cutOff !== "all";
  }

  /** Whether its kubelet's serving certificate is from the cluster's CA. */
  get verifiable(): boolean {
    return JSON.stringify(this.kubeletFiles ?? {}).includes("serverTLSBootstrap: true");
  }

  /** The data that its API server serves, if that works. */
  get serves(): Store | undefined {
    const { main } = this.etcd;
    return this.apiServer?.started && main?.cluster.serves(main.member) ? main.cluster.store : undefined;
  }

  startEtcd(cluster: EtcdCluster, member: Member): void {
    Object.assign(member, { name: this.name, listens: member.address, machine: this });
    this.etcd[cluster.kind] = { cluster, member, running: true };
  }

  /** A kubelet registers its Node only when it starts. */
  restartKubelet(): void {
    if (this.kubelet) Object.assign(this.kubelet, { running: true, registered: false });
  }

  powerOn(): void {
    if (this.on || this.terminated) return;
    this.on = true;
    this.bridge = this.subnet = this.flannel = undefined;
    if (this.apiServer) this.apiServer.started = false;
    for (const process of Object.values(this.etcd)) process.running = true;
    this.restartKubelet();
  }
}
