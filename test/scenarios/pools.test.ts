// What a pool can have of its own, and arguments that do and do not work, with a single control plane.
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { assertDestroyLeavesNothing } from "./support/acceptance";
import { aws, texts } from "./support/account";
import { cluster } from "./support/cli";
import { assertSettled, change, create } from "./support/invariants";
import { nodeIn } from "./support/machines";
import { listPods } from "./support/objects";
import { assertCallsAllowed } from "./support/permissions";
import { present } from "./support/present";
import { apply, connects, eventually, get, kubectl, lab, onNode } from "./support/run";
import { edit, interrupt, inventory, previewAsReader, up, upFails, upWithFault, when } from "./support/stack";
import { longStep, step } from "./support/story";
import { everywhere } from "./support/workloads";

const policy = "arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy";

/** Its process id, and then its arguments. */
async function running(slot: string, program: string): Promise<string[]> {
  const script = `pid=$(pgrep -nx ${program}) && echo $pid && tr '\\0' '\\n' </proc/$pid/cmdline`;
  return (await onNode((await nodeIn(slot)).nodeName, script)).split("\n");
}

/** Those of general-0's kubelet, before any was added. */
let usualArguments: string[];

step("a pool has its own market, architecture, zone and image", async () => {
  const web = { count: 1, spot: true, instanceType: "t4g.medium", zones: ["us-east-1c"], image: { os: "debian-13" } };
  edit({ "argocd.enabled": false, workers: { general: { count: 1 }, web } });
  await create();
  usualArguments = (await running("general-0", "kubelet")).slice(1);
  const [own, other] = [await nodeIn("web-0"), await nodeIn("general-0")];
  const [described, usual] = await Promise.all(
    [own, other].map(({ instanceId }) => aws("ec2", "DescribeInstances", { "InstanceId.1": instanceId })),
  );
  assert.deepEqual([texts(described, "instanceLifecycle"), texts(usual, "instanceLifecycle")], [["spot"], []]);
  const image = await aws("ec2", "DescribeImages", { "ImageId.1": texts(described, "imageId")[0] });
  assert.match(texts(image, "name")[0], /^debian-13-arm64/);
  assert.equal(own.zone, "us-east-1c");
  assert.equal(await cluster("ssh", "web-0", "--", "whoami"), "admin");
});

step("its ports, its policies and pulls from ECR come in place, and no other pool gets them", async (t) => {
  const [own, other] = [await nodeIn("web-0"), await nodeIn("general-0")];
  edit({ "workers.web.openPorts": [8080], "workers.web.iamPolicies": [policy], "workers.web.ecrPulls": true });
  await change(t, { seamless: true }, up);
  assert.equal((await nodeIn("web-0")).instanceId, own.instanceId);
  const roles = texts(await aws("iam", "ListEntitiesForPolicy", { PolicyArn: policy }), "RoleName");
  assert.match(roles.join(), /^cluster-web-iam-\w+$/);

  const pods = everywhere("private");
  const { spec } = pods.spec.template;
  Object.assign(spec, { hostNetwork: true, tolerations: [] });
  spec.containers[0].image = "123456789012.dkr.ecr.us-east-1.amazonaws.com/lab/toolbox:1";
  await apply(pods);
  await eventually(90, async () => {
    const seen = await listPods("--selector=app=private");
    const state = ({ nodeName }: typeof own) =>
      present(seen.find((pod) => pod.spec.nodeName === nodeName)).status.containerStatuses[0].state;
    assert.ok(state(own).running, JSON.stringify(state(own)));
    assert.match(present(state(other).waiting).message, /no basic auth credentials/);
  });
  assert.deepEqual(await Promise.all([own, other].map(({ publicIp }) => connects("outsider", publicIp, 8080))), [
    true,
    false,
  ]);
  await kubectl("delete", "daemonset", "private");
  await previewAsReader();
});

step("an argument that breaks the first kubelet is taken back, and reaches no other", async (t) => {
  const before = await running("web-0", "kubelet");
  await change(t, { seamless: true }, async () => {
    const extraArgs = { "no-such-flag": 1 };
    const revert = edit({ "workers.general.kubelet": { extraArgs }, "workers.web.kubelet": { extraArgs } });
    await upFails(/general-0-.*unknown flag: --no-such-flag.*has the old ones back/s);
    assert.doesNotMatch((await running("general-0", "kubelet")).join(), /no-such-flag/);
    revert();
    await up();
  });
  assert.deepEqual(await running("web-0", "kubelet"), before);
});

step("arguments reach each program as they were written", async () => {
  const text = `a "b" 'c' \\d $HOME $$ $(e) %h \`f\``;
  edit({
    "controlPlane.extraArgs.controllerManager": { "cluster-name": text },
    "controlPlane.extraArgs.scheduler": { v: 1 },
    "controlPlane.kubelet": { reserved: { memoryMib: 256 } },
    "workers.general.kubelet": { extraArgs: { "max-pods": 50, "lock-file": `/run/${text}` } },
  });
  await up();
  assert.ok((await running("control-plane-0", "kube-controller")).includes(`--cluster-name=${text}`));
  assert.ok((await running("control-plane-0", "kube-scheduler")).includes("--v=1"));
  assert.ok((await running("general-0", "kubelet")).includes(`--lock-file=/run/${text}`));
  assert.equal((await get("node", (await nodeIn("general-0")).nodeName)).status.allocatable.pods, "50");
});

step("an argument that breaks the scheduler is taken back", async () => {
  const revert = edit({ "controlPlane.extraArgs.scheduler.v": "loud" });
  await upFails(/invalid argument "loud".*kube-scheduler does not work with the new settings/s);
  assert.ok((await running("control-plane-0", "kube-scheduler")).includes("--v=1"));
  assert.doesNotMatch(await kubectl("get", "configmap", "kubeadm-config", "-n", "kube-system", "-o", "yaml"), /loud/);
  revert();
});

longStep("a new control plane that cannot run with an argument does not take the place of the old one", async () => {
  const { nodeName } = await nodeIn("control-plane-0");
  const revert = edit({ "controlPlane.extraArgs.scheduler.v": "loud", "controlPlane.generation": 1 });
  // kubeadm would wait eight minutes for the scheduler.
  const { output } = await upWithFault(when("joining"), 45, ([, node]) => onNode(node, "pkill -x kubeadm"));
  assert.match(output, /Waited 300 s for kube-scheduler to be ready/);
  revert();
  await up();
  await assertSettled();
  assert.equal((await nodeIn("control-plane-0")).nodeName, nodeName);
});

step("the only API server comes back by itself from a power cut during a bad argument", async () => {
  const revert = edit({ "controlPlane.extraArgs.apiServer": { "no-such-flag": 1 } });
  await interrupt(when("applying its settings"), 0, async ([, node]) => {
    await eventually(60, () => onNode(node, "grep no-such-flag /etc/kubernetes/manifests/kube-apiserver.yaml"));
    await lab("power-off", node);
    await sleep(3000);
    await lab("power-on", node);
  });
  await eventually(180, () => kubectl("get", "--raw", "/readyz"));
  revert();
});

step("all of it can be taken away again", async () => {
  const { instances } = await inventory();
  const gone = ["openPorts", "iamPolicies", "ecrPulls"].map((key) => `workers.web.${key}`);
  gone.push("controlPlane.extraArgs", "controlPlane.kubelet", "workers.general.kubelet");
  edit(Object.fromEntries(gone.map((path) => [path, undefined])));
  await up();
  await assertSettled();
  const after = await inventory();
  assert.deepEqual([after.instances, after.counts.securityGroups, after.counts.iamRoles], [instances, 4, 2]);
  assert.deepEqual((await running("general-0", "kubelet")).slice(1), usualArguments);
});

step("destroy leaves nothing, and docs/iam allows every call that was made", async () => {
  await assertDestroyLeavesNothing();
  await assertCallsAllowed();
});
