// Three control planes and two workers, on Debian, with an Events etcd and a private repository; then dead machines.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { acceptance, assertDestroyLeavesNothing } from "./support/acceptance";
import { cluster } from "./support/cli";
import { etcd, members } from "./support/etcd";
import { change, create } from "./support/invariants";
import { nodeIn, servedSans, urnOfInstance } from "./support/machines";
import { eventually, lab, onNode, run } from "./support/run";
import { assertNoSecretShown } from "./support/secrets";
import { edit, inventory, outputs, succeeds, up, upFails } from "./support/stack";
import { longStep, step } from "./support/story";

const password = readFileSync(`${process.env.LAB_GIT_DIR}/private/password`, "utf8");

step("up builds the cluster", async () => {
  edit({
    "controlPlane.count": 3,
    "controlPlane.eventsEtcd": true,
    "image.os": "debian-13",
    "api.extraSans": ["api.example.com", "192.0.2.10"],
    "argocd.rootApp.repoUrl": "http://mirror.lab.invalid/git/private/apps.git",
    "argocd.rootApp.username": "git",
  });
  await run("pulumi", ["config", "set", "--secret", "--path", "argocd.rootApp.password"], password);
  await create();
  const { controlPlanes, certSans } = await outputs();
  assert.equal(new Set(controlPlanes.map(({ zone }) => zone)).size, 3);
  assert.ok(certSans.includes("api.example.com") && certSans.includes("192.0.2.10"));
});

step("applying the settings replaced no static pod that init or join had started", async () => {
  for (const { nodeName } of (await outputs()).controlPlanes) {
    const started = /RunPodSandbox for [^\n]*?name:\W*kube-apiserver-[^\n]*?uid:\W*(\w+)/gi;
    const journal = await onNode(nodeName, "journalctl --unit containerd --output cat | grep RunPodSandbox");
    assert.equal(new Set([...journal.matchAll(started)].map(([, uid]) => uid)).size, 1, nodeName);
  }
});

acceptance();

step("Events are in their own etcd and not in the main one", async () => {
  const { nodeName } = await nodeIn("control-plane-1");
  const [key, range_end] = ["/registry/events/", "/registry/events0"].map((text) =>
    Buffer.from(text).toString("base64"),
  );
  const count = async (port: number) =>
    (await etcd<{ count?: string }>(nodeName, port, "kv/range", { key, range_end, count_only: true })).count;
  assert.ok(Number(await count(2383)) > 0);
  assert.equal(await count(2379), undefined);
});

longStep("a machine that was stopped and started is still managed, and takes a change of SANs", async (t) => {
  const before = await nodeIn("control-plane-2");
  await lab("stop", before.nodeName);
  // This leaves the state saying that it was launched without a public address.
  await succeeds("refresh", "--yes", "--skip-preview", "--target", await urnOfInstance(before.instanceId));
  await lab("start", before.nodeName);
  edit({ "api.extraSans": ["k8s.example.com"] });
  await change(t, {}, up);
  const after = await nodeIn("control-plane-2");
  assert.equal(after.instanceId, before.instanceId);
  assert.notEqual(after.publicIp, before.publicIp);
  assert.equal(await cluster("ssh", "control-plane-2", "--", "echo", "here"), "here");
  for (const { nodeName } of (await outputs()).controlPlanes) {
    assert.deepEqual(
      (await servedSans(nodeName)).filter((name) => name.endsWith("example.com")),
      ["k8s.example.com"],
    );
  }
});

step(
  "with the first control plane dead, an edit that would cost quorum is refused, and workers still join",
  async (t) => {
    const { nodeName } = await nodeIn("control-plane-0");
    const witness = (await nodeIn("control-plane-1")).nodeName;
    const before = await members(witness);
    await lab("power-off", nodeName);
    await change(t, { dead: [nodeName] }, async () => {
      let revert = edit({ "controlPlane.count": 1 });
      await upFails(new RegExp(`raising slots.control-plane-0.generation[^]*${nodeName}: no SSH`));
      revert();
      revert = edit({ "slots.control-plane-1.generation": 1 });
      await upFails(
        new RegExp(`etcd admits no new member while ${nodeName} does not answer.*control-plane-0.generation`),
      );
      assert.deepEqual(await members(witness), before);
      revert();
      edit({ "workers.general.count": 3 });
      await up();
    });
  },
);

step("when its whole zone is down, its slots move to another", async (t) => {
  const [worker, { zone }] = [await nodeIn("general-0"), await nodeIn("control-plane-1")];
  await lab("power-off", worker.nodeName);
  edit({ "slots.control-plane-0.zone": zone, "slots.general-0.zone": zone });
  await change(t, {}, up);
  assert.ok((await inventory()).instances.every((instance) => instance.zone !== worker.zone));
});

longStep("a control plane that was terminated is replaced by refresh and up", async (t) => {
  const { nodeName, advertiseIp } = await nodeIn("control-plane-2");
  await lab("terminate", nodeName);
  await change(t, {}, async () => {
    // Until the health checks have failed, a third of the refresh's calls would go to the dead machine.
    await eventually(60, async () => {
      const targets = (await inventory()).loadBalancers.flatMap((balancer) => balancer.targets);
      assert.ok(!targets.some(({ address, health }) => address === advertiseIp && health === "healthy"));
    });
    await succeeds("refresh", "--yes", "--skip-preview");
    await up();
  });
});

step("no secret was shown or stored in plain text", () => assertNoSecretShown([password]));

step("destroy leaves nothing", assertDestroyLeavesNothing);
