// etcd with a small quota, on 3 + 1: it is defragmented by its timer, really fills, and recovers with all of its data.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { assertHealthy, assertProblems, cluster, tryCluster } from "./support/cli";
import { etcd } from "./support/etcd";
import { assertSettled, change, create } from "./support/invariants";
import { upkeepWeeksLater } from "./support/machines";
import { attempt, eventually, kubectl, onNode } from "./support/run";
import { edit, outputs, up, upFails } from "./support/stack";
import { step } from "./support/story";

const members = async () => (await outputs()).controlPlanes.map(({ nodeName }) => nodeName);
const mibOn = async (node: string) =>
  Number((await etcd<{ dbSize: string }>(node, 2379, "maintenance/status", {})).dbSize) / 2 ** 20;
const upkeep = (node: string) => onNode(node, "systemctl start kubeadm-aws-upkeep.service");

/** What each ConfigMap was last acknowledged to start with. */
const written = new Map<string, string>();

/** Nearly 1 MiB. Gives false if etcd is full. */
async function write(name: string): Promise<boolean> {
  const text = randomBytes(450_000).toString("hex");
  const input = JSON.stringify({
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name },
    data: { mark: text.slice(0, 9), text },
  });
  const { status, output } = await attempt(
    "kubectl",
    [written.has(name) ? "replace" : "create", "--validate=false", "-f", "-"],
    { input },
  );
  assert.ok(status === 0 || output.includes("database space exceeded"), output.slice(0, 500));
  if (status === 0) written.set(name, text.slice(0, 9));
  return status === 0;
}

async function assertAllKept(): Promise<void> {
  const marks = await kubectl("get", "configmaps", ...written.keys(), "-o", "jsonpath={.items[*].data.mark}");
  assert.deepEqual(marks.split(" "), [...written.values()]);
}

async function fill(nameOf: (count: number) => string): Promise<void> {
  for (let count = 0; await write(nameOf(count)); count++) assert.ok(count < 300, "etcd does not fill");
}

step("up builds the cluster with a quota of 51 MiB", async () => {
  edit({
    "argocd.enabled": false,
    "workers.general.count": 1,
    "controlPlane.count": 3,
    "controlPlane.etcd.quotaGb": 0.05,
  });
  await create();
  for (const node of await members())
    await onNode(node, "systemctl is-enabled kubeadm-aws-upkeep.timer && systemctl stop kubeadm-aws-upkeep.timer");
  for (const name of ["first", "second"]) await write(name);
});

step(
  "the timer's job defragments each member when that is worth it, and none while one cannot be spared",
  async (t) => {
    const [first, second, third] = await members();
    const inode = () => onNode(first, "stat -c %i /var/lib/etcd/member/snap/db");
    const before = await inode();
    await upkeep(first);
    assert.equal(await inode(), before);

    for (let count = 0; count < 25; count++) await write("first");
    // The API servers do this every five minutes.
    const { header } = await etcd<{ header: { revision: string } }>(first, 2379, "kv/range", { key: "AA==" });
    await etcd(first, 2379, "kv/compaction", { revision: header.revision, physical: true });
    await onNode(third, "pkill -STOP -x etcd");
    await eventually(60, () => assert.rejects(upkeep(first))).finally(() => onNode(third, "pkill -CONT -x etcd"));
    assert.match(await onNode(first, "journalctl --unit kubeadm-aws-upkeep"), /no member can be spared/);
    const large = await mibOn(first);
    assert.ok(large > 20);
    await assertHealthy();

    await change(t, { seamless: true }, () => Promise.all([first, second, third].map(upkeep)));
    const sizes = await Promise.all([first, second, third].map(mibOn));
    t.diagnostic(`from ${large.toFixed(1)} MiB to ${sizes.map((size) => size.toFixed(1)).join(", ")}`);
    assert.ok(sizes.every((size) => size < 10));
  },
);

step("the job removes etcd data that was set aside long ago, and only that", async () => {
  const [node] = await members();
  await onNode(
    node,
    "cd /var/lib/kubeadm-aws; mkdir -p etcd-before-reset restores/{old,open,of-0.1.0}/member; " +
      "touch restores/{old,of-0.1.0}/done restores/{old,open}/expires",
  );
  const left = () =>
    onNode(node, "cd /var/lib/kubeadm-aws; ls -d etcd-before-reset restores/*/member 2>/dev/null; true");
  await upkeep(node);
  assert.equal((await left()).split("\n").length, 4);
  await upkeepWeeksLater(node);
  assert.deepEqual((await left()).split("\n"), ["restores/of-0.1.0/member", "restores/open/member"]);
});

step("an etcd that is full of history takes writes again after etcd reclaim", async (t) => {
  await fill(() => "first");
  await assertProblems(/of its 51\..*NOSPACE.*etcd reclaim/);
  t.diagnostic(await cluster("etcd", "reclaim"));
  await assertAllKept();
  assert.ok(await write("first"));
  await assertHealthy();
});

step("one that is full of objects says so, and takes writes again after an up with a higher quota", async () => {
  // History counts too, so it takes some rounds until nothing but objects is left.
  for (let round = 0; ; round++) {
    await fill((count) => `object-${round}-${count}`);
    const { status, output } = await tryCluster("etcd", "reclaim");
    assert.ok(round < 8, output);
    if (status === 0) continue;
    assert.match(output, /no history left to drop. Raise controlPlane.etcd.quotaGb/);
    break;
  }
  edit({ "controlPlane.etcd.quotaGb": 1 });
  await up();
  await assertAllKept();
  assert.ok(await write("first"));
  await assertSettled();
});

step("a quota that the data would not fit is refused, and another one is applied with no failed write", async (t) => {
  edit({ "controlPlane.etcd.quotaGb": 0.05 });
  await upFails(/too much for the lower quota/);
  edit({ "controlPlane.etcd.quotaGb": 0.5 });
  await change(t, { seamless: true }, up);
  for (const node of await members()) await onNode(node, "pgrep -f '[q]uota-backend-bytes=536870912'");
  await assertAllKept();
});
