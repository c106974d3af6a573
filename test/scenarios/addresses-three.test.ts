// Three control planes with an Events etcd, and a worker: created on their second interfaces, then moved to and fro.
import assert from "node:assert/strict";
import { assertDestroyLeavesNothing } from "./support/acceptance";
import { assertAddresses, inPlace, secondary } from "./support/addresses";
import { etcd, listMembers } from "./support/etcd";
import { change, create } from "./support/invariants";
import { nodeIn, urnOfInstance } from "./support/machines";
import { internalIp } from "./support/objects";
import { eventually, get, kubectl, lab } from "./support/run";
import { edit, interrupt, killPulumi, up, upFails, when } from "./support/stack";
import { step } from "./support/story";

step("up builds the cluster on its second interfaces", async () => {
  edit({
    ...secondary,
    "controlPlane.count": 3,
    "controlPlane.eventsEtcd": true,
    "workers.general.count": 1,
    "argocd.enabled": false,
  });
  await create();
  await assertAddresses();
});

step("it moves to the first interfaces unnoticed", async (t) => {
  edit({ "network.advertiseOn": "primary" });
  await inPlace(t, true, up);
});

step("the second interfaces are removed", async (t) => {
  edit({ "network.secondaryInterface": false });
  await inPlace(t, true, up);
});

step("an edit of both settings is killed while the second member moves, and reverted", async (t) => {
  await inPlace(t, true, async () => {
    const revert = edit(secondary);
    await interrupt(when("moving to", "control-plane-1"), 2, killPulumi);
    revert();
    await up();
  });
});

step("the move is refused while a member is down", async () => {
  const { nodeName } = await nodeIn("control-plane-2");
  await lab("power-off", nodeName);
  edit(secondary);
  await upFails(new RegExp(`${nodeName} does not answer, so it cannot take the new settings`));
  await lab("power-on", nodeName);
  await eventually(120, () => etcd(nodeName, 2383, "kv/range", { key: "AA==" }));
});

step("it is interrupted after each member and during the worker, and the next up finishes it", async (t) => {
  await inPlace(t, false, async () => {
    for (const index of [0, 1, 2]) await interrupt(when("has moved", `control-plane-${index}`), 0, killPulumi);
    await interrupt(when("moving to", "general-0"), 0, killPulumi);
    await up();
  });
});

step("a control plane and a worker join afterwards", async (t) => {
  const { instanceId } = await nodeIn("control-plane-0");
  const urn = await urnOfInstance(instanceId);
  edit({ "workers.general.count": 2 });
  await change(t, { seamless: true }, () => up("--replace", urn));
  assert.notEqual((await nodeIn("control-plane-0")).instanceId, instanceId);
  await assertAddresses();
});

step("a move that is killed before etcd has been told, and loses its ledger, is finished", async (t) => {
  const { nodeName, privateIp, secondaryIp } = await nodeIn("control-plane-1");
  edit({ "network.advertiseOn": "primary" });
  await inPlace(t, false, async () => {
    await interrupt(when("moving to", "control-plane-1"), 2, killPulumi);
    await eventually(180, async () => {
      assert.equal(internalIp(await get("node", nodeName)), privateIp);
      const member = (await listMembers(nodeName, 2379)).find(({ name }) => name === nodeName);
      assert.deepEqual(member?.peerURLs, [`https://${secondaryIp}:2380`]);
    });
    await kubectl("delete", "configmap", "kubeadm-aws-nodes", "--namespace=kube-system");
    await up();
  });
});

step("destroy leaves nothing", assertDestroyLeavesNothing);
