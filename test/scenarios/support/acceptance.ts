// What every new cluster must do, whatever its size.
import assert from "node:assert/strict";
import { assertHealthy, snapshots } from "./cli";
import { etcd } from "./etcd";
import { assertRefreshChangesNothing, assertSettled } from "./invariants";
import { assertSilent, powerOffAll, servedSans, ssh } from "./machines";
import { internalIp, isReady, type KubeNode, listPods, nodes, taintKeys } from "./objects";
import { present } from "./present";
import { apply, connects, eventually, get, kubectl, lab, run } from "./run";
import { inventory, outputs, setting, succeeds } from "./stack";
import { longStep, step } from "./story";
import { everywhere, service } from "./workloads";

export async function assertPodNetwork(): Promise<void> {
  await apply(everywhere("web"), service("web", 30080));
  const count = (await nodes()).length;
  await eventually(180, async () => {
    const pods = await listPods("--selector=app=web");
    assert.equal(pods.length, count);
    const urls = [...pods.map((pod) => `${pod.status.podIP}:8080`), "web.default.svc.cluster.local"];
    for (const { metadata } of pods) {
      const answers = (await kubectl("exec", metadata.name, "--", "curl", "-fsS", "-m", "3", ...urls)).split("\n");
      assert.deepEqual(
        answers.slice(0, -1),
        pods.map((pod) => pod.metadata.name),
      );
      assert.match(present(answers.at(-1)), /^web-/);
    }
  });
}

export const assertSynced = () => eventually(240, () => kubectl("get", "configmap", "hello"));

/** As the tutorial has it. */
export async function assertArgoLogin(): Promise<void> {
  const [password] = (await run("argocd", ["admin", "initial-password", "-n", "argocd"])).split("\n");
  const forward = ["--port-forward", "--port-forward-namespace", "argocd"];
  await run("argocd", ["login", ...forward, "--username", "admin", "--password", password]);
  assert.equal(await run("argocd", ["app", "list", ...forward, "--output=name"]), "argocd/hello\nargocd/root");
}

export function acceptance(): void {
  step("every Node is Ready, and pods reach a Service and each other across all nodes", async () => {
    assert.ok((await nodes()).every(isReady));
    await assertPodNetwork();
  });

  step("API servers carry certSans, and Nodes advertise advertiseIps", async () => {
    const { certSans, advertiseIps, controlPlanes, workers } = await outputs();
    const balancers = (await inventory()).loadBalancers.flatMap(({ dnsName, publicIps }) => [dnsName, ...publicIps]);
    assert.equal(balancers.length, 5);
    assert.deepEqual(
      balancers.filter((name) => !certSans.includes(name)),
      [],
    );
    for (const { nodeName } of controlPlanes) {
      const served = await servedSans(nodeName);
      assert.deepEqual(
        certSans.filter((name) => !served.includes(name)),
        [],
      );
    }
    for (const { nodeName, slot } of [...controlPlanes, ...workers]) {
      const node: KubeNode = await get("node", nodeName);
      assert.equal(internalIp(node), advertiseIps[slot]);
      const tainted = taintKeys(node).includes("node-role.kubernetes.io/control-plane");
      assert.equal(tainted, slot.startsWith("control-plane"));
    }
  });

  step("Argo CD syncs the root Application, its child, and the child's object", async () => {
    await assertSynced();
    await assertArgoLogin();
  });

  step("only the named ranges get in, and only with the right host key", async () => {
    const { controlPlanes, workers, knownHosts, apiEndpoint, internalApiEndpoint } = await outputs();
    const [first] = controlPlanes;
    const doors: [string, number][] = [...controlPlanes, ...workers].map(({ publicIp }) => [publicIp, 22]);
    doors.push([new URL(apiEndpoint).hostname, 6443]);
    for (const [from, open] of [
      ["operator", true],
      ["outsider", false],
    ] as const) {
      assert.deepEqual(
        await Promise.all(doors.map((door) => connects(from, ...door))),
        doors.map(() => open),
      );
    }
    const closed = await Promise.all([
      ...[6443, 2379, 10250].map((port) => connects("operator", first.publicIp, port)),
      connects("peer", first.privateIp, 22),
    ]);
    assert.deepEqual(closed, [false, false, false, false]);
    assert.ok(await connects("peer", new URL(internalApiEndpoint).hostname, 6443));
    assert.ok(await connects("peer", workers[0].privateIp, 30080));
    await assertSilent(workers[0].nodeName, first.privateIp, 2379);

    for (const { publicIp } of controlPlanes) {
      const login = await ssh(publicIp, knownHosts, "stat -c %a .kube/config && kubectl get --raw /readyz");
      assert.equal(login.stdout, "600\nok", login.output);
    }
    const swapped = await ssh(
      first.publicIp,
      knownHosts.replace(first.publicIp, "unused").replace(workers[0].publicIp, first.publicIp),
      "true",
    );
    assert.match(swapped.output, /Host key verification failed/);
  });

  step("status finds nothing wrong, and there is a first backup", async () => {
    await assertHealthy();
    assert.equal((await snapshots()).filter((address) => address.endsWith("-first.db")).length, 1);
  });

  step("Secrets are encrypted in etcd", async () => {
    await kubectl("create", "secret", "generic", "canary", "--from-literal=text=plain-canary");
    const key = Buffer.from("/registry/secrets/default/canary").toString("base64");
    const [{ nodeName }] = (await outputs()).controlPlanes;
    const { kvs } = await etcd<{ kvs: { value: string }[] }>(nodeName, 2379, "kv/range", { key });
    const stored = Buffer.from(kvs[0].value, "base64").toString("latin1");
    assert.match(stored, /^k8s:enc:secretbox:v1:/);
    assert.doesNotMatch(stored, /plain-canary/);
  });

  step("up changes nothing with a refresh and a newer AMI", async () => {
    await lab("publish-image");
    await assertRefreshChangesNothing();
  });

  longStep("the cluster comes back by itself after every machine loses power at once", async (t) => {
    const powerOn = await powerOffAll();
    const start = Date.now();
    await powerOn();
    await eventually(240, () => kubectl("delete", "configmap", "hello"));
    // Conditions in etcd are from before the cut, so only work that is done now counts.
    await assertPodNetwork();
    await kubectl("delete", "application", "hello", "--namespace=argocd");
    await assertSynced();
    t.diagnostic(`pods and Argo CD worked again after ${Math.round((Date.now() - start) / 1000)} s`);
    await assertSettled();
  });
}

/** But for the backups, which stay unless the stack file says otherwise. */
export async function assertDestroyLeavesNothing(): Promise<void> {
  const before = (await inventory()).counts;
  assert.ok(before.vpcs > 0 && before.buckets > 0);
  const said = await succeeds("destroy", "--yes", "--skip-preview");
  const deleted = Number(setting("backups.deleteOnDestroy") === true);
  assert.equal(/The bucket s3:\S+ stays/.test(said), !deleted);
  const { instances, loadBalancers, counts } = await inventory();
  const { buckets, secrets, ...others } = counts;
  // The bucket behind an issuer's distribution goes too.
  assert.deepEqual([buckets, secrets], [before.buckets - before.distributions - deleted, before.secrets - deleted]);
  assert.deepEqual([instances, loadBalancers, Object.entries(others).filter(([, count]) => count > 0)], [[], [], []]);
}
