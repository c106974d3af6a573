// The `Io` that a step is given: HTTPS, SSH and the time, as they are from Pulumi's computer or from a machine.
import { apiPort } from "../../components/model/api-port";
import { etcdPorts } from "../../components/model/kubeadm/cluster-configuration";
import type { Clock } from "../../scripts/remote/clock";
import { Unreachable } from "../../scripts/remote/errors";
import type { Host, Io, Server, Shell } from "../../scripts/remote/io";
import { answer } from "./cluster/api";
import type { Machine } from "./cluster/machine";
import { runScript } from "./cluster/run-script";
import type { Store } from "./cluster/store";
import { acceptsStack, numbersIn } from "./cluster/trust";
import type { World } from "./cluster/world";

export const hosts = { public: "public.example", internal: "internal.example" };

const validity = { from: "2000-01-01", to: "9999-01-01" };
const timeoutSeconds = 10;
const kubeletPort = 10250;
/** A new one each time, since a shared one would keep every killed step in memory. */
const never = () => new Promise<never>(() => undefined);

/** Told of each call that can change something, before it takes effect. It may ask for it, or its reply, to be lost. */
export type Strike = (call: string) => "call" | "reply" | undefined;

/** One step's process. Once it has ended, nothing that it was waiting for reaches it. */
export class Process {
  alive = true;
  private readonly clock: Clock;
  private readonly computed = {
    leases: (store: Store) =>
      store.list("nodes").map(({ metadata: { name } }) => ({
        metadata: { name, namespace: "kube-node-lease" },
        spec: { renewTime: new Date((this.world.named(name)?.lastBeat ?? 0) * 1000).toISOString() },
      })),
    endpointslices: () => {
      const servers = this.world.machines.filter(
        ({ serves, listedUntil }) => serves || this.world.clock.now < listedUntil,
      );
      return [{ endpoints: servers.map(({ kubelet }) => ({ addresses: [kubelet.address] })) }];
    },
  };

  constructor(
    private readonly world: World,
    private readonly strike: Strike,
  ) {
    this.clock = {
      now: () => world.clock.now * 1000,
      pause: (seconds) => this.wait(seconds * world.random.between(0.75, 1.25)),
      every: (seconds, action) => {
        let wanted = true;
        world.clock.repeat(seconds, () => wanted && this.alive && (action(), true));
        return () => (wanted = false);
      },
    };
  }

  /** `from` is the machine that carries the calls, and `works` says whether the SSH connection to it still does. */
  io(from?: Machine, works = () => true): Io {
    const reach = (address: string): Machine | undefined => {
      const machine = address === "127.0.0.1" ? from : this.find(address);
      const open = machine?.connected && (from ? works() : !machine.cutOff);
      return open ? machine : undefined;
    };
    return {
      clock: this.clock,
      call: (server, method, path, body) => this.call(reach, server, method, path, body),
      ssh: (host, keys) => this.ssh(reach, host, keys, from),
      dial: async (address) => {
        await this.wait(0.01);
        if (!reach(address)) return this.timeOut(address);
        const stream = { on: () => stream, resume: () => stream, destroy: () => stream };
        return stream as never;
      },
    };
  }

  private wait(seconds: number): Promise<void> {
    return new Promise((resolve) => this.world.clock.after(seconds, () => this.alive && resolve()));
  }

  private async timeOut(address: string): Promise<never> {
    await this.wait(timeoutSeconds);
    throw new Error(`${address}: no answer`);
  }

  /** A load balancer forwards to the API servers that work. */
  private find(address: string): Machine | undefined {
    const { machines, random } = this.world;
    const balanced = address === hosts.public || address === hosts.internal;
    return balanced ? random.pick(machines.filter(({ serves, cutOff }) => serves && !cutOff)) : this.world.at(address);
  }

  private async call(reach, { address, port, credentials }: Server, method: string, path: string, body?: object) {
    const { world } = this;
    await this.wait(0.02);
    const changes = method !== "GET" && !/member\/list|kv\/range|\/status|\/alarm|rbac|admissionpolic/.test(path);
    const lost = changes && this.strike(`${method} ${path}`);
    if (!this.alive && lost !== "reply") return never();
    const machine: Machine = reach(address);
    if (!machine || lost === "call") return this.timeOut(address);
    if (port !== kubeletPort && !acceptsStack(machine, credentials.cert))
      throw new Error("unknown certificate authority");
    if (port === kubeletPort && !(machine.kubelet?.running && machine.verifiable)) throw new Error("self-signed");
    if (port === kubeletPort) return { status: 200, body: "ok", sans: [], validity };
    if (path.endsWith("member/remove")) world.expectQuorumWithout(body["ID"]);
    const reply =
      port === apiPort ? this.askApi(machine, method, path, body) : askEtcd(machine, address, port, path, body);
    if (changes && reply && path.startsWith("/v3"))
      world.note(`${machine.name}: ${path} ${JSON.stringify(body)}: ${reply.status}`);
    if (!reply) throw new Error(`${address}:${port}: connection refused`);
    if (lost || (machine.slow && world.random.chance(0.2))) return this.timeOut(address);
    if (machine.slow) await this.wait(world.random.between(0, 4));
    const sans = [machine.name].concat(machine.apiServer?.configuration.certSans ?? []);
    return { status: reply.status, body: reply.body, sans, validity };
  }

  private askApi({ serves: store, etcd, keys }: Machine, method: string, path: string, body?: object) {
    const refused = store && etcd.main.cluster.full.length > 0 && ["POST", "PATCH"].includes(method);
    if (refused) return { status: 500, body: { message: "database space exceeded" } };
    const stored = method === "PATCH" && path.includes("/secrets/") ? { ...body, encryptedWith: keys.signs } : body;
    return store && answer(store, method, path, stored, this.computed);
  }

  private async ssh(reach, { name, address }: Host, keys: string, from?: Machine): Promise<Shell> {
    const { world } = this;
    await this.wait(0.2);
    const machine: Machine = reach(address);
    if (!machine) return this.timeOut(address);
    if (!numbersIn(keys ?? "").some((key) => machine.authorized.includes(key)))
      throw new Error("authentication failed");
    const { boots } = machine;
    let [open, cut] = [true, (): void => undefined];
    const closed = new Promise<void>((resolve) => (cut = resolve)).then(() => (this.alive ? undefined : never()));
    const end = () => {
      open = false;
      for (const each of [machine, from]) each?.logins.delete(end);
      cut();
    };
    for (const each of [machine, from]) each?.logins.add(end);
    const works = () => open && machine.boots === boots && reach(address) !== undefined;
    const broken = async (): Promise<never> => {
      await Promise.race([closed, this.wait(25)]);
      end();
      throw new Unreachable(`${name}: SSH was cut.`);
    };
    const run = async (script: string, input): Promise<string> => {
      await this.wait(0.2);
      const what = `${name}: ${script} ${input.action ?? input.command ?? input.stop ?? input.form ?? ""}`;
      const changes =
        !/^(inspect|renew|members|callers|pod-range|probe|patches)$/.test(script) &&
        !/Action=(Describe|Get)/.test(what);
      const lost = changes && this.strike(what);
      if (!this.alive && lost !== "reply") return never();
      if (!works() || lost === "call") return broken();
      if (changes) world.note(`runs on ${what}`);
      const outcome = runScript(world, machine, script, input).then(
        (printed) => () => printed,
        (error: Error) => () => {
          world.expect(!(error instanceof TypeError), `The simulated script ${what} has a fault: ${error.message}`);
          return Promise.reject(new Error(`${name}: ${script} failed:\n${error.message}`));
        },
      );
      const result = !lost && (await Promise.race([outcome, closed]));
      await this.wait(0.1);
      return result && works() ? result() : broken();
    };
    return {
      name,
      io: this.io(machine, works),
      run,
      onClose: (listener) => void closed.then(listener),
      close: end,
    } as Shell;
  }
}

function askEtcd({ etcd }: Machine, address: string, port: number, path: string, body?: object) {
  const { cluster, member } = (port === etcdPorts.client ? etcd.main : etcd.events) ?? {};
  const listens = cluster?.runs(member) && [member.listens, "127.0.0.1"].includes(address);
  return listens ? cluster.answer(member, path.replace("/v3/", ""), body) : undefined;
}
