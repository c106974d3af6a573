// Every decision about etcd's membership: what is there and what is wanted go in, and the safe order comes out.
import { generationSetting, parseNodeName } from "../../../components/model/machine-names";
import type { Decision } from "../reconcile";

export interface Member {
  name: string;
  learner: boolean;
  healthy: boolean;
  /** False if the stack made it and has no more use for it. */
  wanted: boolean;
}

export interface MemberChange {
  /** `remove` takes out what does not serve; `retire` takes out a working voter, gently. */
  kind: "remove" | "join" | "retire";
  name: string;
}

export type Verdict = { actions: MemberChange[] } | { refusal: string };

function adviceForDead(names: string[]): string {
  // A member that the stack did not make has no slot.
  const otherwise = names.every(parseNodeName)
    ? `raise ${names.map(generationSetting).join(" and ")} in the same edit`
    : "take what will not come back out of etcd with etcdctl";
  return `Start ${names.join(" and ")} again, or ${otherwise}.`;
}

/** For a member of `size` that holds up an upgrade or a rotation. */
export function replaceAdvice(name: string, size: number): string {
  // Without it, the others would have no quorum.
  if (size < 3) return "Mend it and run `pulumi up` again.";
  const otherwise = parseNodeName(name)
    ? `stop its instance and raise ${generationSetting(name)}`
    : "take it out of the cluster";
  return `Mend it and run \`pulumi up\` again, or ${otherwise}.`;
}

function hasQuorum(members: Member[]): boolean {
  const voters = members.filter(({ learner }) => !learner);
  return voters.filter(({ healthy }) => healthy).length > voters.length / 2;
}

/** The whole way from `members` to the wanted cluster, or the reason to take not even the first step. */
export function planMembership(members: Member[], joiners: string[]): Verdict {
  if (!hasQuorum(members)) return { refusal: noQuorum(members) };

  // These cost nothing to lose, and etcd admits nobody while one is in the list.
  const useless = members.filter(({ wanted, learner, healthy }) => !wanted && (learner || !healthy));
  const retiring = members.filter((member) => !member.wanted && !useless.includes(member));
  const staying = members.filter(({ wanted }) => wanted);
  const dead = staying.filter(({ learner, healthy }) => !learner && !healthy).map(({ name }) => name);
  const learner = staying.find((member) => member.learner);

  if (joiners.length > 0 && dead.length > 0) {
    return { refusal: `etcd admits no new member while ${dead.join(" and ")} does not answer. ${adviceForDead(dead)}` };
  }
  if (joiners.length > 0 && learner) {
    const fix = "Promote it or remove it with etcdctl.";
    return { refusal: `etcd admits one learner at a time, and ${learner.name} is not this stack's. ${fix}` };
  }
  // Each retirement takes a healthy voter, so the cluster is at its weakest after the last.
  const end = [...staying, ...joiners.map((name) => ({ name, learner: false, healthy: true, wanted: true }))];
  if (!hasQuorum(end)) {
    const fix =
      dead.length > 0 ? `${dead.join(" and ")} does not answer. ${adviceForDead(dead)}` : "No voter would be left.";
    return { refusal: `Retiring ${retiring.map(({ name }) => name).join(", ")} would cost etcd its quorum: ${fix}` };
  }
  return {
    actions: [
      ...useless.map(({ name }) => ({ kind: "remove" as const, name })),
      ...joiners.map((name) => ({ kind: "join" as const, name })),
      ...retiring.map(({ name }) => ({ kind: "retire" as const, name })),
    ],
  };
}

/** A move or an upgrade restarts a member. Fewer than three cannot be spared that; more must keep their quorum through it. */
export function refuseRestart(members: Member[], name: string): string | undefined {
  const others = members.filter((member) => member.name !== name);
  const dead = others.filter(({ learner, healthy }) => !learner && !healthy).map((member) => member.name);
  if (dead.length === 0 || hasQuorum([...others, { name, learner: false, healthy: false, wanted: true }]))
    return undefined;
  return `Restarting ${name} would cost etcd its quorum: ${dead.join(" and ")} does not answer. ${adviceForDead(dead)}`;
}

/** An action that restarts a member, unless that would cost the quorum. */
export function restarting<Kind extends string>(kind: Kind, name: string, members: Member[]): Decision<Kind> {
  const refusal = refuseRestart(members, name);
  return refusal ? { refusal } : { kind, names: [name] };
}

export function noQuorum(members: Pick<Member, "name">[]): string {
  const who = members.length > 0 ? `Its members are ${members.map(({ name }) => name).join(", ")}.` : "None answers.";
  return `etcd has no quorum. ${who} Start the machines that are down; a majority must run before anything can change. If they are lost, see docs/backups.md.`;
}
