// A cluster's life on 3 + 2, with an Events etcd and on the second interfaces: a control plane is replaced, 1.33.4
// becomes 1.34.3, and a snapshot from before is restored. Also `converge`, `status`, `ssh`, and a killed upgrade.
import assert from "node:assert/strict";
import { lacking } from "../lab/real-parts";
import { assertDestroyLeavesNothing, assertPodNetwork, assertSynced } from "./support/acceptance";
import { assertAddresses, secondary } from "./support/addresses";
import { assertHealthy, assertProblems, cluster, snapshots, tryCluster } from "./support/cli";
import { etcdVersions, hasCheckpoint, listMembers } from "./support/etcd";
import { assertRefreshChangesNothing, assertSettled, change, create } from "./support/invariants";
import { nodeIn, servedSans } from "./support/machines";
import { nodes } from "./support/objects";
import { present } from "./support/present";
import { startRequests } from "./support/requests";
import { apply, eventually, get, kubectl, lab, onNode } from "./support/run";
import { edit, fails, interrupt, killPulumi, outputs, setting, up, upFails, when } from "./support/stack";
import { step } from "./support/story";
import { budget, graceful, service } from "./support/workloads";

const [older, newer] = ["1.33.4", "1.34.3"];

async function kubelets(): Promise<string[]> {
  return (await nodes()).map(
    ({ metadata, status }) => `${metadata.labels["kubeadm-aws/slot"]} ${status.nodeInfo.kubeletVersion}`,
  );
}

const memberIds = async () => {
  const { nodeName } = await nodeIn("control-plane-0");
  const ids = async (port: number) => (await listMembers(nodeName, port)).map(({ ID }) => ID);
  return [...(await ids(2379)), ...(await ids(2383))].sort();
};

/** Every member of both etcds runs that minor version, and their clusters have agreed on it. */
async function assertEtcdRuns(minor: string): Promise<void> {
  for (const { nodeName } of (await outputs()).controlPlanes) {
    for (const port of [2379, 2383]) {
      await eventually(60, async () => {
        const { etcdserver, etcdcluster } = await etcdVersions(nodeName, port);
        assert.deepEqual([etcdserver.slice(0, 3), etcdcluster], [minor, `${minor}.0`]);
      });
    }
  }
}

step("status and ssh work after a first up that fails", async () => {
  edit({
    ...secondary,
    kubernetesVersion: older,
    "controlPlane.count": 3,
    "controlPlane.eventsEtcd": true,
    "api.extraSans": ["api.example.com"],
  });
  const mend = edit({ "mirrors.packages": `${setting("mirrors.packages")}/nothing` });
  await upFails(/prepare failed/);
  await assertProblems(/the last `up` has not finished/, /No etcd member answers. Run `pulumi up`/);
  assert.equal(await cluster("ssh", "general-1", "--", "sudo", "id", "-u"), "0");
  assert.equal((await tryCluster("ssh", "control-plane-0", "exit 7")).status, 7);
  assert.match(
    (await tryCluster("ssh", "general-9")).output,
    /There is no slot general-9. Choose from control-plane-0/,
  );
  mend();
});

step("up builds the cluster", async () => {
  await create();
  await apply(graceful("shop", 2), service("shop", 30081), budget("shop", 1));
  await kubectl("create", "secret", "generic", "canary", "--from-literal=text=canary");
  await eventually(120, async () => assert.equal((await get("deployment", "shop")).status.readyReplicas, 2));
  await assertSynced();
  await assertHealthy();
});

step("a control plane is replaced", async (t) => {
  const { instanceId } = await nodeIn("control-plane-0");
  edit({ "slots.control-plane-0.generation": 1 });
  await change(t, { seamless: true }, up);
  assert.notEqual((await nodeIn("control-plane-0")).instanceId, instanceId);
  await assertEtcdRuns("3.5");
});

step("the preview refuses a downgrade, a skipped version and a pool that is ahead", async () => {
  const refused = [
    [{ kubernetesVersion: "1.33.3" }, /version-downgrade/],
    [{ kubernetesVersion: "1.35.9" }, /version-skipped/],
    [{ "workers.general.kubernetesVersion": newer }, /version-skew/],
  ] as const;
  for (const [changes, message] of refused) {
    const revert = edit(changes);
    await fails(message, "preview");
    revert();
  }
});

step("an upgrade to a version that does not exist changes nothing that runs, and is reverted", async (t) => {
  await change(t, { seamless: true }, async () => {
    const revert = edit({ kubernetesVersion: "1.34.99", "workers.general.kubernetesVersion": older });
    await upFails(/The upgrade stops at control-plane-\d/);
    revert();
    await up();
  });
  assert.ok((await kubelets()).every((line) => line.endsWith(older)));
});

step("the cluster is upgraded with no failed write or request", async (t) => {
  const [{ controlPlanes }, ids] = [await outputs(), await memberIds()];
  const stop = await startRequests(controlPlanes[0].nodeName, (await get("service", "shop")).spec.clusterIP);
  const before = await snapshots();
  edit({ kubernetesVersion: newer });
  await change(t, { seamless: true }, up);
  t.diagnostic(`${await stop()} requests to the Service, none failed`);

  assert.ok((await kubelets()).every((line) => line.endsWith(newer)));
  assert.deepEqual([(await outputs()).controlPlanes, await memberIds()], [controlPlanes, ids]);
  const images = await kubectl("get", "pods", "-n", "kube-system", "-o", "jsonpath={..containers[*].image}");
  assert.doesNotMatch(images, /1\.33|etcd:3\.5/);
  assert.equal(
    (await snapshots()).filter((address) => !before.includes(address) && /before-upgrade/.test(address)).length,
    1,
  );
  assert.equal(atob((await get("secret", "canary")).data.text), "canary");
  for (const { nodeName } of controlPlanes) assert.ok((await servedSans(nodeName)).includes("api.example.com"));
  await assertAddresses();
  await assertHealthy();
});

step("both etcds have gone from 3.5 to 3.6", () => assertEtcdRuns("3.6"), lacking("etcd-3.6"));

step("no member will replay the log of the older version from its start", async () => {
  for (const { nodeName } of (await outputs()).controlPlanes) {
    for (const data of ["/var/lib/etcd", "/var/lib/etcd-events"]) assert.ok(await hasCheckpoint(nodeName, data), data);
  }
});

step("converge undoes changes made by hand, and status names them", async (t) => {
  const [{ nodeName: member }, { nodeName: worker }] = [await nodeIn("control-plane-1"), await nodeIn("general-0")];
  const manifest = "/etc/kubernetes/manifests/kube-scheduler.yaml";
  await onNode(member, `rm ${manifest}`);
  await onNode(worker, "systemctl disable --now kubelet; echo broken >/var/lib/kubelet/config.yaml");
  await eventually(120, () => assertProblems(new RegExp(`${worker} is not Ready`)));
  edit({ converge: 1 });
  await change(t, { seamless: true }, up);
  await onNode(member, `test -s ${manifest}`);
  await assertHealthy();
});

step("the snapshot from before the upgrade is restored under the new version", async () => {
  await kubectl("create", "secret", "generic", "later", "--from-literal=text=later");
  const snapshot = present((await snapshots()).findLast((address) => /before-upgrade/.test(address)));
  edit({ restore: { snapshot, id: "older" } });
  await up();
  assert.equal(atob((await get("secret", "canary")).data.text), "canary");
  assert.equal(await kubectl("get", "secret", "later", "--ignore-not-found"), "");
  await assertEtcdRuns(lacking("etcd-3.6") ? "3.5" : "3.6");
  await kubectl("delete", "configmap", "hello");
  await kubectl("delete", "application", "hello", "--namespace=argocd");
  await assertSynced();
  await assertSettled();
  assert.ok((await kubelets()).every((line) => line.endsWith(newer)));
  assert.doesNotMatch(await kubectl("get", "daemonset", "kube-proxy", "-n", "kube-system", "-o", "wide"), /v1\.33/);
  await assertRefreshChangesNothing();
});

step("destroy leaves only the backups", assertDestroyLeavesNothing);

step("a second cluster is built on the older version", async () => {
  edit({ network: undefined, slots: undefined, restore: undefined, "controlPlane.eventsEtcd": false });
  edit({ kubernetesVersion: older, "controlPlane.count": 3, "workers.general.count": 1, "argocd.enabled": false });
  await create({ another: true });
});

step("a killed upgrade can neither go back nor on to the next version", async () => {
  edit({ kubernetesVersion: newer, "workers.general.kubernetesVersion": older });
  await interrupt(when(`runs ${newer}`), 0, killPulumi);
  await assertProblems(new RegExp(`runs ${older}, and the outputs say ${newer}`));
  let revert = edit({ kubernetesVersion: older });
  await upFails(/The control plane runs 1.34.3, at least in part, and cannot go back/);
  revert();
  revert = edit({ kubernetesVersion: "1.35.9" });
  await fails(/version-skipped/, "preview");
  revert();
});

step("it is finished together with the replacement of a dead member and a new worker that is held back", async (t) => {
  const items = await nodes("--selector=node-role.kubernetes.io/control-plane");
  const [done] = items.filter(({ status }) => status.nodeInfo.kubeletVersion === `v${newer}`);
  const dead = present(items.findLast((node) => node !== done)).metadata;
  await lab("terminate", dead.name);
  edit({ [`slots.${dead.labels["kubeadm-aws/slot"]}.generation`]: 1, "workers.general.count": 2 });
  await change(t, {}, async () => assert.doesNotMatch(await up(), new RegExp(`${done.metadata.name}: upgrading to`)));
  const members = [0, 1, 2].map((index) => `control-plane-${index} v${newer}`);
  assert.deepEqual(await kubelets(), [...members, `general-0 v${older}`, `general-1 v${older}`]);
  assert.match(await kubectl("get", "daemonset", "kube-proxy", "-n", "kube-system", "-o", "wide"), /v1\.34\.3/);
  await assertPodNetwork();
});
