// Ordinary slips and losses, none of which may cost data: the ledger, the stack file, local volumes, webhooks, backups.
import assert from "node:assert/strict";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { parse } from "yaml";
import { lacking } from "../lab/real-parts";
import { assertDestroyLeavesNothing } from "./support/acceptance";
import { aws, locate, s3, texts } from "./support/account";
import { assertHealthy, assertProblems, cluster, snapshots } from "./support/cli";
import { placeDns, startQueries } from "./support/dns";
import { etcdVersions, members } from "./support/etcd";
import { assertRefreshChangesNothing, assertSettled, change, create } from "./support/invariants";
import { allInstanceIds, breakNextScheduler, nodeIn, ssh } from "./support/machines";
import { listPods } from "./support/objects";
import { assertCallsAllowed } from "./support/permissions";
import { present } from "./support/present";
import { apply, attempt, eventually, get, kubectl, lab, run } from "./support/run";
import { edit, fails, inventory, outputs, previewAsReader, succeeds, up, upFails } from "./support/stack";
import { step } from "./support/story";
import { assertWebhookAsInstalled, installWebhook } from "./support/webhook";
import { deployment } from "./support/workloads";

const ledger = ["configmap", "kubeadm-aws-nodes", "--namespace=kube-system"];
const names = (nodes: { nodeName: string }[]) => nodes.map(({ nodeName }) => nodeName);

/** Both `preview` and `up` refuse while the file is so, and no machine comes or goes. */
async function refusedWith(file: string, changed: (text: string) => string, message: RegExp): Promise<void> {
  const [text, before] = [readFileSync(file, "utf8"), await allInstanceIds()];
  writeFileSync(file, changed(text));
  try {
    await fails(message, "preview");
    await upFails(message);
  } finally {
    writeFileSync(file, text);
  }
  assert.deepEqual(await allInstanceIds(), before);
}

/** Runs a machine's guard as Pulumi would, with the input that the state has. */
async function runGuard(nodeName: string, changes: object = {}) {
  const { resources } = JSON.parse(await run("pulumi", ["stack", "export", "--show-secrets"])).deployment;
  const { inputs } = resources.find(
    (each: { inputs?: { triggers?: string[] } }) => each.inputs?.triggers?.[0] === nodeName,
  );
  return attempt("node", ["scripts/step.cjs", "guard"], {
    input: JSON.stringify({ ...JSON.parse(JSON.parse(inputs.stdin.plaintext)), ...changes }),
  });
}

step("up builds one control plane and the default workers", async () => {
  edit({ kubernetesVersion: "1.33.4", workers: undefined, "argocd.enabled": false, "alerts.email": "ops@example.com" });
  await create();
  await assertHealthy();
});

step("no machine uses the host key of its user data, and no kubeconfig is left in the temporary folder", async () => {
  const { controlPlanes, workers, knownHosts } = await outputs();
  for (const { instanceId, publicIp } of [...controlPlanes, ...workers]) {
    const { userData } = present((await inventory()).instances.find(({ id }) => id === instanceId));
    const first = `${publicIp} ${parse(userData).ssh_keys.ed25519_public}\n`;
    assert.match((await ssh(publicIp, first, "true")).output, /Host key verification failed/);
    assert.equal((await ssh(publicIp, knownHosts, "true")).status, 0);
  }
  await succeeds("refresh", "--yes", "--skip-preview");
  const left = () => readdirSync(present(process.env.TMPDIR)).filter((name) => /^kubeconfig/.test(name));
  await eventually(3, async () => assert.deepEqual(left(), []));
  await assertRefreshChangesNothing();
});

step("only snapshots with five newer ones can expire, and each feeds an alarm that mails a person", async () => {
  for (let count = 0; count < 6; count++) await cluster("backup", "create");
  const all = await snapshots();
  const tags = await Promise.all(all.map(async (each) => (await s3.getObjectTagging(locate(each))).TagSet ?? []));
  assert.deepEqual(
    tags.map(({ length }) => length),
    all.map((_, index) => Number(index < all.length - 5)),
  );
  const { Bucket } = locate(all[0]);
  const { Rules = [] } = await s3.getBucketLifecycleConfiguration({ Bucket });
  assert.deepEqual(
    Rules.flatMap(({ Expiration, Filter }) => (Expiration?.Days ? [Filter?.And?.Tags] : [])),
    [tags[0]],
  );

  const alarm = await aws("monitoring", "DescribeAlarms", { AlarmNamePrefix: "cluster-backup-late" });
  const metric = await aws("monitoring", "ListMetrics", { Namespace: texts(alarm, "Namespace")[0] });
  for (const name of ["MetricName", "Name", "Value"]) assert.deepEqual(texts(metric, name), texts(alarm, name));
  assert.deepEqual([texts(alarm, "Value"), texts(alarm, "TreatMissingData")], [[Bucket], ["breaching"]]);
  const subscriptions = await aws("sns", "ListSubscriptions");
  assert.deepEqual(texts(subscriptions, "Endpoint"), ["ops@example.com"]);
  assert.deepEqual(
    texts(alarm, "member").filter((text) => text.startsWith("arn:")),
    texts(subscriptions, "TopicArn"),
  );
});

step("a slip in the stack file or the program is refused, and turning backups off is said", async () => {
  const file = "Pulumi.lab.yaml";
  const unindented = (text: string) => `${text}kubeadm-aws:workers: { general: { count: 9 } }\n`;
  await refusedWith(file, unindented, /kubeadm-aws:workers: Pulumi does not read it where it is/);
  const misspelt = (text: string) => text.replace("kubeadm-aws:controlPlane", "kubeamd-aws:controlPlane");
  await refusedWith(file, misspelt, /Name it kubeadm-aws:controlPlane/);
  const gpu = (text: string) => text.replace("config:\n", "config:\n  kubeadm-aws:workers: { gpu: { count: 1 } }\n");
  await refusedWith(file, gpu, /To keep them, add `general: \{\}`/);
  const revert = edit({ "backups.enabled": false, alerts: undefined });
  assert.match(await previewAsReader(), /This turns backups off/);
  revert();
});

step("a renamed stack has no change, and a Cluster cannot be renamed in it", async () => {
  await succeeds("stack", "rename", "moved");
  try {
    await up("--expect-no-changes");
    const renamed = (text: string) => text.replace('"cluster"', '"main"');
    await refusedWith("index.ts", renamed, /main would be a new, empty cluster, and the Cluster cluster,/);
    await succeeds("stack", "init", "lab");
    writeFileSync("Pulumi.lab.yaml", readFileSync("Pulumi.moved.yaml"));
    await fails(/has a cluster kubeadm-aws\/lab\/cluster that this Cluster did not make/, "preview");
    await succeeds("stack", "rm", "--yes", "lab");
  } finally {
    await succeeds("stack", "select", "moved");
    await succeeds("stack", "rename", "lab");
  }
});

step("a plain up rebuilds a lost ledger and what was pruned with it", async (t) => {
  const { data, metadata } = await get(...ledger);
  await kubectl("delete", ...ledger);
  await kubectl("delete", "role,clusterrole,validatingadmissionpolicy", "kubeadm-aws-nodes", "--namespace=kube-system");
  await assertProblems(
    /The ledger.* is gone. Run `pulumi up`/,
    /validatingadmissionpolicies\/kubeadm-aws-nodes is missing/,
  );
  assert.match(await succeeds("preview"), /The ledger.* is gone/);
  await change(t, { seamless: true }, up);
  const entries = (stored: Record<string, string>) =>
    Object.entries(stored).map(([name, json]) => [name, JSON.parse(json)]);
  const rebuilt = await get(...ledger);
  assert.deepEqual([entries(rebuilt.data), rebuilt.metadata.annotations], [entries(data), metadata.annotations]);
  await assertHealthy();
});

step("with no ledger, the only control plane is replaced by three, past a webhook", async (t) => {
  await installWebhook();
  await kubectl("delete", ...ledger);
  edit({ "controlPlane.instanceType": "t3.large", "controlPlane.count": 3 });
  await change(t, {}, async () => assert.match(await up(), /stopping its API server/));
  await assertWebhookAsInstalled();
});

step("a guard keeps a machine for its Node, and for its etcd member, when the ledger does not list it", async () => {
  const { nodeName } = await nodeIn("control-plane-2");
  await kubectl("patch", ...ledger, "--patch", JSON.stringify({ data: { [nodeName]: null } }));
  assert.match((await runGuard(nodeName)).output, /is kept.*it has a Node/);
  await kubectl("delete", "node", nodeName);
  assert.match((await runGuard(nodeName)).output, /is kept.*it is a member of etcd/);
  // As the first release stored it.
  assert.match((await runGuard(nodeName, { etcd: undefined })).output, /is kept.*an API server runs at/);
});

step("with an edited ledger, all control planes are replaced by one, and DNS answers every query", async (t) => {
  const { controlPlanes, workers } = await outputs();
  await placeDns(names(controlPlanes), names(workers));
  const data = { [controlPlanes[1].nodeName]: null, [workers[0].nodeName]: "{", outsider: "{}" };
  // The API server whose Node was deleted cannot reach the webhook.
  await eventually(90, () => kubectl("patch", ...ledger, "--patch", JSON.stringify({ data })));
  const stop = await startQueries(workers[0].nodeName);
  edit({ "controlPlane.count": 1, "controlPlane.generation": 1 });
  await change(t, {}, up);
  t.diagnostic(`${await stop()} queries`);
  const { nodeName } = await nodeIn("control-plane-0");
  assert.deepEqual(await members(nodeName), [nodeName]);
});

step("a worker with a local volume or a pod without a controller is kept, even with --continue-on-error", async () => {
  const [first, second] = names((await outputs()).workers);
  const term = { matchExpressions: [{ key: "kubernetes.io/hostname", operator: "In", values: [first] }] };
  const sized = { accessModes: ["ReadWriteOnce"], storageClassName: "" };
  const local = { local: { path: "/mnt" }, nodeAffinity: { required: { nodeSelectorTerms: [term] } } };
  const pod = deployment("bare", 1, { nodeName: second }).spec.template.spec;
  await apply(
    {
      apiVersion: "v1",
      kind: "PersistentVolume",
      metadata: { name: "disk" },
      spec: { ...sized, ...local, capacity: { storage: "1Gi" } },
    },
    {
      apiVersion: "v1",
      kind: "PersistentVolumeClaim",
      metadata: { name: "records" },
      spec: { ...sized, resources: { requests: { storage: "1Gi" } } },
    },
    { apiVersion: "v1", kind: "Pod", metadata: { name: "bare" }, spec: pod },
  );
  await kubectl("wait", "--for=jsonpath={.status.phase}=Bound", "persistentvolume/disk");
  const before = await allInstanceIds();
  const revert = edit({ "workers.general.count": 0 });
  const output = await upFails(
    /the claim default\/records has its volume, disk, on this machine/,
    "--continue-on-error",
  );
  assert.match(output, /the pod default\/bare has no controller/);
  assert.match(output, /set workers.general.discardLocalData: true/);
  await kubectl("delete", "node", first);
  await upFails(/the claim default\/records has its volume/);
  assert.deepEqual(await allInstanceIds(), before);
  revert();
  await up();
  await assertSettled();
});

step(
  "with discardLocalData all workers are replaced, a pod that tolerates everything among them, and DNS answers",
  async (t) => {
    const { controlPlanes, workers } = await outputs();
    await placeDns(names(workers), names(controlPlanes));
    // It can go nowhere else, and so comes back every time.
    const nodeSelector = { "kubernetes.io/hostname": workers[0].nodeName };
    await apply(deployment("clinger", 1, { nodeSelector, tolerations: [{ operator: "Exists" }] }));
    await kubectl("wait", "--for=condition=Available", "deployment/clinger");
    const stop = await startQueries(controlPlanes[0].nodeName);
    edit({ "workers.general": { generation: 1, discardLocalData: true, drainTimeoutSeconds: 120 } });
    await change(t, {}, up);
    t.diagnostic(`${await stop()} queries`);
    await kubectl("delete", "deployment", "clinger");
  },
);

step("the dead worker that served a webhook is replaced, and the webhook is as it was", async () => {
  const [{ spec }] = await listPods("--selector=app=policy");
  const { slot, nodeName } = present((await outputs()).workers.find((worker) => worker.nodeName === spec.nodeName));
  await lab("power-off", nodeName);
  assert.match((await attempt("kubectl", ["create", "configmap", "allowed"])).output, /failed calling webhook/);
  edit({ [`slots.${slot}.generation`]: 1 });
  assert.match(await up(), /policy.example.com is bypassed for repairs/);
  await assertWebhookAsInstalled();
  await assertSettled();
  await kubectl("delete", "validatingwebhookconfiguration", "policy");
});

step(
  "an upgrade that failed after a lone etcd had moved on cannot be reverted, and is finished",
  async () => {
    const { nodeName } = await nodeIn("control-plane-0");
    const mend = await breakNextScheduler(nodeName);
    edit({ "workers.general.kubernetesVersion": "1.33.4" });
    const revert = edit({ kubernetesVersion: "1.34.3" });
    await upFails(/The upgrade stops at control-plane-0/);
    await eventually(30, async () => assert.equal((await etcdVersions(nodeName, 2379)).etcdcluster, "3.6.0"));
    await mend();
    revert();
    await kubectl("delete", ...ledger);
    await upFails(/An upgrade has taken etcd to 3.6, and it cannot go back/);
    edit({ kubernetesVersion: "1.34.3" });
    await up();
    await assertSettled();
  },
  lacking("etcd-3.5", "etcd-3.6"),
);

step("destroy leaves nothing, and docs/iam allows every call that was made", async () => {
  await assertDestroyLeavesNothing();
  await assertCallsAllowed();
});
