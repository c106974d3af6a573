// What must hold after a cluster has moved between its interfaces.
import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { assertPodNetwork } from "./acceptance";
import { etcd, listMembers } from "./etcd";
import { change } from "./invariants";
import { allInstanceIds, assertSilent, servedSans } from "./machines";
import { apiEndpoints, listPods } from "./objects";
import { present } from "./present";
import { eventually, lab, onNode } from "./run";
import { outputs, setting } from "./stack";

export const secondary = { "network.secondaryInterface": true, "network.advertiseOn": "secondary" };

async function machines() {
  const { controlPlanes, workers } = await outputs();
  const moved = setting("network.advertiseOn") === "secondary";
  return [...controlPlanes, ...workers].map((node) => {
    assert.equal(node.advertiseIp, moved ? node.secondaryIp : node.privateIp);
    assert.equal(node.secondaryIp !== undefined, setting("network.secondaryInterface") === true);
    return { ...node, unused: moved ? node.privateIp : node.secondaryIp, member: controlPlanes.includes(node) };
  });
}

/** What a move in place keeps. A rebuilt etcd can have the same ids, so an object's own id is among them. */
async function identity() {
  const [{ nodeName }] = (await outputs()).controlPlanes;
  const ids = async (port: number) => (await listMembers(nodeName, port)).map(({ ID, name }) => `${name} ${ID}`).sort();
  return {
    instances: await allInstanceIds(),
    members: await Promise.all((setting("controlPlane.eventsEtcd") ? [2379, 2383] : [2379]).map(ids)),
    pods: (await listPods("--selector=app=web")).map(({ metadata }) => metadata.uid).sort(),
  };
}

/** Makes a change that must replace no machine, member or pod. */
export async function inPlace(t: TestContext, seamless: boolean, work: () => Promise<unknown>): Promise<void> {
  const before = await identity();
  await change(t, { seamless }, work);
  assert.deepEqual(await identity(), before);
  await assertAddresses();
}

/** Nothing names the unused addresses, and the cluster works while they are closed. */
export async function assertAddresses(): Promise<void> {
  const all = await machines();
  const { advertiseIps } = await outputs();
  const members = all.filter(({ member }) => member);
  for (const { nodeName, slot, advertiseIp, unused } of all) {
    assert.equal(advertiseIps[slot], advertiseIp);
    const files = "/var/lib/kubelet/kubeadm-flags.env /etc/kubernetes/{*.conf,kubeadm.yaml,manifests}";
    if (unused) assert.equal(await onNode(nodeName, `grep -rlwF ${unused} ${files}; true`), "");
  }
  for (const { nodeName, privateIp, secondaryIp } of members) {
    const stored = (name: string) =>
      onNode(nodeName, `openssl x509 -in /etc/kubernetes/pki/etcd/${name}.crt -noout -ext subjectAltName`);
    for (const sans of [String(await servedSans(nodeName)), await stored("peer"), await stored("server")]) {
      assert.deepEqual(sans.match(/\b10\.0\.\d+\.\d+/g)?.sort(), [privateIp, secondaryIp].filter(Boolean).sort());
    }
    // etcd's health check stays green while it turns peers away for this.
    const rejections = "grep -rh 'does not match any of' /var/log/pods/kube-system_etcd-* | head -n 3";
    assert.equal(await onNode(nodeName, rejections), "");
  }
  await whileBlocked(all, async () => {
    await assertPodNetwork();
    await eventually(60, async () => {
      const endpoints = await apiEndpoints();
      assert.deepEqual(
        endpoints.flatMap(({ addresses }) => addresses).sort(),
        members.map((m) => m.advertiseIp).sort(),
      );
    });
    for (const { nodeName } of members) {
      for (const port of setting("controlPlane.eventsEtcd") ? [2379, 2383] : [2379]) {
        await etcd(nodeName, port, "kv/range", { key: "AA==" });
        // A member that is dialled at its old address still votes, through the connections that it opens itself.
        const dialled = (await listMembers(nodeName, port)).map(({ peerURLs }) => new URL(peerURLs[0]).hostname);
        assert.deepEqual(dialled.sort(), members.map((m) => m.advertiseIp).sort());
      }
    }
  });
  // The reply comes from a pod, and AWS drops it unless it leaves by the interface that was called.
  const doors = all.flatMap(({ privateIp, secondaryIp }) => [privateIp, secondaryIp]).filter(Boolean);
  const pages = await lab(
    "from",
    "peer",
    "--",
    "curl",
    "-fsS",
    "--fail-early",
    "-m",
    "5",
    ...doors.map((ip) => `${ip}:30080`),
  );
  assert.equal(pages.split("\n").filter((page) => page.startsWith("web-")).length, doors.length);
}

async function whileBlocked(all: Awaited<ReturnType<typeof machines>>, work: () => Promise<void>): Promise<void> {
  const unused = all.flatMap((node) => node.unused ?? []);
  if (unused.length === 0) return work();
  const rules = ["-s", "-d"].flatMap((end) => [
    `${end} ${unused} -p udp --dport 8472`,
    `${end} ${unused} -p tcp -m multiport --dports 2379:2383,10250${end === "-d" ? ",6443" : ""}`,
  ]);
  const everywhere = (verb: string) =>
    Promise.all(
      all.map(({ nodeName }) =>
        onNode(nodeName, rules.map((rule) => `iptables -t mangle ${verb} INPUT ${rule} -j DROP`).join(" && ")),
      ),
    );
  await everywhere("-I");
  try {
    await assertSilent(present(all.at(-1)).nodeName, unused[0], 6443);
    await work();
  } finally {
    await everywhere("-D");
  }
}
