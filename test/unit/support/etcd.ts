// etcd's rules for changing its members, written apart from the product's planner in order to judge it.
import type { Member } from "../../../scripts/engine/membership/plan";

export function quorate(members: Member[]): boolean {
  let [voters, up] = [0, 0];
  for (const { learner, healthy } of members) {
    voters += Number(!learner);
    up += Number(!learner && healthy);
  }
  return up >= Math.floor(voters / 2) + 1;
}

/** The members after one is added as a learner and promoted, or undefined if etcd would refuse. */
export function afterJoin(members: Member[], name: string): Member[] | undefined {
  if (!quorate(members) || members.some(({ learner, healthy }) => learner || !healthy)) return undefined;
  return [...members, { name, learner: false, healthy: true, wanted: true }];
}

/** The members after one is removed, or undefined if there is no quorum before or after. */
export function afterRemoval(members: Member[], member: Member): Member[] | undefined {
  const rest = members.filter((other) => other !== member);
  return quorate(members) && quorate(rest) ? rest : undefined;
}

const searched = new Map<string, boolean>();

/** Tries every order of joining the joiners and removing the unwanted. */
export function safeOrderExists(members: Member[], joiners: number): boolean {
  const kinds = members.map(({ learner, healthy, wanted }) => +learner * 4 + +healthy * 2 + +wanted);
  const key = `${kinds.sort().join("")}+${joiners}`;
  const found = searched.get(key) ?? search(members, joiners);
  searched.set(key, found);
  return found;
}

function search(members: Member[], joiners: number): boolean {
  const unwanted = members.filter(({ wanted }) => !wanted);
  if (joiners === 0 && unwanted.length === 0) return quorate(members);
  const joined = joiners > 0 && afterJoin(members, "joiner");
  if (joined && safeOrderExists(joined, joiners - 1)) return true;
  return unwanted.some((member) => {
    const rest = afterRemoval(members, member);
    return rest !== undefined && safeOrderExists(rest, joiners);
  });
}
