// Every decision about the members of the Events etcd.
import type { EtcdMember } from "../../remote/etcd";
import { type Decision, forAll, forFirst } from "../reconcile";

/** `remove` names a member by its id, since one that never started has no name. */
export type EventsAction = "rebuild" | "remove" | "add";

type Named = Pick<EtcdMember, "name">;

/** `main` are the members of the main etcd, and `holders` those of them that can be worked on. */
export function stays(member: EtcdMember, main: Named[], holders: Named[]): boolean {
  const isAmong = (machines: Named[]): boolean => machines.some(({ name }) => name === member.name);
  return isAmong(holders) ? member.healthy : !member.learner && isAmong(main);
}

export function planEvents(members: EtcdMember[], main: Named[], holders: Named[]): Decision<EventsAction> {
  const staying = members.filter((member) => stays(member, main, holders));
  if (!staying.some(({ healthy }) => healthy)) return forAll("rebuild", holders);
  // The silent ones first: they count against the quorum.
  const [leaving] = members
    .filter((member) => !staying.includes(member))
    .sort((a, b) => Number(a.healthy) - Number(b.healthy));
  if (leaving) return { kind: "remove", names: [leaving.id] };
  const missing = holders.filter(({ name }) => !staying.some((member) => member.name === name));
  // etcd admits nobody while a voter is silent.
  if (missing.length > 0 && staying.some(({ healthy }) => !healthy)) return forAll("rebuild", holders);
  return forFirst("add", missing);
}
