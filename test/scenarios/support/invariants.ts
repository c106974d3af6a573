// What must hold after every successful `up`. Nothing here uses the product's own code to look.
import assert from "node:assert/strict";
import type { TestContext } from "node:test";
import { listMembers, memberName } from "./etcd";
import { internalIp, isReady, listSecrets, nodes } from "./objects";
import { present } from "./present";
import { eventually, get, onNode } from "./run";
import { inventory, outputs, saveKubeconfig, setting, up } from "./stack";
import { startWriter } from "./writer";

let clusterUid: string | undefined;

interface Exceptions {
  /** Nodes that are powered off and still wanted. */
  dead?: string[];
  /** Nodes that the stack did not make. */
  foreign?: string[];
  /** The certificates' lifetime is so short that every `up` renews the stack's. */
  renewing?: boolean;
}

/** etcd's voters, the Nodes, the targets and the instances are all the stack's machines, and `up` has no more to do. */
export async function assertSettled({ dead = [], foreign = [], renewing }: Exceptions = {}): Promise<void> {
  const { controlPlanes, workers, bastionIp } = await outputs();
  const machines = [...controlPlanes, ...workers];
  const live = controlPlanes.filter(({ nodeName }) => !dead.includes(nodeName));
  const look = async () => {
    const seen = await nodes();
    const ours = seen.filter(({ metadata }) => !foreign.includes(metadata.name));
    assert.deepEqual(seen.map((n) => n.metadata.name).sort(), [...machines.map((m) => m.nodeName), ...foreign].sort());
    const unfit = ours.filter(
      (node) => node.spec.unschedulable || !(isReady(node) || dead.includes(node.metadata.name)),
    );
    assert.deepEqual(
      unfit.map(({ metadata }) => metadata.name),
      [],
      "Nodes are cordoned or not Ready",
    );
    for (const { nodeName, advertiseIp } of machines) {
      const node = present(seen.find(({ metadata }) => metadata.name === nodeName));
      assert.equal(internalIp(node), advertiseIp);
      assert.equal(node.metadata.annotations["flannel.alpha.coreos.com/public-ip"], advertiseIp);
    }

    const cloud = await inventory();
    const others = cloud.instances.filter(({ publicIp }) => publicIp !== bastionIp);
    assert.deepEqual(others.map(({ id }) => id).sort(), machines.map((m) => m.instanceId).sort());
    assert.equal(cloud.loadBalancers.length, setting("network.access") === "vpn" ? 1 : 2);
    for (const { targets } of cloud.loadBalancers) {
      const healthy = targets.filter(({ health }) => health === "healthy");
      assert.deepEqual(targets.map((t) => t.address).sort(), controlPlanes.map((m) => m.advertiseIp).sort());
      assert.deepEqual(healthy.map((t) => t.address).sort(), live.map((m) => m.advertiseIp).sort());
    }

    const assertMembers = async (node: string, client: number, peer: number) => {
      const listed = await listMembers(node, client, { linearizable: true });
      assert.deepEqual(
        listed.map((m) => `${memberName(m)} ${m.peerURLs} ${m.clientURLs}`).sort(),
        controlPlanes
          .map(({ nodeName, advertiseIp: ip }) => `${nodeName} https://${ip}:${peer} https://${ip}:${client}`)
          .sort(),
      );
    };
    const manifests = "/etc/kubernetes/manifests";
    for (const { nodeName } of live) {
      await assertMembers(nodeName, 2379, 2380);
      const found = await onNode(nodeName, `ls ${manifests}; cat ${manifests}/kube-apiserver.yaml`);
      assert.equal(found.includes("etcd-events.yaml"), found.includes("--etcd-servers-overrides"));
      if (found.includes("etcd-events.yaml")) await assertMembers(nodeName, 2383, 2382);
    }
    const tokens = await listSecrets("-n", "kube-system", "--field-selector=type=bootstrap.kubernetes.io/token");
    assert.equal(tokens.length, 0, "a join token was left");
  };
  // Health checks and Node conditions lag by some seconds.
  await Promise.all([eventually(90, look), renewing || up("--expect-no-changes")]);
  const { uid } = (await eventually(30, () => get("namespace", "kube-system"))).metadata;
  assert.equal(uid, (clusterUid ??= uid), "this is another cluster");
}

export const assertRefreshChangesNothing = () => up("--refresh", "--expect-no-changes");

export async function create({ another = false } = {}): Promise<void> {
  if (another) clusterUid = undefined;
  await up();
  await saveKubeconfig();
  await assertSettled();
}

/**
 * Makes a change with the writer running, and checks that no acknowledged write is lost and that all has settled.
 * A `seamless` change must also go unnoticed by the writer.
 */
export async function change(
  t: TestContext,
  expected: Exceptions & { seamless?: boolean },
  work: () => Promise<unknown>,
): Promise<void> {
  const start = Date.now();
  const stop = startWriter();
  try {
    await work();
  } catch (error) {
    await stop().catch(() => undefined);
    throw error;
  }
  const seconds = Math.round((Date.now() - start) / 1000);
  const { acknowledged, failures, longestGapMs } = await stop();
  t.diagnostic(`${seconds} s; ${acknowledged} writes kept, ${failures.length} failed; longest gap ${longestGapMs} ms`);
  await assertSettled(expected);
  if (!expected.seamless) return;
  assert.deepEqual(failures, []);
  assert.ok(longestGapMs <= 5000, `no write was acknowledged for ${longestGapMs} ms`);
}
