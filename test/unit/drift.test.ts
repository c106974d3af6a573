import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { marksDigest } from "../../scripts/engine/cluster/nodes";
import { ledgerPath } from "../../scripts/engine/ledger";
import { findDrift } from "../../scripts/engine/drift";
import { observe } from "../../scripts/engine/observe";
import type { Reader } from "../../scripts/remote/replies";

const names = { "control-plane": "control-plane-0-i-0a", worker: "web-0-i-0b" };
const marked: object = { "kubeadm-aws/ssh": "admin key" };
const owned = { labels: ["tier"], taints: [] };

/** The drift of a cluster of one machine. `ready` is its Node's condition, or null for no Node. */
async function drift(
  role: keyof typeof names,
  { ready = "True" as string | null, tier = "web", entry = {}, annotations = marked } = {},
) {
  const name = names[role];
  const marks = marksDigest({ labels: { tier: "web" } }, owned);
  const facts = { pool: "", address: "", sshUser: "", hostKey: "", drainTimeoutSeconds: 1 };
  const conditions = [{ type: "Ready", status: ready, lastTransitionTime: "noon" }];
  const objects = {
    "/api/v1/nodes": {
      items: ready ? [{ metadata: { name, labels: { tier }, annotations }, spec: {}, status: { conditions } }] : [],
    },
    [ledgerPath]: { data: { [name]: JSON.stringify({ role, state: "ready", marks, ...facts, ...owned, ...entry }) } },
  };
  const read = (async (path) => objects[path] ?? { items: [] }) as Reader;
  const { mendable, dead } = await findDrift(read, await observe(read), {});
  // advice-status.test.ts has the stack's own objects.
  return { mendable: mendable.filter((line) => !line.startsWith("The stack's")), dead };
}

const mendable = async (...args: Parameters<typeof drift>) => (await drift(...args)).mendable.join("\n");

describe("a machine's drift", () => {
  it("is none while it is as the stack left it", async () => {
    assert.deepEqual(await drift("worker"), { mendable: [], dead: [] });
  });

  it("is a changed label, a deleted Node, or one that is not set up", async () => {
    assert.match(await mendable("worker", { tier: "other" }), /lost a label/);
    assert.match(await mendable("worker", { ready: null }), /has no Node/);
    assert.match(await mendable("control-plane", { entry: { state: "joined", registering: true } }), /not set up/);
  });

  it("is a missed change only once the machine is back", async () => {
    const entry = { behind: true };
    assert.deepEqual(await drift("worker", { ready: "Unknown", entry }), { mendable: [], dead: [names.worker] });
    assert.match(await mendable("worker", { entry }), /missed a change/);
  });

  it("ends for a Node that the steps could not bring back, until the machine registers", async () => {
    const entry = { down: "no Node" };
    assert.deepEqual(await drift("worker", { ready: null, entry }), { mendable: [], dead: [names.worker] });
    assert.match(await mendable("worker", { entry, annotations: {} }), /not set up/);
  });

  it("is a silent control plane once for each outage", async () => {
    assert.match(await mendable("control-plane", { ready: "Unknown" }), /fallen silent/);
    assert.match(await mendable("control-plane", { ready: "Unknown", entry: { down: "dawn" } }), /fallen silent/);
    assert.equal(await mendable("control-plane", { ready: "Unknown", entry: { down: "noon" } }), "");
  });
});
