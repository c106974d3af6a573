import assert from "node:assert/strict";
import { describe, it } from "node:test";
import fc from "fast-check";
import type { Taint } from "../../components/model/fields";
import { type KubeNode, whyUnusable } from "../../scripts/engine/cluster/node-status";
import { marksDigest, nodePatch } from "../../scripts/engine/cluster/nodes";
import { seeded } from "./support/property";

type Patch = { metadata: { resourceVersion: string; labels: object }; spec: KubeNode["spec"] } | undefined;

const nothing = { labels: {}, taints: [] };
const id = ({ key, effect }: Taint) => `${key}:${effect}`;

function node(labels: Record<string, string> | undefined, spec: KubeNode["spec"]): KubeNode {
  return { metadata: { name: "a", resourceVersion: "7", labels }, spec, status: {} };
}

/** What the API server makes of a merge patch. */
function patched(before: KubeNode, patch: Patch): KubeNode {
  const labels = Object.entries({ ...before.metadata.labels, ...patch?.metadata.labels });
  return node(Object.fromEntries(labels.filter(([, value]) => value !== null)), { ...before.spec, ...patch?.spec });
}

describe("nodePatch", () => {
  it("gives what is wanted, takes only what the stack put there, and then has nothing to do", () => {
    const key = fc.constantFrom("a", "b", "c");
    const value = fc.constantFrom("", "x", "y");
    const taint = fc.record({ key, value, effect: fc.constantFrom("NoSchedule", "NoExecute") });
    const marks = fc.record({ labels: fc.dictionary(key, value), taints: fc.uniqueArray(taint, { selector: id }) });
    fc.assert(
      fc.property(marks, marks, marks, (present, wanted, earlier) => {
        const owned = { labels: Object.keys(earlier.labels), taints: earlier.taints.map(id) };
        const before = node(present.labels, { taints: present.taints });
        const after = patched(before, nodePatch(before, wanted, owned) as Patch);
        const foreign = Object.entries(present.labels).filter(([name]) => !owned.labels.includes(name));
        assert.deepEqual(after.metadata.labels, { ...Object.fromEntries(foreign), ...wanted.labels });
        const taints = [...present.taints.filter((one) => !owned.taints.includes(id(one))), ...wanted.taints];
        const byId = (list: Taint[] = []) => new Map(list.map((one) => [id(one), one.value]));
        assert.deepEqual(byId(after.spec.taints), byId(taints));
        assert.equal(after.spec.taints?.length, byId(taints).size);
        assert.equal(nodePatch(after, wanted, owned), undefined);
      }),
      seeded,
    );
  });

  it("sees no difference in the order of taints, or between an empty value and none", () => {
    const [a, b] = ["a", "b"].map((key) => ({ key, effect: "NoSchedule" })) as [Taint, Taint];
    const wanted = { labels: {}, taints: [{ ...b, value: "" }, a] };
    assert.equal(nodePatch(node(undefined, { taints: [a, b] }), wanted, { labels: [], taints: [] }), undefined);
  });

  it("leaves a startup taint to its agent: neither takes it off nor puts it back", () => {
    const startup: Taint = { key: "ebs.csi.aws.com/agent-not-ready", effect: "NoExecute" };
    const [wanted, owned] = [
      { labels: {}, taints: [startup] },
      { labels: [], taints: [id(startup)] },
    ];
    assert.equal(nodePatch(node({}, { taints: [startup] }), wanted, owned), undefined);
    assert.equal(nodePatch(node({}, {}), wanted, owned), undefined);
    assert.equal(marksDigest({}, owned), marksDigest(wanted, owned));
  });

  it("lifts only the stack's own cordon, and only from the Node as it was read", () => {
    const cordoned = node({}, { unschedulable: true });
    assert.equal(nodePatch(cordoned, nothing, { labels: [], taints: [] }), undefined);
    const lifted = {
      metadata: { resourceVersion: "7", labels: {}, annotations: { "kubeadm-aws/cordoned": null } },
      spec: { taints: [], unschedulable: null },
    };
    // As format 1 noted it.
    assert.deepEqual(nodePatch(cordoned, nothing, { labels: [], taints: [], cordoned: true }), lifted);
    cordoned.metadata.annotations = { "kubeadm-aws/cordoned": "true" };
    assert.deepEqual(nodePatch(cordoned, nothing, { labels: [], taints: [] }), lifted);
  });
});

describe("whyUnusable", () => {
  const ready = { type: "Ready", status: "True" };
  const judge = (...conditions: { type: string; status: string; message?: string }[]) =>
    whyUnusable({ ...node({}, {}), status: { conditions } });

  it("takes a Node only when it is Ready and flanneld has started on it", () => {
    assert.equal(judge(ready, { type: "NetworkUnavailable", status: "False" }), undefined);
    assert.match(judge(ready) ?? "", /no pod network/);
    assert.match(judge(ready, { type: "NetworkUnavailable", status: "True" }) ?? "", /no pod network/);
    assert.equal(judge({ type: "Ready", status: "False", message: "why" }), "why");
    assert.equal(whyUnusable(undefined), "no Node");
  });
});
