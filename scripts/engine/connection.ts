// A step's connection to the cluster. One control plane that answers SSH, any one, carries the calls to Kubernetes and etcd.
import { installArguments, installation } from "../../components/model/kubeadm/cloud-init";
import { etcdPorts, eventsPorts } from "../../components/model/kubeadm/cluster-configuration";
import { kubeletFiles } from "../../components/model/kubeadm/kubelet";
import type { Installation, MachineSetup } from "../../components/model/node-scripts";
import type { Access, WantedNode } from "../../components/model/step-inputs";
import type { Clock } from "../remote/clock";
import { reason, Refusal, Unreachable, WrongHostKey } from "../remote/errors";
import { Etcd } from "../remote/etcd";
import type { Io, Shell } from "../remote/io";
import { Kubernetes } from "../remote/kubernetes";
import { say } from "../remote/log";
import { Relay } from "../remote/relay";
import { openShell } from "../remote/shell";
import { isDead, type KubeNode, nodePath } from "./cluster/node-status";
import type { Entry } from "./ledger-entry";

/** How long SSH is tried on a machine that was just created, and on one that has answered before. */
export const sshSeconds = { booting: 300, running: 30 };

export class ClusterConnection {
  readonly api: Kubernetes;
  readonly clock: Clock;
  /** One connection, however many machines are reached through it. */
  private readonly bastion?: Relay;
  /** The control plane that carries the calls. */
  readonly jumpHost: Relay;
  /** The machines that `unlessDead` has gone on without. */
  readonly unreachable = new Set<string>();
  /** By the cluster's own account. Each runs beside an etcd member, whatever the ledger says. */
  private apiServers: string[] = [];

  private constructor(
    /** From where Pulumi runs. */
    readonly io: Io,
    readonly access: Access,
    clusterUid?: string,
  ) {
    const { bastion, controlPlanes, sshPrivateKey } = access;
    this.bastion = relayThrough(io, bastion, sshPrivateKey);
    this.jumpHost = new Relay(io.clock, (seconds) =>
      Promise.any(controlPlanes.map((node) => this.connect(node, seconds))),
    );
    this.clock = io.clock;
    // The load balancer leads to the old control planes while none of the wanted ones has joined.
    const addresses = [...controlPlanes.flatMap(addressesOf), access.hosts.internal];
    this.api = new Kubernetes(this.jumpHost, addresses, access.admin, clusterUid);
  }

  static async open(io: Io, access: Access, seconds: number, clusterUid?: string): Promise<ClusterConnection> {
    const cluster = new ClusterConnection(io, access, clusterUid);
    const check = routeAdvice(access.hosts);
    await openBastion(cluster.bastion, access.hosts);
    await cluster.jumpHost.open(seconds).catch((error: unknown) => {
      const slots = access.controlPlanes.map(({ slot }) => `slots.${slot}.generation`).join(", ");
      throw new Refusal(
        `Cannot reach any of the stack's control planes by SSH, so nothing changes. ${check} Start what is down or, if most of ` +
          `etcd's members still run, replace it by raising ${slots}.\n${reason(error)}`,
      );
    });
    return cluster;
  }

  private connect({ name, sshHost, sshUser, hostKey }: WantedNode, seconds: number): Promise<Shell> {
    const host = { name, address: sshHost, user: sshUser, hostKey };
    return openShell(this.bastion ?? this.io, host, this.access.sshPrivateKey, seconds);
  }

  async findApiServers(): Promise<void> {
    this.apiServers = await this.api.listedServers();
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
    return new Etcd(this.jumpHost, this.access.etcdClient, ports, addresses);
  }

  /** Works on a wanted machine. */
  async on<Result>(node: WantedNode, seconds: number, work: (shell: Shell) => Promise<Result>): Promise<Result> {
    try {
      return await closing(await this.connect(node, seconds), work);
    } catch (error) {
      const replace = `replace it by raising slots.${node.slot}.generation.`;
      if (error instanceof WrongHostKey) throw new WrongHostKey(`${error.message} Find out why, or ${replace}`);
      if (!(error instanceof Unreachable)) throw error;
      throw new Unreachable(`${error.message} Start it and run \`pulumi up\` again, or ${replace}`);
    }
  }

  /** Works on a control plane of the ledger. One that has left the program is reached by its private address. */
  async onMember<Result>(
    name: string,
    entry: Entry | undefined,
    work: (shell: Shell) => Promise<Result>,
    seconds = sshSeconds.running,
  ): Promise<Result> {
    const wanted = this.access.controlPlanes.find((node) => node.name === name);
    if (wanted) return this.on(wanted, seconds, work);
    if (!entry) throw new RangeError(`${name} is not a machine of this stack.`);
    if (!entry.hostKey) throw new Unreachable(`${name}: its host key was lost with the ledger.`);
    const host = { name, address: entry.address, user: entry.sshUser, hostKey: entry.hostKey };
    await this.jumpHost.open(sshSeconds.running);
    const shell = await openShell(this.jumpHost, host, this.access.sshPrivateKey, seconds).catch((error: unknown) => {
      // Replacing a machine is the fix for a wrong host key, so that must not keep it from leaving.
      throw new Unreachable(reason(error));
    });
    return closing(shell, work);
  }

  /** For work that a machine's death makes unnecessary. Says so, and gives false. */
  async unlessDead(name: string, work: Promise<unknown>): Promise<boolean> {
    try {
      await work;
      return true;
    } catch (error) {
      // Another machine can get a dead one's address. Only its Node shows whether that is what happened.
      const superseded = error instanceof WrongHostKey && isDead(await this.api.get<KubeNode>(nodePath(name)));
      if (!superseded && !(error instanceof Unreachable)) throw error;
      say(`Going on without a machine. ${reason(error)}`);
      this.unreachable.add(name);
      return false;
    }
  }

  /** Returns once the machine has its software, and no script of an earlier `up` runs on it. */
  async prepare(node: WantedNode, seconds: number): Promise<void> {
    say(`${node.name}: waiting for SSH and cloud-init`);
    const { hostFiles = {}, registryFiles = {}, setups = {} } = this.access;
    const words = (files: Record<string, string>): string =>
      Object.entries(files)
        .map(([path, text]) => `${path},${Buffer.from(text).toString("base64")}`)
        .join(" ");
    const setup = new Map(Object.entries(setups)).get(node.pool);
    const input = { hostFiles: words(hostFiles), registryFiles: words(registryFiles), setup };
    await this.on(node, seconds, (shell) => shell.run("prepare", input, installArguments(this.software(node))));
  }

  software({ role, kubernetesVersion }: WantedNode): Installation {
    return installation(this.access.software, role, kubernetesVersion);
  }

  /** What the scripts need in order to set up a machine's kubelet and interfaces, and name those in its certificates. */
  identity({ name, privateIp, secondary, kubelet, limits, disks }: WantedNode): MachineSetup {
    const lifetimeSeconds = this.access.lifetimeMinutes * 60;
    const files = { kubeletFiles: kubeletFiles(kubelet), registryFiles: this.access.registryFiles };
    return { name, privateIp, secondary, lifetimeSeconds, limits, disks, ...files };
  }
}

export function relayThrough(io: Io, bastion: Access["bastion"], sshPrivateKey: string): Relay | undefined {
  return (
    bastion && new Relay(io.clock, (seconds) => openShell(io, { name: "bastion", ...bastion }, sshPrivateKey, seconds))
  );
}

export function routeAdvice(hosts: Access["hosts"]): string {
  const ranges =
    hosts.public === hosts.internal ? "network.peerCidrs, and that routes lead there and back" : "adminCidrs";
  return `Check that Pulumi runs from an address in ${ranges}.`;
}

export async function openBastion(bastion: Relay | undefined, hosts: Access["hosts"]): Promise<void> {
  // It may be new, whatever the nodes are.
  await bastion?.open(sshSeconds.booting).catch((error: unknown) => {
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
