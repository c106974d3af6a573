// 3 + 1 where AWS and flannel are unkind: load balancers that lag by 40 s, no capacity, and no pod network.
import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { assertSettled, change, create } from "./support/invariants";
import { allInstanceIds, nodeIn } from "./support/machines";
import { isReady, nodes } from "./support/objects";
import { eventually, get, lab, onNode } from "./support/run";
import { edit, fails, inventory, outputs, up, upFails } from "./support/stack";
import { step } from "./support/story";
import { startWriter } from "./support/writer";

/** Each write makes a new connection, which is what a lagging load balancer misdirects. */
async function failedWrites(t: TestContext): Promise<string[]> {
  const stop = startWriter({ keepAlive: false });
  const start = Date.now();
  await up().catch(async (error) => Promise.reject((await stop().catch(() => undefined), error)));
  const { acknowledged, failures } = await stop();
  t.diagnostic(`${Math.round((Date.now() - start) / 1000)} s; ${acknowledged} writes kept, ${failures.length} failed`);
  await assertSettled();
  return failures;
}

step("up builds the cluster", async () => {
  edit({ "controlPlane.count": 3, "workers.general.count": 1, "argocd.enabled": false });
  await create();
});

step("the preview refuses TLS 1.3 alone, under which a target does turn unhealthy", async () => {
  const revert = edit({ "controlPlane.extraArgs.apiServer.tls-min-version": "VersionTLS13" });
  await fails(/health-check-tls/, "preview");
  revert();

  const { nodeName, advertiseIp } = await nodeIn("control-plane-1");
  const manifest = "/etc/kubernetes/manifests/kube-apiserver.yaml";
  const ready = (flag: string) => onNode(nodeName, `curl -fsk ${flag} https://127.0.0.1:6443/readyz`);
  await onNode(nodeName, `sed -i '/- kube-apiserver$/a\\    - --tls-min-version=VersionTLS13' ${manifest}`);
  await eventually(240, () => Promise.all([ready("--tlsv1.3"), assert.rejects(ready("--tls-max 1.2"))]));
  const healthy = async () => {
    const targets = (await inventory()).loadBalancers.flatMap((balancer) => balancer.targets);
    assert.ok(targets.some(({ address, health }) => address === advertiseIp && health === "healthy"));
  };
  await assert.rejects(eventually(20, healthy));
  await onNode(nodeName, `sed -i '/--tls-min-version=VersionTLS13/d' ${manifest}`);
  await eventually(240, healthy);
});

step("API servers that stop after 20 s fail writes, as they change to the default", async (t) => {
  edit({ "api.shutdownDelaySeconds": undefined });
  assert.notDeepEqual(await failedWrites(t), []);
});

step(
  "with the default, no write fails and no Node falls silent as two control planes converge and one is replaced",
  async (t) => {
    edit({ converge: 1, "slots.control-plane-0.generation": 1 });
    const staying = [(await nodeIn("control-plane-1")).nodeName, (await nodeIn("control-plane-2")).nodeName];
    assert.deepEqual(await failedWrites(t), []);
    for (const name of staying) {
      const selector = `--field-selector=reason=NodeNotReady,source=node-controller,involvedObject.name=${name}`;
      assert.deepEqual((await get("events", selector)).items, []);
    }
  },
);

step("a shortage of capacity ends up within minutes, and names the type, the zone and the edit", async (t) => {
  const [before, { zone }] = [await allInstanceIds(), await nodeIn("general-0")];
  await lab("shortage", "t3.large");
  const revert = edit({ "workers.general.instanceType": "t3.large" });
  const start = Date.now();
  const output = await upFails(/InsufficientInstanceCapacity: /);
  const seconds = Math.round((Date.now() - start) / 1000);
  t.diagnostic(`up ended after ${seconds} s`);
  assert.ok(seconds < 360);
  assert.match(output, new RegExp(`short of t3.large in ${zone}.*workers.general.instanceType.*slots.general-0.zone`));
  assert.deepEqual(await allInstanceIds(), before);
  revert();
  await lab("shortage");
});

step("with a flanneld that cannot start, no worker is drained onto one that is Ready", async (t) => {
  const { workers } = await outputs();
  await change(t, { seamless: true }, async () => {
    const args = ["--ip-masq", "--kube-subnet-mgr", "--no-such-flag"];
    const revert = edit({ "flannel.values.flannel.args": args, "workers.general.generation": 1 });
    await upFails(/general-0-i-\w+: no pod network/);
    const seen = await nodes();
    assert.deepEqual([seen.length, seen.filter((node) => !isReady(node) || node.spec.unschedulable)], [5, []]);
    revert();
    await up();
  });
  assert.deepEqual((await outputs()).workers, workers);
});
