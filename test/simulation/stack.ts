// What Pulumi does with the program in components/: the order in which it creates, runs the steps, guards and deletes.
import { issuerFlag, ownIssuer } from "../../components/model/kubeadm/arguments";
import { kubeletCaFlag } from "../../components/model/kubeadm/cluster-configuration";
import { groupsOf } from "../../components/model/scaling";
import type { Drift, ScalingPool, WantedNode } from "../../components/model/step-inputs";
import { statusOf } from "../../scripts/cli/status/report";
import { steps } from "../../scripts/engine/steps";
import { reason } from "../../scripts/remote/errors";
import { scalingPool } from "./cluster/groups";
import type { Machine } from "./cluster/machine";
import { installDaemon, isBroken } from "./cluster/network";
import { clusterUid } from "./cluster/scripts";
import type { World } from "./cluster/world";
import { firstKeys, keysOf, keysRefusal } from "./keys";
import { hosts, Process, type Strike } from "./transports";

/** The stack file. */
export interface Settings {
  controlPlanes: number;
  pools: Record<string, number>;
  /** Of the pool `flex`, which is then not in `pools`. A negative generation makes machines that cannot join. */
  scaling?: { min: number; max: number; zones: string[]; generation: number; maxSurge: number };
  /** By slot. */
  generations: Record<string, number>;
  kubernetesVersion: string;
  certSans: string[];
  eventsEtcd: boolean;
  secondInterface: boolean;
  advertiseOn: "primary" | "secondary";
  /** The value of a label, and the key of a taint on the workers. */
  label: string;
  maxPods?: number;
  etcdQuota?: number;
  networkPolicy?: boolean;
  /** Off, as in a cluster of release 0.1.0, until an edit stands for the new release. */
  verifyKubelets?: boolean;
  /** The name of flannel's template. */
  flannel: string;
  otherIssuer?: boolean;
  podSubnet?: string;
  networkTest?: boolean;
  /** Holds the workers back. */
  workerVersion?: string;
  /** For every pool in `pools`. */
  retiring?: { drainTimeoutSeconds?: number; discardLocalData?: boolean };
  converge: number;
  keys?: typeof firstKeys;
  /** Only its issuer. */
  podIdentity?: boolean;
  restore?: { id: string; snapshot: string };
}

export const firstSettings: Settings = {
  controlPlanes: 3,
  pools: { general: 2 },
  generations: {},
  kubernetesVersion: "1.33.0",
  certSans: [],
  eventsEtcd: false,
  secondInterface: false,
  advertiseOn: "primary",
  label: "first",
  flannel: "first",
  converge: 0,
};

const credentials = { ca: "", cert: "", key: "" };
const ranges = { primary: "10.1.0.0/16", secondary: "10.2.0.0/16" };

/** No step may take this long. */
const hangSeconds = 4 * 3600;

export const defaultQuota = 2 ** 31;

const versionOf = (role: string, { kubernetesVersion, workerVersion = kubernetesVersion }: Settings) =>
  role === "worker" ? workerVersion : kubernetesVersion;

function wantedNode({ name, slot, role, instanceId, privateIp, secondIp }: Machine, settings: Settings): WantedNode {
  const { secondInterface, advertiseOn, label, maxPods, converge, networkPolicy = false } = settings;
  const kubernetesVersion = versionOf(role, settings);
  return {
    ...{ name, slot, role, instanceId, privateIp, kubernetesVersion, converge },
    ...{ instanceType: "type", region: "region", zone: "zone", sshUser: "admin", hostKey: `key-${instanceId}` },
    pool: slot.replace(/-\d+$/, ""),
    secondary: secondInterface
      ? { address: secondIp, mac: "", router: "", range: ranges.secondary, podCidr: "" }
      : undefined,
    advertiseIp: advertiseOn === "primary" ? privateIp : secondIp,
    sshHost: privateIp,
    labels: { tier: label },
    taints: role === "worker" ? [{ key: label, effect: "PreferNoSchedule" }] : [],
    drainTimeoutSeconds: 300,
    kubelet: {
      ...{ args: maxPods ? [`--max-pods=${maxPods}`] : [], cpuMillis: 70, memoryMib: 1024, ecrPulls: false },
      configuration: { serverTLSBootstrap: settings.verifyKubelets },
    },
    limits: { openFiles: 1, inotifyInstances: 1, journalMib: 1, shutdownSeconds: 1, networkPolicy },
  };
}

export class Stack {
  /** The parameters in SSM. */
  record: {
    repairs?: number;
    restores?: string[];
    kubernetesVersion?: string;
    advertiseOn?: string;
    scaling?: boolean;
    keys?: { highest: number; shutOut: number[] };
    keysInUse?: number[];
    hadIssuer?: boolean;
  } = {};
  /** For each step, the epochs with which it last succeeded. */
  readonly finished = new Map<string, string>();
  /** What the last preview found, if it could look. */
  drift?: Drift;
  /** The machines that the last `up` wanted. */
  wanted: WantedNode[] = [];
  scalingPools: ScalingPool[] = [];
  strike: Strike = () => undefined;
  /** As `--target` does: Pulumi goes on to its deletes although a step has not succeeded. */
  deletesAnyway = false;
  /** Stops the `up` that is running. */
  kill = (): void => undefined;
  /** By resource name, each with the input that its guard has stored. */
  private readonly machines = new Map<string, { machine: Machine; guard?: object }>();
  /** These two with the credentials that each has stored. */
  private readonly addressGuards = new Map<Settings["advertiseOn"], object>();
  private readonly groupGuards = new Map<string, object>();
  private keys = keysOf(firstSettings, {}).input;
  private readonly epochs = new Map<string, { desired: string; id: number }>();

  constructor(private readonly world: World) {}

  /** Gives the error, or whether anything changed. */
  async up(settings: Settings): Promise<{ error?: string; changed?: boolean }> {
    const { world } = this;
    world.note(`pulumi up ${JSON.stringify(settings)}`);
    const refusal = keysRefusal(settings, this.record);
    if (refusal) return { error: refusal };
    const { input, record: keys } = keysOf(settings, this.record);
    const { generation } = settings.keys ?? firstKeys;
    this.keys = input;
    Object.assign(this.record, { keys, keysInUse: [...new Set([...(this.record.keysInUse ?? []), generation])] });
    this.record.hadIssuer ||= settings.podIdentity;
    const printed = (await this.step("look", {
      host: hosts.public,
      admin: input.admin,
      networkPolicy: settings.networkPolicy,
      scaling: settings.scaling && this.record.scaling,
    })) as string;
    this.drift = printed ? JSON.parse(printed) : undefined;
    for (const line of this.drift?.mendable ?? []) world.note(`drift: ${line}`);
    const before = JSON.stringify([...this.finished]) + this.machines.size + this.addressGuards.size;
    const oldMembers = world.machines
      .filter(({ role }) => role === "control-plane")
      .map(({ instanceId }) => instanceId);
    const names = this.createMachines(settings);
    this.scalingPools = this.createGroups(settings);
    let error: string | undefined;
    const fail = (failure: unknown) => world.note(`error: ${(error ??= reason(failure))}`);
    await this.runSteps(settings, oldMembers).catch(fail);
    if (!error || this.deletesAnyway) await this.deleteUnwanted(names, settings).catch(fail);
    return {
      error,
      changed: before !== JSON.stringify([...this.finished]) + this.machines.size + this.addressGuards.size,
    };
  }

  /** What `npm run cluster -- status` finds wrong, each as "what fix". */
  async status(settings: Settings): Promise<string> {
    const { problems } = await statusOf(...this.operator(settings));
    return problems.map(({ what, fix }) => `${what} ${fix}`).join("\n");
  }

  /** What the commands of `npm run cluster` are given. The outputs are those of `settings`. */
  operator(settings: Settings): Parameters<typeof statusOf> {
    const { certSans, kubernetesVersion, networkPolicy, etcdQuota: etcdQuotaBytes = defaultQuota } = settings;
    const machines = [...this.machines.values()].map(({ machine: { name, slot, role, privateIp } }) => ({
      ...{ name, slot, privateIp, addresses: [privateIp], hostKeys: [""] },
      controlPlane: role === "control-plane",
    }));
    const [controlPlanes, workers] = ["control-plane", "worker"].map((role) =>
      this.wanted
        .filter((node) => node.role === role)
        .map(({ name, advertiseIp }) => ({ nodeName: name, advertiseIp })),
    );
    const outputs = {
      controlPlanes,
      workers,
      certSans,
      kubernetesVersion,
      clusterUid,
      pools: settings.scaling && { [scalingPool]: {} },
    };
    const cluster = {
      machines,
      bastions: [],
      // The simulation's certificates are no real ones, and `status` reads their dates.
      ...{ ...this.keys, admin: credentials, etcdClient: credentials },
      outputs,
      networkPolicy,
      etcdQuotaBytes,
    };
    return [new Process(this.world, () => undefined).io(), cluster as never];
  }

  private createMachines(settings: Settings): string[] {
    const counts = Object.entries({ "control-plane": settings.controlPlanes, ...settings.pools });
    const names = counts.flatMap(([pool, count]) =>
      Array.from({ length: count }, (_, index) => {
        const [slot, role] = [`${pool}-${index}`, pool === "control-plane" ? pool : ("worker" as const)] as const;
        const name = `${slot} ${settings.generations[slot] ?? 0} ${role === "worker" ? versionOf(role, settings) : ""}`;
        const authorized = [settings.keys?.generation ?? 0];
        if (!this.machines.has(name))
          this.machines.set(name, { machine: Object.assign(this.world.launch(slot, role), { authorized }) });
        return name;
      }),
    );
    this.wanted = names.map((name) => wantedNode(this.machines.get(name).machine, settings));
    const sshHosts = this.wanted
      .filter(({ role }) => role === "control-plane")
      .map(({ name, sshHost: address, sshUser: user, hostKey }) => ({ name, address, user, hostKey }));
    for (const name of names) {
      const { machine } = this.machines.get(name);
      const etcd =
        machine.role === "control-plane" ? { sshPrivateKey: this.keys.sshPrivateKey, machines: sshHosts } : undefined;
      this.machines.set(name, { machine, guard: { nodeName: machine.name, etcd, credentials: this.keys.admin } });
    }
    this.addressGuards.set(settings.advertiseOn, this.keys.admin);
    return names;
  }

  private createGroups(settings: Settings): ScalingPool[] {
    const { scaling, label, networkPolicy = false } = settings;
    if (!scaling) return [];
    const { generation, zones, max, maxSurge } = scaling;
    const [{ groups: aws }, version] = [this.world, versionOf("worker", settings)];
    const groups = groupsOf({ ...scaling, idleSeconds: 0 }, zones).map((share) => {
      const name = [version, networkPolicy, generation, ...Object.values(settings.keys ?? firstKeys), share.zone].join(
        "-",
      );
      this.groupGuards.set(name, this.keys.admin);
      const closed = { min: 0, max: 0, desired: 0, members: [] };
      if (!aws.all.has(name)) aws.all.set(name, { ...share, ...closed, name, version, broken: generation < 0 });
      return { ...share, name };
    });
    aws.ceiling =
      Math.max(
        max,
        [...aws.all.values()].reduce(
          (sum, group) => sum + (groups.some(({ name }) => name === group.name) ? 0 : group.max),
          0,
        ),
      ) + maxSurge;
    const marks = { labels: { tier: label }, taints: [{ key: label, effect: "PreferNoSchedule" as const }] };
    return [
      { name: scalingPool, groups, maxSurge, ...marks, drainTimeoutSeconds: 300, discardLocalData: false, roleArn: "" },
    ];
  }

  private epoch(name: string, state: object): number {
    const desired = JSON.stringify(state);
    if (this.epochs.get(name)?.desired !== desired) this.epochs.set(name, { desired, id: this.world.nextNumber() });
    return this.epochs.get(name).id;
  }

  private async runSteps(settings: Settings, oldMembers: string[]): Promise<void> {
    const { kubernetesVersion, certSans, eventsEtcd, restore, advertiseOn, flannel, otherIssuer } = settings;
    const { networkTest = true, etcdQuota = defaultQuota, networkPolicy, verifyKubelets } = settings;
    const [controlPlanes, workers] = ["control-plane", "worker"].map((role) =>
      this.wanted.filter((node) => node.role === role),
    );
    const networking = { podSubnet: settings.podSubnet ?? "pods", serviceSubnet: "services" };
    const issuers = settings.podIdentity ? ["aws", ownIssuer] : [ownIssuer, "aws"];
    const apiServer = this.record.hadIssuer
      ? { extraArgs: issuers.map((value) => ({ name: issuerFlag, value })) }
      : undefined;
    const lax = { kubernetesVersion, certSans, eventsEtcd, otherIssuer, networking, etcdQuota, apiServer };
    const input = {
      ...{ hosts, controlPlanes, eventsEtcd, certSans },
      ...{ lifetimeMinutes: 525_600, files: {}, keysDigest: "keys", nodeFiles: "scripts", clusterUid },
      ...this.keys,
      software: { kubernetesVersion, packages: "", images: "" },
      clusterConfiguration: JSON.stringify({ ...lax, [kubeletCaFlag]: verifyKubelets || undefined }),
      laxConfiguration: JSON.stringify(lax),
      etcdQuotaBytes: etcdQuota,
      policies: networkPolicy ? { serviceCidr: "services", nodePorts: "ports" } : undefined,
    };
    const done = this.record.repairs;
    const repairs = this.drift?.mendable.length ? (done ?? Math.floor(this.world.clock.now)) + 1 : (done ?? 0);
    this.record.repairs = repairs;
    const epoch = this.epoch("control-plane", { input, repairs, restored: restore?.id, flannel });
    const epochs = `${epoch} ${this.epoch("workers", [...workers, ...this.scalingPools])}`;
    const run = async (name: string, kind: keyof typeof steps, trigger: string, more = {}) => {
      if (this.finished.get(name) === trigger) return;
      this.world.note(`step ${name}`);
      await this.step(kind, { ...input, ...more });
      this.finished.set(name, trigger);
    };

    await run("bootstrap", "bootstrap", "once", { existed: false, releases: [] });
    if (restore) {
      const order = this.record.restores?.includes(restore.id)
        ? undefined
        : { ...restore, region: "region", oldMembers };
      await run(`restore ${restore.id}`, "restore", "once", { restore: order });
      this.record.restores = [...(this.record.restores ?? []), restore.id];
    }
    await run("control-plane", "control-plane", String(epoch));
    this.record.kubernetesVersion = kubernetesVersion;
    if (this.finished.get("flannel") !== flannel) {
      if (!this.world.served) throw new Error("Helm cannot reach the API. Start the machines that are down.");
      installDaemon(this.world.served, "flannel", flannel);
      this.finished.set("flannel", flannel);
    }
    const pools = Object.fromEntries(Object.keys(settings.pools).map((pool) => [pool, settings.retiring]));
    if (settings.scaling) Object.assign(pools, { [scalingPool]: { scales: true } });
    const scaling = { clusterId: "", pools: this.scalingPools, programs: settings.scaling && { serving: credentials } };
    for (const kind of ["workers", "retire"] as const)
      await run(kind, kind, epochs, { workers, pools, networkTest, scaling });
    await run("system", "system", epochs, { dnsReplicas: 2 });
    const proven = this.finished.get("verify") === epochs;
    await run("verify", "verify", epochs, { workers, pools, networkTest });
    this.record.advertiseOn = advertiseOn;
    this.record.scaling = settings.scaling !== undefined;
    this.world.expect(proven || !isBroken(this.world), "An `up` was green with a broken network.");
  }

  private async deleteUnwanted(wanted: string[], { advertiseOn, keys = firstKeys }: Settings): Promise<void> {
    const access = { host: hosts.public, internalHost: hosts.internal };
    for (const [name, { machine, guard }] of this.machines) {
      if (wanted.includes(name)) continue;
      await this.step("guard", { ...access, ...guard });
      if (!machine.terminated) this.world.terminate(machine);
      this.machines.delete(name);
    }
    for (const group of this.world.groups.all.values()) {
      if (this.scalingPools[0]?.groups.some(({ name }) => name === group.name)) continue;
      await this.step("group-guard", {
        ...access,
        pool: scalingPool,
        group: group.name,
        credentials: this.groupGuards.get(group.name),
      });
      this.world.groups.delete(group);
    }
    for (const [tier, credentials] of [...this.addressGuards].filter(([each]) => each !== advertiseOn)) {
      await this.step("address-guard", { ...access, range: ranges[tier], credentials });
      this.addressGuards.delete(tier);
    }
    // With --target, what the steps depend on is not deleted.
    if (this.finished.get("verify")?.startsWith(`${this.epochs.get("control-plane").id} `))
      this.record.keysInUse = [keys.generation];
  }

  private step(kind: keyof typeof steps, input: object): Promise<unknown> {
    const { world } = this;
    const process = new Process(world, (call) => this.strike(call));
    const killed = new Promise((_, reject) => {
      this.kill = () => {
        if (process.alive) this.deletesAnyway = false;
        process.alive = false;
        reject(new Error("Pulumi was killed."));
      };
    });
    const end = world.clock.now + hangSeconds;
    world.clock.repeat(
      600,
      () => (world.expect(!process.alive || world.clock.now < end, `The step ${kind} hangs.`), process.alive),
    );
    return Promise.race([steps[kind](process.io(), input as never), killed]).finally(() => (process.alive = false));
  }
}
