// Pools with `scaling`, beside a single control plane: joining, following the load, and every edit of them.
import assert from "node:assert/strict";
import { gunzipSync } from "node:zlib";
import { deploymentOf } from "../../scripts/cli/deployment";
import { lacking } from "../lab/real-parts";
import { assertDestroyLeavesNothing } from "./support/acceptance";
import { aws, awsJson, texts } from "./support/account";
import { assertHealthy, assertProblems, cluster } from "./support/cli";
import { powerOffAll } from "./support/machines";
import { listPods, nodes } from "./support/objects";
import { assertCallsAllowed } from "./support/permissions";
import { apply, attempt, connects, eventually, get, kubectl, lab, onNode, run } from "./support/run";
import {
  arrival,
  assertNoMoreToDo,
  deployShop,
  machinesOf,
  namesOf,
  seamlessly,
  settled,
  shopNodes,
  timeline,
} from "./support/scaling";
import { asBearer, certificateRequest, tokenFor } from "./support/sign-in";
import { edit, interrupt, killPulumi, outputs, previewAsReader, saveKubeconfig, up, upFails } from "./support/stack";
import { longStep, step } from "./support/story";
import { deployment } from "./support/workloads";

const role = "node-role.kubernetes.io/web";
const batch = {
  scaling: { min: 0, max: 4, idleSeconds: 20 },
  spot: true,
  otherInstanceTypes: ["t3a.medium"],
  labels: { kind: "batch" },
  taints: [{ key: "batch", effect: "NoSchedule" }],
};
const onBatch = { nodeSelector: { kind: "batch" }, tolerations: [{ key: "batch" }] };

step("up makes a pool's fewest machines, which join by themselves", async () => {
  const web = { scaling: { min: 1, max: 1 }, zones: ["us-east-1a"], labels: { [role]: "" } };
  edit({ "argocd.enabled": false, "api.shutdownDelaySeconds": 0, "network.zones": 2, workers: { web, batch } });
  assert.match(await up(), /New pods on web-auto-\S+, control-plane-0\S+ reach each other/);
  await saveKubeconfig();
  const [name] = await settled("web", 1, 10);
  assert.equal((await get("node", name)).metadata.labels[role], "");
  const { pools, workers } = await outputs();
  assert.deepEqual([workers, pools.web.groups.length, pools.batch.groups.length, pools.batch.max], [[], 1, 2, 4]);
  assert.equal(await cluster("ssh", name, "--", "whoami"), "ubuntu");
  await Promise.all([assertNoMoreToDo(), assertHealthy()]);
});

step("a machine can become only its own Node, and no launch template holds a secret", async () => {
  const [{ id, name }] = await machinesOf("web");
  const { roleArns } = await outputs();
  const scripts = "/var/lib/kubeadm-aws/self-join";
  const own = await onNode(name, `bash ${scripts}/sign-in.sh <${scripts}/input.json`);
  assert.match(await asBearer(own, ["auth", "whoami"]), new RegExp(`system:node:${name}`));
  const other = "web-auto-i-00000000000000001";
  const create = (object: object) => asBearer(own, ["create", "--validate=false", "-f", "-"], JSON.stringify(object));
  assert.match(await create(await certificateRequest(other)), /forbidden.*can only create a node CSR with CN/);
  assert.match(
    await create({ apiVersion: "v1", kind: "Node", metadata: { name: other } }),
    /not allowed to modify node/,
  );
  for (const token of [
    await tokenFor(roleArns.controlPlane, id),
    await tokenFor(roleArns.web, id, "another/cluster/x"),
  ])
    assert.match(await asBearer(token, ["auth", "whoami"]), /must be logged in/);

  await deployShop();
  const account = await kubectl("create", "token", "default");
  const request = JSON.stringify(await certificateRequest(other));
  assert.match(await asBearer(account, ["create", "--validate=false", "-f", "-"], request), /forbidden/);

  for (const LaunchTemplateId of texts(await aws("ec2", "DescribeLaunchTemplates"), "launchTemplateId")) {
    const template = await aws("ec2", "DescribeLaunchTemplateVersions", { LaunchTemplateId });
    assert.deepEqual(
      [texts(template, "httpTokens"), texts(template, "httpPutResponseHopLimit")],
      [["required"], ["1"]],
    );
    const userData = gunzipSync(Buffer.from(texts(template, "userData")[0], "base64")).toString();
    assert.match(userData, /token: \\"@token@/);
    assert.doesNotMatch(userData, /PRIVATE KEY|client-key|\b[a-z0-9]{6}\.[a-z0-9]{16}\b/);
  }
});

step("an edit of the type rolls the pool with one extra machine and no failed request", async (t) => {
  const before = await namesOf("web");
  edit({ "workers.web.instanceType": "t3.large" });
  assert.equal(await seamlessly(t, "web", up), 2);
  const [machine] = await machinesOf("web");
  assert.deepEqual(
    [machine.type, before.includes(machine.name), await settled("web", 1, 0)],
    ["t3.large", false, [machine.name]],
  );
  assert.equal(
    texts(await aws("autoscaling", "DescribeAutoScalingGroups"), "MaxSize")
      .sort()
      .join(),
    "1,2,2",
  );
});

longStep("a terminated machine is replaced, and its Node goes", async (t) => {
  const before = await namesOf("web");
  await lab("terminate", before[0]);
  t.diagnostic(await timeline(arrival("web", before)));
  await settled("web", 1);
  await deployShop();
});

step(
  "pending pods grow a pool from zero in their zone, up leaves its size alone, and it shrinks within their budgets",
  async (t) => {
    const zone = { "topology.kubernetes.io/zone": "us-east-1b" };
    await apply(deployment("job", 1, { ...onBatch, nodeSelector: { ...onBatch.nodeSelector, ...zone } }));
    const running = async () => (await listPods("--selector=app=job", "--field-selector=status.phase=Running")).length;
    t.diagnostic(await timeline({ ...arrival("batch", []), Running: running }));
    const [name] = await settled("batch", 1);
    assert.equal((await machinesOf("batch"))[0].zone, "us-east-1b");
    edit({ "workers.batch.labels.team": "a" });
    await up("--refresh");
    assert.deepEqual([await namesOf("batch"), (await get("node", name)).metadata.labels.team], [[name], "a"]);
    await kubectl("delete", "deployment", "job");
    await settled("batch", 0);
  },
  lacking("autoscaler", "termination-handler"),
);

step(
  "an interruption drains a Spot machine within its two minutes, and no request fails",
  async (t) => {
    const apart = { labelSelector: { matchLabels: { app: "shop" } }, topologyKey: "kubernetes.io/hostname" };
    await kubectl("delete", "deployment", "shop");
    await deployShop({
      ...onBatch,
      affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: [apart] } },
    });
    const [name] = await settled("batch", 2);
    await seamlessly(t, "batch", async () => {
      await lab("interrupt", name);
      t.diagnostic(await timeline({ drained: async () => !(await shopNodes()).includes(name) }, 115));
      assert.ok((await namesOf("batch")).includes(name));
      await eventually(200, async () => assert.ok(!(await namesOf("batch")).includes(name)));
    });
    await kubectl("delete", "deployment", "shop");
    await deployShop();
    await settled("batch", 0, 400);
  },
  lacking("autoscaler", "termination-handler"),
);

step(
  "a machine that is due for maintenance is drained and replaced",
  async () => {
    const [{ id, name }] = await machinesOf("web");
    const detail = { service: "EC2", eventTypeCategory: "scheduledChange", affectedEntities: [{ entityValue: id }] };
    const event = { Source: "aws.health", DetailType: "AWS Health Event", Detail: JSON.stringify(detail) };
    await awsJson("events", "AWSEvents.PutEvents", { Entries: [event] });
    await eventually(300, async () => assert.ok(!(await namesOf("web")).includes(name)));
    await settled("web", 1);
    await deployShop();
  },
  lacking("termination-handler"),
);

longStep("labels, taints, ports and policies change in place, and a newer image rolls nothing", async () => {
  const [{ name, publicIp = "" }] = await machinesOf("web");
  const policy = "arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy";
  const taints = [{ key: "soft", value: "1", effect: "PreferNoSchedule" }];
  await lab("publish-image");
  await kubectl("label", "node", name, "theirs=1");
  edit({
    "workers.web.labels": { tier: "a" },
    "workers.web.taints": taints,
    "workers.web.openPorts": [30080],
    "workers.web.iamPolicies": [policy],
  });
  await up();
  const { metadata, spec } = await get("node", name);
  assert.deepEqual(
    [metadata.labels[role], metadata.labels.tier, metadata.labels.theirs, spec.taints],
    [undefined, "a", "1", taints],
  );
  await eventually(10, async () => assert.ok(await connects("outsider", publicIp, 30080)));
  assert.match(
    texts(await aws("iam", "ListEntitiesForPolicy", { PolicyArn: policy }), "RoleName").join(),
    /^cluster-web-iam/,
  );
  await settled("web", 1, 0);
  await assertNoMoreToDo();
});

longStep("the API works without the authenticator, and up puts that back", async () => {
  await kubectl("delete", "daemonset", "kubeadm-aws-authenticator", "--namespace=kube-system", "--cascade=foreground");
  assert.match(await asBearer(await kubectl("create", "token", "default"), ["auth", "whoami"]), /serviceaccount/);
  await assertProblems(/not installed in full.*pulumi up/, /kubeadm-aws-authenticator runs on no control plane/);
  await up();
  await assertHealthy();
});

longStep("a first machine that cannot join stops the roll with its own log, and a revert ends that", async (t) => {
  const before = await namesOf("web");
  const revert = edit({ "workers.web.kubelet.extraArgs": { "cpu-manager-policy": "none-such" } });
  await seamlessly(t, "web", async () => {
    assert.match(await upFails(/web-auto-i-\w+ has not joined\. Its log ends:/), /none-such/);
    await assertProblems(/The pool web is half-way/);
    revert();
    await up();
  });
  assert.deepEqual(await settled("web", 1, 0), before);
});

longStep("a killed roll of two machines resumes, and its kubelets have their settings", async (t) => {
  edit({ "workers.web.scaling": { min: 2, max: 2 } });
  await up();
  const before = await settled("web", 2, 0);
  const disks = [{ mount: "/var/lib/containerd", sizeGb: 9 }];
  edit({
    "workers.web.kubelet.extraArgs": { "max-pods": 50 },
    "workers.web.ecrPulls": true,
    "workers.web.disks": disks,
  });
  const most = await seamlessly(t, "web", async () => {
    await interrupt(/web-auto-\S+: terminating/, 0, killPulumi);
    await up();
  });
  const after = await settled("web", 2, 0);
  assert.deepEqual([most, after.filter((name) => before.includes(name))], [3, []]);
  assert.equal((await get("node", after[0])).status.capacity.pods, "50");
  assert.match(await onNode(after[0], "findmnt /var/lib/containerd"), /ext4/);
  const pulled = deployment("private", 1);
  pulled.spec.template.spec.containers[0].image = "123456789012.dkr.ecr.us-east-1.amazonaws.com/lab/toolbox:1";
  await apply(pulled);
  await kubectl("wait", "--for=condition=Available", "deployment/private", "--timeout=60s");
  await kubectl("delete", "deployment", "private");
  edit({ "workers.web.disks": [], "workers.web.scaling": { min: 1, max: 1 } });
  await seamlessly(t, "web", up);
  await settled("web", 1, 0);
});

longStep(
  "a pool goes from scaling to a count and back with its pods running, and its guard holds until it is empty",
  async (t) => {
    const { resources } = deploymentOf(JSON.parse(await run("pulumi", ["stack", "export", "--show-secrets"])));
    const guard = resources.find(({ urn }) => /web-\w+-us-east-1a-group-guard$/.test(urn));
    // As Pulumi runs it before it deletes the group.
    const refused = await attempt("node", ["scripts/step.cjs", "group-guard"], { input: String(guard?.outputs.stdin) });
    assert.match(`${refused.status} ${refused.output}`, /^1 .*is kept, because web-auto-\S+ has not left the cluster/);
    const revert = edit({ "workers.web.scaling": undefined, "workers.web.count": 1 });
    await seamlessly(t, "web", up);
    assert.match(String(await shopNodes()), /^web-0-\S+,web-0-/);
    await settled("web", 0, 0);
    revert();
    edit({ "workers.web.scaling": { min: 0, max: 2 } });
    await seamlessly(t, "web", up);
    await settled("web", 1, 0);
    assert.equal((await nodes()).length, 2);
  },
);

longStep(
  "removing the last scaling pools drains them first, and leaves nothing of what looked after them",
  async () => {
    const revert = edit({ workers: { general: { count: 1 } } });
    assert.match(await up(), /web-auto-\S+: draining/);
    assert.match(String(await shopNodes()), /^general-0-\S+,general-0-/);
    assert.doesNotMatch(
      await kubectl("get", "daemonsets,secrets,configmaps,clusterroles", "-A"),
      /kubeadm-aws-(autoscaler|pools)/,
    );
    assert.deepEqual(texts(await aws("autoscaling", "DescribeAutoScalingGroups"), "MaxSize"), []);
    await assertNoMoreToDo();
    revert();
    edit({ "workers.web.scaling.min": 1 });
    await up();
  },
);

step("destroy leaves nothing though every machine is off, and docs/iam allows each call", async () => {
  await previewAsReader();
  await powerOffAll();
  await assertDestroyLeavesNothing();
  await assertCallsAllowed();
});
