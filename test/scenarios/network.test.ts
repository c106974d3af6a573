// Green means working, on 1 + 1: each way in which an `up` could once succeed with a broken network.
import assert from "node:assert/strict";
import { assertPodNetwork } from "./support/acceptance";
import { assertHealthy, assertProblems, status } from "./support/cli";
import { assertSettled, create } from "./support/invariants";
import { nodeIn } from "./support/machines";
import { isReady, listPods } from "./support/objects";
import { apply, eventually, get, kubectl, lab, onNode } from "./support/run";
import { edit, transcript, up, upFails } from "./support/stack";
import { step } from "./support/story";
import { deployment } from "./support/workloads";

const both = /New pods on general-0-\S+, control-plane-0-\S+ reach each other, and resolve and reach a new Service/;
const alone = /New pods on control-plane-0-\S+ reach each other/;

step("up and status test the network, and leave nothing behind", async () => {
  edit({ "argocd.enabled": false, "workers.general": { count: 1, kubelet: { extraArgs: { "max-pods": "12" } } } });
  await create();
  assert.match(transcript.join("\n"), both);
  assert.match((await status()).network?.what ?? "", both);
  assert.equal(await kubectl("get", "pods,services", "-A", "--selector=kubeadm-aws/probe", "--output=name"), "");
});

step("an edit that touches no machine ends with the test too, which passes over a full worker", async () => {
  await apply(deployment("filler", 12, { terminationGracePeriodSeconds: 1 }));
  const { nodeName } = await nodeIn("general-0");
  await eventually(90, async () => {
    const running = await listPods("-A", `--field-selector=spec.nodeName=${nodeName},status.phase=Running`);
    assert.equal(running.length, 12);
  });
  edit({ "api.allowedCidrs": ["198.51.100.0/24"] });
  assert.match(await up(), alone);
  await kubectl("delete", "deployment", "filler", "--cascade=foreground");
});

const issuer = "controlPlane.extraArgs.apiServer.service-account-issuer";
const dropIssuer = {
  [issuer]: "https://other.example.com",
  "checks.ignore": [{ code: "issuer-dropped", path: issuer }],
};

step("a new issuer locks out no pod, and cannot be dropped at once", async () => {
  // It sorts after kubeadm's own.
  edit({ [issuer]: "https://tokens.example.com" });
  assert.match(await up(), /issuer-changed/);
  const [, claims] = (await kubectl("create", "token", "default")).split(".");
  assert.equal(JSON.parse(Buffer.from(claims, "base64url").toString()).iss, "https://tokens.example.com");
  await kubectl("rollout", "restart", "--namespace=kube-system", "daemonset/kube-proxy");
  await kubectl("rollout", "status", "--namespace=kube-system", "daemonset/kube-proxy");
  const revert = edit({ [issuer]: undefined });
  await upFails(/issuer-dropped/).finally(revert);
});

step("a kube-proxy that is locked out fails the up, and a revert mends it", async () => {
  const revert = edit(dropIssuer);
  const message = /but not a new Service: kube-proxy does not route it. Revert the last edit/;
  await upFails(message);
  await assertProblems(message);
  revert();
  await up();
});

step("a change of issuer that is meant works once the pods are restarted", async () => {
  edit(dropIssuer);
  await upFails(/restart them with `kubectl rollout restart`/);
  await kubectl("rollout", "restart", "--namespace=kube-system", "daemonset/kube-proxy", "deployment/coredns");
  await kubectl("rollout", "restart", "--namespace=kube-flannel", "daemonset");
  await up();
});

step("status names a CoreDNS that is gone", async () => {
  const scale = (count: number) => kubectl("scale", "-n", "kube-system", "deployment/coredns", `--replicas=${count}`);
  await scale(0);
  await eventually(60, () => assertProblems(/CoreDNS does not resolve its name. Undo any change/));
  await scale(2);
  await assertHealthy();
});

step("a worker whose pods reach no other node is named, and can be replaced", async () => {
  await onNode((await nodeIn("general-0")).nodeName, "iptables -I INPUT -p udp --dport 8472 -j DROP");
  await assertProblems(/does not reach those on.*slots.general-0.generation/);
  edit({ "slots.general-0.generation": 1 });
  assert.match(await up(), new RegExp(`${both.source}[^]*deleting its Node`));
  await assertSettled();
});

step("with the only worker dead, a flannel image that does not exist fails the up, and both are mended", async () => {
  const { nodeName } = await nodeIn("general-0");
  await lab("power-off", nodeName);
  await eventually(120, async () => assert.ok(!isReady(await get("node", nodeName))));
  edit({ "workers.general.labels": { tier: "web" } });
  const revert = edit({ "flannel.values": { flannel: { image: { tag: "missing" } } } });
  const message = /flannel does not run on control-plane-0-\S+: (ErrImagePull|ImagePullBackOff). Mend or revert/;
  await upFails(message);
  await assertProblems(message);
  revert();
  assert.match(await up(), alone);
  edit({ "slots.general-0.generation": 2 });
  await up();
  await assertSettled();
  await assertPodNetwork();
});
