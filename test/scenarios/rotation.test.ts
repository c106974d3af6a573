// New keys for three control planes and a worker, with clients that know only the old ones.
import assert from "node:assert/strict";
import { assertHealthy, cluster } from "./support/cli";
import { etcd } from "./support/etcd";
import { assertSettled, change, create } from "./support/invariants";
import { nodeIn } from "./support/machines";
import { isReady } from "./support/objects";
import { all, apiClient, assertNeverRejected, takeCredentials } from "./support/old-keys";
import { present } from "./support/present";
import { apply, attempt, eventually, get, kubectl, lab, onNode } from "./support/run";
import { edit, fails, interrupt, killPulumi, outputs, saveKubeconfig, scratchFile, up, when } from "./support/stack";
import { longStep, step } from "./support/story";

let old: Awaited<ReturnType<typeof takeCredentials>>;
let [snapshot, hub] = ["", ""];

const hubConfig = async () => present((await outputs()).argocdCluster).config;

/** Whether an Argo CD with that config gets in. */
async function hubWorks(config: string): Promise<boolean> {
  const { bearerToken, tlsClientConfig } = JSON.parse(config);
  const ca = `--certificate-authority=${scratchFile("hub.crt", atob(tlsClientConfig.caData))}`;
  const server = `--server=${(await outputs()).apiEndpoint}`;
  return (
    (await attempt("kubectl", ["--kubeconfig=/dev/null", server, ca, `--token=${bearerToken}`, "get", "nodes"]))
      .status === 0
  );
}

/** The names of the keys that the stored Secrets are encrypted with, once each has been seen to be readable. */
async function keysInEtcd(): Promise<string[]> {
  await kubectl("get", "secrets", "--all-namespaces");
  assert.equal(atob((await get("secret", "kept-30")).data.text), "30");
  const range = { key: btoa("/registry/secrets/"), range_end: btoa("/registry/secrets0") };
  const { kvs } = await etcd<{ kvs: { value: string }[] }>(
    (await nodeIn("control-plane-0")).nodeName,
    2379,
    "kv/range",
    range,
  );
  return [...new Set(kvs.map(({ value }) => atob(value).split(":")[4]))];
}

step("up builds the cluster, and the old keys cannot be shut out in the same edit", async () => {
  edit({ "controlPlane.count": 3, "workers.general.count": 1, argocd: { enabled: false, remoteManagement: true } });
  await create();
  const secret = (name: string, more: object) => ({ apiVersion: "v1", kind: "Secret", metadata: { name }, ...more });
  const stored = { name: "stored", annotations: { "kubernetes.io/service-account.name": "default" } };
  await apply(
    ...Array.from({ length: 60 }, (_, n) =>
      secret(`kept-${n}`, { stringData: { text: String(n) }, immutable: n % 2 === 0 }),
    ),
    secret("stored", { type: "kubernetes.io/service-account-token", metadata: stored }),
    apiClient("client"),
  );
  await kubectl("wait", "--for=condition=Ready", "pod/client");
  [old, snapshot, hub] = [await takeCredentials(), await cluster("backup", "create"), await hubConfig()];
  const revert = edit({ keys: { generation: 1, trustPrevious: false } });
  await fails(/keys\.trustPrevious: .*\[keys-order\]/, "preview");
  revert();
});

step("a rotation that is killed once a control plane signs is reverted, and no write fails", (t) =>
  change(t, { seamless: true }, async () => {
    const revert = edit({ "keys.generation": 1 });
    await interrupt(when("switching to the keys"), 5, killPulumi);
    revert();
    await up();
    assert.deepEqual(await keysInEtcd(), ["key1"]);
  }),
);

step("with the worker dead, it rotates with no failed write, and the old credentials still work", async (t) => {
  const { nodeName } = await nodeIn("general-0");
  await lab("power-off", nodeName);
  await eventually(90, async () => assert.ok(!isReady(await get("node", nodeName))));
  edit({ "keys.generation": 1 });
  await change(t, { seamless: true, dead: [nodeName] }, async () => assert.match(await up(), /has missed a change/));
  assert.match((await keysInEtcd()).join(), /^key-[0-9a-f]{8}$/);
  await lab("power-on", nodeName);
  await eventually(90, async () => assert.ok(isReady(await get("node", nodeName))));
  assert.match(await up(), /general-0\S+ giving its kubelet and sshd the present keys/);
  assert.deepEqual([await old(), await hubWorks(hub), await hubWorks(await hubConfig())], [all(true), true, true]);
  await assertHealthy();
});

step("trustPrevious: false shuts out the old kubeconfig, tokens and SSH key, with no failed write", async (t) => {
  await saveKubeconfig();
  const [now, newHub, stored] = [
    await takeCredentials(),
    await hubConfig(),
    (await get("secret", "stored")).data.token,
  ];
  edit({ "keys.trustPrevious": false });
  await change(t, { seamless: true }, up);
  assert.deepEqual(
    [await old(), await now(), await hubWorks(hub), await hubWorks(newHub)],
    [all(false), all(true), false, true],
  );
  assert.ok(![stored, undefined].includes((await get("secret", "stored")).data.token));
  const { data } = await get("configmap", "extension-apiserver-authentication", "--namespace=kube-system");
  for (const bundle of ["client-ca-file", "requestheader-client-ca-file"])
    assert.equal(data[bundle].split("BEGIN").length, 2);
  t.diagnostic(`a pod with only the first CA was served ${await assertNeverRejected("client")} times`);
  edit({ keys: { generation: 0 } });
  await fails(/shut out for good/, "preview");
  edit({ keys: { generation: 1, trustPrevious: false } });
  await assertHealthy();
});

step("a snapshot from before restores, with its Secrets, and lets no old key back in", async () => {
  edit({ restore: { snapshot, id: "before" } });
  await up();
  await up("--refresh");
  await assertSettled();
  assert.match((await keysInEtcd()).join(), /^key-[0-9a-f]{8}$/);
  assert.deepEqual([await old(), await hubWorks(hub), await hubWorks(await hubConfig())], [all(false), false, true]);
});

longStep("a control plane that loses its power half-way through new keys finishes them as it boots", async () => {
  const { nodeName } = await nodeIn("control-plane-0");
  const pending = "/var/lib/kubeadm-aws/renewal/keys.json";
  edit({ keys: { generation: 2 } });
  await interrupt(when("trusting the old and the new keys", "control-plane-0"), 0, async (seen, child) => {
    await onNode(nodeName, `timeout 90 bash -c 'until [[ -e ${pending} ]]; do sleep 0.1; done'; sync`);
    await Promise.all([lab("power-off", nodeName), killPulumi(seen, child)]);
  });
  await lab("power-on", nodeName);
  await eventually(120, () => onNode(nodeName, `test ! -e ${pending}`));
  await up();
  await assertSettled();
  assert.equal((await keysInEtcd()).length, 1);
});
