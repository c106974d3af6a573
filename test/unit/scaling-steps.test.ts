// Scaling pools on the simulated cluster, one situation each.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { startupTaint } from "../../components/model/scaling-names";
import { maintenanceTaint } from "../../scripts/engine/scaling/healing";
import { formerMarks, marksPatch } from "../../scripts/engine/scaling/marks";
import { spread } from "../../scripts/engine/scaling/sizes";
import { keyOf, merged } from "../simulation/cluster/store";
import { firstScaling } from "../simulation/scaling";
import { type Simulated, simulated } from "./support/simulated";

const scaling = { ...firstScaling, min: 4, max: 8 };
const machines = ({ world }: Simulated) => world.groups.members.map(({ machine }) => machine);
const names = (cluster: Simulated) => machines(cluster).map(({ name }) => name);
const sizes = ({ world }: Simulated) =>
  [...world.groups.all.values()].map(({ zone, desired }) => `${zone}${desired}`).join();

/** The most machines that the pool has had while `work` ran. */
async function peak(cluster: Simulated, work: () => Promise<unknown>): Promise<number> {
  let [most, working] = [0, true];
  cluster.world.clock.repeat(1, () => ((most = Math.max(most, machines(cluster).length)), working));
  await work();
  working = false;
  return most;
}

function scaleTo(cluster: Simulated, ...desired: number[]): Promise<void> {
  [...cluster.world.groups.all.values()].forEach((group, index) => (group.desired = desired[index]));
  return cluster.world.clock.sleep(120);
}

describe("a roll", () => {
  for (const maxSurge of [1, 3])
    simulated(
      `keeps the size that the autoscaler chose in each zone, with a surge of ${maxSurge}`,
      async (cluster) => {
        await scaleTo(cluster, 4, 2);
        const before = names(cluster);
        assert.equal(
          await peak(cluster, () => cluster.up({ scaling: { ...scaling, generation: 1, maxSurge } })),
          6 + maxSurge,
        );
        assert.deepEqual([sizes(cluster), names(cluster).filter((name) => before.includes(name))], ["a4,b2", []]);
      },
      { scaling },
    );

  simulated(
    "of 30 machines is not taken for something that keeps being undone",
    async (cluster) => {
      await cluster.up({ scaling: { ...cluster.settings.scaling, generation: 1 } });
      assert.equal(sizes(cluster), "a15,b15");
    },
    { scaling: { ...scaling, min: 30, max: 30 } },
  );

  for (const then of ["resumes", "reverts"])
    simulated(
      `that is killed at any call ${then} within its surge`,
      async (cluster) => {
        for (let calls = 1, struck = true; struck; calls++) {
          const [before, { stack }] = [cluster.settings, cluster];
          let left = calls;
          stack.strike = (call) =>
            /aws-query|nodes.flex|eviction|aws-pools/.test(call) && --left === 0 ? (stack.kill(), "reply") : undefined;
          const most = await peak(cluster, async () => {
            cluster.settings = { ...before, scaling: { ...before.scaling, generation: calls } };
            struck = (await stack.up(cluster.settings)).error !== undefined;
            stack.strike = () => undefined;
            await cluster.up(then === "reverts" ? before : {});
          });
          assert.deepEqual([sizes(cluster), most <= 3], ["a1,b1", true], `after ${calls} calls, with ${most} machines`);
        }
      },
      { scaling: firstScaling, controlPlanes: 1 },
    );

  simulated(
    "stops at a first machine that does not join, while the old groups can still grow",
    async (cluster) => {
      const before = names(cluster);
      await cluster.upFails(/has not joined\. Its log ends:\n {2}a bad flag/, {
        scaling: { ...scaling, generation: -1 },
      });
      assert.deepEqual(
        [...cluster.world.groups.all.values()].map(({ max }) => max),
        [4, 4, 1, 0],
      );
      await cluster.statusSays(/The pool flex is half-way through a change\. Run `pulumi up`/);
      await cluster.up({ scaling });
      assert.deepEqual(names(cluster), before);
    },
    { scaling },
  );

  simulated(
    "says why AWS launches nothing",
    async (cluster) => {
      cluster.world.groups.shortage = true;
      await cluster.upFails(/launches no machine\. No capacity\./, { scaling: { ...scaling, min: 6 } });
      await cluster.up({ scaling });
      cluster.world.groups.shortage = false;
      await cluster.world.clock.sleep(120);
    },
    { scaling },
  );

  simulated(
    "that has stopped goes on at the size that the autoscaler has since chosen",
    async (cluster) => {
      await cluster.upFails(/has not joined/, { scaling: { ...cluster.settings.scaling, generation: -1 } });
      await scaleTo(cluster, 6, 5, 1, 0);
      const working = names(cluster).slice(0, 11);
      await cluster.upFails(/has not joined/, { scaling: { ...cluster.settings.scaling, generation: -2, max: 6 } });
      assert.deepEqual(names(cluster).slice(0, 11), working);
      assert.equal(
        await peak(cluster, () => cluster.up({ scaling: { ...cluster.settings.scaling, generation: 1, max: 12 } })),
        12,
      );
      assert.equal(sizes(cluster), "a6,b5");
      await cluster.upFails(/has not joined/, { scaling: { ...cluster.settings.scaling, generation: -3 } });
      await scaleTo(cluster, 1, 1, 1, 0);
      await cluster.up({ scaling: { ...cluster.settings.scaling, generation: 1 } });
      assert.ok(machines(cluster).length <= 3);
    },
    { scaling: { ...firstScaling, max: 12 } },
  );

  it("gives the machines of a zone that has gone, or is full, to the others", () => {
    const groups = ["a", "b"].map((zone) => ({ name: zone, zone, min: 0, max: 4 }));
    assert.deepEqual(
      [spread({ a: 1, c: 4 }, groups), spread({ a: 6 }, groups), spread({ a: 9, b: 9 }, groups)],
      [
        [3, 2],
        [4, 2],
        [4, 4],
      ],
    );
  });
});

describe("up", () => {
  simulated(
    "leaves the size alone, and drains what is above a lower max",
    async (cluster) => {
      await scaleTo(cluster, 4, 3);
      await cluster.up({ label: "second", scaling: { ...scaling, min: 0 } });
      assert.equal(sizes(cluster), "a4,b3");
      await cluster.up({ scaling: { ...scaling, min: 0, max: 3 } });
      assert.equal(sizes(cluster), "a2,b1");
    },
    { scaling },
  );

  simulated(
    "gives a pool that had a count as many machines, though its min is 0",
    async (cluster) => {
      const { stack, world } = cluster;
      const mins = new Set<string>();
      stack.strike = (call) =>
        void (call.endsWith("/eviction") && mins.add(String([...world.groups.all.values()].map(({ min }) => min))));
      await cluster.up({ pools: {}, scaling: { ...scaling, min: 0 } });
      assert.deepEqual([...mins], ["2,1"]);
      assert.equal(machines(cluster).length, 3);
    },
    { pools: { flex: 3 } },
  );

  simulated(
    "puts back a program that was deleted",
    async (cluster) => {
      cluster.store.delete("daemonsets", "kube-system/kubeadm-aws-autoscaler");
      await cluster.statusSays(/not installed in full[^]*|runs on no control plane/);
      await cluster.up();
    },
    { scaling },
  );
});

describe("with no up", () => {
  simulated(
    "a machine is kept whose pod has a host's folder as its volume",
    async (cluster) => {
      const [[{ name }], { world, store }] = [machines(cluster), cluster];
      store.put("persistentvolumes", "data", {
        spec: { hostPath: {}, claimRef: { namespace: "default", name: "c" } },
        status: { phase: "Bound" },
      });
      const spec = { nodeName: name, volumes: [{ persistentVolumeClaim: { claimName: "c" } }] };
      store.put("pods", "default/db", {
        metadata: { labels: {}, ownerReferences: [{ controller: true }] },
        spec,
        status: {},
      });
      await world.clock.sleep(60);
      await cluster.up({ scaling: { ...scaling, min: 2, max: 2 } });
      assert.equal(store.get("nodes", name).metadata.annotations["kubeadm-aws/local-data"], "true");
    },
    { scaling },
  );

  simulated(
    "a machine that is off, and one that is terminated, are replaced",
    async (cluster) => {
      const [[off, gone], { world }] = [machines(cluster), cluster];
      world.powerOff(off);
      world.terminate(gone);
      await cluster.statusSays(/is not Ready\. Unless it holds a local volume/);
      await world.clock.sleep(200);
      assert.deepEqual([off.terminated, cluster.store.get("nodes", gone.name)], [false, undefined]);
      await world.clock.sleep(300);
      assert.deepEqual([off.terminated, machines(cluster).length], [true, 4]);
    },
    { scaling },
  );

  simulated(
    "none is replaced while most are down, until a new generation replaces them all",
    async (cluster) => {
      const before = names(cluster);
      for (const machine of machines(cluster)) cluster.world.powerOff(machine);
      await cluster.world.clock.sleep(3600);
      assert.deepEqual(names(cluster), before);
      await cluster.statusSays(/Most workers are down.*raise workers\.flex\.generation/);
      await cluster.up({ scaling: { ...scaling, generation: 1 } });
    },
    { scaling },
  );

  simulated(
    "an outage of the API starts a sick machine's time again",
    async (cluster) => {
      const [[sick], plane, { world }] = [machines(cluster), cluster.machine("control-plane-0"), cluster];
      world.powerOff(sick);
      await world.clock.sleep(250);
      world.powerOff(plane);
      await world.clock.sleep(1800);
      plane.powerOn();
      await world.clock.sleep(120);
      assert.equal(sick.terminated, false);
      sick.powerOn();
    },
    { scaling, controlPlanes: 1 },
  );

  simulated(
    "a machine with a local volume is kept, by the autoscaler too",
    async (cluster) => {
      const [[keeper], { world }] = [machines(cluster), cluster];
      const terms = [{ matchFields: [{ key: "metadata.name", operator: "In", values: [keeper.name] }] }];
      const spec = { local: {}, nodeAffinity: { required: { nodeSelectorTerms: terms } } };
      cluster.store.put("persistentvolumes", "data", { spec, status: { phase: "Bound" } });
      await cluster.upFails(/holds the only copy/, { scaling: { ...scaling, generation: 1, maxSurge: 4 } });
      await cluster.up({ scaling });
      world.powerOff(keeper);
      await world.clock.sleep(3600);
      assert.equal(
        cluster.store.get("nodes", keeper.name).metadata.annotations[
          "cluster-autoscaler.kubernetes.io/scale-down-disabled"
        ],
        "true",
      );
      cluster.store.delete("persistentvolumes", "data");
      await world.clock.sleep(300);
      assert.ok(keeper.terminated);
    },
    { scaling },
  );
});

describe("a notice of maintenance", () => {
  simulated(
    "in a full group starts one successor at a time",
    async (cluster) => {
      const [before, { world, store }] = [machines(cluster), cluster];
      for (const { name } of before) {
        const metadata = { labels: {}, ownerReferences: [{ kind: "ReplicaSet", controller: true }] };
        store.put("pods", `default/${name}`, { metadata, spec: { nodeName: name }, status: {} });
        taint(cluster, name);
      }
      assert.equal(await peak(cluster, () => world.clock.sleep(900)), 5);
      assert.ok(before.every(({ terminated }) => terminated));
    },
    { scaling: { ...scaling, max: 4 } },
  );

  const taint = (cluster: Simulated, name: string) => {
    const taints = [...cluster.store.get("nodes", name).spec.taints, { key: maintenanceTaint, effect: "NoSchedule" }];
    cluster.store.put("nodes", name, { spec: { unschedulable: true, taints } });
  };

  simulated(
    "replaces a machine only when it is empty, and opens one again that holds a volume",
    async (cluster) => {
      const [[busy, keeper], { world, store }] = [machines(cluster), cluster];
      const ownerReferences = [{ kind: "StatefulSet", controller: true }];
      store.put("pods", "default/db", {
        metadata: { labels: {}, ownerReferences },
        spec: { nodeName: busy.name },
        status: {},
      });
      const matchFields = [{ key: "metadata.name", operator: "In", values: [keeper.name] }];
      const spec = { local: {}, nodeAffinity: { required: { nodeSelectorTerms: [{ matchFields }] } } };
      store.put("persistentvolumes", "data", { spec, status: { phase: "Bound" } });
      for (const { name } of [busy, keeper]) taint(cluster, name);
      for (const pod of store.list("pods"))
        if (pod.metadata.ownerReferences?.[0].kind === "ReplicaSet") store.delete("pods", keyOf(pod));
      await world.clock.sleep(3600);
      assert.deepEqual(
        [busy.terminated, keeper.terminated, store.get("nodes", keeper.name).spec.unschedulable],
        [false, false, undefined],
      );
      store.delete("pods", "default/db");
      await world.clock.sleep(300);
      assert.ok(busy.terminated);
    },
    { scaling },
  );
});

describe("a Node's marks", () => {
  const agent = { key: "node.cilium.io/agent-not-ready", effect: "NoSchedule" as const };
  const pool = { labels: { a: "1" }, taints: [{ key: "own", effect: "NoSchedule" as const }, agent] };
  const fresh = { metadata: { name: "n", labels: { theirs: "" } }, spec: { taints: [startupTaint] }, status: {} };

  it("take the startup taint's place in one patch, and later only what is the stack's changes", () => {
    const marked = merged(fresh, marksPatch(fresh, "g", pool));
    assert.deepEqual([marked.spec.taints, marksPatch(marked, "g", pool)], [pool.taints, undefined]);
    const started = merged(marked, { spec: { taints: [pool.taints[0], { key: "theirs", effect: "NoExecute" }] } });
    assert.equal(marksPatch(started, "g", pool), undefined);
    const bare = merged(started, marksPatch(started, "g", { labels: {}, taints: [], former: formerMarks(pool) }));
    assert.deepEqual(
      [bare.spec.taints.length, Object.keys(bare.metadata.labels)],
      [1, ["theirs", "kubeadm-aws/marked"]],
    );
  });
});

simulated(
  "a Node that registers just before the last scaling pool goes is reported, and the next up deletes it",
  async (cluster) => {
    const [name] = names(cluster);
    const node = cluster.store.get("nodes", name);
    await cluster.up({ scaling: undefined });
    cluster.store.put("nodes", name, node);
    await cluster.statusSays(new RegExp(`${name} is a dead Node of a scaling pool`));
    await cluster.up();
  },
  { scaling },
);
