// The machines of one cluster, and the promises that must hold after every action on them.
import { VirtualClock } from "../clock";
import type { Random } from "../random";
import { runControllers } from "./controllers";
import type { EtcdCluster, Member } from "./etcd";
import { Groups } from "./groups";
import { Machine } from "./machine";
import type { Store } from "./store";
import { expectMutualTrust } from "./trust";

const roundSeconds = 5;

/** A step cannot know of a death this recent when it gives an order. */
const unnoticedSeconds = 30;

export class World {
  readonly clock = new VirtualClock();
  readonly trace: string[] = [];
  /** How often each thing has happened. */
  readonly counts: Record<string, number> = {};
  /** Those that have not been terminated. */
  machines: Machine[] = [];
  /** The etcd that holds the cluster's data. There is none while a restore has stopped it. */
  etcd?: EtcdCluster;
  readonly snapshots = new Map<string, Store>();
  readonly finishedRestores = new Set<string>();
  readonly groups = new Groups(this);
  /** Whether its walk changes keys or issuers. Checking those takes time. */
  rotates = false;
  lastOutage = 0;
  /** How often the faults have stopped. */
  calms = 0;
  /** The first promise that was broken. */
  broken?: string;
  private acknowledged = 0;
  private numbers = 0;

  constructor(readonly random: Random) {
    this.clock.repeat(roundSeconds, () => {
      runControllers(this);
      this.groups.run();
      this.write();
      if (this.rotates) expectMutualTrust(this);
      // Here, because a step would catch it.
      if (this.broken) throw new Error(this.broken);
      return true;
    });
  }

  /** The data that the API serves, if any server does. */
  get served(): Store | undefined {
    return this.machines.find(({ serves }) => serves)?.serves;
  }

  /** The control plane whose controller manager leads. */
  get signer(): Machine | undefined {
    return this.machines.find(({ serves }) => serves);
  }

  note(text: string): void {
    this.trace.push(`${Math.round(this.clock.now)} s  ${text}`);
  }

  count(what: string): void {
    this.counts[what] = (this.counts[what] ?? 0) + 1;
  }

  expect(holds: unknown, otherwise: string): void {
    if (holds || this.broken) return;
    this.broken = otherwise;
    this.note(`BROKEN: ${otherwise}`);
  }

  /** A part of a fault that comes later, unless the faults have stopped by then. */
  unlessCalm(seconds: number, action: () => void): void {
    const { calms } = this;
    this.clock.after(seconds, () => calms === this.calms && action());
  }

  nextNumber(): number {
    return ++this.numbers;
  }

  named(name: string): Machine | undefined {
    return this.machines.find((machine) => machine.name === name);
  }

  at(address: string): Machine | undefined {
    return this.machines.find(
      ({ privateIp, secondIp, hasSecond }) => address === privateIp || (hasSecond && address === secondIp),
    );
  }

  launch(slot: string, role: Machine["role"]): Machine {
    const machine = new Machine(this.nextNumber(), slot, role);
    this.machines.push(machine);
    this.note(`${machine.name} is launched`);
    return machine;
  }

  terminate(machine: Machine): void {
    this.note(`${machine.name} is terminated`);
    this.expect(!this.votes(machine), `${machine.name} was terminated while it was a voter of etcd.`);
    this.expect(
      machine.labels || !this.etcd?.store.get("nodes", machine.name),
      `${machine.name} was terminated while it had a Node.`,
    );
    this.powerOff(machine);
    machine.terminated = true;
    this.machines = this.machines.filter((other) => other !== machine);
  }

  powerOff(machine: Machine): void {
    machine.on = false;
    machine.boots++;
    this.lose(machine);
  }

  /** Its SSH connections end when their keepalives go unanswered. */
  lose(machine: Machine): void {
    machine.troubleSince = this.clock.now;
    for (const end of machine.logins) this.clock.after(25, end);
  }

  votes(machine: Machine): boolean {
    return this.etcd?.voters.some((voter) => voter.machine === machine) ?? false;
  }

  /** Before a machine's etcd restarts, by an order that was given at `ordered`. Fewer than three cannot avoid a pause. */
  expectSpare(machine: Machine, ordered: number): void {
    const { etcd } = this;
    if (!etcd || !this.votes(machine) || etcd.voters.length < 3) return;
    const seemedAlive = (voter: Member) => etcd.runs(voter) || voter.machine.troubleSince > ordered - unnoticedSeconds;
    const needed = etcd.hasQuorum() && !etcd.hasQuorum((voter) => voter.machine !== machine && seemedAlive(voter));
    this.expect(!needed, `Stopping etcd on ${machine.name} cost the quorum.`);
  }

  /** Before a member is removed, which etcd itself may allow although another is dead. */
  expectQuorumWithout(id: string): void {
    const { etcd } = this;
    if (!etcd?.hasQuorum() || !etcd.voters.some((voter) => voter.id === id)) return;
    const others = etcd.voters.filter((voter) => voter.id !== id);
    const seemsAlive = (voter: Member) =>
      etcd.runs(voter) || voter.machine.troubleSince > this.clock.now - unnoticedSeconds;
    this.expect(others.filter(seemsAlive).length > others.length / 2, "Removing a member cost the quorum.");
  }

  /** A restore gives up the writes since its snapshot. */
  startFrom(etcd: EtcdCluster): void {
    this.etcd = etcd;
    this.acknowledged = etcd.store.written;
  }

  private write(): void {
    for (const { name, serves: store } of this.machines) {
      if (!store) continue;
      this.expect(store.written === this.acknowledged, `${name} serves data that lacks an acknowledged write.`);
      store.written = ++this.acknowledged;
    }
  }
}
