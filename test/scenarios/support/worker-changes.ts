// Changes to workers, starting from the pool `general` with two.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { cluster } from "./cli";
import { change } from "./invariants";
import { nodeIn } from "./machines";
import { isReady, nodes, taintKeys } from "./objects";
import { present } from "./present";
import { apply, eventually, get, kubectl, lab, onNode } from "./run";
import { edit, inventory, outputs, up, upFails } from "./stack";
import { longStep, step } from "./story";
import { budget, deployment } from "./workloads";

const logins = (node: string) => onNode(node, "journalctl --quiet --grep 'Accepted publickey' | wc -l");
const available = async (app: string) => (await get("deployment", app)).status.availableReplicas ?? 0;

export function workerChanges(): void {
  step("a new pool joins with its labels and taints, and no other worker is visited", async (t) => {
    const { nodeName } = await nodeIn("general-0");
    const before = await logins(nodeName);
    const labels = { "node-role.kubernetes.io/batch": "", tier: "no" };
    edit({ "workers.batch": { count: 1, labels, taints: [{ key: "batch", value: "yes", effect: "NoSchedule" }] } });
    await change(t, { seamless: true }, up);
    const node = await get("node", (await nodeIn("batch-0")).nodeName);
    assert.deepEqual([node.metadata.labels.tier, node.metadata.labels["node-role.kubernetes.io/batch"]], ["no", ""]);
    assert.deepEqual(node.spec.taints, [{ key: "batch", value: "yes", effect: "NoSchedule" }]);
    assert.notEqual(before, "0");
    assert.equal(await logins(nodeName), before);
  });

  longStep("labels and taints change in place, and other people's stay", async (t) => {
    const { nodeName } = await nodeIn("batch-0");
    await kubectl("label", "node", nodeName, "theirs=1");
    await kubectl("taint", "node", nodeName, "theirs:PreferNoSchedule");
    edit({ "workers.batch.labels": { size: "big" }, "workers.batch.taints": [{ key: "slow", effect: "NoSchedule" }] });
    await change(t, { seamless: true }, up);
    const node = await get("node", nodeName);
    const { size, tier, theirs } = node.metadata.labels;
    assert.deepEqual([size, tier, theirs, taintKeys(node)], ["big", undefined, "1", ["slow", "theirs"]]);
  });

  step("a pool is removed, and a Node that joined by join-command is left alone", async (t) => {
    // The lab has only the stack's machines, so one of them plays the outsider under another name.
    const { nodeName } = await nodeIn("batch-0");
    const command = await cluster("join-command", "--ttl", "5");
    await onNode(nodeName, `kubeadm reset --force && ${command} --node-name outsider`);
    const [, tokenId] = present(/--token (\w+)/.exec(command));
    await kubectl("delete", "secret", "--namespace=kube-system", `bootstrap-token-${tokenId}`);
    await eventually(90, async () => assert.ok(isReady(await get("node", "outsider"))));

    // To the stack, batch-0 is now a dead worker.
    edit({ "workers.batch": undefined });
    await change(t, { seamless: true, foreign: ["outsider"] }, up);
    assert.equal((await get("node", "outsider")).spec.unschedulable, undefined);
    await kubectl("delete", "node", "outsider");
  });

  longStep("a drain that cannot finish names the budget and deletes no machine; a revert undoes it", async (t) => {
    await apply(deployment("shop", 2), budget("shop", 2));
    await eventually(90, async () => assert.equal(await available("shop"), 2));
    const { workers } = await outputs();
    await change(t, { seamless: true }, async () => {
      const revert = edit({ "workers.general.generation": 1, "workers.general.drainTimeoutSeconds": 10 });
      await upFails(/was not drained in 10 s[^]*The disruption budget shop-budget needs 2/);
      const cordoned = (await nodes()).filter(({ spec }) => spec.unschedulable).map(({ metadata }) => metadata.name);
      assert.deepEqual(
        cordoned,
        workers.map(({ nodeName }) => nodeName),
      );
      assert.equal((await inventory()).instances.length, 5);
      revert();
      await up();
    });
    assert.deepEqual((await outputs()).workers, workers);
  });

  step("a pool is replaced and shrunk within its budgets, with one of its workers dead", async (t) => {
    const [dead, alive] = (await outputs()).workers;
    await kubectl("delete", "deployment", "shop", "--ignore-not-found");
    await kubectl("cordon", dead.nodeName);
    await apply(deployment("shop", 2), budget("shop", 1));
    await eventually(90, async () => assert.equal(await available("shop"), 2));
    await lab("power-off", dead.nodeName);
    let [fewest, watching] = [2, true];
    const watch = (async () => {
      for (; watching; await sleep(500)) fewest = Math.min(fewest, await available("shop"));
    })();
    edit({ "workers.general.instanceType": "t3.large", "workers.general.count": 1 });
    await change(t, { seamless: true }, () => up().finally(() => (watching = false)));
    await watch;
    assert.equal(fewest, 1);
    assert.notEqual((await nodeIn("general-0")).instanceId, alive.instanceId);
  });
}
