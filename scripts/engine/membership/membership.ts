// Puts etcd's members, the ledger and the wanted machines side by side, and takes members out.
import type { WantedNode } from "../../../components/model/step-inputs";
import { all, Refusal } from "../../remote/errors";
import type { Etcd, EtcdMember } from "../../remote/etcd";
import { say } from "../../remote/log";
import { withdrawPods } from "../cluster/pods";
import type { ClusterConnection } from "../connection";
import type { Ledger } from "../ledger";
import type { Entry } from "../ledger-entry";
import { adoptMembers } from "../ledger-repair";
import { inspect } from "../machines/inspection";
import { transitions } from "../transitions";
import { Events } from "./events";
import { type Member, planMembership, refuseRestart } from "./plan";

export type ClassifiedMember = EtcdMember & Member;

export interface Survey {
  members: ClassifiedMember[];
  /** The wanted machines that have yet to become members. */
  joiners: string[];
}

/** Says which of etcd's members the stack wants. */
export function classify(
  observed: EtcdMember[],
  entries: Map<string, Entry>,
  wanted: Pick<WantedNode, "name">[],
): Survey {
  const members = observed.map((member) => {
    // One that never started has only an address.
    const joining = [...entries].find(([, { address, state }]) => state === "joining" && address === member.address);
    const name = member.name || (joining?.[0] ?? member.address);
    const entry = entries.get(name);
    const stranded = member.learner || (entry?.state === "joining" && !member.healthy);
    return { ...member, name, wanted: !entry || (!stranded && wanted.some((node) => node.name === name)) };
  });
  const joiners = wanted
    .map(({ name }) => name)
    .filter((name) => !members.some((member) => member.name === name && member.wanted));
  return { members, joiners };
}

export class Membership {
  readonly etcd: Etcd;
  readonly events: Events;

  constructor(
    private readonly cluster: ClusterConnection,
    private readonly ledger: Ledger,
  ) {
    this.etcd = cluster.etcd("main", ledger.entries.values());
    this.events = new Events(cluster, ledger.entries);
  }

  /** A join outlives a Pulumi that was killed, and could add a member after we have looked. */
  async endEarlierJoins(): Promise<void> {
    const joining = this.ledger.ofRole("control-plane").filter(([, { state }]) => state === "joining");
    await all(
      joining.map(([name, entry]) => this.cluster.unlessDead(name, this.cluster.onMember(name, entry, inspect))),
    );
  }

  /** A ledger that was made again has forgotten them. Either etcd still has the member at its other address. */
  async recordUnfinishedMoves(): Promise<void> {
    const hasEvents = this.ledger.ofRole("control-plane").some(([, entry]) => entry.eventsEtcd);
    const etcds = hasEvents ? [this.etcd, this.events.etcd] : [this.etcd];
    const members = await Promise.all(etcds.map((etcd) => etcd.observeOnce()));
    for (const { name, address, listens } of members.flat()) {
      const entry = this.ledger.entries.get(name);
      if (!entry?.address || entry.movingFrom) continue;
      const other = [address, listens].find((each) => each !== entry.address);
      if (other) await this.ledger.record(name, transitions.moveStarted(other, entry.address));
    }
  }

  async survey(): Promise<Survey> {
    const observed = await this.etcd.observe();
    await adoptMembers(this.cluster, this.ledger, observed);
    return classify(observed, this.ledger.entries, this.cluster.access.controlPlanes);
  }

  /**
   * Refuses unless etcd can do without this member while it restarts. For actions that write to the ledger first,
   * which can take long enough for another member to die.
   */
  async checkRestart(name: string): Promise<void> {
    const { members, joiners } = await this.survey();
    const verdict = planMembership(members, joiners);
    const refusal = "refusal" in verdict ? verdict.refusal : refuseRestart(members, name);
    if (refusal) throw new Refusal(refusal);
  }

  async remove(name: string, members: ClassifiedMember[]): Promise<void> {
    const member = members.find((candidate) => candidate.name === name && !candidate.wanted);
    if (!member) throw new RangeError(`${name} is not a member that may be removed.`);
    say(`${name}: leaving etcd`);
    await this.etcd.remove(
      member,
      members.find(({ healthy, wanted }) => healthy && wanted),
    );
    await withdrawPods(this.cluster.api, name);
  }

  /** With `start`, also on a cluster that has no Events etcd yet. */
  async mirrorEvents(members: ClassifiedMember[], start: boolean): Promise<void> {
    const expected = this.ledger.ofRole("control-plane").some(([, entry]) => entry.eventsEtcd);
    if (!this.cluster.access.eventsEtcd || !(expected || start)) return;
    // One that is leaving may have lost its host key with the ledger.
    const holders = members.filter(({ name, healthy }) => healthy && this.ledger.entries.get(name)?.hostKey);
    for (const { name } of holders) await this.ledger.record(name, transitions.eventsEtcdStarted());
    await this.events.mirror(members, holders, expected);
  }
}
