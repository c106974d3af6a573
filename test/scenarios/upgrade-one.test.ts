// A lone control plane, where no other can stand in: an upgrade that fails, one that works, and a restore.
import assert from "node:assert/strict";
import { lacking } from "../lab/real-parts";
import { snapshots } from "./support/cli";
import { hasCheckpoint } from "./support/etcd";
import { assertSettled, change, create } from "./support/invariants";
import { breakNextScheduler, nodeIn } from "./support/machines";
import { present } from "./support/present";
import { eventually, get, kubectl, onNode } from "./support/run";
import { edit, up, upFails } from "./support/stack";
import { longStep, step } from "./support/story";

const [older, newer] = ["1.33.4", "1.34.3"];
let node = "";

async function assertRuns(version: string): Promise<void> {
  await eventually(60, async () => {
    const { serverVersion } = JSON.parse(await kubectl("version", "--output=json"));
    const { nodeInfo } = (await get("node", node)).status;
    assert.deepEqual([serverVersion.gitVersion, nodeInfo.kubeletVersion], [`v${version}`, `v${version}`]);
  });
}

const apiServerStarts = async () =>
  Number(await onNode(node, "journalctl --unit containerd | grep -c 'CreateContainer.*kube-apiserver.*returns'"));

step("up builds the cluster on the older version", async () => {
  edit({ kubernetesVersion: older, "argocd.enabled": false, "api.shutdownDelaySeconds": 0 });
  edit({ "workers.general": { count: 1, kubernetesVersion: older } });
  await create();
  node = (await nodeIn("control-plane-0")).nodeName;
  await kubectl("create", "secret", "generic", "canary", "--from-literal=text=canary");
});

longStep("a new scheduler that cannot run takes the API server and the kubelet back with it", async () => {
  const mend = await breakNextScheduler(node);
  edit({ kubernetesVersion: newer });
  await upFails(/unknown flag: --nothing[^]*this node has the old one back/);
  const apiServer = await onNode(node, "pgrep -x kube-apiserver");
  await assertRuns(older);
  assert.equal(await onNode(node, "pgrep -x kube-apiserver"), apiServer);
  assert.equal(await onNode(node, "journalctl | grep 'Killing process.*(kube-apiserve' || true"), "");
  await mend();
});

longStep(
  "the edit is reverted",
  async () => {
    edit({ kubernetesVersion: older });
    await up();
    await assertSettled();
  },
  !lacking("etcd-3.6") && "the real etcd cannot go back",
);

step("the upgrade starts the API server once, and loses no write", async (t) => {
  const before = await apiServerStarts();
  edit({ kubernetesVersion: newer });
  await change(t, {}, up);
  await assertRuns(newer);
  assert.match(
    (await get("daemonset", "kube-proxy", "--namespace=kube-system")).spec.template.spec.containers[0].image,
    /v1\.34\.3$/,
  );
  assert.equal((await apiServerStarts()) - before, 1);
  assert.ok(await hasCheckpoint(node, "/var/lib/etcd"));
});

step("the snapshot from before the upgrade is restored", async () => {
  await kubectl("delete", "secret", "canary");
  const snapshot = present((await snapshots()).findLast((address) => /before-upgrade/.test(address)));
  edit({ restore: { snapshot, id: "older" } });
  await up();
  assert.equal(atob((await get("secret", "canary")).data.text), "canary");
  await assertRuns(newer);
  await assertSettled();
});
