// The Events etcd. Its members mirror the main etcd's, and its data is not worth saving: when in doubt, it starts anew.
import { randomUUID } from "node:crypto";
import { eventsPorts } from "../../../components/model/kubeadm/cluster-configuration";
import { all } from "../../remote/errors";
import type { Etcd, EtcdMember } from "../../remote/etcd";
import { say } from "../../remote/log";
import { retry } from "../../remote/retry";
import type { ClusterConnection } from "../connection";
import type { Entry } from "../ledger-entry";
import { eachName, eachOf, reconcile } from "../reconcile";
import { type EventsAction, planEvents, stays } from "./events-plan";
import { eventsPod, type Peer } from "./events-pod";

export class Events {
  readonly etcd: Etcd;

  constructor(
    private readonly cluster: ClusterConnection,
    private readonly entries: Map<string, Entry>,
  ) {
    this.etcd = cluster.etcd("events", entries.values());
  }

  /**
   * Gives each of `holders` a working member, and removes the members of machines that have left `main`.
   * `expected` says that it has run before, and so deserves time to answer.
   */
  async mirror(main: Pick<EtcdMember, "name">[], holders: Peer[], expected: boolean): Promise<void> {
    await reconcile<EtcdMember[], EventsAction>({
      look: () => (expected ? this.etcd.observe() : this.etcd.observeOnce()),
      plan: (members, history) => (history.has("rebuild") ? undefined : planEvents(members, main, holders)),
      actions: {
        rebuild: () => this.rebuild(holders),
        remove: eachName(async (id, members) => {
          const leaving = members.find((member) => member.id === id);
          const successor = members.find((member) => member.healthy && stays(member, main, holders));
          if (leaving) await this.etcd.remove(leaving, successor);
        }),
        add: eachOf(holders, (holder) => this.add(holder)),
      },
    });
  }

  /** Makes room for a machine, and returns the pod to run on it. `promote` must follow once that has started. */
  async admit(peer: Peer): Promise<object> {
    await this.etcd.addLearner(peer.address);
    const others = (await this.etcd.members()).filter(({ address }) => address !== peer.address);
    return eventsPod(peer, others);
  }

  promote(peer: Peer): Promise<void> {
    return this.etcd.promote(peer.address);
  }

  /** Removes a machine's member and its data, and starts `pod` in its place if there is one. */
  async replace(name: string, pod?: object): Promise<void> {
    const input = { peerPort: eventsPorts.peer, eventsPod: pod };
    await this.cluster.onMember(name, this.entries.get(name), (shell) => shell.run("events", input));
  }

  private async add(holder: Peer): Promise<void> {
    say(`${holder.name}: joining the Events etcd`);
    await this.replace(holder.name);
    await this.replace(holder.name, await this.admit(holder));
    await this.promote(holder);
  }

  private async rebuild([first, ...rest]: Peer[]): Promise<void> {
    if (!first) return;
    say(`${first.name}: starting a new Events etcd`);
    await all(rest.map(({ name }) => this.replace(name)));
    await this.replace(first.name, eventsPod(first, [], randomUUID()));
    await retry(this.cluster.clock, 120, () => this.etcd.members());
    for (const holder of rest) await this.add(holder);
  }
}
