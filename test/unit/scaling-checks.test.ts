import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { checkSettings } from "../../components/checks";
import { publicSettings } from "../../components/model/applied";
import { markTags } from "../../components/model/autoscaler-tags";
import { parseNodeName } from "../../components/model/machine-names";
import { listMachines } from "../../components/model/machines";
import { parseSettings } from "../../components/model/parse";
import { groupsOf } from "../../components/model/scaling";
import { parseScalingName, scalingNodeName } from "../../components/model/scaling-names";
import { changesOf } from "../../components/review/changes";
import { costOf } from "../../components/review/cost";
import { costNotes } from "../../components/review/cost-words";
import { effectsOf, machineSentences } from "../../components/review/machine-words";
import { placeOffline } from "../../scripts/cli/plan/region";
import { findingsOf, required, summary, zones } from "./support/settings";

const scaling = { min: 1, max: 6 };
const withPool = (pool: object = {}, rest: object = {}) => ({ workers: { web: { scaling, ...pool } }, ...rest });
const read = (settings: object) => checkSettings({ ...required, ...settings }).spec;
const layoutOf = (settings: object) => ({ spec: read(settings), zones, machines: listMachines(read(settings), zones) });
const placed = (settings: object) => summary(placeOffline(read(settings), "us-east-1", {}).findings);

describe("the checks of a scaling pool", () => {
  const many = Object.fromEntries(Array.from({ length: 41 }, (_, n) => [`k${n}`, "v"]));
  const webhook = {
    controlPlane: { extraArgs: { apiServer: { "authentication-token-webhook-config-file": "/etc/kubernetes/pki/a" } } },
  };
  const cases: [object, string][] = [
    [withPool({ count: 2 }), "error count-and-scaling workers.web.count"],
    [withPool({ scaling: { min: 3, max: 2 } }), "error scaling-limits workers.web.scaling.min"],
    [withPool({ scaling: { min: 0 } }), "error invalid-setting workers.web.scaling.max"],
    [
      { workers: { web: { otherInstanceTypes: ["t3a.medium"] } } },
      "error needs-scaling workers.web.otherInstanceTypes",
    ],
    [withPool({}, { network: { secondaryInterface: true } }), "error scaling-unsupported network.secondaryInterface"],
    [withPool({}, { slots: { "web-0": { generation: 1 } } }), "error scaling-unsupported slots.web-0"],
    [withPool({ labels: many }), "error scaling-unsupported workers.web"],
    [
      withPool({ labels: { [`${"a".repeat(60)}.com/${"b".repeat(30)}`]: "" } }),
      "error scaling-unsupported workers.web",
    ],
    [withPool({ labels: { "kubeadm-aws/pool": "other" } }), "error reserved-label workers.web.labels"],
    [
      withPool({}, webhook),
      "error reserved-argument controlPlane.extraArgs.apiServer.authentication-token-webhook-config-file",
    ],
    [withPool({ scaling: { min: 0, max: 255 } }), "error pod-range-full network.podCidr"],
  ];
  for (const [settings, finding] of cases)
    it(`give ${finding}`, () =>
      assert.ok(summary(findingsOf(settings)).includes(finding), summary(findingsOf(settings)).join("\n")));

  it("count max and the surge against the pod range, and not twice the pool", () => {
    assert.deepEqual(findingsOf(withPool({ scaling: { min: 0, max: 253 } })), []);
    assert.equal(findingsOf(withPool({ scaling: { min: 0, max: 240 }, maxSurge: "10%" }))[0].code, "pod-range-full");
    assert.deepEqual(
      findingsOf(withPool({ scaling: { min: 0, max: 5000 } }, { network: { podCidr: "100.64.0.0/10" } })),
      [],
    );
  });

  it("refuse mixed types that differ in size or architecture", () => {
    const mixed = placed(
      withPool({ instanceType: "m6i.large", otherInstanceTypes: ["m6a.large", "m6i.xlarge", "m7g.large"] }),
    );
    assert.deepEqual(
      mixed,
      [1, 2].map((index) => `error mixed-types workers.web.otherInstanceTypes[${index}]`),
    );
  });

  it("warn of a zone that can have no machine", () => {
    assert.deepEqual(placed(withPool({ scaling: { min: 0, max: 2 } })), [
      "warning zone-without-room workers.web.scaling.max",
    ]);
  });
});

describe("a scaling pool", () => {
  it("splits its limits among its zones", () => {
    const shares = groupsOf({ min: 1, max: 20, idleSeconds: 10 }, zones).map(({ min, max }) => `${min}-${max}`);
    assert.deepEqual(shares, ["1-7", "0-7", "0-6"]);
  });

  it("has Nodes that cannot pass for a slot's, whatever it is called", () => {
    const name = scalingNodeName("web-1", "i-0a");
    assert.deepEqual([parseNodeName(name), parseScalingName(name)], [undefined, { pool: "web-1", instanceId: "i-0a" }]);
    assert.equal(parseScalingName("web-auto-0-i-0a"), undefined);
  });

  it("tells the autoscaler of the taint that keeps pods away, when a key has two", () => {
    const taints = (["NoSchedule", "PreferNoSchedule"] as const).map((effect) => ({ key: "a", effect }));
    assert.equal(
      markTags({ pool: "web", labels: {}, taints })["k8s.io/cluster-autoscaler/node-template/taint/a"],
      ":NoSchedule",
    );
  });

  it("is recorded as it was written", () => {
    const recorded = publicSettings(read(withPool({ scaling: { min: 0, max: 2000 } })), []);
    const { spec, findings } = parseSettings(recorded);
    assert.deepEqual([findings, spec.workers.web.count], [[], 2000]);
  });

  it("costs what a count does, at its max and at its min", () => {
    const [cost, six, one] = [withPool(), ...[6, 1].map((count) => ({ workers: { web: { count } } }))].map((settings) =>
      costOf(layoutOf(settings), "us-east-1"),
    );
    assert.deepEqual([cost.monthlyUsd, cost.atMinMonthlyUsd], [six.monthlyUsd, one.monthlyUsd]);
    assert.match(costNotes(cost, undefined)[0], /at its max\. With each at its min, it is \$\d/);
  });

  const said = (before: object, after: object) => {
    const changes = changesOf(layoutOf(before), layoutOf(after)).filter(({ change }) => change !== "keep");
    return [...machineSentences(changes), ...effectsOf(changes)].join("\n");
  };

  it("is described as a whole", () => {
    assert.match(
      said(withPool(), withPool({ diskGb: 50 })),
      /^Replace the pool web \(1 to 6 workers\), to change disk from 40 GB to 50 GB\.\nA scaling pool is replaced in rounds/,
    );
    assert.match(said(withPool(), withPool({ ecrPulls: true })), /^Replace the pool web .* the kubelet's settings/);
    assert.equal(
      said(withPool(), withPool({ scaling: { min: 0, max: 9 } })),
      "Update in place the pool web (0 to 9 workers), to change its limits.",
    );
    assert.match(
      said({ workers: { web: {} } }, withPool()),
      /^Restart the API server.*\nCreate the pool web.*\nDrain and remove 2 workers/,
    );
  });
});
