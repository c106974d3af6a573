// A seeded random walk over edits. Each is struck by a fault, then retried or reverted.
// LAB_SOAK_SEED, _STEPS and _EDITS choose the walk; the faults' exact timing still varies from run to run.
import assert from "node:assert/strict";
import { test } from "node:test";
import fc from "fast-check";
import { change, create } from "./support/invariants";
import { eventually, lab, run } from "./support/run";
import {
  cutSshOn,
  edit,
  type Fault,
  inventory,
  killPulumi,
  powerCycle,
  resources,
  setting,
  succeeds,
  up,
  upWithFault,
  when,
} from "./support/stack";

const seed = Number(process.env.LAB_SOAK_SEED ?? 1);
const steps = Number(process.env.LAB_SOAK_STEPS ?? 40);
const [older, newer] = ["1.33.4", "1.34.3"];
const chosen = new RegExp(process.env.LAB_SOAK_EDITS ?? "");

/** No machine can be struck yet, so this one always kills Pulumi. */
const creates = /Instance \S+ creating/;
const joins = (slot?: string) => [
  creates,
  ...["waiting for SSH", "joining", "joining"].map((doing) => when(doing, slot)),
];
const applies = (slot?: string) => when("applying its settings", slot);
const leaves = when("deleting its Node");
const memberLeaves = (slot?: string) => [when("stopping its API server", slot), when("leaving etcd", slot), leaves];
const anyOf = (from: number, to: number, n: number) => `control-plane-${from + (n % (to - from))}`;
const size = () => Number(setting("controlPlane.count"));
const next = (path: string) => ({ [path]: Number(setting(path) ?? 0) + 1 });

/** Each gives the settings to change, and the lines of progress after which a fault can strike. `n` is random. */
const edits: Record<string, (n: number) => [Record<string, unknown>, RegExp[]]> = {
  "scale the control plane": (n) => {
    const count = size() === 3 ? [1, 5][(n >> 8) % 2] : 3;
    const slot = anyOf(Math.min(count, size()), Math.max(count, size()), n);
    return [{ "controlPlane.count": count }, count > size() ? [...joins(slot), applies(slot)] : memberLeaves(slot)];
  },
  "replace a control plane": (n) => [
    next(`slots.${anyOf(0, size(), n)}.generation`),
    [...joins(), applies(), ...memberLeaves()],
  ],
  "switch the Events etcd": (n) => {
    const on = !setting("controlPlane.eventsEtcd");
    const own = when(on ? "starting a new Events" : "removing any Events");
    return [{ "controlPlane.eventsEtcd": on }, [applies(anyOf(0, size(), n)), own]];
  },
  "change the SANs": (n) => [{ "api.extraSans": [`api-${n}.example.com`] }, [applies(anyOf(0, size(), n))]],
  "move the addresses": (n) => {
    const side = setting("network.advertiseOn") === "secondary" ? "primary" : "secondary";
    const attached = setting("network.secondaryInterface") && side === "secondary";
    if (attached && n % 3 === 0) return [{ "network.secondaryInterface": false }, [when("giving up")]];
    const slots = [anyOf(0, size(), n), "general-0"];
    const moments = slots.flatMap((slot) => [when("moving to", slot), when("has moved", slot)]);
    return [{ "network.secondaryInterface": true, "network.advertiseOn": side }, moments];
  },
  upgrade: (n) => [
    { kubernetesVersion: newer },
    ["upgrading to", "upgrading to", "upgrading its kubelet", "runs"].map((doing) => when(doing, anyOf(0, size(), n))),
  ],
  "scale the pool": () =>
    setting("workers.general.count") === 1
      ? [{ "workers.general.count": 2 }, joins()]
      : [{ "workers.general.count": 1 }, [leaves]],
  "add or remove a pool": () =>
    setting("workers.batch")
      ? [{ "workers.batch": undefined }, [leaves]]
      : [{ "workers.batch": { count: 1, taints: [{ key: "batch", effect: "NoSchedule" }] } }, joins()],
  "replace the pool": () => [next("workers.general.generation"), [...joins(), leaves]],
};

const faults: Record<string, Fault> = {
  "kill Pulumi": killPulumi,
  "power off": (seen, child) =>
    powerCycle(seen, child).catch(async (error) => {
      // Pulumi may have deleted the machine meanwhile.
      if ((await inventory()).instances.some(({ id }) => seen[1].endsWith(id))) throw error;
    }),
  // On every machine, since a step's calls go through whichever control plane answered first. Some are still booting.
  "cut SSH": async () => Promise.allSettled((await inventory()).instances.map(({ id }) => cutSshOn(id))),
};

const dice = fc.record({
  name: fc.constantFrom(...Object.keys(edits).filter((name) => chosen.test(name))),
  n: fc.nat(1_000_000),
  fault: fc.constantFrom(...Object.keys(faults)),
  moment: fc.nat(1000),
  delayMs: fc.nat(12_000),
  revert: fc.boolean(),
});

/** The runbook's steps after a kill: Pulumi does not know what became of the calls that were under way. */
async function recoverFromKill(): Promise<void> {
  const { pending_operations: pending = [] } = JSON.parse(await run("pulumi", ["stack", "export"])).deployment;
  if (!pending.some(({ type }: { type: string }) => type === "creating")) return;
  // A script that outlived Pulumi may be restarting the only API server.
  await eventually(180, () => succeeds("refresh", "--yes", "--skip-preview", "--clear-pending-creates"));
  const known = (await resources()).map(({ id }) => id);
  for (const { id } of (await inventory()).instances) if (!known.includes(id)) await lab("terminate", id);
}

test(`${steps} faulted steps from seed ${seed}`, async (walk) => {
  edit({ "workers.general.count": 1, "argocd.enabled": false });
  if (chosen.test("upgrade")) edit({ kubernetesVersion: older });
  await create();
  let faulted = 0;
  for (const [index, roll] of fc.sample(fc.noBias(dice), { seed, numRuns: steps * 2 }).entries()) {
    if (faulted === steps) break;
    if (roll.name === "upgrade" && setting("kubernetesVersion") === newer) continue;
    // An upgrade cannot go back.
    const goBack = roll.revert && roll.name !== "upgrade";
    const [changes, moments] = edits[roll.name](roll.n);
    const moment = moments[roll.moment % moments.length];
    const fault = moment === creates ? "kill Pulumi" : roll.fault;
    // The others are over in a moment.
    const seconds =
      roll.delayMs / (/waiting|joining|stopping|starting|moving|upgrading/.test(moment.source) ? 1000 : 20_000);
    const title = `${roll.name} ${JSON.stringify(changes)}: ${fault} ${seconds} s after ${moment}`;
    let passed = false;
    await walk.test(
      `${index + 1}. ${title}, then ${goBack ? "revert" : "retry"}`,
      { timeout: 20 * 60_000 },
      async (t) => {
        await change(t, {}, async () => {
          const revert = edit(changes);
          const { struck, status, output } = await upWithFault(moment, seconds, faults[fault]);
          assert.ok(struck || status === 0, `up failed with no fault:\n${output.slice(-3000)}`);
          t.diagnostic(
            struck ? `fault ${++faulted}; up ${status === 0 ? "got through" : "stopped"}` : "up ended first",
          );
          if (status === null) await recoverFromKill();
          if (goBack) revert();
          if (goBack || status !== 0) await up();
        });
        passed = true;
      },
    );
    assert.ok(passed, "the walk stops at its first failure");
  }
  assert.equal(faulted, steps);
});
