import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { it } from "node:test";
import { answer } from "../simulation/cluster/api";
import { ledgerKey } from "../simulation/cluster/store";
import { World } from "../simulation/cluster/world";
import { assertContract } from "../simulation/contract";
import { mutants, pathOf } from "../simulation/mutants";
import { Random } from "../simulation/random";
import { firstSettings, Stack } from "../simulation/stack";
import { report, walk } from "../simulation/walk";
import { simulated } from "./support/simulated";

it("the engine keeps its promises through the simulation's first walks", async () => {
  let faulted = 0;
  for (let seed = 1; seed <= 20; seed++) {
    const outcome = await walk(seed);
    assert.ok(!outcome.failure, report(outcome));
    faulted += outcome.counts.faulted;
  }
  assert.ok(faulted > 100);
});

it("a seed gives the same walk each time", async () => assert.deepEqual(await walk(3), await walk(3)));

simulated(
  "a leaving member that is removed by hand meanwhile leaves the Events etcd too",
  async (c) => {
    const { etcd } = c.world;
    const { name } = c.machine("control-plane-2");
    c.stack.strike = (call) => {
      if (call.includes("leave api")) etcd.members = etcd.members.filter((member) => member.name !== name);
      return undefined;
    };
    await c.up(c.replacing("control-plane-2"));
  },
  { eventsEtcd: true },
);

simulated(
  "a rotation goes on although the second member is leaving and has lost its host key",
  async (c) => {
    c.stack.strike = (call) => {
      if (!/^control-plane-1.*: configure/.test(call)) return undefined;
      c.store.delete("configmaps", ledgerKey);
      return (c.stack.kill(), "call");
    };
    await c.upFails(/killed/, { controlPlanes: 3 });
    assert.equal(c.world.etcd.voters.length, 2);
    await c.up({ controlPlanes: 1, keys: { generation: 1, trustPrevious: true } });
  },
  { controlPlanes: 1 },
);

it("each mutant still applies to the engine", () => {
  for (const [file, from] of Object.values(mutants).flat()) {
    assert.equal(readFileSync(pathOf(file), "utf8").split(from).length, 2, `${file} must have this once: ${from}`);
  }
});

it("the simulated cluster keeps the contract that a real one keeps", async (t) => {
  t.mock.method(process.stderr, "write", () => true);
  const world = new World(new Random(1));
  const wait = (seconds: number) => world.clock.sleep(seconds);
  await world.clock.run(new Stack(world).up(firstSettings).then(() => wait(30)));
  const { etcd } = world;
  const contract = assertContract({
    controlPlanes: etcd.members.map(({ name }) => name),
    api: async (...call) => answer(etcd.store, ...call),
    etcd: async (...call) => etcd.answer(etcd.members[0], ...call),
    runEtcd: async (name, running) => (world.named(name).etcd.main.running = running),
    powerOff: async (name) => world.powerOff(world.named(name)),
    wait,
  });
  await world.clock.run(contract);
});
