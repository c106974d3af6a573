// A seeded random walk over edits. Each is struck by a fault, then retried or reverted.
// LAB_SOAK_SEED, _STEPS, _EDITS and _SIZE choose the walk; the faults' exact timing still varies from run to run.
import assert from "node:assert/strict";
import { test, type TestContext } from "node:test";
import fc from "fast-check";
import { cluster } from "./support/cli";
import { assertSettled, change, create } from "./support/invariants";
import { eventually, kubectl, lab, run } from "./support/run";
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
const steps = Number(process.env.LAB_SOAK_STEPS ?? 60);
const firstSize = Number(process.env.LAB_SOAK_SIZE ?? 3);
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
    ["upgrading to", "upgrading to", "restarting on", "runs"].map((doing) => when(doing, anyOf(0, size(), n))),
  ],
  restore: (n) => [
    { "restore.id": `soak-${n}` },
    ["fetching and checking", "stopping, and setting", "starting from the snapshot"].map((doing) => when(doing)),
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

/** A restore gives up the writes since its snapshot, so it is judged by one write on each side of that. */
async function restoring(n: number, work: () => Promise<void>): Promise<void> {
  const [kept, lost] = [`kept-${n}`, `lost-${n}`];
  await kubectl("create", "configmap", kept);
  edit({ "restore.snapshot": await cluster("backup", "create") });
  await kubectl("create", "configmap", lost);
  await work();
  await assertSettled();
  assert.equal(await kubectl("get", "configmaps", kept, lost, "--ignore-not-found", "-o", "name"), `configmap/${kept}`);
}

/** Of each step that a fault has struck. `large` had or asked for three or more control planes. */
const struckSteps: { name: string; large: boolean }[] = [];
const required = ["move the addresses", "upgrade", "restore"].filter((name) => chosen.test(name));
const missing = () => required.filter((name) => !struckSteps.some((each) => each.name === name));
const surplusOfLarge = () => struckSteps.reduce((sum, { large }) => sum + (large ? 1 : -1), 0);

/** The dice's edit, unless the walk would then be short of large clusters or of one of the required edits. */
function steer(rolled: string): string {
  if (size() === 1 && surplusOfLarge() <= 0 && chosen.test("scale the control plane")) return "scale the control plane";
  const possible = (name: string) => name !== "upgrade" || setting("kubernetesVersion") === older;
  const overdue = size() >= firstSize && struckSteps.length >= steps / 3 ? missing().find(possible) : undefined;
  return overdue ?? (possible(rolled) ? rolled : "");
}

type Roll = typeof dice extends fc.Arbitrary<infer Value> ? Value : never;

/** Says whether it passed. */
async function takeStep(walk: TestContext, number: number, name: string, roll: Roll): Promise<boolean> {
  // Neither can go back once it has begun.
  const goBack = roll.revert && name !== "upgrade" && name !== "restore";
  const [changes, moments] = edits[name](roll.n);
  const moment = moments[roll.moment % moments.length];
  const fault = moment === creates ? "kill Pulumi" : roll.fault;
  // The others are over in a moment.
  const slow = /waiting|joining|stopping|starting|moving|upgrading/.test(moment.source);
  const seconds = roll.delayMs / (slow ? 1000 : 20_000);
  const large = Math.max(size(), Number(changes["controlPlane.count"] ?? 0)) >= 3;
  const title = `${name} ${JSON.stringify(changes)} on ${size()}: ${fault} ${seconds} s after ${moment}`;
  let passed = false;
  await walk.test(`${number}. ${title}, then ${goBack ? "revert" : "retry"}`, { timeout: 20 * 60_000 }, async (t) => {
    const work = async () => {
      const revert = edit(changes);
      const { struck, status, output } = await upWithFault(moment, seconds, faults[fault]);
      assert.ok(struck || status === 0, `up failed with no fault:\n${output.slice(-3000)}`);
      if (struck) struckSteps.push({ name, large });
      const outcome = status === 0 ? "got through" : "stopped";
      t.diagnostic(struck ? `fault ${struckSteps.length}; up ${outcome}` : "up ended first");
      if (status === null) await recoverFromKill();
      if (goBack) revert();
      if (goBack || status !== 0) await up();
    };
    await (name === "restore" ? restoring(roll.n, work) : change(t, {}, work));
    passed = true;
  });
  return passed;
}

test(`${steps} faulted steps from seed ${seed}`, async (walk) => {
  edit({ "controlPlane.count": firstSize, "workers.general.count": 1, "argocd.enabled": false });
  if (chosen.test("upgrade")) edit({ kubernetesVersion: older });
  await create();
  for (const [index, roll] of fc.sample(fc.noBias(dice), { seed, numRuns: steps * 2 }).entries()) {
    if (struckSteps.length === steps) break;
    const name = steer(roll.name);
    if (name) assert.ok(await takeStep(walk, index + 1, name, roll), "the walk stops at its first failure");
  }
  assert.deepEqual([struckSteps.length, missing()], [steps, []]);
  assert.ok(firstSize < 3 || surplusOfLarge() >= 0, "under half of the steps had three or more control planes");
});
