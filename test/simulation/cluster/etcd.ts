// etcd's rules of membership. Its members share one copy of the data, so nothing here is about replication.
import type { Machine } from "./machine";
import { Store } from "./store";

export interface Member {
  id: string;
  /** Where the others dial it. */
  address: string;
  learner: boolean;
  /** These three once it has started. */
  name?: string;
  listens?: string;
  machine?: Machine;
  /** The size of its file. */
  bytes?: number;
}

const refusal = (message: string) => ({ status: 503, body: { message: `etcdserver: ${message}` } });
const ok = (body = {}) => ({ status: 200, body });
const hostOf = ({ peerURLs }) => new URL(peerURLs[0]).hostname;

export class EtcdCluster {
  members: Member[] = [];
  /** Bytes of current and of old revisions, and the ids of the members under the alarm for space. */
  live = 1;
  history = 0;
  full: string[] = [];
  private leader?: Member;
  private lastId = 0;

  constructor(
    readonly id: string,
    readonly kind: "main" | "events",
    readonly store = new Store(),
  ) {}

  get voters(): Member[] {
    return this.members.filter(({ learner }) => !learner);
  }

  /** A member that was removed ends, and cannot start again. */
  runs(member: Member): boolean {
    const process = member.machine?.etcd[this.kind];
    return process?.member === member && process.running && member.machine.connected && this.members.includes(member);
  }

  hasQuorum(counts = (member: Member) => this.runs(member)): boolean {
    const { voters } = this;
    return voters.filter(counts).length > voters.length / 2;
  }

  serves(member: Member): boolean {
    return !member.learner && this.runs(member) && this.hasQuorum();
  }

  admit(address: string, learner: boolean): Member {
    const member = { id: `${this.id}.${++this.lastId}`, address, learner };
    this.members.push(member);
    return member;
  }

  /** A call to one member's JSON gateway. */
  answer(self: Member, path: string, body) {
    if (!this.leader || !this.serves(this.leader)) this.leader = this.voters.find((voter) => this.serves(voter));
    if (path === "maintenance/status")
      return ok({ leader: this.leader?.id, dbSize: self.bytes ?? 1, errors: this.full.map(() => "alarm:NOSPACE") });
    if (self.learner) return refusal("rpc not supported for learner");
    if (!this.hasQuorum() && body.linearizable !== false) return refusal("no leader");
    if (path === "kv/range") return ok({ header: { member_id: self.id } });
    if (path === "maintenance/alarm") {
      this.full = this.full.filter((id) => id !== body.memberID);
      return ok({ alarms: this.full.map((memberID) => ({ memberID, alarm: "NOSPACE" })) });
    }
    if (path === "cluster/member/list") return ok({ members: this.members.map(describe) });
    if (path === "cluster/member/add") return this.add(hostOf(body), body.isLearner);
    const member = this.members.find(({ id }) => id === (body.ID ?? body.targetID));
    if (!member) return refusal("member not found");
    if (path === "cluster/member/remove") return this.remove(member);
    if (path === "cluster/member/update") member.address = hostOf(body);
    else if (!this.runs(member)) return refusal("that member is not in sync with the leader");
    else if (path === "cluster/member/promote") member.learner = false;
    else this.leader = member;
    return ok();
  }

  /** Its checks go by open connections, and nothing closes those of a machine that has lost its power or its network. */
  private seemsConnected(voter: Member): boolean {
    return this.runs(voter) || voter.machine?.connected === false;
  }

  private add(address: string, learner = false) {
    if (!this.voters.every((voter) => this.seemsConnected(voter))) return refusal("unhealthy cluster");
    if (this.members.some((member) => member.address === address)) return refusal("Peer URLs already exists");
    if (learner && this.members.some((member) => member.learner)) return refusal("too many learner members in cluster");
    return ok({ member: describe(this.admit(address, learner)) });
  }

  private remove(member: Member) {
    const others = this.voters.filter((voter) => voter !== member);
    if (others.filter((voter) => this.seemsConnected(voter)).length <= others.length / 2)
      return refusal("unhealthy cluster");
    this.members = this.members.filter((other) => other !== member);
    return ok();
  }
}

function describe({ id, name, address, listens, learner }: Member) {
  const clientURLs = listens && [`https://${listens}:2379`];
  return { ID: id, name, peerURLs: [`https://${address}:2380`], clientURLs, isLearner: learner || undefined };
}
