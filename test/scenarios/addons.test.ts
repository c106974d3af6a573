// 1 + 3 with the add-ons of Pulumi.prod.yaml: the cloud controller, the EBS driver and argocd.ha, all from upstream.
import assert from "node:assert/strict";
import { lacking } from "../lab/real-parts";
import { assertArgoLogin, assertDestroyLeavesNothing, assertSynced } from "./support/acceptance";
import { aws, texts } from "./support/account";
import { assertRefreshChangesNothing, create } from "./support/invariants";
import { listPods } from "./support/objects";
import { present } from "./support/present";
import { apply, eventually, get, kubectl, lab, run } from "./support/run";
import { edit, inventory, outputs, up } from "./support/stack";
import { step } from "./support/story";
import { deployment } from "./support/workloads";

const skip = lacking("pulumi-kubernetes", "argo-cd-chart", "cloud-controller", "ebs-driver");

async function account() {
  const { loadBalancers, counts } = await inventory();
  const rules = texts(await aws("ec2", "DescribeSecurityGroupRules"), "securityGroupRuleId").sort();
  return { balancers: loadBalancers.map(({ name }) => name), counts, rules };
}

step(
  "up builds the cluster, and a second up with a refresh changes nothing",
  async () => {
    edit({
      "workers.general.count": 3,
      "workers.general.instanceType": "t3.large",
      "argocd.ha": true,
      tags: { Team: "shop" },
      addons: {
        cloudController: true,
        cloudControllerRelease: { chartVersion: "0.0.11" },
        ebsCsi: true,
        ebsCsiRelease: { chartVersion: "2.64.0" },
      },
    });
    await create();
    await assertRefreshChangesNothing();
  },
  skip,
);

step(
  "Argo CD syncs with a Redis on each worker, and again after it loses the first",
  async () => {
    const servers = await listPods("--namespace=argocd", "--selector=app=redis-ha");
    assert.equal(new Set(servers.map(({ spec }) => spec.nodeName)).size, 3);
    await assertSynced();
    await assertArgoLogin();
    await kubectl("delete", "pod", "--namespace=argocd", servers[0].metadata.name, "--wait=false");
    await kubectl("delete", "configmap", "hello");
    await kubectl("delete", "application", "hello", "--namespace=argocd", "--timeout=120s");
    await assertSynced();
  },
  skip,
);

const balancers = { classic: {}, network: { "service.beta.kubernetes.io/aws-load-balancer-type": "nlb" } };

async function assertServiceWorks(kind: keyof typeof balancers): Promise<void> {
  const before = await account();
  const spec = { type: "LoadBalancer", selector: { app: "shop" }, ports: [{ port: 80, targetPort: 8080 }] };
  const metadata = { name: kind, annotations: balancers[kind] };
  await apply(deployment("shop", 2), { apiVersion: "v1", kind: "Service", metadata, spec });
  await eventually(180, async () => {
    const [{ hostname }] = (await get("service", kind)).status.loadBalancer.ingress;
    assert.match(await lab("from", "outsider", "--", "curl", "-fsS", "-m", "5", hostname), /^shop-/);
  });
  assert.equal((await account()).balancers.length, before.balancers.length + 1);
  await run("kubectl", ["delete", "service", kind, "--timeout=180s"]);
  assert.deepEqual(await account(), before);
}

for (const kind of ["classic", "network"] as const) {
  step(
    `a Service answers through its ${kind} load balancer, and deleting it leaves nothing`,
    () => assertServiceWorks(kind),
    skip,
  );
}

const inPod = (script: string) => eventually(180, () => kubectl("exec", "deploy/store", "--", "sh", "-c", script));

async function writeToNewClaim(): Promise<void> {
  const claim = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  const store = deployment("store", 1, { volumes: [{ name: "data", persistentVolumeClaim: { claimName: "data" } }] });
  Object.assign(store.spec.template.spec.containers[0], { volumeMounts: [{ name: "data", mountPath: "/data" }] });
  await apply({ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata: { name: "data" }, spec: claim }, store);
  assert.match(await inPod("echo kept >/data/file && grep ' /data ' /proc/mounts"), /^\/dev\/\S+ \/data ext4/);
}

async function assertClaimLeaves(left: Awaited<ReturnType<typeof account>>): Promise<void> {
  await kubectl("delete", "deployment/store", "pvc/data", "--wait=false");
  await eventually(180, async () => assert.deepEqual(await account(), left));
}

step(
  "a claim gets an encrypted, tagged volume, which follows its pod to a new worker and goes with the claim",
  async () => {
    const before = await account();
    await writeToNewClaim();
    const [{ spec }] = (await get("persistentvolumes")).items;
    const volume = await aws("ec2", "DescribeVolumes", { "VolumeId.1": spec.csi.volumeHandle });
    assert.deepEqual([texts(volume, "encrypted"), texts(volume, "volumeType")], [["true"], ["gp3"]]);
    assert.ok(texts(volume, "key").includes("Team"));

    const [pod] = await listPods("--selector=app=store");
    const { slot } = present((await outputs()).workers.find(({ nodeName }) => nodeName === pod.spec.nodeName));
    edit({ [`slots.${slot}.generation`]: 1 });
    // With the Node gone first, the volume would be held for six minutes.
    assert.doesNotMatch(await up(), /to detach: giving up/);
    const attachments = (await get("volumeattachments")).items;
    assert.ok(!JSON.stringify(attachments).includes(present(pod.spec.nodeName)));
    assert.equal((await get("poddisruptionbudget", "ebs-csi-controller", "-n", "kube-system")).spec.maxUnavailable, 1);
    assert.equal(await inPod("cat /data/file"), "kept");
    await assertClaimLeaves(before);
  },
  skip,
);

step(
  "the controllers' role was denied nothing but the driver's untagged dry run, without which it uses its own IOPS limits",
  async () => {
    const denied = (await (await fetch(`${process.env.AWS_ENDPOINT_URL}/_lab/denied`)).json()) as string[];
    assert.deepEqual([...new Set(denied.map((call) => call.replace(/ on \S+/, "")))], ["ec2:CreateVolume (dry run)"]);
  },
  skip,
);

step(
  "with podIdentity both controllers work by roles of their own, and the control planes' role has lost their rights",
  async () => {
    const role = present((await outputs()).roleArns?.controlPlane).replace(/.*\//, "");
    const rights = async () => {
      const names = texts(await aws("iam", "ListRolePolicies", { RoleName: role }), "member");
      return String(
        await Promise.all(names.map((PolicyName) => aws("iam", "GetRolePolicy", { RoleName: role, PolicyName }))),
      );
    };
    assert.match(await rights(), /CreateLoadBalancer[^]*CreateVolume|CreateVolume[^]*CreateLoadBalancer/);
    await writeToNewClaim();
    edit({ "podIdentity.enabled": true });
    await up();
    assert.doesNotMatch(await rights(), /CreateLoadBalancer|CreateVolume/);
    assert.equal(await inPod("cat /data/file"), "kept");
    const held = await account();
    const left = { ...held, counts: { ...held.counts, volumes: held.counts.volumes - 1 } };
    await assertClaimLeaves(left);
    await assertServiceWorks("network");
    await writeToNewClaim();
    await assertClaimLeaves(left);
  },
  skip || lacking("pod-identity-webhook"),
);

step("destroy leaves nothing", assertDestroyLeavesNothing, skip);
