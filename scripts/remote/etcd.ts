// An etcd cluster, through its JSON gateway. Nothing here decides anything.
import type { Credentials } from "../../components/model/step-inputs";
import { reason } from "./errors";
import type { Io } from "./io";
import { complaint } from "./replies";
import { retry, waitFor } from "./retry";

export interface EtcdMember {
  id: string;
  /** Empty until it has started. */
  name: string;
  /** Where the other members dial it. */
  address: string;
  /** Where it says that it listens. That differs only while it moves. */
  listens: string;
  learner: boolean;
  /** It answered a read that needs a quorum. */
  healthy: boolean;
}

interface Listed {
  members: { ID: string; name?: string; peerURLs: string[]; clientURLs?: string[]; isLearner?: boolean }[];
}

/** A member that answers again within this time was never dead. */
const silenceSeconds = 30;
const changeSeconds = 90;
const restartSeconds = 180;

export class Etcd {
  /** The ids of the members that the last `observe` waited for in vain. */
  private silent: string[] = [];

  /** `addresses` are where members might be; the others are found through them. */
  constructor(
    private readonly io: Io,
    private readonly credentials: Credentials,
    readonly ports: { client: number; peer: number },
    private readonly addresses: string[],
  ) {}

  /** The members as they are this moment. Empty if none answers. */
  async observeOnce(): Promise<EtcdMember[]> {
    // Without a quorum, a member's own idea of the list still names who is missing.
    const listed = await this.list(true)
      .catch(() => this.list(false))
      .catch(() => []);
    return Promise.all(listed.map(async (member) => ({ ...member, healthy: await this.healthy(member) })));
  }

  /** The members, once all voters are healthy or the others have had time to come back. */
  async observe(): Promise<EtcdMember[]> {
    let members: EtcdMember[] = [];
    await retry(this.io.clock, silenceSeconds, async () => {
      members = await this.observeOnce();
      const awaited = members.filter(({ id, healthy, learner }) => !healthy && !learner && !this.silent.includes(id));
      if (members.length === 0 || awaited.length > 0) throw new Error();
    }).catch(() => undefined);
    this.silent = members.filter(({ healthy, learner }) => !healthy && !learner).map(({ id }) => id);
    return members;
  }

  /** What a member says of itself. It needs no quorum. */
  async status({ id, listens }: EtcdMember): Promise<{ leader: boolean; bytes: number; errors: string[] }> {
    const said = await this.post<{ leader?: string; dbSize: string; errors?: string[] }>(
      listens,
      "maintenance/status",
      {},
    );
    return { leader: said.leader === id, bytes: Number(said.dbSize), errors: said.errors ?? [] };
  }

  /** The ids of the members that have reached their quota. While there is one, none takes a write. */
  async fullMembers(): Promise<string[]> {
    const { alarms = [] } = await this.alarm<{ alarms?: { memberID: string; alarm: string }[] }>({ action: "GET" });
    return alarms.filter(({ alarm }) => alarm === "NOSPACE").map(({ memberID }) => memberID);
  }

  /** A member that is still full raises it again at the next write. */
  async clearFull(id: string): Promise<void> {
    await retry(this.io.clock, silenceSeconds, () =>
      this.alarm({ action: "DEACTIVATE", alarm: "NOSPACE", memberID: id }),
    );
  }

  /** Needs a quorum. */
  members(): Promise<Omit<EtcdMember, "healthy">[]> {
    return retry(this.io.clock, silenceSeconds, () => this.list(true));
  }

  async addLearner(address: string): Promise<void> {
    await this.change(
      (members) => members.some((member) => member.address === address),
      "add",
      () => ({ peerURLs: [this.peerUrl(address)], isLearner: true }),
    );
  }

  /** etcd refuses until the learner has caught up. */
  async promote(address: string): Promise<void> {
    await this.change(
      (members) => members.some((member) => member.address === address && !member.learner),
      "promote",
      (members) => ({ ID: members.find((member) => member.address === address)?.id }),
    );
  }

  /**
   * Has the others dial a member at the address on which it has been restarted, and waits for it there. Until then it
   * can vote through the connections that it opens itself, but it cannot be sent a snapshot.
   */
  async follow(name: string, address: string): Promise<void> {
    await this.change(
      (members) => members.some((member) => member.name === name && member.address === address),
      "update",
      (members) => ({ ID: members.find((member) => member.name === name)?.id, peerURLs: [this.peerUrl(address)] }),
    );
    await waitFor(
      this.io.clock,
      (why) => `waiting for etcd: ${why}`,
      restartSeconds,
      async () => {
        const member = (await this.observeOnce()).find((candidate) => candidate.name === name);
        if (member?.listens === address && member.healthy) return;
        throw new Error(`${name}: its etcd does not answer at ${address}:${this.ports.client}.`);
      },
    );
  }

  /** Leadership moves to `successor` first, which spares the cluster an election. */
  async remove(member: EtcdMember, successor?: EtcdMember): Promise<void> {
    if (member.healthy && successor) await retry(this.io.clock, silenceSeconds, () => this.handOver(member, successor));
    await this.change(
      (members) => members.every(({ id }) => id !== member.id),
      "remove",
      () => ({ ID: member.id }),
      member.address,
    );
  }

  private async alarm<Result>(request: object): Promise<Result> {
    return this.post((await this.ask(true)).address, "maintenance/alarm", request);
  }

  private peerUrl(address: string): string {
    return `https://${address}:${this.ports.peer}`;
  }

  private async handOver(from: EtcdMember, to: EtcdMember): Promise<void> {
    const { leader } = await this.post<{ leader?: string }>(from.listens, "maintenance/status", {});
    if (leader === from.id) await this.post(from.listens, "maintenance/transfer-leadership", { targetID: to.id });
  }

  /** Looks before each attempt, since a reply may be lost. etcd refuses changes for some seconds after the last. */
  private async change(
    done: (members: Omit<EtcdMember, "healthy">[]) => boolean,
    verb: string,
    request: (members: Omit<EtcdMember, "healthy">[]) => object,
    avoid?: string,
  ): Promise<void> {
    await waitFor(
      this.io.clock,
      (why) => `waiting for etcd: ${why}`,
      changeSeconds,
      async () => {
        const { address, members } = await this.ask(true, avoid);
        if (!done(members)) await this.post(address, `cluster/member/${verb}`, request(members));
      },
    ).catch((error: unknown) => {
      throw new Error(`etcd did not ${verb} a member: ${reason(error)}`);
    });
  }

  private async list(linearizable: boolean): Promise<Omit<EtcdMember, "healthy">[]> {
    return (await this.ask(linearizable)).members;
  }

  private ask(
    linearizable: boolean,
    avoid?: string,
  ): Promise<{ address: string; members: Omit<EtcdMember, "healthy">[] }> {
    const askOne = async (address: string): ReturnType<Etcd["ask"]> => {
      const listed = await this.post<Listed>(address, "cluster/member/list", { linearizable });
      const members = listed.members.map(({ ID, name = "", peerURLs, clientURLs, isLearner = false }) => ({
        id: ID,
        name,
        address: new URL(peerURLs[0] ?? "").hostname,
        listens: new URL(clientURLs?.[0] ?? peerURLs[0] ?? "").hostname,
        learner: isLearner,
      }));
      return { address, members };
    };
    return Promise.any([...new Set(this.addresses)].filter((address) => address !== avoid).map(askOne));
  }

  private async healthy({ address, listens, learner, id }: Omit<EtcdMember, "healthy">): Promise<boolean> {
    const reads = [...new Set(learner ? [] : [address, listens])].map(async (at) => {
      const { header } = await this.post<{ header: { member_id: string } }>(at, "kv/range", { key: "AA==" });
      // A new machine can get the address of a dead member.
      if (header.member_id !== id) throw new Error();
    });
    return Promise.any(reads).then(
      () => true,
      () => false,
    );
  }

  private async post<Result>(address: string, path: string, body: object): Promise<Result> {
    const server = { address, port: this.ports.client, credentials: this.credentials };
    const reply = await this.io.call(server, "POST", `/v3/${path}`, body);
    if (reply.status !== 200) throw new Error(`${address}: ${complaint(reply)}`);
    return reply.body as Result;
  }
}
