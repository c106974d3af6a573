// One control plane and one worker move to their second interfaces and back. The load balancers forward late.
import assert from "node:assert/strict";
import { lacking } from "../lab/real-parts";
import { assertDestroyLeavesNothing, assertPodNetwork } from "./support/acceptance";
import { assertAddresses, inPlace, secondary } from "./support/addresses";
import { assertSettled, change, create } from "./support/invariants";
import { nodeIn, powerOffAll } from "./support/machines";
import { assertEnforcedEverywhere } from "./support/policies";
import { present } from "./support/present";
import { eventually, lab, onNode } from "./support/run";
import {
  edit,
  fails,
  interrupt,
  inventory,
  killPulumi,
  powerCycle,
  saveKubeconfig,
  succeeds,
  up,
  upFails,
  when,
} from "./support/stack";
import { step } from "./support/story";

step("up builds the cluster with one interface", async () => {
  edit({ "workers.general.count": 1, "argocd.enabled": false });
  await create();
  await assertPodNetwork();
});

step("both settings in one edit move it in place, with a warning", async (t) => {
  edit(secondary);
  await inPlace(t, false, async () => assert.match(await up(), /no public address back/));
});

step("NetworkPolicies hold on the new addresses", assertEnforcedEverywhere, lacking("kube-router"));

step("the routing survives a reboot", async () => {
  const powerOn = await powerOffAll();
  await powerOn();
  await eventually(240, assertPodNetwork);
  await assertSettled();
  await assertAddresses();
});

step("the interface cannot be removed while it is in use", async () => {
  const revert = edit({ "network.secondaryInterface": false });
  await fails(/advertiseOn: secondary needs this interface/, "preview");
  edit({ "network.advertiseOn": "primary" });
  await upFails(/The cluster runs on this interface/);
  revert();
});

step("the way back loses power before etcd restarts, and the next up finishes it", async (t) => {
  const { nodeName } = await nodeIn("control-plane-0");
  edit({ "network.advertiseOn": "primary" });
  await inPlace(t, false, async () => {
    await interrupt(when("moving to", "control-plane-0"), 5, async (seen, child) => {
      // The script has only a second or two left by then, so it is held until the power is gone.
      const apiGone = "timeout 60 bash -c 'while pgrep -x kube-apiserver; do sleep 0.05; done'";
      await onNode(nodeName, `${apiGone} >/dev/null && pkill -STOP -f '^bash .*/move[.]sh'`);
      await powerCycle(seen, child);
    });
    await up();
  });
});

step(
  "--continue-on-error takes no interface from a worker that is halfway, and the next up takes it back",
  async (t) => {
    const { nodeName } = await nodeIn("general-0");
    await inPlace(t, false, async () => {
      const revert = edit(secondary);
      await interrupt(when("moving to", "general-0"), 0, killPulumi);
      revert();
      edit({ "network.secondaryInterface": false });
      await lab("power-off", nodeName);
      const output = await upFails(new RegExp(`${nodeName}: no SSH`), "--continue-on-error");
      assert.equal((await inventory()).counts.networkInterfaces, 4, output.slice(-3000));
      await lab("power-on", nodeName);
      await succeeds("cancel", "--yes");
      await up();
    });
    assert.equal((await inventory()).counts.networkInterfaces, 2);
    assert.equal(
      await onNode(
        nodeName,
        "ip rule | grep ^100; ls /etc/systemd/*/*kubeadm-aws{.network,-replies*} 2>/dev/null; iptables -t mangle -S | grep ctorigdst; true",
      ),
      "",
    );
  },
);

step("the only control plane is replaced in the edit that moves the cluster", async (t) => {
  edit({ ...secondary, "slots.control-plane-0.generation": 1 });
  await change(t, {}, up);
  await assertAddresses();
});

step("a worker that is stopped and started has no public address, and is replaced", async (t) => {
  const { nodeName, instanceId } = await nodeIn("general-0");
  await lab("stop", nodeName);
  await lab("start", nodeName);
  assert.equal(present((await inventory()).instances.find(({ id }) => id === instanceId)).publicIp, undefined);
  edit({ "slots.general-0.generation": 1 });
  await change(t, { seamless: true }, up);
  await assertAddresses();
});

step("destroy leaves nothing", assertDestroyLeavesNothing);

step("a first up is killed before its control plane is configured, and the next one moves it", async () => {
  await interrupt(/cluster-bootstrap created/, 0, killPulumi);
  edit({ "network.advertiseOn": "primary" });
  assert.match(await up(), when("has moved", "control-plane-0"));
  await saveKubeconfig();
  await assertAddresses();
});
