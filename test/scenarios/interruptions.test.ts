// Changes that are cut off halfway, then retried or reverted; and the flags that let Pulumi skip steps.
import assert from "node:assert/strict";
import { lacking } from "../lab/real-parts";
import { etcd, members } from "./support/etcd";
import { change, create } from "./support/invariants";
import { nodeIn, urnOf, urnOfInstance } from "./support/machines";
import { present } from "./support/present";
import { apply, eventually, get, kubectl, lab, onNode, run } from "./support/run";
import {
  cutSsh,
  cutSshOn,
  edit,
  interrupt,
  inventory,
  killPulumi,
  outputs,
  powerCycle,
  pulumi,
  scratchFile,
  succeeds,
  up,
  upFails,
  upWithFault,
  when,
} from "./support/stack";
import { step } from "./support/story";
import { budget, deployment } from "./support/workloads";

step("init is cut off by a power failure, then by a lost connection, then by killing Pulumi", async () => {
  edit({ "workers.general.count": 1, "argocd.enabled": false });
  for (const fault of [powerCycle, cutSsh, killPulumi]) await interrupt(when("kubeadm init"), 4, fault);
  await create();
});

step("a machine with another host key is refused", async () => {
  const { nodeName } = await nodeIn("control-plane-0");
  const key = "/etc/ssh/kubeadm_aws_host_key";
  const reload = "systemctl restart ssh";
  // The one in its user data, as someone who has read that would.
  await onNode(nodeName, `mv ${key} /root/ && cp /etc/ssh/ssh_host_ed25519_key ${key} && ${reload}`);
  const revert = edit({ "workers.general.labels": { a: "b" } });
  await upFails(/its host key is not the one that the stack gave it/);
  await onNode(nodeName, `mv /root/kubeadm_aws_host_key /etc/ssh/ && ${reload}`);
  revert();
});

step("a join is reverted after its member votes, while its kubelet has no certificate", async (t) => {
  const { nodeName } = await nodeIn("control-plane-0");
  await change(t, {}, async () => {
    const revert = edit({ "controlPlane.count": 3 });
    await interrupt(when("joining", "control-plane-1"), 0, async (seen, child) => {
      const [, node] = seen;
      await onNode(node, "iptables -I INPUT -p tcp --dport 6443 -j DROP");
      await eventually(90, async () => assert.ok((await members(nodeName)).includes(node)));
      await cutSsh(seen, child);
    });
    revert();
    await up();
  });
});

step("joins are cut off in each way, and one strands a learner; the next up finishes", async (t) => {
  const { nodeName } = await nodeIn("control-plane-0");
  edit({ "controlPlane.count": 3 });
  await change(t, {}, async () => {
    await interrupt(when("joining", "control-plane-1"), 0, async ([, node]) => {
      // With its peer port closed, the learner cannot catch up.
      await onNode(
        node,
        "iptables -I INPUT -p tcp --dport 2380 -j DROP; iptables -I OUTPUT -p tcp --dport 2380 -j DROP",
      );
      await eventually(60, async () => assert.ok((await members(nodeName)).includes("a learner")));
      await lab("power-off", node);
      await lab("power-on", node);
    });
    assert.deepEqual(await members(nodeName), ["a learner", nodeName]);
    await interrupt(when("joining", "control-plane-1"), 1, cutSsh);
    await interrupt(when("joining", "control-plane-2"), 0, async (seen, child) => {
      // Without its own API server, the kubelet gets no certificate, though the member becomes a voter.
      const [, node] = seen;
      await onNode(node, "iptables -I INPUT -p tcp --dport 6443 -j DROP");
      await eventually(90, async () => assert.ok((await members(nodeName)).includes(node)));
      await powerCycle(seen, child);
    });
    await up();
  });
});

step("a replacement of all three is killed after the first has left etcd, and reverted", async (t) => {
  const { controlPlanes } = await outputs();
  await change(t, {}, async () => {
    const revert = edit({ "controlPlane.generation": 1 });
    // They leave in the order of their random ids in etcd.
    const secondStops = /(control-plane-\S+): stopping its API[^]*(?!\1)(control-plane-\S+): stopping its API/;
    let stopped: string[] = [];
    await interrupt(secondStops, 2, (seen, child) => {
      stopped = seen.slice(1);
      return killPulumi(seen, child);
    });
    const last = present(controlPlanes.find(({ nodeName }) => !stopped.includes(nodeName)));
    assert.ok(!(await members(last.nodeName)).includes(stopped[0]));
    revert();
    // A leaving machine that loses power or its connection holds nothing up.
    const { status, struck, output } = await upWithFault(when("stopping its API server"), 2, ([, node]) =>
      lab("power-off", node),
    );
    assert.ok(struck && status === 0, output.slice(-3000));
  });
  assert.deepEqual((await outputs()).controlPlanes, controlPlanes);
});

step("--target deletes no member after a shrinking edit", async (t) => {
  const { instanceId } = await nodeIn("control-plane-2");
  const urn = await urnOfInstance(instanceId);
  const saved = scratchFile("state.json", await run("pulumi", ["stack", "export"]));
  await change(t, { seamless: true }, async () => {
    const revert = edit({ "controlPlane.count": 1 });
    const target = ["--target", urn, "--target-dependents"];
    // The lab's own engine breaks its state here, and is older than `state repair`.
    if (lacking("pulumi")) {
      await upFails(/is kept|registered twice|snapshot integrity failure/, ...target);
      await succeeds("stack", "import", "--disable-integrity-checking", "--file", saved);
    } else assert.match(await up(...target), /Resources:\s+\d+ unchanged/);
    revert();
    await up();
  });
  assert.equal((await nodeIn("control-plane-2")).instanceId, instanceId);
});

step("--target-replace keeps the old instance until a plain up has retired it", async (t) => {
  const { instanceId, nodeName } = await nodeIn("general-0");
  const urn = await urnOfInstance(instanceId);
  await change(t, { seamless: true }, async () => {
    await upFails(new RegExp(`${nodeName} is kept`), "--target-replace", urn);
    assert.ok((await inventory()).instances.some(({ id }) => id === instanceId));
    await up();
  });
  assert.notEqual((await nodeIn("general-0")).instanceId, instanceId);
});

step("--continue-on-error deletes no machine after retire has failed", async (t) => {
  await apply(deployment("shop", 1), budget("shop", 1));
  await kubectl("wait", "--for=condition=Available", "deployment/shop");
  const before = (await inventory()).instances;
  await change(t, { seamless: true }, async () => {
    const revert = edit({
      "controlPlane.count": 1,
      "workers.general.generation": 1,
      "workers.general.drainTimeoutSeconds": 10,
    });
    const { status, output } = await pulumi(["up", "--yes", "--skip-preview", "--continue-on-error"]);
    assert.ok(status !== 0 && output.includes("was not drained"), output.slice(-3000));
    // A recent engine spares all that the failed step depended on. The lab's own gets as far as the guard.
    if (lacking("pulumi")) assert.match(output, /control-plane-2-i-\w+ is kept, because it has not left/);
    else assert.doesNotMatch(output, /(-guard|Instance \S+) deleting/);
    const left = (await inventory()).instances.map(({ id }) => id);
    assert.deepEqual(
      before.filter(({ id }) => !left.includes(id)),
      [],
    );
    revert();
    await succeeds("cancel", "--yes");
    await up();
  });
  await kubectl("delete", "poddisruptionbudget", "shop-budget");
});

step("a pool's replacement is killed after the old worker has left, and reverted", async (t) => {
  const { workers } = await outputs();
  await change(t, { seamless: true }, async () => {
    const revert = edit({ "workers.general.generation": 2 });
    await interrupt(when("joining", "general-0"), 1, powerCycle);
    await interrupt(when("deleting its Node"), 0.2, killPulumi);
    revert();
    await up();
  });
  assert.deepEqual((await outputs()).workers, workers);
  await kubectl("wait", "--for=condition=Available", "deployment/shop", "--timeout=120s");
});

step("a dead first control plane is replaced by raising its generation", async (t) => {
  const { nodeName } = await nodeIn("control-plane-0");
  await lab("power-off", nodeName);
  edit({ "slots.control-plane-0.generation": 100 });
  await change(t, {}, up);
  assert.notEqual((await nodeIn("control-plane-0")).nodeName, nodeName);
});

step("a step outlives the connection that carries its calls", async () => {
  const { controlPlanes } = await outputs();
  edit({ "workers.general.count": 2 });
  const cutAll = () => Promise.all(controlPlanes.map(({ nodeName }) => cutSshOn(nodeName)));
  const { struck, status, output } = await upWithFault(when("joining"), 0, cutAll);
  assert.ok(struck && status === 0, output.slice(-3000));
});

step("a retired worker that restarts before its machine is deleted does not come back", async (t) => {
  const { nodeName } = await nodeIn("general-1");
  await change(t, { seamless: true }, async () => {
    edit({ "workers.general.count": 1 });
    await interrupt(/cluster-retire updated/, 0, killPulumi);
    await onNode(nodeName, "systemctl restart kubelet");
    await eventually(60, () => onNode(nodeName, "journalctl --unit kubelet | grep 'This machine has been retired'"));
    await up();
  });
});

step("losing the Events etcd stops no write, and converging again rebuilds it", async (t) => {
  edit({ "controlPlane.eventsEtcd": true });
  await change(t, { seamless: true }, up);
  const names = (await outputs()).controlPlanes.map(({ nodeName }) => nodeName);
  await change(t, { seamless: true }, async () => {
    for (const name of names.slice(0, 2)) await onNode(name, "rm /etc/kubernetes/manifests/etcd-events.yaml");
    await eventually(60, () => assert.rejects(etcd(names[2], 2383, "kv/range", { key: "AA==" })));
    await up("--replace", "**::cluster-control-plane-epoch");
  });
  assert.deepEqual(await members(names[0], 2383), names);
});

step("a replaced encryption key reaches no machine, and the saved state puts the old one back", async (t) => {
  const saved = scratchFile("state.json", await run("pulumi", ["stack", "export"]));
  const read = async () => onNode((await nodeIn("control-plane-0")).nodeName, "sha256sum /etc/kubernetes/encryption/*");
  const before = await read();
  await change(t, { seamless: true }, async () => {
    await upFails(/the encryption key was replaced/, "--replace", await urnOf("cluster-encryption"));
    await succeeds("stack", "import", "--file", saved);
  });
  assert.equal(await read(), before);
});

step("a lost ledger is rebuilt, with its Events etcd", async (t) => {
  const ledger = ["configmap", "kubeadm-aws-nodes", "--namespace=kube-system"];
  const { data, metadata } = await get(...ledger);
  await kubectl("delete", ...ledger);
  await change(t, { seamless: true }, up);
  const refilled = await get(...ledger);
  const flags = (entries: Record<string, string>) =>
    Object.entries(entries).map(([name, json]) => [name, JSON.parse(json).eventsEtcd]);
  assert.deepEqual(flags(refilled.data), flags(data));
  assert.deepEqual(refilled.metadata.annotations, metadata.annotations);
});
