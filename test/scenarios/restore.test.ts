// Backups of 3 + 1, and every way back from them: write A, back up, write B, restore.
import assert from "node:assert/strict";
import { copyFileSync } from "node:fs";
import type { TestContext } from "node:test";
import { assertDestroyLeavesNothing, assertPodNetwork, assertSynced } from "./support/acceptance";
import { download, locate, s3, secretValue } from "./support/account";
import { assertHealthy, assertProblems, cluster, snapshots, status } from "./support/cli";
import { etcd } from "./support/etcd";
import { assertRefreshChangesNothing, assertSettled, create } from "./support/invariants";
import { nodeIn } from "./support/machines";
import { present } from "./support/present";
import { attempt, eventually, get, kubectl, lab, onNode, run } from "./support/run";
import {
  edit,
  fails,
  interrupt,
  killPulumi,
  outputs,
  saveKubeconfig,
  setting,
  succeeds,
  up,
  upFails,
  when,
} from "./support/stack";
import { step } from "./support/story";
import { assertWebhookAsInstalled, installWebhook } from "./support/webhook";

/** A snapshot from after the one that (a) restores. */
let later: string;

const write = (name: string) => kubectl("create", "secret", "generic", name, `--from-literal=text=${name}`);
const exists = async (name: string) => (await kubectl("get", "secret", name, "--ignore-not-found")) !== "";
const revision = async () =>
  Number(JSON.parse(await kubectl("get", "--raw=/api/v1/namespaces")).metadata.resourceVersion);

/** Writes A, backs up, writes B, and sets `restore`. */
async function prepare(id: string, backUp = () => cluster("backup", "create")): Promise<string> {
  await write(`a-${id}`);
  const snapshot = await backUp();
  await write(`b-${id}`);
  edit({ restore: { snapshot, id } });
  return snapshot;
}

/** Takes a snapshot with no ledger in it, and with the alarm of a full etcd. */
async function backUpInTrouble(): Promise<string> {
  const { nodeName } = await nodeIn("control-plane-0");
  await kubectl("delete", "configmap", "kubeadm-aws-nodes", "--namespace=kube-system");
  // The file would still have the ledger's last revisions.
  const { header } = await etcd<{ header: Record<string, string> }>(nodeName, 2379, "kv/range", { key: "AA==" });
  await etcd(nodeName, 2379, "kv/compaction", { revision: header.revision, physical: true });
  for (const each of (await outputs()).controlPlanes) await etcd(each.nodeName, 2379, "maintenance/defragment", {});
  const alarm = (action: string) =>
    etcd(nodeName, 2379, "maintenance/alarm", { action, memberID: header.member_id, alarm: "NOSPACE" });
  await alarm("ACTIVATE");
  await assert.rejects(write("too-much"), /database space exceeded/);
  const snapshot = await cluster("backup", "create");
  await alarm("DEACTIVATE");
  assert.ok(!(await download(snapshot)).includes("kubeadm-aws/keys-digest"));
  return snapshot;
}

async function recovers(t: TestContext, id: string): Promise<void> {
  const start = Date.now();
  await up();
  t.diagnostic(`up took ${Math.round((Date.now() - start) / 1000)} s`);
  await saveKubeconfig();
  assert.equal(atob((await get("secret", `a-${id}`)).data.text), `a-${id}`);
  assert.equal(await exists(`b-${id}`), false);
  await assertWebhookAsInstalled();
  // The snapshot's own conditions prove nothing, so Argo CD and the pods must work now.
  await kubectl("delete", "configmap", "hello");
  await kubectl("delete", "application", "hello", "--namespace=argocd");
  await assertSynced();
  t.diagnostic(`Argo CD had synced after ${Math.round((Date.now() - start) / 1000)} s`);
  await assertPodNetwork();
  await assertSettled();
  await assertHealthy();
}

step("up builds the cluster, with a first snapshot in a private, versioned, encrypted bucket", async () => {
  edit({
    "controlPlane.count": 3,
    "controlPlane.eventsEtcd": true,
    "workers.general.count": 1,
    "backups.everyMinutes": 1,
  });
  await create();
  await assertSynced();
  // Every snapshot below holds it.
  await installWebhook();
  const first = present((await snapshots()).find((address) => address.endsWith("-first.db")));
  const { Bucket } = locate(first);
  assert.equal((await s3.getBucketVersioning({ Bucket })).Status, "Enabled");
  const blocks = (await s3.getPublicAccessBlock({ Bucket })).PublicAccessBlockConfiguration;
  assert.deepEqual(Object.values(present(blocks)), [true, true, true, true]);
  const rule = (await s3.getBucketEncryption({ Bucket })).ServerSideEncryptionConfiguration?.Rules?.[0];
  assert.equal(rule?.ApplyServerSideEncryptionByDefault?.SSEAlgorithm, "AES256");
  assert.equal((await s3.getBucketLifecycleConfiguration({ Bucket })).Rules?.[0].Expiration?.Days, 14);
  assert.ok(!(await download(first)).includes("PRIVATE KEY"));
  await assertHealthy();
});

step("a control plane can add a snapshot, and neither delete nor read one", async () => {
  const [first] = await snapshots();
  const { nodeName } = await nodeIn("control-plane-0");
  // By the product's own signing, which the upload shows to be right.
  const call = (...flags: string[]) => {
    const script = `. "\${0%/*}/snapshots.sh"; sleep() { SECONDS=99; }; s3 us-east-1 ${first} /dev/null /tmp/reply ${flags.join(" ")}`;
    return attempt("lab", ["exec", nodeName, "--", "bash", "-c", script, "/var/lib/kubeadm-aws/backup/backup.sh"]);
  };
  for (const flags of [["-X", "DELETE"], []]) assert.match((await call(...flags)).output, /403 AccessDenied/);
  assert.equal((await snapshots())[0], first);
});

step("snapshots go on while the leader is down, and status names it", async () => {
  const { name } = present((await status()).etcd?.find(({ leader }) => leader));
  await lab("power-off", name);
  const before = await snapshots();
  const report = await assertProblems(
    new RegExp(`member ${name} does not answer.*raise slots.control-plane-\\d.generation`),
  );
  assert.equal(report.failuresTolerated, 0);
  await eventually(150, async () => assert.ok((await snapshots()).length > before.length));
  await lab("power-on", name);
  await assertHealthy();
});

step("a missing or damaged snapshot is refused before anything is stopped", async () => {
  const snapshot = await prepare("refused");
  const servers = () =>
    Promise.all([0, 1, 2].map(async (i) => onNode((await nodeIn(`control-plane-${i}`)).nodeName, "pgrep -x etcd")));
  const before = await servers();
  assert.match(await succeeds("preview"), /EVERY WRITE SINCE THAT SNAPSHOT WILL BE LOST/);
  edit({ "restore.snapshot": `${snapshot}.gone` });
  await fails(/restore.snapshot: It cannot be read/, "preview");

  const damaged = await download(snapshot);
  damaged[damaged.length >> 1] ^= 1;
  const copy = snapshot.replace("snapshots/", "copies/");
  await s3.putObject({ ...locate(copy), Body: damaged });
  edit({ "restore.snapshot": copy });
  await upFails(/Nothing was stopped or restored[^]*is damaged/);
  assert.deepEqual(await servers(), before);
  assert.ok(await exists("b-refused"));
  edit({ restore: undefined });
});

step(
  "(a) a cluster is rolled back to a full etcd with no ledger, and a worker that joined since joins again",
  async (t) => {
    await prepare("healthy", backUpInTrouble);
    const restore = setting("restore");
    edit({ restore: undefined, "workers.general.count": 2 });
    await up();
    later = await cluster("backup", "create");
    const before = await revision();
    edit({ restore });
    await recovers(t, "healthy");
    assert.ok((await revision()) > before + 1e9);
    for (const { nodeName } of (await outputs()).controlPlanes) {
      await onNode(nodeName, "grep -qa b-healthy /var/lib/kubeadm-aws/restores/healthy/member/snap/db");
      await assert.rejects(etcd(nodeName, 2379, "kv/range", { key: "AA==", revision: before }));
    }
  },
);

step("a later snapshot takes it forward again, with the pod ranges that it has", async (t) => {
  const range = async () => (await get("node", (await nodeIn("general-1")).nodeName)).spec.podCIDR;
  const [before, rejoined] = [await revision(), await range()];
  edit({ restore: { snapshot: later, id: "forward" } });
  t.diagnostic(
    /another pod range/.test(await up()) ? `general-1 joined again, from ${rejoined}` : "the range was the same",
  );
  assert.ok(await exists("b-healthy"));
  assert.ok((await revision()) > before);
  await kubectl("delete", "pods", "--selector=app=web");
  await assertPodNetwork();
  await assertSettled();
});

step("leaving the setting, removing it and putting it back restore nothing", async () => {
  await write("afterwards");
  const putBack = edit({ restore: undefined, "workers.general.count": 1 });
  await up();
  putBack();
  edit({ "workers.general.count": 1 });
  assert.doesNotMatch(await up(), /WILL BE LOST|starting from the snapshot/);
  assert.ok(await exists("afterwards"));
});

step("nor does renaming the stack", async () => {
  await succeeds("stack", "rename", "moved");
  assert.doesNotMatch(await up("--expect-no-changes"), /WILL BE LOST/);
  await succeeds("stack", "rename", "lab");
});

step("(b) two of three control planes are terminated", async (t) => {
  await prepare("two");
  for (const index of [0, 2]) await lab("terminate", (await nodeIn(`control-plane-${index}`)).nodeName);
  await assertProblems(/etcd has no quorum.*restore/);
  edit({ "slots.control-plane-0.generation": 1, "slots.control-plane-2.generation": 1 });
  await recovers(t, "two");
});

step("(c) all three are gone, and one that is only stopped is waited for", async (t) => {
  const snapshot = await prepare("three");
  const [first, ...others] = (await outputs()).controlPlanes;
  for (const { nodeName } of others) await lab("terminate", nodeName);
  await lab("stop", first.nodeName);
  await assertProblems(/No control plane answers/);
  assert.ok((await snapshots()).includes(snapshot));
  edit({ "controlPlane.generation": 1 });
  await upFails(new RegExp(`${first.instanceId} is no longer wanted, and could still run`));
  await lab("terminate", first.nodeName);
  await recovers(t, "three");
});

step("a restore that is killed halfway cannot be forgotten, and the next up finishes it", async (t) => {
  await prepare("killed");
  await interrupt(when("starting from the snapshot"), 1, killPulumi);
  await succeeds("refresh", "--yes", "--skip-preview", "--clear-pending-creates", "--target=**::cluster-region");
  const putBack = edit({ restore: undefined });
  await upFails(/A restore has stopped the old etcd and has not finished/);
  putBack();
  await recovers(t, "killed");
});

step("(d) destroy leaves the bucket and the keys, and a new stack restores from them alone", async (t) => {
  const { Bucket } = locate(await prepare("new"));
  const { clusterUid } = await outputs();
  await assertDestroyLeavesNothing();
  assert.ok((await snapshots("--bucket", Bucket)).length > 5);

  await run("pulumi", ["stack", "init", "second", "--non-interactive"]);
  copyFileSync("Pulumi.lab.yaml", "Pulumi.second.yaml");
  process.env.PULUMI_STACK = "second";
  edit({ "backups.deleteOnDestroy": true });
  await fails(/recoveryBundle: A new stack can restore only with the old cluster's keys/, "preview");
  await run("pulumi", ["config", "set", "--secret", "recoveryBundle"], await secretValue(Bucket));
  await recovers(t, "new");
  assert.equal((await outputs()).clusterUid, clusterUid);
  assert.equal(await run("helm", ["list", "--all-namespaces", "--deployed", "--short"]), "argocd\nflannel");
  await assertRefreshChangesNothing();
});

step("the new stack keeps its bundle, and deletes its own bucket when told to", async () => {
  const putBack = edit({ recoveryBundle: undefined });
  await fails(/recoveryBundle: This cluster runs on the bundle's keys/, "preview");
  putBack();
  await assertDestroyLeavesNothing();
});
