// What people do to a cluster by hand. A plain preview must show it, and a plain `up` mend it.
import assert from "node:assert/strict";
import { assertPodNetwork } from "./support/acceptance";
import { assertHealthy, assertProblems } from "./support/cli";
import { etcd, listMembers, members } from "./support/etcd";
import { assertSettled, create } from "./support/invariants";
import { nodeIn } from "./support/machines";
import { isReady, listPods, taintKeys } from "./support/objects";
import { present } from "./support/present";
import { attempt, eventually, get, kubectl, lab, onNode } from "./support/run";
import { edit, outputs, succeeds, up } from "./support/stack";
import { step } from "./support/story";

async function mends(drift: RegExp): Promise<void> {
  await eventually(120, () => assertProblems(new RegExp(`${drift.source}.*Run \`pulumi up\``)));
  assert.match(await succeeds("preview"), drift);
  await up();
  await assertSettled();
}

const logins = (node: string) => onNode(node, "journalctl --quiet --grep 'Accepted publickey' | wc -l");

step("a healthy cluster shows no change and sees no login, and a preview without a route says so", async () => {
  const taints = [{ key: "slow", effect: "PreferNoSchedule" }];
  edit({ "argocd.enabled": false, "workers.general": { count: 1, labels: { tier: "web" }, taints } });
  await create();
  await assertPodNetwork();
  const { nodeName } = await nodeIn("control-plane-0");
  const before = await logins(nodeName);
  assert.doesNotMatch(await up("--expect-no-changes"), /mends this|was not looked for/);
  assert.equal(await logins(nodeName), before);
  const outside = await attempt("lab", ["from", "outsider", "--", "pulumi", "preview", "--expect-no-changes"]);
  assert.equal(outside.status, 0, outside.output);
  assert.match(outside.output, /drift was not looked for/);
});

step("a changed label and a removed taint come back", async () => {
  const { nodeName } = await nodeIn("general-0");
  await kubectl("label", "node", nodeName, "tier=other", "--overwrite");
  await kubectl("taint", "node", nodeName, "slow-");
  await mends(/general-0-\S+ has lost a label or a taint/);
  const node = await get("node", nodeName);
  assert.deepEqual([node.metadata.labels.tier, taintKeys(node)], ["web", ["slow"]]);
});

step("the deleted Nodes of the only control plane and of a worker come back, with pods in their ranges", async () => {
  const { controlPlanes, workers } = await outputs();
  const names = [...controlPlanes, ...workers].map(({ nodeName }) => nodeName);
  const marks = async () => {
    const nodes = await Promise.all(names.map((name) => get("node", name)));
    return nodes.map((node) => [node.metadata.labels, taintKeys(node)]);
  };
  const before = await marks();
  await kubectl("delete", "node", ...names);
  await mends(/control-plane-0-\S+ has no Node/);
  assert.deepEqual(await marks(), before);
  await assertPodNetwork();
  for (const { spec, status } of await listPods("--selector=app=web")) {
    const range = (await get("node", present(spec.nodeName))).spec.podCIDR;
    assert.equal(present(status.podIP).replace(/\d+$/, "0/24"), range);
  }
});

step("a dead worker is named with its fix, and gets the change that it missed when it is back", async () => {
  const { nodeName } = await nodeIn("general-0");
  await lab("power-off", nodeName);
  await eventually(120, async () => assert.ok(!isReady(await get("node", nodeName))));
  edit({ "workers.general.kubelet.extraArgs": { "max-pods": "77" } });
  const output = await up();
  assert.match(output, /general-0-\S+ is down. Start it, or replace it by raising slots.general-0.generation/);
  await lab("power-on", nodeName);
  await mends(/general-0-\S+ missed a change while it was down/);
  await eventually(30, async () => assert.equal((await get("node", nodeName)).status.capacity.pods, "77"));
});

step("a member that was removed from etcd by hand joins again", async () => {
  edit({ "controlPlane.count": 3 });
  await up();
  const [first, , last] = (await outputs()).controlPlanes.map(({ nodeName }) => nodeName);
  const { ID } = present((await listMembers(first, 2379)).find(({ name }) => name === last));
  await eventually(30, () => etcd(first, 2379, "cluster/member/remove", { ID }));
  await mends(/control-plane-2-\S+ (keeps ending|has fallen silent), as a member does that was removed/);
  assert.ok((await members(first)).includes(last));
  await assertHealthy();
});
