// A step's way into the cluster. One control plane that answers SSH, any one, carries the calls to Kubernetes and etcd.
import { etcdPorts, eventsPorts } from "../../components/kubeadm/cluster-configuration";
import { installArguments } from "../../components/kubeadm/cloud-init";
import { kubeletFiles } from "../../components/kubeadm/kubelet";
import type { Access, WantedNode } from "../../components/kubeadm/step-inputs";
import { Etcd } from "../remote/etcd";
import type { Dial } from "../remote/https";
import { addressesIn, type ApiServers, apiServersPath, Kubernetes } from "../remote/kubernetes";
import { say } from "../remote/log";
import { Relay } from "../remote/relay";
import { reason, Refusal } from "../remote/retry";
import { Shell, Unreachable } from "../remote/shell";
import type { Entry } from "./ledger";

/** How long SSH is tried on a machine that was just created, and on one that has answered before. */
export const patience = { booting: 300, running: 30 };

export class Link {
  readonly api: Kubernetes;
  readonly dial: Dial;
  /** One connection, however many machines are reached through it. */
  private readonly bastion?: Relay;
  private readonly vantage: Relay;
  /** By the cluster's own account. Each runs beside an etcd member, whatever the ledger says. */
  private apiServers: string[] = [];

  private constructor(
    readonly access: Access,
    clusterUid?: string,
  ) {
    const { bastion, controlPlanes, sshPrivateKey } = access;
    this.bastion = relayThrough(bastion, sshPrivateKey);
    this.vantage = new Relay((seconds) => Promise.any(controlPlanes.map((node) => this.connect(node, seconds))));
    this.dial = this.vantage.dial;
    // The load balancer leads to the old control planes while none of the wanted ones has joined.
    const addresses = [...controlPlanes.flatMap(addressesOf), access.hosts.internal];
    this.api = new Kubernetes(this.dial, addresses, access.admin, clusterUid);
  }

  static async open(access: Access, seconds: number, clusterUid?: string): Promise<Link> {
    const link = new Link(access, clusterUid);
    const check = routeAdvice(access.hosts);
    await openBastion(link.bastion, access.hosts);
    await link.vantage.open(seconds).catch((error: unknown) => {
      const slots = access.controlPlanes.map(({ slot }) => `slots.${slot}.generation`).join(", ");
      throw new Refusal(
        `No control plane that is to stay answers, so nothing changes. ${check} Start what is down or, if most of ` +
          `etcd's members still run, replace it by raising ${slots}.\n${reason(error)}`,
      );
    });
    return link;
  }

  private connect({ name, sshHost, sshUser, hostKey }: WantedNode, seconds: number): Promise<Shell> {
    const host = { name, address: sshHost, user: sshUser, hostKey };
    return Shell.connect(host, this.access.sshPrivateKey, seconds, this.bastion?.dial);
  }

  async findApiServers(): Promise<void> {
    this.apiServers = addressesIn(await this.api.get<ApiServers>(apiServersPath));
  }

  etcd(kind: "main" | "events", entries: Iterable<Entry>): Etcd {
    const addresses = [
      // While a move is being reverted, members listen on addresses that the program no longer knows.
      "127.0.0.1",
      ...this.access.controlPlanes.flatMap(addressesOf),
      ...this.apiServers,
      ...[...entries].filter(({ role }) => role === "control-plane").map(({ address }) => address),
    ];
    const ports = kind === "main" ? etcdPorts : eventsPorts;
    return new Etcd(this.dial, this.access.etcdClient, ports, addresses);
  }

  /** Works on a wanted machine. */
  async on<Result>(node: WantedNode, seconds: number, work: (shell: Shell) => Promise<Result>): Promise<Result> {
    try {
      return await closing(await this.connect(node, seconds), work);
    } catch (error) {
      if (!(error instanceof Unreachable)) throw error;
      const fix = `Start it and run \`pulumi up\` again, or replace it by raising slots.${node.slot}.generation.`;
      throw new Unreachable(`${error.message} ${fix}`);
    }
  }

  /** Works on a control plane of the ledger. One that has left the program is reached by its private address. */
  async onMember<Result>(
    name: string,
    entry: Entry | undefined,
    work: (shell: Shell) => Promise<Result>,
    seconds = patience.running,
  ): Promise<Result> {
    const wanted = this.access.controlPlanes.find((node) => node.name === name);
    if (wanted) return this.on(wanted, seconds, work);
    if (!entry) throw new RangeError(`${name} is not a machine of this stack.`);
    if (!entry.hostKey) throw new Unreachable(`${name}: its host key was lost with the ledger.`);
    const host = { name, address: entry.address, user: entry.sshUser, hostKey: entry.hostKey };
    await this.vantage.open(patience.running);
    return closing(await Shell.connect(host, this.access.sshPrivateKey, seconds, this.dial), work);
  }

  /** Returns once the machine has its software, and no script of an earlier `up` runs on it. */
  async prepare(node: WantedNode, seconds: number): Promise<void> {
    say(`${node.name}: waiting for SSH and cloud-init`);
    await this.on(node, seconds, (shell) => shell.run("prepare", {}, this.software(node)));
  }

  /** install.sh's arguments. */
  software({ role, kubernetesVersion }: WantedNode): string[] {
    return installArguments(this.access.software, role, kubernetesVersion);
  }

  /** What the scripts need in order to set up a machine's kubelet and interfaces, and name those in its certificates. */
  identity({ name, privateIp, secondary, kubelet, limits }: WantedNode): object {
    const lifetimeSeconds = this.access.lifetimeMinutes * 60;
    return { name, privateIp, secondary, lifetimeSeconds, limits, kubeletFiles: kubeletFiles(kubelet) };
  }
}

export function relayThrough(bastion: Access["bastion"], sshPrivateKey: string): Relay | undefined {
  return bastion && new Relay((seconds) => Shell.connect({ name: "bastion", ...bastion }, sshPrivateKey, seconds));
}

export function routeAdvice(hosts: Access["hosts"]): string {
  const ranges =
    hosts.public === hosts.internal ? "network.peerCidrs, and that routes lead there and back" : "adminCidrs";
  return `Check that Pulumi runs from an address in ${ranges}.`;
}

export async function openBastion(bastion: Relay | undefined, hosts: Access["hosts"]): Promise<void> {
  // It may be new, whatever the nodes are.
  await bastion?.open(patience.booting).catch((error: unknown) => {
    const fix = "If it is down, replace it by raising bastion.generation; if its zone is, set bastion.zone.";
    throw new Refusal(
      `The bastion does not answer, so nothing changes. ${routeAdvice(hosts)} ${fix}\n${reason(error)}`,
    );
  });
}

function addressesOf({ privateIp, secondary }: WantedNode): string[] {
  return secondary ? [privateIp, secondary.address] : [privateIp];
}

async function closing<Result>(shell: Shell, work: (shell: Shell) => Promise<Result>): Promise<Result> {
  try {
    return await work(shell);
  } finally {
    shell.close();
  }
}

/** For work that a dead machine makes unnecessary. Says so, and gives undefined. */
export async function unlessDead<Result>(work: Promise<Result>): Promise<Result | undefined> {
  try {
    return await work;
  } catch (error) {
    if (!(error instanceof Unreachable)) throw error;
    say(`Going on without a machine. ${error.message}`);
    return undefined;
  }
}

export interface Inspection {
  name: string;
  initializing: boolean;
  etcdData: boolean;
  usesEventsEtcd: boolean;
  restoring: boolean;
  upgrading: boolean;
  /** The files that mark the restores which are done. */
  restoreMarkers: string[];
}

export async function inspect(shell: Shell): Promise<Inspection> {
  return { ...(JSON.parse(await shell.run("inspect")) as Inspection), name: shell.name };
}

/** The wanted control planes that answer at once. */
export async function inspectAnswering(link: Link): Promise<Inspection[]> {
  const machines = await Promise.allSettled(link.access.controlPlanes.map((node) => link.on(node, 0, inspect)));
  return machines.flatMap((machine) => (machine.status === "fulfilled" ? machine.value : []));
}
