// Scaling pools under faults, with three control planes in the private subnets of someone else's VPC.
import assert from "node:assert/strict";
import { request } from "node:https";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { assertHealthy, assertProblems, cluster } from "./support/cli";
import { nodeIn } from "./support/machines";
import { nodes } from "./support/objects";
import { apply, eventually, get, kubectl, lab, onNode } from "./support/run";
import { arrival, deployShop, namesOf, seamlessly, settled, timeline } from "./support/scaling";
import { certificateRequest, tokenFor } from "./support/sign-in";
import { edit, inventory, outputs, saveKubeconfig, succeeds, up } from "./support/stack";
import { step } from "./support/story";
import { createVpc } from "./support/vpc";

let counts: object;
const size = (machines: number) => edit({ "workers.web.scaling": { min: machines, max: machines } });

step("up builds a pool in private subnets, which ssh reaches through the bastion", async () => {
  const { vpcId, open, behindNat } = await createVpc();
  counts = (await inventory()).counts;
  edit({ "argocd.enabled": false, "backups.deleteOnDestroy": true, "api.shutdownDelaySeconds": 0 });
  edit({ "network.topology": "private", "network.existing": { vpcId, subnetIds: behindNat, publicSubnetIds: open } });
  edit({ kubernetesVersion: "1.33.4", "controlPlane.count": 3, workers: { web: {} } });
  size(1);
  await up();
  await saveKubeconfig();
  const [name] = await settled("web", 1, 10);
  assert.equal(await cluster("ssh", name, "--", "whoami"), "ubuntu");
  await assertHealthy();
});

step("an upgrade rolls the pool after the control planes", async (t) => {
  await deployShop();
  edit({ kubernetesVersion: "1.34.3" });
  assert.equal(await seamlessly(t, "web", up), 2);
  await settled("web", 1, 0);
  assert.deepEqual([...new Set((await nodes()).map(({ status }) => status.nodeInfo.kubeletVersion))], ["v1.34.3"]);
});

step(
  "a machine joins while a control plane is dead, and with certificates that are newer than its template",
  async (t) => {
    const before = await outputs();
    edit({ "certificates.lifetime": "300d" });
    assert.doesNotMatch(await up(), /[~+] +aws:ec2:LaunchTemplate/);
    assert.notEqual((await outputs()).kubeconfig, before.kubeconfig);
    const [{ nodeName }, old] = [await nodeIn("control-plane-1"), await namesOf("web")];
    await lab("power-off", nodeName);
    await sleep(20_000);
    await lab("terminate", old[0]);
    t.diagnostic(await timeline(arrival("web", old)));
    await settled("web", 1);
    await lab("power-on", nodeName);
    await assertHealthy();
  },
);

step("after a restore, a machine that the snapshot lacks comes back, and new ones join", async () => {
  const snapshot = await cluster("backup", "create");
  size(2);
  await up();
  const before = await settled("web", 2, 0);
  edit({ restore: { snapshot, id: "healing" } });
  size(4);
  await up();
  const after = await settled("web", 4, 10);
  assert.deepEqual(
    before.filter((name) => !after.includes(name)),
    [],
  );
});

step("nothing is replaced while most are down; then one that is off is, but not one with a local volume", async (t) => {
  size(4);
  await up();
  const before = await settled("web", 4, 10);
  const [off, keeper, third] = before;
  const here = { key: "kubernetes.io/hostname", operator: "In", values: [keeper] };
  const claim = { accessModes: ["ReadWriteOnce"], storageClassName: "local" };
  const [metadata, storage] = [{ name: "data" }, { storage: "1Gi" }];
  const local = {
    local: { path: "/mnt" },
    nodeAffinity: { required: { nodeSelectorTerms: [{ matchExpressions: [here] }] } },
  };
  await apply(
    { apiVersion: "v1", kind: "PersistentVolume", metadata, spec: { ...claim, ...local, capacity: storage } },
    { apiVersion: "v1", kind: "PersistentVolumeClaim", metadata, spec: { ...claim, resources: { requests: storage } } },
  );
  await lab("power-off", off);
  for (const name of [keeper, third]) await onNode(name, "systemctl stop kubelet");
  await sleep(400_000);
  assert.deepEqual(await namesOf("web"), before);
  await assertProblems(/web-auto-\S+ is not Ready\. Most workers are down, so none is replaced/);

  await onNode(third, "systemctl start kubelet");
  t.diagnostic(await timeline(arrival("web", before), 500));
  await eventually(120, async () => assert.doesNotMatch(await kubectl("get", "nodes"), new RegExp(off)));
  assert.equal(
    (await get("node", keeper)).metadata.annotations["cluster-autoscaler.kubernetes.io/scale-down-disabled"],
    "true",
  );
  assert.deepEqual(
    (await namesOf("web")).filter((name) => before.includes(name)),
    before.filter((name) => name !== off),
  );
});

step("without its volume, the machine whose kubelet is stopped is replaced too", async () => {
  const before = await namesOf("web");
  await kubectl("delete", "persistentvolumeclaim,persistentvolume", "data");
  assert.equal((await settled("web", 4, 400)).filter((name) => before.includes(name)).length, 3);
  size(1);
  await up();
  await settled("web", 1, 30);
});

step(
  "500 machines that ask for their certificates at once all get them, and none is refused or throttled",
  async (t) => {
    const { apiEndpoint, caCertificate: ca, roleArns } = await outputs();
    const path = `${apiEndpoint}/apis/certificates.k8s.io/v1/certificatesigningrequests`;
    const machines = [];
    for (let n = 1; n <= 500; n++) {
      const id = `i-${String(n).padStart(17, "0")}`;
      machines.push({ token: await tokenFor(roleArns.web, id), csr: await certificateRequest(`web-auto-${id}`) });
    }
    const call = (token: string, url: string, body?: object) =>
      new Promise<{ code?: number; status?: { certificate?: string } }>((resolve, reject) => {
        const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
        request(url, { ca, headers, method: body ? "POST" : "GET" }, (response) =>
          json(response).then((answer) => resolve({ ...Object(answer), code: response.statusCode }), reject),
        )
          .on("error", reject)
          .end(body && JSON.stringify(body));
      });
    const start = Date.now();
    const answers = await Promise.all(machines.map(({ token, csr }) => call(token, path, csr)));
    const asked = Date.now() - start;
    assert.deepEqual(
      answers.map(({ code }) => code).filter((code) => code !== 201),
      [],
    );
    await eventually(300, async () => {
      const issued = (await get("csr")).items.filter(
        ({ metadata, status }: ReturnType<typeof JSON.parse>) => /^web-auto/.test(metadata.name) && status.certificate,
      );
      assert.equal(issued.length, 500);
    });
    t.diagnostic(`all accepted after ${asked} ms, and issued after ${Date.now() - start} ms`);
  },
);

step("destroy leaves nothing of a cluster that runs", async () => {
  await succeeds("destroy", "--yes", "--skip-preview");
  const left = await inventory();
  assert.deepEqual([left.instances, left.counts], [[], counts]);
});
