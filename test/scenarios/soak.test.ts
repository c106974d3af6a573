// A seeded random walk over edits. Each is struck by a fault, then retried or reverted.
// LAB_SOAK_SEED and LAB_SOAK_STEPS choose the walk; the faults' exact timing still varies from run to run.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { change, create } from "./support/invariants";
import { lab } from "./support/run";
import {
  cutSsh,
  edit,
  inventory,
  killPulumi,
  powerCycle,
  resources,
  succeeds,
  up,
  upWithFault,
  when,
} from "./support/stack";

const seed = Number(process.env.LAB_SOAK_SEED ?? 1);
const steps = Number(process.env.LAB_SOAK_STEPS ?? 40);

const start = { "controlPlane.count": 1, "controlPlane.eventsEtcd": false, "workers.general.count": 1 };
type State = typeof start;

const joins = ["waiting for SSH", "joining", "joining"];
const memberJoins = [...joins, "applying its settings"];
const memberLeaves = ["stopping its API server", "leaving etcd", "deleting its Node"];

/** Each gives the settings to change, and what `up` will then say that it is doing. `n` is new in each step. */
const edits: Record<string, (state: State, n: number) => [Record<string, unknown>, string[]]> = {
  "scale the control plane": ({ "controlPlane.count": count }, n) => {
    const next = count === 3 ? [1, 5][n % 2] : 3;
    return [{ "controlPlane.count": next }, next > count ? memberJoins : memberLeaves];
  },
  "replace a control plane": ({ "controlPlane.count": count }, n) => [
    { [`slots.control-plane-${n % count}.generation`]: n },
    [...memberJoins, ...memberLeaves],
  ],
  "switch the Events etcd": ({ "controlPlane.eventsEtcd": on }) => [
    { "controlPlane.eventsEtcd": !on },
    ["applying its settings", on ? "removing the Events etcd" : "starting a new Events etcd"],
  ],
  "change the SANs": (_, n) => [{ "api.extraSans": [`api-${n}.example.com`] }, ["applying its settings"]],
  "scale the pool": ({ "workers.general.count": count }) => [
    { "workers.general.count": 3 - count },
    count === 1 ? joins : ["deleting its Node"],
  ],
  "replace the pool": (_, n) => [{ "workers.general.generation": n }, [...joins, "deleting its Node"]],
};
const faults = { "kill Pulumi": killPulumi, "cut SSH": cutSsh, "power off": powerCycle };

const dice = fc.record({
  name: fc.constantFrom(...Object.keys(edits)),
  fault: fc.constantFrom(...Object.keys(faults)),
  moment: fc.nat(1000),
  delayMs: fc.nat(6000),
  revert: fc.boolean(),
});

/** The runbook's steps after a kill: Pulumi does not know what became of the calls that were under way. */
async function recoverFromKill(): Promise<void> {
  await succeeds("refresh", "--yes", "--skip-preview", "--clear-pending-creates");
  const known = (await resources()).map(({ id }) => id);
  for (const { id } of (await inventory()).instances) if (!known.includes(id)) await lab("terminate", id);
}

test(`${steps} faulted steps from seed ${seed}`, async (walk) => {
  edit({ ...start, "argocd.enabled": false });
  await create();
  let [state, faulted] = [start, 0];
  for (const [index, roll] of fc.sample(fc.noBias(dice), { seed, numRuns: steps * 2 }).entries()) {
    if (faulted === steps) break;
    const [changes, moments] = edits[roll.name](state, index + 1);
    const doing = moments[roll.moment % moments.length];
    // These are over in a moment.
    const seconds = roll.delayMs / (/deleting|removing|applying/.test(doing) ? 10_000 : 1000);
    const title = `${JSON.stringify(changes)}: ${roll.fault} ${seconds} s after "${doing}"`;
    let passed = false;
    await walk.test(`${index + 1}. ${title}, then ${roll.revert ? "revert" : "retry"}`, async (t) => {
      await change(t, {}, async () => {
        const revert = edit(changes);
        const { struck, status, output } = await upWithFault(when(doing), seconds, faults[roll.fault]);
        assert.ok(struck || status === 0, `up failed with no fault:\n${output.slice(-3000)}`);
        t.diagnostic(struck ? `fault ${++faulted}; up ${status === 0 ? "got through" : "stopped"}` : "up ended first");
        if (status === null) await recoverFromKill();
        if (roll.revert) revert();
        else state = { ...state, ...changes };
        if (roll.revert || status !== 0) await up();
      });
      passed = true;
    });
    assert.ok(passed, "the walk stops at its first failure");
  }
  assert.equal(faulted, steps);
});
