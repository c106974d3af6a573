import assert from "node:assert/strict";
import { describe, it } from "node:test";
import type { Entry } from "../../scripts/engine/ledger-entry";
import { classify } from "../../scripts/engine/membership/membership";
import type { EtcdMember } from "../../scripts/remote/etcd";

const address = "10.0.0.5";

/** Classifies one member, `a` unless told otherwise, given the state of `a` in the ledger. */
function judge(member: Partial<EtcdMember>, state: Entry["state"] | undefined, wanted: string[]) {
  const observed = { id: "1", name: "a", address, learner: false, healthy: true, ...member } as EtcdMember;
  const entries = new Map(state ? [["a", { role: "control-plane", address, state } as Entry]] : []);
  const nodes = wanted.map((name) => ({ name }));
  const { members, joiners } = classify([observed], entries, nodes);
  return { name: members[0]?.name, wanted: members[0]?.wanted, joiners };
}

describe("classify", () => {
  const kept = { name: "a", wanted: true, joiners: [] };
  const startsAgain = { name: "a", wanted: false, joiners: ["a"] };
  const unstarted = { name: "", learner: true, healthy: false };

  it("keeps a wanted member, dead or alive, and lists the machines that have yet to join", () => {
    assert.deepEqual(judge({}, "ready", ["c", "a", "b"]), { ...kept, joiners: ["c", "b"] });
    assert.deepEqual(judge({ healthy: false }, "ready", ["a"]), kept);
  });

  it("gives up a member that the stack made and no longer wants", () => {
    assert.deepEqual(judge({}, "ready", ["b"]), { name: "a", wanted: false, joiners: ["b"] });
  });

  it("never gives up a member that the stack did not make", () => {
    assert.deepEqual(judge({}, undefined, []), kept);
    assert.deepEqual(judge({ learner: true, healthy: false }, undefined, []), kept);
  });

  it("starts again with a stranded learner, or a voter that died while joining", () => {
    assert.deepEqual(judge({ learner: true }, "joining", ["a"]), startsAgain);
    assert.deepEqual(judge({ healthy: false }, "joining", ["a"]), startsAgain);
  });

  it("keeps a working voter whose join was interrupted", () => {
    assert.deepEqual(judge({}, "joining", ["a"]), kept);
  });

  it("knows a member that never started by the address of the machine that was joining", () => {
    assert.deepEqual(judge(unstarted, "joining", ["a"]), startsAgain);
  });

  it("takes any other member that never started for someone else's", () => {
    assert.deepEqual(judge({ ...unstarted, address: "10.0.0.6" }, "joining", []), { ...kept, name: "10.0.0.6" });
    assert.deepEqual(judge(unstarted, "ready", []), { ...kept, name: address });
  });
});
