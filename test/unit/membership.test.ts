import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { type Member, type MemberChange, planMembership } from "../../scripts/engine/membership/plan";
import { afterJoin, afterRemoval, quorate, safeOrderExists } from "./support/etcd";

const both = [false, true];
const kinds = both.flatMap((learner) =>
  both.flatMap((healthy) => both.map((wanted) => ({ learner, healthy, wanted }))),
);
const names = (list: { name: string }[]) => list.map(({ name }) => name).sort();

/** Lists of `size` members: in every order, or else one for each mix. */
function* clusters(size: number, everyOrder: boolean, from = 0): Generator<Member[]> {
  if (size === 0) return yield [];
  for (const [index, kind] of kinds.entries()) {
    if (!everyOrder && index < from) continue;
    for (const rest of clusters(size - 1, everyOrder, index)) yield [...rest, { name: `member${size}`, ...kind }];
  }
}

/** Every mix of up to seven members with up to three joiners. Up to four members come in every order, more in two. */
function* cases(): Generator<[Member[], string[]]> {
  for (let size = 0; size <= 7; size++) {
    const everyOrder = size <= 4;
    for (const members of clusters(size, everyOrder)) {
      for (let count = 0; count <= 3; count++) {
        const joiners = ["joiner1", "joiner2", "joiner3"].slice(0, count);
        yield [members, joiners];
        if (!everyOrder) yield [members.toReversed(), joiners];
      }
    }
  }
}

function apply(members: Member[], { kind, name }: MemberChange): Member[] {
  const member = members.find((candidate) => candidate.name === name);
  if (kind === "join") {
    assert.ok(!member, `${name} joins twice`);
    return afterJoin(members, name) ?? assert.fail(`etcd would not admit ${name}`);
  }
  assert.ok(member && !member.wanted, `${name} may not be removed`);
  assert.equal(kind, member.healthy && !member.learner ? "retire" : "remove");
  return afterRemoval(members, member) ?? assert.fail(`removing ${name} costs the quorum`);
}

function judgeActions(start: Member[], joiners: string[], actions: MemberChange[]): void {
  let members = start;
  for (const [index, action] of actions.entries()) {
    members = apply(members, action);
    // The steps plan again after each action, and so does the `up` after an interruption.
    const waiting = joiners.filter((name) => !members.some((member) => member.name === name));
    assert.deepEqual(planMembership(members, waiting), { actions: actions.slice(index + 1) });
  }
  assert.ok(quorate(members), "it ends with no quorum");
  assert.deepEqual(names(members), [...names(start.filter(({ wanted }) => wanted)), ...joiners].sort());
  assert.doesNotMatch(actions.map(({ kind }) => kind).join(), /retire.*join/, "a voter leaves before its successor");
}

function judgeRefusal(members: Member[], joiners: string[], refusal: string): void {
  assert.ok(!safeOrderExists(members, joiners.length), `there is a safe order, but: ${refusal}`);
  const dead = members.filter(({ learner, healthy, wanted }) => !learner && !healthy && (wanted || !quorate(members)));
  for (const { name } of dead) assert.ok(refusal.includes(name), `${name} is not named in: ${refusal}`);
  if (dead.length > 0) return assert.match(refusal, /Start /);
  if (!quorate(members)) return assert.match(refusal, /no quorum/);
  const blockers = members.filter(({ learner, wanted }) => (joiners.length > 0 ? learner && wanted : !wanted));
  assert.ok(
    blockers.some(({ name }) => refusal.includes(name)),
    `the member in the way is not named in: ${refusal}`,
  );
}

describe("planMembership", () => {
  it("gives a safe order whenever one exists, and otherwise names the member in the way", (test) => {
    const count = { planned: 0, refused: 0 };
    for (const [members, joiners] of cases()) {
      const verdict = planMembership(members, joiners);
      count["refusal" in verdict ? "refused" : "planned"]++;
      try {
        if ("refusal" in verdict) judgeRefusal(members, joiners, verdict.refusal);
        else judgeActions(members, joiners, verdict.actions);
      } catch (cause) {
        throw new Error(JSON.stringify({ members, joiners, verdict }), { cause });
      }
    }
    // 4,681 ordered lists and twice 5,940 larger mixes, each with four numbers of joiners.
    assert.equal(count.planned + count.refused, 66_244);
    test.diagnostic(`${count.planned} cases planned, ${count.refused} refused`);
  });

  it("replaces a dead member by removing it first, and a live one by retiring it last", () => {
    const voter = (name: string, healthy: boolean, wanted: boolean) => ({ name, learner: false, healthy, wanted });
    const members = [voter("old", true, false), voter("dead", false, false), voter("kept", true, true)];
    assert.deepEqual(planMembership(members, ["new"]), {
      actions: [
        { kind: "remove", name: "dead" },
        { kind: "join", name: "new" },
        { kind: "retire", name: "old" },
      ],
    });
  });
});
