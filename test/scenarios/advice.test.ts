// The fixes that only real machines can show, on 1 + 1. Each step provokes a message, and does what it says.
import assert from "node:assert/strict";
import { OPERATOR, OUTSIDER } from "../lab/network/addresses";
import { aws, texts } from "./support/account";
import { assertHealthy, assertProblems, cluster, snapshots, status } from "./support/cli";
import { assertSettled, create } from "./support/invariants";
import { nodeIn } from "./support/machines";
import { present } from "./support/present";
import { eventually, get, lab, moveTo, onNode } from "./support/run";
import { edit, inventory, resources, succeeds, up, upFails } from "./support/stack";
import { step } from "./support/story";

const nameIn = async (slot: string) => (await nodeIn(slot)).nodeName;
const kubeletArguments = (extraArgs: object) => edit({ "workers.general.kubelet": { extraArgs } });

step("up builds the cluster, and someone stops its backups", async () => {
  edit({ "argocd.enabled": false, "workers.general.count": 1, "backups.everyMinutes": 1 });
  await create();
  // A later step needs seven minutes without one.
  await onNode(await nameIn("control-plane-0"), "systemctl disable --now kubeadm-aws-backup.timer");
});

step("an address outside adminCidrs is added to them", async () => {
  moveTo("outsider");
  await assertProblems(/No control plane answers.*Check that you are in adminCidrs/);
  edit({ adminCidrs: [`${OPERATOR}/32`, `${OUTSIDER}/32`] });
  await up();
  assert.equal((await status()).nodes?.length, 2);
  moveTo("operator");
});

step("the bucket is listed once there are credentials", async () => {
  const key = process.env.AWS_ACCESS_KEY_ID;
  delete process.env.AWS_ACCESS_KEY_ID;
  await assertProblems(/cannot be listed.*It takes AWS credentials/);
  process.env.AWS_ACCESS_KEY_ID = key;
  assert.ok((await status()).lastBackup);
});

step("a bad argument is mended", async () => {
  kubeletArguments({ "max-pod": 60 });
  await upFails(/has the old ones back. Mend them/);
  kubeletArguments({ "max-pods": 60 });
  await up();
  const name = await nameIn("general-0");
  await eventually(30, async () => assert.equal((await get("node", name)).status.capacity.pods, "60"));
});

step("a machine with another host key is replaced", async () => {
  const key = "/etc/ssh/kubeadm_aws_host_key";
  await onNode(await nameIn("general-0"), `cp /etc/ssh/ssh_host_ed25519_key ${key} && systemctl restart ssh`);
  kubeletArguments({ "max-pods": 70 });
  await upFails(/its host key is not the one.*replace it by raising slots.general-0.generation/);
  edit({ "slots.general-0.generation": 1 });
  await up();
  await assertSettled();
});

step("a guard that was replaced goes with its machine", async () => {
  const { urn } = present((await resources()).find((each) => /general-0-\w+-guard$/.test(each.urn)));
  await upFails(/If the guard itself was replaced, raise the slot's generation/, "--replace", urn);
  edit({ "slots.general-0.generation": 2 });
  await up();
  await assertSettled();
});

step("a load balancer's missing target is put back by refresh and up", async () => {
  const groups = texts(await aws("elasticloadbalancing", "DescribeTargetGroups"), "TargetGroupArn");
  const target = {
    "Targets.member.1.Id": (await nodeIn("control-plane-0")).privateIp,
    "Targets.member.1.Port": "6443",
  };
  const TargetGroupArn = present(groups.find((arn) => arn.includes("public")));
  await aws("elasticloadbalancing", "DeregisterTargets", { TargetGroupArn, ...target });
  const isEmpty = async () => (await inventory()).loadBalancers.some(({ targets }) => targets.length === 0);
  await eventually(30, async () => assert.ok(await isEmpty()));
  // Pulumi's own objects in the cluster cannot be refreshed while it is out of reach.
  await succeeds("refresh", "--yes", "--skip-preview", "--target", "**TargetGroupAttachment::**");
  await up();
  await assertSettled();
});

step("a late backup is taken by hand, and converge sets up the timer again", async () => {
  await eventually(480, () => assertProblems(/The last backup is \d+ min old.*backup create.*Raise `converge`/));
  await cluster("backup", "create");
  await assertHealthy();
  const before = (await snapshots()).length;
  edit({ converge: 1 });
  await up();
  await eventually(150, async () => assert.ok((await snapshots()).length > before));
});

step("a lock that is never given up ends with a reboot", async () => {
  const name = await nameIn("general-0");
  await onNode(name, "systemd-run flock /run/kubeadm-aws.lock sleep infinity");
  await eventually(10, () => assert.rejects(onNode(name, "flock --nonblock /run/kubeadm-aws.lock true")));
  await lab("power-off", name);
  await lab("power-on", name);
  kubeletArguments({ "max-pods": 80 });
  await up();
  await eventually(60, async () => assert.equal((await get("node", name)).status.capacity.pods, "80"));
});
