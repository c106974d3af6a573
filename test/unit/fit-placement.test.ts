import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  apart,
  beside,
  codes,
  container,
  cpu,
  daemonSet,
  deployment,
  fitOf,
  fitOfReleases,
  host,
  job,
  object,
  port,
  release,
  spread,
  statefulSet as set,
  workers,
  zone,
} from "./support/fit";
import { summary } from "./support/settings";

const memory = (amount: string) => ({ containers: [container({ memory: amount })] });
const init = (...initContainers: object[]) => ({ ...cpu(1), initContainers });
const sidecar = (amount: string) => container({ cpu: amount }, { restartPolicy: "Always" });
const onNodes = (...matchExpressions: object[]) => ({
  affinity: {
    nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [{ matchExpressions }] } },
  },
});
const controlPlane = { nodeSelector: { "node-role.kubernetes.io/control-plane": "" } };
const tolerant = { ...controlPlane, tolerations: [{ operator: "Exists" }] };
const elsewhere = (one: ReturnType<typeof set>) => ({ ...one, metadata: { ...one.metadata, namespace: "other" } });
const autoscaler = (minReplicas: number) =>
  object("autoscaling/v2", "HorizontalPodAutoscaler", "a", {
    minReplicas,
    scaleTargetRef: { kind: "StatefulSet", name: "a" },
  });

describe("the placement of pods", () => {
  // Each refusal, with objects that cause it and the nearest that do not.
  const cases: [rule: string, code: string, refused: object[], accepted: object[]][] = [
    ["one pod a node", "anti-affinity", [set("a", 3, apart("a"))], [set("a", 2, apart("a"))]],
    ["one pod a zone", "anti-affinity", [set("a", 3, apart("a", zone))], [set("a", 3, apart("a", "no-such-label"))]],
    [
      "an autoscaler's minimum",
      "anti-affinity",
      [set("a", 1, apart("a")), autoscaler(3)],
      [set("a", 1, apart("a")), autoscaler(2)],
    ],
    [
      "a daemon's anti-affinity",
      "anti-affinity",
      [daemonSet("d", apart("a")), set("a", 1)],
      [daemonSet("d", apart("a")), elsewhere(set("a", 1))],
    ],
    [
      "anti-affinity between workloads",
      "together",
      [set("a", 2, apart("a")), set("b", 1, apart("a"))],
      [set("a", 1, apart("a")), set("b", 2, apart("a"))],
    ],
    ["affinity to nothing", "affinity", [set("a", 1, beside("b"))], [set("a", 1, beside("b")), set("b", 1)]],
    [
      "affinity to itself",
      "affinity",
      [set("a", 2, { ...beside("a"), ...cpu(1) })],
      [set("a", 2, { ...beside("a"), ...cpu("900m") })],
    ],
    [
      "affinity in a circle",
      "together",
      [set("a", 1, beside("b")), set("b", 1, beside("a"))],
      [set("a", 1, beside("b")), set("b", 1, beside("b"))],
    ],
    [
      "a spread that counts the control plane",
      "spread",
      [set("a", 3, spread("a"))],
      [set("a", 3, spread("a", host, { nodeTaintsPolicy: "Honor" }))],
    ],
    ["minDomains", "spread", [set("a", 3, spread("a", zone, { minDomains: 3 }))], [set("a", 3, spread("a", zone))]],
    [
      "an architecture",
      "node-selector",
      [set("a", 1, { nodeSelector: { "kubernetes.io/arch": "arm64" } })],
      [set("a", 1, { nodeSelector: { "kubernetes.io/arch": "amd64" } })],
    ],
    [
      "node affinity",
      "node-selector",
      [set("a", 1, onNodes({ key: "constructor", operator: "Exists" }))],
      [set("a", 1, onNodes({ key: "topology.kubernetes.io/region", operator: "In", values: ["us-east-1"] }))],
    ],
    ["the control plane's taint", "taint", [set("a", 1, controlPlane)], [set("a", 1, tolerant)]],
    [
      "a host port",
      "host-port",
      [set("a", 2, port()), set("b", 1, port())],
      [set("a", 2, port()), set("b", 1, port({ protocol: "UDP" }))],
    ],
    [
      "a host port's address",
      "host-port",
      [daemonSet("d", port()), set("a", 1, port({ hostIP: "10.0.0.1" }))],
      [daemonSet("d", port({ hostIP: "10.0.0.2" })), set("a", 1, port({ hostIP: "10.0.0.1" }))],
    ],
    [
      "flannel's port",
      "host-port",
      [set("a", 1, { hostNetwork: true, ...port({ containerPort: 8081, hostPort: null }) })],
      [set("a", 1, port({ containerPort: 8081, hostPort: null }))],
    ],
    ["CPU on a worker", "resources", [set("a", 1, cpu("1831m"))], [set("a", 1, cpu(1.83))]],
    [
      "CPU on a control plane",
      "resources",
      [set("a", 1, { ...tolerant, ...cpu("1181m") })],
      [set("a", 1, { ...tolerant, ...cpu("1050m") })],
    ],
    ["memory", "resources", [set("a", 1, memory("2923Mi"))], [set("a", 1, memory("2Gi"))]],
    [
      "a limit with no request",
      "resources",
      [set("a", 1, { containers: [{ resources: { limits: { cpu: 2 } } }] })],
      [set("a", 1, { containers: [{ resources: { limits: { cpu: 2 }, requests: { cpu: 1 } } }] })],
    ],
    [
      "a pod's own request",
      "resources",
      [set("a", 1, { resources: { requests: { cpu: 2 } } })],
      [set("a", 1, { resources: { requests: { cpu: 1 } } })],
    ],
    [
      "an init container",
      "resources",
      [set("a", 1, init(container({ cpu: 2 })))],
      [set("a", 1, init(container({ cpu: 1 })))],
    ],
    ["a sidecar", "resources", [set("a", 1, init(sidecar("1")))], [set("a", 1, init(sidecar("500m")))]],
    [
      "a sidecar before an init container",
      "resources",
      [set("a", 1, init(sidecar("500m"), container({ cpu: 1.5 })))],
      [set("a", 1, init(container({ cpu: 1.5 }), sidecar("500m")))],
    ],
    [
      "a DaemonSet's share",
      "resources",
      [daemonSet("d", cpu(1)), set("a", 1, cpu(1))],
      [daemonSet("d", cpu(0.5)), set("a", 1, cpu(1))],
    ],
    [
      "pods that cannot share a node",
      "resources",
      [set("a", 2, cpu(1)), set("b", 1, cpu(1))],
      [set("a", 2, cpu(1)), set("b", 1, cpu(0.5))],
    ],
    ["pods per node", "pods-per-node", [set("a", 217)], [set("a", 214)]],
    [
      "an install hook",
      "resources",
      [job("h", cpu(2), "pre-install")],
      ["test", "pre-delete", "pre-upgrade"].map((hook) => job(hook, cpu(2), hook)),
    ],
  ];
  for (const [rule, code, refused, accepted] of cases) {
    it(`knows ${rule}`, () => {
      assert.deepEqual(codes(fitOf(refused)), [`error fit-${code}`]);
      assert.deepEqual(
        codes(fitOf(accepted)).filter((line) => line !== "warning fit-tight"),
        [],
      );
    });
  }

  it("names the workload, the rule, the numbers and the smallest fixes", () => {
    assert.equal(
      fitOf([set("consul-server", 5, apart("consul-server"))])[0]?.message,
      "StatefulSet consul-server needs 5 separate nodes and 2 can take it (required pod anti-affinity). Raise " +
        "workers.general.count to 5, or lower its replicas to 2, or make the anti-affinity preferred.",
    );
  });

  it("offers more workers only where they help", () => {
    assert.match(fitOf([set("a", 3, apart("a", zone))])[0]?.message ?? "", /count to 3/);
    assert.doesNotMatch(fitOf([set("a", 4, apart("a", zone))])[0]?.message ?? "count", /count/);
  });

  it("takes a pool's labels and taints", () => {
    const pool = (effect: string) => workers(2, { labels: { disk: "ssd" }, taints: [{ key: "db", effect }] });
    const objects = [set("a", 1, { nodeSelector: { disk: "ssd" } })];
    assert.deepEqual(codes(fitOf(objects, pool("NoExecute"))), ["error fit-taint"]);
    assert.deepEqual(fitOf(objects, pool("PreferNoSchedule")), []);
  });

  it("judges releases together, and blames the last", () => {
    const releases = ["a", "b"].map((name) => release(name, [set(name, 3, cpu("700m"))]));
    assert.deepEqual(fitOfReleases(releases.slice(0, 1)), []);
    assert.deepEqual(summary(fitOfReleases(releases)), ["error fit-resources charts.b"]);
  });

  it("refuses a hook only beside pods that are sure to be there", () => {
    const full = set("a", 2, cpu(1.5));
    assert.deepEqual(codes(fitOf([full, job("h", cpu(1), "post-install")])), ["error fit-resources"]);
    assert.deepEqual(codes(fitOf([full, job("h", cpu(1), "pre-install")])), ["warning fit-tight"]);
  });

  it("warns of a fit that needs careful packing", () => {
    assert.deepEqual(codes(fitOf([set("small", 2, cpu(0.8)), set("large", 1, cpu(1.5))])), ["warning fit-tight"]);
  });

  it("warns of a rollout with no room for its first new pod", () => {
    const rollout = (strategy: object, count = 2, rule = apart("a")) =>
      codes(fitOf([deployment("a", 2, rule, { strategy })], workers(count)));
    assert.deepEqual(rollout({}), ["warning rollout-deadlock"]);
    assert.deepEqual(rollout({}, 3), []);
    assert.deepEqual(rollout({ type: "Recreate" }), []);
    assert.deepEqual(rollout({ rollingUpdate: { maxUnavailable: "50%" } }), []);
    assert.deepEqual(rollout({}, 2, apart("a", host, { matchLabelKeys: ["pod-template-hash"] })), []);
    assert.deepEqual(codes(fitOf([daemonSet("d", port(), { updateStrategy: { rollingUpdate: { maxSurge: 1 } } })])), [
      "warning rollout-deadlock",
    ]);
  });
});

describe("what cannot be known", () => {
  it("still proves what does not depend on an unknown instance type", () => {
    assert.deepEqual(
      summary(fitOf([set("a", 3, { ...apart("a"), ...cpu(64) })], workers(2, { instanceType: "z9.large" }))),
      ["error fit-anti-affinity charts.app", "unknown fit-unknown-instance-type workers.general.instanceType"],
    );
  });

  it("does not decide within the kernel's share of memory", () => {
    assert.deepEqual(codes(fitOf([set("a", 1, memory("2876Mi"))])), ["unknown fit-margin"]);
  });

  for (const pod of [
    { schedulerName: "other" },
    { nodeName: "n" },
    { nodeSelector: { [host]: "n" } },
    { runtimeClassName: "kata" },
  ]) {
    it(`leaves out a pod with ${JSON.stringify(pod)}`, () => {
      assert.deepEqual(codes(fitOf([set("a", 1, { ...cpu(64), ...pod })])), ["unknown fit-unknown-rule"]);
    });
  }

  it("does not refuse a pod that follows one which was left out", () => {
    const objects = [set("a", 1, { schedulerName: "other" }), set("b", 1, beside("a"))];
    assert.deepEqual(codes(fitOf(objects)), ["unknown fit-margin", "unknown fit-unknown-rule"]);
  });

  it("says that a device plugin's resource is not judged", () => {
    assert.deepEqual(codes(fitOf([set("a", 1, { containers: [container({ "example.com/fpga": 1 })] })])), [
      "unknown fit-unknown-rule",
    ]);
  });
});
