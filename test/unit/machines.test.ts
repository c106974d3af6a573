import assert from "node:assert/strict";
import { describe, it } from "node:test";
import fc from "fast-check";
import { listMachines } from "../../components/model/machines";
import { seeded } from "./support/property";
import { specOf, zones } from "./support/settings";

const machines = (settings: object = {}, inZones = zones) => listMachines(specOf(settings), inZones);
const pool = (settings: object) => ({ workers: { general: settings } });

describe("machine names", () => {
  it("are the stored ones: any other would replace every user's machines", () => {
    assert.deepEqual(
      machines({ controlPlane: { count: 3 } }).map(({ name }) => name),
      [
        "control-plane-0-61532716",
        "control-plane-1-b8596114",
        "control-plane-2-1d2cafc4",
        "general-0-39214fe5",
        "general-1-7bb688d4",
      ],
    );
  });

  const [controlPlane, workers] = [["control-plane-0"], ["general-0", "general-1"]];
  const edits: [edit: object, replaced: string[]][] = [
    [{ controlPlane: { instanceType: "t4g.medium" } }, controlPlane],
    [{ controlPlane: { diskGb: 80 } }, controlPlane],
    [{ controlPlane: { generation: 1 } }, controlPlane],
    [pool({ instanceType: "t3.large" }), workers],
    [pool({ diskGb: 80 }), workers],
    [pool({ generation: 1 }), workers],
    [{ kubernetesVersion: "1.36.5" }, workers],
    [{ image: { os: "debian-13" } }, [...controlPlane, ...workers]],
    [{ image: { id: "ami-0123456789abcdef0", user: "me" } }, [...controlPlane, ...workers]],
    [{ slots: { "general-1": { generation: 1 } } }, ["general-1"]],
    [{ slots: { "control-plane-0": { zone: "us-east-1c" } } }, controlPlane],
    [{ slots: { "control-plane-0": { zone: "us-east-1a", generation: 0 } } }, []],
    [{ controlPlane: { count: 5, schedulable: true, eventsEtcd: true } }, []],
    [pool({ count: 9, labels: { a: "b" }, taints: [{ key: "a", effect: "NoExecute" }], drainTimeoutSeconds: 60 }), []],
    [{ workers: { batch: {}, general: {} } }, []],
    [{ adminCidrs: ["192.0.2.0/24"], api: { extraSans: ["a.example"] }, mirrors: { images: "http://a.example" } }, []],
  ];
  for (const [edit, replaced] of edits) {
    it(`${JSON.stringify(edit)} replaces ${replaced.join(", ") || "nothing"}`, () => {
      const after = machines(edit).map(({ name }) => name);
      const gone = machines().filter(({ name }) => !after.includes(name));
      assert.deepEqual(
        gone.map(({ slot }) => slot),
        replaced,
      );
    });
  }

  it("tell a pool's generation from a slot's", () => {
    const bySlot = machines({ slots: { "general-0": { generation: 1 } } });
    assert.notEqual(bySlot[1]?.name, machines(pool({ generation: 1 }))[1]?.name);
  });
});

describe("the list of machines", () => {
  it("has one machine in each slot, spreads each pool evenly, and ignores the order of the pools", () => {
    const pools = fc.dictionary(
      fc.constantFrom("a", "a-1", "a-1-0", "constructor", "control-plane-0"),
      fc.record({ count: fc.nat(12) }),
    );
    fc.assert(
      fc.property(pools, fc.subarray(zones, { minLength: 1 }), (workers, inZones) => {
        const all = machines({ workers }, inZones);
        assert.equal(new Set(all.map(({ slot }) => slot)).size, all.length);
        assert.deepEqual(machines({ workers: Object.fromEntries(Object.entries(workers).reverse()) }, inZones), all);
        for (const [name, { count }] of Object.entries(workers)) {
          const own = all.filter((machine) => machine.pool === name);
          const perZone = inZones.map((zone) => own.filter((machine) => machine.zone === zone).length);
          assert.equal(own.length, count);
          assert.ok(Math.max(...perZone) - Math.min(...perZone) <= 1);
        }
      }),
      seeded,
    );
  });

  it("taints control planes unless they are schedulable", () => {
    assert.deepEqual(machines()[0]?.taints, [{ key: "node-role.kubernetes.io/control-plane", effect: "NoSchedule" }]);
    assert.deepEqual(machines({ controlPlane: { schedulable: true } })[0]?.taints, []);
  });
});
