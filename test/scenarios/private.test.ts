// Pulumi.prod.yaml with a count of two workers: private nodes behind a bastion, and a stack that cannot be destroyed by accident.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { parse } from "yaml";
import { assertDestroyLeavesNothing, assertPodNetwork } from "./support/acceptance";
import { aws, texts } from "./support/account";
import { assertCis } from "./support/cis";
import { assertHealthy, cluster } from "./support/cli";
import { assertRefreshChangesNothing, assertSettled, change, create } from "./support/invariants";
import { assertSilent, nodeIn, ssh } from "./support/machines";
import { assertCallsAllowed } from "./support/permissions";
import { present } from "./support/present";
import { connects, kubectl, lab, moveTo, onNode } from "./support/run";
import {
  edit,
  fails,
  inventory,
  outputs,
  previewAsReader,
  resources,
  saveKubeconfig,
  succeeds,
  up,
  upFails,
} from "./support/stack";
import { longStep, step } from "./support/story";

const bastion = async () => present((await inventory()).instances.find(({ tags }) => tags.Name.endsWith("/bastion")));

const apiServers = async () =>
  Promise.all((await outputs()).controlPlanes.map(({ nodeName }) => onNode(nodeName, "pgrep -ax kube-apiserver")));

step("up builds the cluster through the bastion", async () => {
  const { config } = parse(readFileSync("Pulumi.prod.yaml", "utf8"));
  const kept = ["deletionProtection", "tags", "network", "controlPlane", "workers"];
  edit(Object.fromEntries(kept.map((key) => [key, config[`kubeadm-aws:${key}`]])));
  edit({ "workers.general.scaling": undefined, "workers.general.count": 2, "argocd.enabled": false });
  await create();
  await Promise.all([assertPodNetwork(), assertHealthy(), previewAsReader()]);
  await assertRefreshChangesNothing();
});

step("only the bastion has a public address, and it only forwards SSH", async () => {
  const { knownHosts, egressIps, controlPlanes, routeTableIds, ...others } = await outputs();
  const bastionIp = present(others.bastionIp);
  assert.deepEqual(
    (await inventory()).instances.flatMap(({ publicIp }) => publicIp ?? []),
    [bastionIp],
  );
  assert.deepEqual(await Promise.all([connects("operator", bastionIp, 22), connects("outsider", bastionIp, 22)]), [
    true,
    false,
  ]);
  const login = await ssh(bastionIp, knownHosts, "echo in");
  assert.deepEqual([login.status, login.stdout], [1, ""], login.output);
  await assertSilent((await bastion()).id, controlPlanes[0].privateIp, 6443);
  assert.equal(await cluster("ssh", "general-1", "--", "echo", "in"), "in");

  assert.deepEqual(egressIps.toSorted(), texts(await aws("ec2", "DescribeNatGateways"), "publicIp").sort());
  assert.equal(egressIps.length, 3);
  const endpoints = await aws("ec2", "DescribeVpcEndpoints");
  assert.deepEqual(
    routeTableIds?.map((id) => endpoints.includes(id)),
    [false, true, true, true],
  );
});

longStep("all that takes tags has the user's, and a change of them replaces nothing", async () => {
  const before = await apiServers();
  edit({ "tags.Environment": "staging" });
  assert.doesNotMatch(await up(), /replaced/);
  const tagged = await aws("ec2", "DescribeTags", { "Filter.1.Name": "value", "Filter.1.Value.1": "staging" });
  const ids = [
    ...(await resources()).flatMap(({ id }) => id ?? []),
    ...texts(await aws("ec2", "DescribeVolumes"), "volumeId"),
  ];
  const ofEc2 = ids.filter((id) => /^(i|vol|vpc|vpce|subnet|sg|sgr|nat|igw|rtb|eipalloc)-[0-9a-f]+$/.test(id));
  assert.ok(ofEc2.length > 60);
  assert.deepEqual(
    ofEc2.filter((id) => !tagged.includes(id)),
    [],
  );
  assert.deepEqual(await apiServers(), before);
});

step("requests are audited, resources are reserved, and the CIS items stand as docs/security.md says", async () => {
  await kubectl("create", "secret", "generic", "audited", "--from-literal=text=plain-canary");
  const { controlPlanes, workers } = await outputs();
  const logs = await Promise.all(
    controlPlanes.map(({ nodeName }) =>
      onNode(nodeName, `grep '"name":"audited"' /var/log/kubernetes/audit/audit.log; true`),
    ),
  );
  assert.match(logs.join(), /"level":"Metadata".*"verb":"create"/);
  assert.ok(!logs.join().includes(btoa("plain-canary")));
  const { kubeletconfig } = JSON.parse(
    await kubectl("get", "--raw", `/api/v1/nodes/${workers[0].nodeName}/proxy/configz`),
  );
  assert.deepEqual(kubeletconfig.systemReserved, { cpu: "70m", memory: "1465Mi" });
  await assertCis(controlPlanes[0].nodeName, workers[0].nodeName);
});

step("destroy fails before it has removed anything", async () => {
  const urns = async () => (await resources()).map(({ urn }) => urn);
  const [state, account] = [await urns(), await inventory()];
  await fails(/deletion-protection.*protected/s, "destroy", "--yes", "--skip-preview");
  assert.deepEqual(await urns(), state);
  assert.deepEqual(await inventory(), account);
});

step("a control plane and a dead bastion are replaced in one edit, although the stack is protected", async (t) => {
  const [old, { instanceId }] = [await bastion(), await nodeIn("control-plane-0")];
  await lab("power-off", old.id);
  edit({ "bastion.generation": 1, "slots.control-plane-0.generation": 1 });
  await change(t, { seamless: true }, up);
  assert.notEqual((await bastion()).id, old.id);
  assert.notEqual((await nodeIn("control-plane-0")).instanceId, instanceId);
});

longStep("an argument that breaks the first API server is taken back, and reaches no other", async (t) => {
  const before = await apiServers();
  await change(t, { seamless: true }, async () => {
    const revert = edit({ "controlPlane.extraArgs.apiServer.no-such-flag": 1 });
    await upFails(/control-plane-0-.*unknown flag: --no-such-flag.*has the old ones back/s);
    assert.deepEqual((await apiServers()).slice(1), before.slice(1));
    revert();
    await up();
  });
  assert.doesNotMatch((await apiServers()).join(), /no-such-flag/);
});

longStep("one that works reaches all three in turn", async (t) => {
  edit({ "controlPlane.extraArgs.apiServer.event-ttl": "2h" });
  await change(t, { seamless: true }, up);
  for (const running of await apiServers()) assert.match(running, /--event-ttl=2h/);
});

longStep("the cluster goes behind a VPN while a worker leaves, and comes back", async () => {
  edit({ "network.peerCidrs": ["192.168.100.0/24"] });
  for (const [place, access] of [
    ["peer", "vpn"],
    ["operator", "internet"],
  ] as const) {
    moveTo(place);
    edit({ "network.access": access, "workers.general.count": access === "vpn" ? 1 : 2 });
    await up();
    await saveKubeconfig();
    await assertSettled();
  }
});

step("a user whose address has changed gets in by the same up that says so", async () => {
  moveTo("outsider");
  edit({ adminCidrs: ["198.51.100.9/32"], "workers.general.labels": { moved: "yes" }, deletionProtection: false });
  await up();
  assert.equal((await kubectl("get", "nodes", "--selector=moved=yes", "--output=name")).split("\n").length, 2);
  assert.equal(await connects("operator", present((await outputs()).bastionIp), 22), false);
});

longStep("a refresh finds nothing to change", async () => {
  await succeeds("refresh", "--yes", "--skip-preview");
  await up("--expect-no-changes");
});

step("without the protection, destroy leaves nothing, and docs/iam allows every call that was made", async () => {
  await assertDestroyLeavesNothing();
  await assertCallsAllowed();
});
