import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { canRunDns, putDnsBudget } from "../../scripts/engine/cluster/dns";
import { awaitDetached, drain } from "../../scripts/engine/cluster/drain";
import type { KubeNode } from "../../scripts/engine/cluster/node-status";
import type { Pod } from "../../scripts/engine/cluster/pods";
import { localData, type Volume } from "../../scripts/engine/retire/local-data";
import { systemClock } from "../../scripts/remote/clock";
import type { Kubernetes } from "../../scripts/remote/kubernetes";

const conditions = [
  { type: "Ready", status: "True" },
  { type: "NetworkUnavailable", status: "False" },
];
const node = (name: string, more: object = {}): KubeNode => ({
  metadata: { name, labels: { host: name, "topology.kubernetes.io/zone": name, rack: "one" } },
  spec: {},
  status: { conditions },
  ...more,
});
const pod = (name: string, kind?: string, more: object = {}): Pod => ({
  metadata: { name, namespace: "shop", uid: name, ownerReferences: kind ? [{ kind, controller: true }] : undefined },
  spec: {},
  status: { phase: "Running" },
  ...more,
});
const only = (key: string, value: string) => ({
  nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [{ key, operator: "In", values: [value] }] }] } },
});
const volume = (spec: object, phase = "Bound") =>
  ({
    metadata: { name: "v" },
    spec: { claimRef: { namespace: "shop", name: "db" }, ...spec },
    status: { phase },
  }) as Volume;

describe("what is lost with a machine", () => {
  const lost = (volumes: Volume[], pods: Pod[] = []) => localData(node("a"), pods, volumes, [node("b")]);
  const claimant = pod("db", "StatefulSet", { spec: { volumes: [{ persistentVolumeClaim: { claimName: "db" } }] } });

  it("is a bound volume on its disk, whether or not a pod uses it, and whichever driver made it", () => {
    for (const spec of [
      { local: {}, ...only("host", "a") },
      only("host", "a"),
      { hostPath: {}, ...only("rack", "one") },
    ]) {
      assert.deepEqual(lost([volume(spec)]), ["the claim shop/db has its volume, v, on this machine"]);
    }
    assert.equal(lost([volume({ hostPath: {} })], [claimant]).length, 1);
  });

  it("is no volume that is free, elsewhere, shared, or merely in its zone", () => {
    const others = [only("host", "b"), only("rack", "one"), only("topology.kubernetes.io/zone", "a"), { hostPath: {} }];
    assert.deepEqual(
      lost([volume({ local: {}, ...only("host", "a") }, "Available"), ...others.map((spec) => volume(spec))]),
      [],
    );
    assert.deepEqual(lost([volume({})], [claimant]), []);
  });

  it("is a running pod that has no controller", () => {
    const pods = [
      pod("bare"),
      pod("done", undefined, { status: { phase: "Succeeded" } }),
      pod("static", "Node"),
      claimant,
    ];
    assert.deepEqual(lost([], pods), ["the pod shop/bare has no controller to make it again"]);
  });
});

describe("a drain", () => {
  it("evicts a pod that tolerates the cordon once, and not its successors", async () => {
    let evictions = 0;
    const api = {
      clock: systemClock,
      get: async () => node("a"),
      list: async () => [pod(`web-${evictions}`, "ReplicaSet"), pod("agent", "DaemonSet")],
      request: async () => (evictions++, { status: 201 }),
    };
    assert.equal(await drain(api as unknown as Kubernetes, "a", { seconds: 3, advice: "" }), true);
    assert.equal(evictions, 1);
  });

  it("is followed by a wait for volumes to detach, though not for one that a remaining pod uses", async () => {
    const attached = [["ebs-1", "ebs-2"], ["ebs-1", "ebs-2"], ["ebs-2"], []];
    const agent = pod("agent", "DaemonSet", { spec: { volumes: [{ persistentVolumeClaim: { claimName: "x" } }] } });
    const status = () => ({
      conditions,
      volumesInUse: ["ebs-2"],
      volumesAttached: attached.shift()?.map((name) => ({ name })),
    });
    const api = { clock: systemClock, get: async () => node("a", { status: status() }), list: async () => [agent] };
    await awaitDetached(api as unknown as Kubernetes, "a");
    assert.equal(attached.length, 1);
  });
});

describe("CoreDNS", () => {
  it("gets a budget, unless a user's covers it", async () => {
    const calls = async (selector: object) => {
      const made: string[] = [];
      const read = async () => ({ items: [{ metadata: { name: "theirs" }, spec: { selector } }] });
      const api = {
        clock: systemClock,
        read,
        put: async () => made.push("put"),
        delete: async () => made.push("delete"),
      };
      await putDnsBudget(api as unknown as Kubernetes);
      return made;
    };
    assert.deepEqual(await calls({ matchLabels: { app: "other" } }), ["put"]);
    assert.deepEqual(await calls({ matchExpressions: [{ key: "k8s-app", operator: "Exists" }] }), ["delete"]);
  });

  it("can move to a control plane, and not to a tainted pool", () => {
    const tainted = (key: string) => canRunDns(node("a", { spec: { taints: [{ key, effect: "NoSchedule" }] } }));
    assert.deepEqual(["node-role.kubernetes.io/control-plane", "gpu"].map(tainted), [true, false]);
  });
});
