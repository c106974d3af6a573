import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { listMachines } from "../../components/model/machines";
import { instanceTypes } from "../../components/review/instance-types";
import { review } from "../../scripts/cli/plan/review";
import { besidesQuota, planOf, stackOf, stackText } from "./support/plan";
import { specOf, summary, zones } from "./support/settings";

const pool = (settings: object) => ({ workers: { general: settings } });
const inZones = (...letters: string[]) => ({ network: { zones: letters.map((letter) => `us-east-1${letter}`) } });
const image = { id: "ami-0123456789abcdef0", user: "me" };

describe("a plan's machines", () => {
  it("are the program's, and are all created without a previous file or after an empty one", () => {
    const expected = listMachines(specOf(), zones).map(({ name, zone }) => [name, zone, "create"]);
    for (const { machines } of [planOf({}), review({ stack: stackOf(stackText()), previous: stackOf("") })]) {
      assert.deepEqual(
        machines.map(({ name, zone, change }) => [name, zone, change]),
        expected,
      );
    }
  });

  const cases: [edit: object, changes: string, reasons: string[]][] = [
    [{ adminCidrs: ["192.0.2.1"], ...pool({ drainTimeoutSeconds: 10 }) }, "keep keep keep", []],
    [pool({ count: 3 }), "keep keep keep create", []],
    [pool({ count: 1 }), "keep keep remove", []],
    [{ workers: { other: { count: 1 } } }, "keep create remove remove", []],
    [pool({ labels: { a: "b" } }), "keep update update", ["labels"]],
    [pool({ instanceType: "t3.large" }), "keep replace replace", ["type from t3.medium to t3.large"]],
    [{ slots: { "general-1": { generation: 1 } } }, "keep keep replace", ["slot generation from 0 to 1"]],
    [{ image: { os: "debian-13" } }, "replace replace replace", ["image from ubuntu-24.04 to debian-13"]],
    [{ api: { extraSans: ["a.example"] } }, "update keep keep", ["the API certificate"]],
    [{ network: { zones: 4 } }, "update keep keep", ["the API certificate"]],
    [{ controlPlane: { schedulable: true } }, "update keep keep", ["taints"]],
    [inZones("c", "b", "a"), "keep keep keep", []],
  ];
  it("restarts the API server for a new lifetime of its certificates", () => {
    const [{ change, reasons, restart }] = planOf({ certificates: { lifetime: "30d" } }, {}).machines;
    assert.deepEqual([change, reasons, restart], ["update", ["the certificates' lifetime"], true]);
  });

  for (const [edit, changes, reasons] of cases) {
    it(`${changes} for ${JSON.stringify(edit)}`, () => {
      const { machines } = planOf(edit, {});
      assert.equal(machines.map(({ change }) => change).join(" "), changes);
      assert.deepEqual([...new Set(machines.flatMap((machine) => machine.reasons))], reasons);
      assert.ok(machines.every(({ restart }) => !restart));
    });
  }
});

describe("a plan's findings", () => {
  const moved = (zone: string) => ({ slots: { "general-0": { zone } } });
  const ignoring = (code: string, path: string) => ({ checks: { ignore: [{ code, path }] } });
  const pods = { network: { podCidr: "10.1.0.0/16" } };
  const cases: [settings: object, previous: object | undefined, findings: string[]][] = [
    [
      { controlPlane: { instanceType: "t3.micro" } },
      undefined,
      ["error control-plane-too-small controlPlane.instanceType"],
    ],
    [pool({ instanceType: "x9.huge" }), undefined, ["unknown unlisted-instance-type workers.general.instanceType"]],
    [{ image }, undefined, ["unknown image-unchecked image.id"]],
    [{ image, ...pool({ instanceType: "t4g.medium" }) }, undefined, ["error image-architecture image.id"]],
    [{ network: { zones: ["eu-west-1a"] } }, undefined, ["error unknown-zone network.zones"]],
    [moved("us-east-1d"), undefined, ["unknown zones-assumed slots.general-0.zone"]],
    [moved("eu-west-1a"), undefined, ["error slot-zone slots.general-0.zone"]],
    [{ ...moved("us-east-1d"), ...inZones("a") }, undefined, ["error slot-zone slots.general-0.zone"]],
    [{ "aws:region": "US-EAST-1" }, undefined, ["error invalid-setting aws:region"]],
    [pods, {}, ["error fixed-setting network.podCidr"]],
    [{ kubernetesVersion: "1.36.3" }, {}, ["error version-downgrade kubernetesVersion"]],
    [{ network: { zones: 2 } }, {}, ["error zone-removed network.zones"]],
    [inZones("a", "b"), {}, ["error zone-removed network.zones"]],
    [inZones("a", "c"), inZones("a", "b"), ["error zone-removed network.zones"]],
    [inZones("a", "c", "d"), {}, ["unknown zones-assumed network.zones"]],
    [{ "aws:region": "eu-west-1" }, {}, ["error region-changed aws:region"]],
    [pods, { network: { podCidr: "x" } }, ["unknown previous-unread --previous"]],
    [pods, pool({ count: "x" }), ["error fixed-setting network.podCidr", "unknown previous-unread --previous"]],
    [{ argocd: { ha: true }, ...ignoring("argocd-ha-nodes", "argocd.ha") }, undefined, []],
    [
      { argocd: { ha: true }, ...ignoring("argocd-ha-nodes", "argocd") },
      undefined,
      ["error argocd-ha-nodes argocd.ha"],
    ],
    [{ argocd: { ha: true }, ...ignoring("ssh-open", "argocd.ha") }, undefined, ["error argocd-ha-nodes argocd.ha"]],
    [{ ...pods, ...ignoring("fixed-setting", "network.podCidr") }, {}, ["error fixed-setting network.podCidr"]],
    [{ workers: 1, ...ignoring("invalid-setting", "workers") }, undefined, ["error invalid-setting workers"]],
  ];
  for (const [settings, previous, findings] of cases) {
    it(`for ${JSON.stringify(settings)} after ${JSON.stringify(previous) ?? "nothing"}`, () => {
      assert.deepEqual(summary(besidesQuota(planOf(settings, previous).findings)), findings);
    });
  }
});

describe("a plan's cost", () => {
  it("is itemised, before and after", () => {
    const { cost, previousCost } = planOf(pool({ count: 3, instanceType: "m7i.xlarge", diskGb: 100 }), {});
    assert.deepEqual(cost.items.map(Object.values), [
      ["control-plane: t3.medium", 1, 30.37],
      ["general: m7i.xlarge", 3, 441.5],
      ["gp3 disks, in GB", 340, 27.2],
      ["Network load balancers", 2, 32.85],
      ["Public IPv4 addresses", 7, 25.55],
      ["Backup alarm", 1, 0.4],
    ]);
    assert.deepEqual([previousCost?.monthlyUsd, cost.monthlyUsd], [155.86, 557.87]);
  });

  it("is unknown for a type or a region that has no price", () => {
    const { cost } = planOf(pool({ instanceType: "x9.huge" }));
    assert.deepEqual([cost.monthlyUsd, cost.items[0]?.monthlyUsd, cost.items[1]?.monthlyUsd], [null, 30.37, null]);
    const abroad = planOf({ "aws:region": "us-gov-west-1" }).cost;
    assert.deepEqual(
      [abroad.monthlyUsd, abroad.items[0]?.monthlyUsd, abroad.reference?.monthlyUsd],
      [null, null, 155.86],
    );
  });

  it("has a region's own prices, and a range for Spot", () => {
    const { cost } = planOf({
      "aws:region": "eu-west-1",
      workers: { general: { instanceType: "c7i.12xlarge", count: 1, spot: true } },
    });
    // AWS lists $2.29824 an hour and $0.088 a GB there.
    assert.deepEqual([cost.items[1].monthlyUsd, cost.items[2].monthlyUsd], [1677.72, 7.04]);
    const saved = (cost.monthlyUsd - cost.leastMonthlyUsd) / 1677.72;
    assert.ok(saved > 0.3 && saved < 0.9, String(saved));
    assert.equal(planOf({}).cost.leastMonthlyUsd, undefined);
  });

  it("rests on sizes and prices as AWS lists them", () => {
    const listed = {
      "t3.nano": ["amd64", 2, 512, 0.0052],
      "t4g.xlarge": ["arm64", 4, 16384, 0.1344],
      "m7i.2xlarge": ["amd64", 8, 32768, 0.4032],
      "c5.9xlarge": ["amd64", 36, 73728, 1.53],
    };
    for (const [name, facts] of Object.entries(listed)) {
      const { architecture, cpus, memoryMib, hourlyUsd = 0 } = instanceTypes.get(name) ?? {};
      assert.deepEqual([architecture, cpus, memoryMib, Number(hourlyUsd.toFixed(5))], facts);
    }
    assert.equal(instanceTypes.has("m7i.medium"), false);
  });
});
