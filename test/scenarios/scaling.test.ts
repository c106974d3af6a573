// Planned changes to the control plane.
import assert from "node:assert/strict";
import { change, create } from "./support/invariants";
import { nodeIn, urnOfInstance } from "./support/machines";
import { get, onNode } from "./support/run";
import { edit, inventory, outputs, up } from "./support/stack";
import { longStep, step } from "./support/story";

const instanceIds = async () => (await outputs()).controlPlanes.map(({ instanceId }) => instanceId);

function planned(changes: Record<string, unknown>, kept: number): Parameters<typeof step>[1] {
  return async (t) => {
    const before = await instanceIds();
    edit(changes);
    await change(t, { seamless: true }, up);
    const after = await instanceIds();
    assert.equal(after.filter((id) => before.includes(id)).length, kept);
    assert.equal(after.length, changes["controlPlane.count"] ?? before.length);
  };
}

step("up builds a single schedulable node", async () => {
  edit({ workers: {}, "argocd.enabled": false, "controlPlane.schedulable": true });
  await create();
  assert.equal((await get("node", (await nodeIn("control-plane-0")).nodeName)).spec.taints, undefined);
});

step("the only control plane is replaced", planned({ "slots.control-plane-0.generation": 1 }, 0));
step("1 to 3", planned({ "controlPlane.count": 3 }, 1));
longStep("the Events etcd is switched on", planned({ "controlPlane.eventsEtcd": true }, 3));
longStep("3 to 5", planned({ "controlPlane.count": 5 }, 3));
longStep("5 to 3", planned({ "controlPlane.count": 3 }, 3));

step("the first control plane is replaced by --replace", async (t) => {
  const { instanceId } = await nodeIn("control-plane-0");
  const urn = await urnOfInstance(instanceId);
  await change(t, { seamless: true }, () => up("--replace", urn));
  assert.ok(!(await instanceIds()).includes(instanceId));
});

longStep("all three move to arm64 instances while the Events etcd is switched off", async (t) => {
  const [before] = (await inventory()).instances;
  edit({ "controlPlane.instanceType": "t4g.medium", "controlPlane.eventsEtcd": false });
  await change(t, { seamless: true }, up);
  const { instances } = await inventory();
  assert.ok(instances.every(({ type, imageId }) => type === "t4g.medium" && imageId !== before.imageId));
  assert.doesNotMatch(await onNode(instances[0].id, "ls /var/lib /etc/kubernetes/manifests"), /etcd-events/);
});

step("3 to 1", planned({ "controlPlane.count": 1 }, 1));
longStep("1 to 5 in one edit", planned({ "controlPlane.count": 5 }, 1));
longStep("5 to 1 in one edit", planned({ "controlPlane.count": 1 }, 1));
