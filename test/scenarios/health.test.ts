// What keeps a default cluster healthy, on 1 + 2. After the first step each test stands alone.
import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { lacking } from "../lab/real-parts";
import { assertSynced } from "./support/acceptance";
import { assertHealthy, cluster, status } from "./support/cli";
import { assertRefreshChangesNothing, create } from "./support/invariants";
import { nodeIn } from "./support/machines";
import { isReady, listPods } from "./support/objects";
import { assertAllOpen, assertOpen, policy, startPods } from "./support/policies";
import { assertScraped, fromPrometheus } from "./support/prometheus";
import { apply, connects, eventually, get, kubectl, lab, onNode } from "./support/run";
import { edit, up, upFails } from "./support/stack";
import { step } from "./support/story";
import { deployment } from "./support/workloads";

const kubeletConfig = async (node: string) =>
  JSON.parse(await kubectl("get", "--raw", `/api/v1/nodes/${node}/proxy/configz`)).kubeletconfig;

function requesting(app: string, requests: object, podSpec: object = {}, command?: string[]) {
  const made = deployment(app, 1, podSpec);
  Object.assign(made.spec.template.spec.containers[0], { resources: { requests } }, command && { command });
  return made;
}

step("up builds a cluster with disks of its own and alarms, and a refresh changes nothing", async () => {
  edit({
    "controlPlane.disks": [
      { mount: "/var/lib/containerd", sizeGb: 9 },
      { mount: "/var/lib/etcd", sizeGb: 8, iops: 4000 },
    ],
    "controlPlane.eventsEtcd": true,
    "controlPlane.openPorts": [8443, { port: 8444, from: ["nodes"] }],
    "addons.metricsServer": !lacking("metrics-server"),
    "alerts.email": "ops@example.com",
  });
  await create();
  await assertRefreshChangesNothing();
  await assertSynced();
});

test("etcd and containerd keep their data on their own disks", async () => {
  const { nodeName } = await nodeIn("control-plane-0");
  const size = (path: string) => onNode(nodeName, `df --output=size --block-size=1G ${path} | tail -n 1`);
  assert.deepEqual([await size("/var/lib/containerd"), await size("/var/lib/etcd/member")], ["9", "8"]);
});

test("kubelets reserve by size, clean up images before they evict, and CoreDNS is on two nodes", async () => {
  const config = await kubeletConfig((await nodeIn("general-0")).nodeName);
  assert.deepEqual(config.systemReserved, { cpu: "70m", memory: "1024Mi" });
  assert.equal(config.imageGCLowThresholdPercent, 65);
  const { spec } = await get("deployment", "coredns", "-n", "kube-system");
  assert.equal(spec.template.spec.topologySpreadConstraints.length, 2);
  const pods = await listPods("-n", "kube-system", "--selector=k8s-app=kube-dns");
  assert.equal(new Set(pods.map((pod) => pod.spec.nodeName)).size, 2);
});

test(
  "Prometheus scrapes every target from a pod, and etcd's port of metrics has no data",
  { skip: lacking("prometheus") },
  async (t) => {
    t.diagnostic(`${await assertScraped()} targets`);
    const { advertiseIp, publicIp } = await nodeIn("control-plane-0");
    assert.match(await fromPrometheus("-d", '{"key":"AA=="}', `${advertiseIp}:2381/v3/kv/range`), /404/);
    await assert.rejects(fromPrometheus("-k", `https://${advertiseIp}:2379/version`), /timed out/i);
    for (const port of [2381, 10257, 10249, 9100]) assert.equal(await connects("operator", publicIp, port), false);
    await kubectl("delete", "pod/prometheus", "daemonset/node-exporter", "--wait=false");
  },
);

test("a kubelet gets a certificate for its own name and address only, and logs work while nothing approves", async () => {
  const [controlPlane, worker] = [await nodeIn("control-plane-0"), await nodeIn("general-0")];
  const own = `DNS:${worker.nodeName},IP:${worker.advertiseIp}`;
  const requests = {
    address: `${own},IP:${controlPlane.advertiseIp}`,
    name: `${own},DNS:kubernetes.default.svc`,
    hidden: own,
    // Last, so that the others have been judged when it is approved.
    own,
  };
  // In `hidden`, OpenSSL reads the kubelet's own request and the signer this one.
  let first: string | undefined;
  for (const [name, sans] of Object.entries(requests)) {
    const request = await onNode(
      worker.nodeName,
      `openssl req -new -newkey rsa:2048 -noenc -keyout /dev/null -subj /O=system:nodes/CN=system:node:${worker.nodeName} -addext subjectAltName=${sans}`,
    );
    first ??= request;
    const spec = {
      request: Buffer.from(name === "hidden" ? `\uFEFF${request}\n${first}\n` : `${request}\n`).toString("base64"),
      signerName: "kubernetes.io/kubelet-serving",
      usages: ["digital signature", "server auth"],
    };
    const object = {
      apiVersion: "certificates.k8s.io/v1",
      kind: "CertificateSigningRequest",
      metadata: { name },
      spec,
    };
    await onNode(
      worker.nodeName,
      `kubectl --kubeconfig /etc/kubernetes/kubelet.conf create --validate=false -f - <<<'${JSON.stringify(object)}'`,
    );
  }
  await eventually(30, async () => assert.ok((await get("csr", "own")).status.certificate));
  for (const name of ["address", "name", "hidden"]) assert.deepEqual((await get("csr", name)).status, {}, name);

  await onNode(
    controlPlane.nodeName,
    "pgrep -f -- '--kubelet-certificate-[a]uthority=' && systemctl stop kubeadm-aws-approve",
  );
  await onNode(worker.nodeName, "systemctl restart kubelet");
  const [pod] = await listPods(
    "-n",
    "kube-system",
    "--selector=k8s-app=kube-proxy",
    `--field-selector=spec.nodeName=${worker.nodeName}`,
  );
  await eventually(30, async () => assert.ok(await kubectl("logs", "-n", "kube-system", pod.metadata.name)));
  await onNode(controlPlane.nodeName, "systemctl start kubeadm-aws-approve");
});

test("kubectl top works, and a HorizontalPodAutoscaler adds a pod", { skip: lacking("metrics-server") }, async () => {
  await eventually(90, async () =>
    assert.equal((await kubectl("top", "nodes", "--no-headers")).match(/^\S+\s+\d+m/gm)?.length, 3),
  );
  const busy = ["sh", "-c", "trap exit TERM; while :; do timeout 0.1 yes >/dev/null; sleep 1; done"];
  await apply(requesting("busy", { cpu: "10m" }, {}, busy));
  await kubectl("autoscale", "deployment", "busy", "--cpu=50%", "--max=2");
  await eventually(180, async () => assert.equal((await get("deployment", "busy")).status.readyReplicas, 2));
  await kubectl("delete", "deployment,hpa", "busy");
});

test(
  "NetworkPolicies are enforced while Argo CD syncs, and no longer with networkPolicy: false",
  { skip: lacking("kube-router") },
  async () => {
    await startPods();
    await assertAllOpen();
    const deny = { policyTypes: ["Ingress", "Egress"] };
    await policy("deny", deny);
    await assertOpen();
    const other = [{ namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": "other" } } }];
    await policy("from-other", { ingress: [{ from: other }] });
    await assertOpen("stranger server");
    await policy("to-other", { policyTypes: ["Egress"], egress: [{ to: other }] });
    await assertOpen("stranger server", "server stranger");

    await kubectl("delete", "configmap", "hello");
    await kubectl("annotate", "application", "hello", "-n", "argocd", "argocd.argoproj.io/refresh=hard");
    await kubectl("patch", "application", "hello", "-n", "argocd", "--type=merge", "-p", '{"operation":{"sync":{}}}');
    await assertSynced();
    const notDns = {
      matchExpressions: [
        { key: "k8s-app", operator: "DoesNotExist" },
        { key: "app.kubernetes.io/name", operator: "DoesNotExist" },
      ],
    };
    await policy("deny", { ...deny, podSelector: notDns }, "kube-system");
    await assertHealthy();

    const revert = edit({ networkPolicy: false });
    await up();
    await assertAllOpen();
    assert.equal(
      await onNode(
        (await nodeIn("general-0")).nodeName,
        "iptables-save | grep -cE 'KUBE-(ROUTER|POD-FW|NWPLCY)' || true",
      ),
      "0",
    );
    revert();
    await up();
    await assertOpen("stranger server", "server stranger");
  },
);

test("a larger reservation evicts no pod from a node that is full", async () => {
  const { nodeName } = await nodeIn("general-1");
  await apply(requesting("large", { cpu: "1300m" }, { nodeName }));
  const running = async () => {
    const pods = await listPods("-A", `--field-selector=spec.nodeName=${nodeName},status.phase=Running`);
    return pods.map(({ metadata }) => metadata.name);
  };
  await kubectl("rollout", "status", "deployment/large");
  const before = await running();
  edit({ "workers.general.kubelet.reserved.cpuMillis": 900 });
  assert.match(await up(), /general-1-\S+ reserving only \d+m of CPU and 1024 MiB, not 900m.*no pod is evicted/);
  assert.deepEqual(await running(), before);
  assert.equal((await get("node", (await nodeIn("general-0")).nodeName)).status.allocatable.cpu, "1100m");
  await kubectl("delete", "deployment", "large");
});

test("another tunnel is refused before anything changes", async () => {
  const revert = edit({ "flannel.values.flannel.mtu": 1400 });
  await upFails(/flannel.values.flannel.mtu.*tunnel-changed/).finally(revert);
});

test("status shows a pending reboot with its edit, and a shutdown lets a pod end", async () => {
  const { nodeName } = await nodeIn("general-0");
  const held = await onNode(nodeName, "apt-config dump Unattended-Upgrade::Package-Blacklist");
  assert.ok(held.includes("containerd") && !held.includes("runc"), held);
  await onNode(nodeName, "touch /run/reboot-required");
  assert.match(
    await cluster("status"),
    /general-0-\S+ +image \d+ d old +kernel \d.* containerd \d.*reboot pending.*slots.general-0.generation/,
  );

  const slow = ["sh", "-c", "trap 'sleep 10; touch /host/ended; exit' TERM; sleep 9999 & wait"];
  const made = requesting("slow", {}, { nodeName, volumes: [{ name: "host", hostPath: { path: "/opt" } }] }, slow);
  Object.assign(made.spec.template.spec.containers[0], { volumeMounts: [{ name: "host", mountPath: "/host" }] });
  await apply(made);
  await kubectl("rollout", "status", "deployment/slow");
  await onNode(nodeName, "systemctl reboot");
  await sleep(5000);
  assert.equal(isReady(await get("node", nodeName)), false);
  await kubectl("delete", "deployment", "slow", "--cascade=orphan");
  await kubectl("delete", "replicaset", "--selector=app=slow", "--cascade=orphan");
  await eventually(240, () =>
    lab("exec", nodeName, "--", "test", "-e", "/opt/ended", "-a", "!", "-e", "/run/reboot-required"),
  );
  await assertHealthy();
  assert.ok((await status()).machines?.every(({ rebootPending }) => !rebootPending));
});
