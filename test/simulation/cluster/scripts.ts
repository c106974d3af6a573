// The outcome of each script in scripts/node, in the parts between which a machine can lose its power.
import { EtcdCluster } from "./etcd";
import type { Configuration, Machine } from "./machine";
import { addRevision, installDaemon } from "./network";
import type { Store } from "./store";
import { keysIn, numbersIn } from "./trust";
import type { World } from "./world";

export const clusterUid = "the-cluster";

const addressIn = (config: string): string => /name: node-ip\s+value: "(.*)"/.exec(config)?.[1];
const configurationIn = (config: string): Configuration => JSON.parse(config.split("---\n").at(-1));

function publish(store: Store, configuration: Configuration): void {
  store.put("configmaps", "kube-system/kubeadm-config", {
    data: { ClusterConfiguration: JSON.stringify(configuration) },
  });
}

function setProxy(store: Store, version: string): void {
  const spec = { containers: [{ image: `kube-proxy:v${version}` }] };
  installDaemon(store, "kube-proxy", "only", { template: { spec } });
}

export const published = (store: Store): Configuration =>
  JSON.parse(store.get("configmaps", "kube-system/kubeadm-config").data.ClusterConfiguration);

/** One run of one script. Each public method is the script of that name. */
export class Scripts {
  private readonly boots: number;

  constructor(
    private readonly world: World,
    private readonly machine: Machine,
    private readonly lock: Machine["script"],
    private readonly ordered: number,
  ) {
    this.boots = machine.boots;
  }

  prepare = () => this.work(5);
  renew = () => this.work(1);
  limits = () => this.work(1);
  "kubelet-certificate" = () => this.work(1);
  "pod-range" = async () => this.machine.bridge;
  callers = async ({ address }) => (this.machine.serves && this.world.at(address) ? "1" : "0");

  async "etcd-settings"({ flags }) {
    const [{ machine }, quota] = [this, Number(flags["quota-backend-bytes"])];
    if (machine.etcdQuota === quota) return;
    await this.restart(() => (machine.etcdQuota = quota));
    await this.until(300, "the API server", () => machine.serves);
  }

  async rekey({ choices, signer }) {
    const { machine } = this;
    const own = Object.keys(choices).find((choice) => keysIn(choices[choice]).signs === machine.keys.signs);
    if (!own) throw new Error("It has keys that the stack does not trust.");
    const wanted = keysIn(choices[signer ?? own]);
    if (JSON.stringify(wanted) !== JSON.stringify(machine.keys)) await this.restart(() => (machine.keys = wanted));
    if (machine.apiServer) await this.until(300, "the API server", () => machine.serves);
  }

  async "kubelet-keys"({ ca, logins }) {
    const { machine, world } = this;
    machine.authorized = logins.trusted.map(Number);
    if (machine.certificate === numbersIn(ca)[0]) return;
    machine.restartKubelet();
    const signer = await this.until(120, "its certificate", () => machine.connected && world.signer);
    machine.certificate = signer.keys.signs;
    if (machine.certificate !== numbersIn(ca)[0])
      throw new Error("The controller manager still signs with another CA.");
  }

  async reclaim({ action }) {
    const etcd = this.ownEtcd();
    await this.work(5);
    if (action === "compact") etcd.history = 0;
    else this.machine.etcd.main.member.bytes = etcd.live + etcd.history;
  }

  async inspect() {
    const { markers, etcd, apiServer } = this.machine;
    return JSON.stringify({
      ...Object.fromEntries(["initializing", "upgrading"].map((name) => [name, markers.has(name)])),
      restoring: this.machine.restoring !== undefined,
      etcdData: etcd.main !== undefined,
      usesEventsEtcd: apiServer?.configuration.eventsEtcd ?? false,
      restoreMarkers: [...markers].filter((marker) => marker.startsWith("restores/")),
    });
  }

  async members() {
    return this.ownEtcd()
      .members.flatMap(({ name }) => name ?? [])
      .join("\n");
  }

  async backup() {
    await this.work(5);
    const address = `s3://bucket/${this.world.nextNumber()}.db`;
    this.world.snapshots.set(address, this.ownEtcd().store.copy());
    return address;
  }

  async interface({ secondary }) {
    if (secondary && !this.machine.networkd) throw new Error("The second interface needs systemd-networkd.");
    await this.work(3);
    this.machine.hasSecond = secondary !== undefined;
  }

  async "kubelet-settings"({ kubeletFiles }) {
    if (JSON.stringify(kubeletFiles) === JSON.stringify(this.machine.kubeletFiles)) return;
    this.machine.restartKubelet();
    await this.until(60, "the kubelet to report", () => this.machine.kubelet?.registered);
    this.machine.kubeletFiles = kubeletFiles;
  }

  async register() {
    this.machine.bridge = this.machine.subnet = undefined;
    this.machine.restartKubelet();
  }

  async events({ eventsPod }) {
    delete this.machine.etcd.events;
    await this.work(5);
    this.startEventsEtcd(eventsPod);
  }

  async leave({ stop }) {
    const { machine } = this;
    machine.markers.delete("upgrading");
    machine.apiServer = undefined;
    if (stop === "api") return this.work(70);
    this.world.expect(!this.world.votes(machine), `${machine.name} was stopped for good while it was a voter of etcd.`);
    [machine.etcd, machine.kubelet] = [{}, undefined];
  }

  async init(input) {
    const { world, machine } = this;
    if (input.action !== "run") {
      if (input.action === "undo" && machine.markers.has("initializing")) this.wipe();
      return void machine.markers.delete("initializing");
    }
    machine.markers.add("initializing");
    await this.setUp(input);
    const [etcd, configuration] = [new EtcdCluster(String(world.nextNumber()), "main"), configurationIn(input.config)];
    etcd.store.put("namespaces", "kube-system", { metadata: { uid: clusterUid } });
    publish(etcd.store, configuration);
    setProxy(etcd.store, configuration.kubernetesVersion);
    world.expect(!world.etcd, "A second cluster was started.");
    world.startFrom(etcd);
    await this.found(etcd, input);
  }

  async join(input) {
    const { world, machine } = this;
    await this.setUp(input);
    const store = await this.until(60, "the API", () => machine.connected && world.served);
    const address = addressIn(input.config);
    if (machine.role === "control-plane") {
      const etcd = world.machines.find(({ serves }) => serves).etcd.main.cluster;
      const change = (verb: string, body: object) => () => {
        const voter = etcd.voters.find((each) => etcd.serves(each));
        return machine.connected && voter && etcd.answer(voter, `cluster/member/${verb}`, body).status === 200;
      };
      machine.apiServer = { configuration: published(store) };
      machine.etcdQuota = published(store).etcdQuota;
      await this.until(120, "etcd to admit it", change("add", { peerURLs: [`https://${address}`], isLearner: true }));
      const member = etcd.members.at(-1);
      await this.work(5);
      this.startKubelet(input);
      machine.startEtcd(etcd, member);
      await this.work(5);
      await this.until(120, "etcd to promote it", change("promote", { ID: member.id }));
      await this.until(480, "its Node", () => machine.kubelet.registered);
      machine.restoring = undefined;
    } else {
      await this.work(5);
      await this.until(300, "its certificate", () => world.signer);
      this.startKubelet(input);
    }
  }

  async configure({ config }) {
    const { machine, world } = this;
    const [before, configuration] = [machine.apiServer, configurationIn(config)];
    const [was, is] = [before?.configuration ?? configuration, configuration].map((each) => each.kubernetesVersion);
    world.expect(was === is, `Settings took the API server on ${machine.name} from ${was} to ${is}, with no upgrade.`);
    if (JSON.stringify(before?.configuration) !== JSON.stringify(configuration)) {
      if (before) await this.work(70);
      machine.apiServer = { configuration };
    }
    await this.until(240, "the API server", () => machine.serves).catch((error) => {
      if (machine.on) machine.apiServer = before && { configuration: before.configuration };
      throw error;
    });
  }

  async mend({ software }) {
    const { machine } = this;
    await this.until(60, "the API", () => machine.kubelet && machine.connected && this.world.served);
    const install = () => (machine.kubelet.version = software.kubelet);
    if (machine.role === "control-plane") return this.restart(install);
    await this.work(10);
    install();
    machine.restartKubelet();
  }

  async move({ from, to }) {
    const { machine } = this;
    if (machine.kubelet?.address !== from) return;
    if (!this.world.at(to)) throw new Error(`This machine does not have the address ${to}.`);
    await this.restart(() => {
      machine.kubelet.address = to;
      for (const { member } of Object.values(machine.etcd)) member.listens = to;
    });
  }

  async upgrade({ command, first, version, software }) {
    const { machine, world } = this;
    if (command === "addons") return setProxy(await this.until(60, "the API", () => world.served), version);
    if (!machine.apiServer) throw new Error("kube-apiserver.yaml: No such file or directory");
    const { configuration } = machine.apiServer;
    if (version < configuration.kubernetesVersion) {
      throw new Error(
        `It runs ${configuration.kubernetesVersion} already, and cannot go back. Set kubernetesVersion to that version.`,
      );
    }
    if (command === "fetch") await this.work(60);
    await this.until(60, "the API", () => machine.kubelet && machine.connected && world.served);
    if (command === "fetch") return;
    machine.markers.add("upgrading");
    await this.restart(() => {
      machine.apiServer = { configuration: { ...configuration, kubernetesVersion: version } };
      machine.kubelet.version = software.kubelet;
    });
    const store = await this.until(300, "the API server", () => machine.serves);
    if (first) publish(store, { ...published(store), kubernetesVersion: version });
    addRevision(store, "flannel", `${store.get("daemonsets", "kube-flannel/flannel").template}-${version}`);
    machine.markers.delete("upgrading");
  }

  async restore(input) {
    const { world, machine } = this;
    const [{ action, id }, { markers }] = [input, machine];
    if (action === "look") return markers.has(`restores/${id}/done`) ? "done" : "";
    if (action === "fetch") return void (machine.staged = world.snapshots.get(input.snapshot).copy());
    if (action === "stop") {
      world.expect(!world.finishedRestores.has(id), `The restore ${id} ran twice.`);
      machine.restoring = id;
      world.etcd = undefined;
      this.wipe();
      return this.work(10);
    }
    if (action === "start") {
      await this.setUp(input);
      const etcd = new EtcdCluster(String(world.nextNumber()), "main", machine.staged);
      world.startFrom(etcd);
      return this.found(etcd, input);
    }
    if (action === "finish") {
      const store = await this.until(480, "its Node", () => machine.kubelet.registered && machine.serves);
      return publish(store, machine.apiServer.configuration);
    }
    markers.add(`restores/${id}/done`);
    if (machine.restoring === id) machine.restoring = undefined;
    world.finishedRestores.add(id);
  }

  private async work(seconds: number): Promise<void> {
    await this.world.clock.sleep(this.machine.slow ? 3 * seconds : seconds);
    if (this.machine.boots !== this.boots || this.lock.killed) throw new Error("It was ended.");
  }

  private async until<Result>(seconds: number, what: string, look: () => Result): Promise<Result> {
    for (const end = this.world.clock.now + seconds; this.world.clock.now < end; await this.work(5)) {
      const result = look();
      if (result) return result;
    }
    throw new Error(`Waited ${seconds} s for ${what}.`);
  }

  private ownEtcd(): EtcdCluster {
    const { main } = this.machine.etcd;
    if (!main?.cluster.serves(main.member)) throw new Error("This etcd member has no quorum.");
    return main.cluster;
  }

  private wipe(): void {
    const { machine } = this;
    this.world.expect(!this.world.votes(machine), `${machine.name} was wiped while it was a voter of etcd.`);
    Object.assign(machine, { etcd: {}, apiServer: undefined, kubelet: undefined });
    machine.bridge = machine.subnet = machine.flannel = undefined;
    machine.markers.delete("upgrading");
  }

  private async setUp({ secondary, kubeletFiles, files, eventsPod }): Promise<void> {
    this.wipe();
    await this.work(10);
    Object.assign(this.machine, { hasSecond: secondary !== undefined, kubeletFiles, keys: keysIn(files) });
    for (const path of Object.keys(files)) this.machine.markers.add(path);
    this.startEventsEtcd(eventsPod);
  }

  private startKubelet({ software, config }): void {
    const taints = [...config.matchAll(/- key: (.*)\s+effect: (.*)/g)].map(([, key, effect]) => ({ key, effect }));
    this.machine.certificate = (this.machine.role === "worker" ? this.world.signer : this.machine)?.keys.signs;
    this.machine.kubelet = { version: software.kubelet, address: addressIn(config), taints, running: true };
  }

  private async found(etcd: EtcdCluster, input): Promise<void> {
    this.machine.startEtcd(etcd, etcd.admit(addressIn(input.config), false));
    this.machine.apiServer = { configuration: configurationIn(input.config) };
    this.machine.etcdQuota = configurationIn(input.config).etcdQuota;
    this.startKubelet(input);
    await this.until(480, "the API server", () => this.machine.serves);
  }

  /** One that finds no cluster which expects it keeps ending. */
  private startEventsEtcd(pod): void {
    if (!pod) return;
    const { world, machine } = this;
    const flags = pod.spec.containers[0].command.join(" ");
    const address = /--listen-peer-urls=https:..([\d.]+)/.exec(flags)[1];
    if (flags.includes("--initial-cluster-state=new")) {
      const etcd = new EtcdCluster(String(world.nextNumber()), "events");
      return machine.startEtcd(etcd, etcd.admit(address, false));
    }
    for (const etcd of world.machines.flatMap((other) => other.etcd.events?.cluster ?? [])) {
      const member = etcd.members.find((each) => each.address === address && !each.machine);
      if (member) machine.startEtcd(etcd, member);
    }
  }

  /** Stops the kubelet and any static pods gently, changes their files, and starts them again. */
  private async restart(change: () => unknown): Promise<void> {
    const { machine } = this;
    if (machine.apiServer) await this.work(70);
    this.world.expectSpare(machine, this.ordered);
    for (const process of [machine.kubelet, ...Object.values(machine.etcd)]) process.running = false;
    if (machine.apiServer) machine.apiServer.started = false;
    change();
    await this.work(10);
    for (const process of Object.values(machine.etcd)) process.running = true;
    machine.restartKubelet();
  }
}
