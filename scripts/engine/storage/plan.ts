// The order in which etcd's space is won back: drop its history, shrink each member's file, and let it write again.
import { type Member, noQuorum, restarting } from "../membership/plan";
import { type Decision, forFirst, type History, when } from "../reconcile";

export type ReclaimAction = "compact" | "defragment" | "clear-alarm";

export interface StorageState {
  members: (Member & { leader: boolean; bytes: number })[];
  /** The ids of the members whose alarm keeps etcd from taking writes. */
  full: string[];
}

/** Above this, the first writes would fill it again. */
const fullShare = 0.95;

export function planReclaim(
  quotaBytes: number,
  { members, full }: StorageState,
  history: History<ReclaimAction>,
): Decision<ReclaimAction> {
  const healthy = members.filter((member) => member.healthy);
  if (healthy.length === 0) return { refusal: noQuorum(members) };
  if (!history.has("compact")) return forFirst("compact", healthy);
  // The leader last, since a silent one can cost an election.
  const [next] = history.without("defragment", healthy).toSorted((a, b) => Number(a.leader) - Number(b.leader));
  // A full etcd takes no writes, so a pause costs it nothing.
  if (next) return full.length > 0 ? forFirst("defragment", [next]) : restarting("defragment", next.name, members);
  const bytes = Math.max(...healthy.map((member) => member.bytes));
  if (full.length === 0 || bytes < fullShare * quotaBytes) return when(full.length > 0, "clear-alarm");
  const holds = `etcd is full: it holds ${Math.round(bytes / 2 ** 20)} MiB with no history left to drop.`;
  const fix =
    "Raise controlPlane.etcd.quotaGb and run `pulumi up`, or delete objects and run `npm run cluster -- etcd reclaim`.";
  return { refusal: `${holds} ${fix}` };
}
