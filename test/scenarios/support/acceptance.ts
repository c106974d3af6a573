// What every new cluster must do, whatever its size.
import assert from "node:assert/strict";
import { X509Certificate } from "node:crypto";
import { assertHealthy, snapshots } from "./cli";
import { assertSettled, etcd, isReady, nodes } from "./invariants";
import { apply, attempt, connects, eventually, get, kubectl, lab, onNode, run } from "./run";
import { inventory, outputs, scratchFile, setting, succeeds, transcript, up } from "./stack";
import { longStep, step } from "./story";
import { everywhere, service } from "./workloads";

export async function assertPodNetwork(): Promise<void> {
  await apply(everywhere("web"), service("web", 30080));
  const count = (await nodes()).length;
  await eventually(180, async () => {
    const { items: pods } = await get("pods", "--selector=app=web");
    assert.equal(pods.length, count);
    const urls = [...pods.map((pod) => `${pod.status.podIP}:8080`), "web.default.svc.cluster.local"];
    for (const { metadata } of pods) {
      const answers = (await kubectl("exec", metadata.name, "--", "curl", "-fsS", "-m", "3", ...urls)).split("\n");
      assert.deepEqual(
        answers.slice(0, -1),
        pods.map((pod) => pod.metadata.name),
      );
      assert.match(answers.at(-1), /^web-/);
    }
  });
}

export async function servedSans(node: string): Promise<string[]> {
  const pem = await onNode(node, "openssl s_client -connect 127.0.0.1:6443 </dev/null 2>/dev/null | openssl x509");
  return (new X509Certificate(pem).subjectAltName ?? "").split(", ").map((san) => san.replace(/^[^:]*:/, ""));
}

export async function ssh(address: string, knownHosts: string, command: string) {
  const { sshPrivateKey, sshUser } = await outputs();
  const options = [`UserKnownHostsFile=${scratchFile("known_hosts", knownHosts)}`, "StrictHostKeyChecking=yes"];
  const key = scratchFile("id", sshPrivateKey);
  return attempt("ssh", ["-i", key, ...options.flatMap((option) => ["-o", option]), `${sshUser}@${address}`, command]);
}

export const assertSynced = () => eventually(240, () => kubectl("get", "configmap", "hello"));

/** As the README has it. */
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
      const { status, spec } = await get("node", nodeName);
      assert.equal(status.addresses.find(({ type }) => type === "InternalIP").address, advertiseIps[slot]);
      const tainted = (spec.taints ?? []).some(({ key }) => key === "node-role.kubernetes.io/control-plane");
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
    const fromWorker = `timeout 2 bash -c 'exec 3<>/dev/tcp/${first.privateIp}/2379'; echo $?`;
    assert.equal(await onNode(workers[0].nodeName, fromWorker), "124");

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
    const { kvs } = await etcd((await outputs()).controlPlanes[0].nodeName, 2379, "kv/range", { key });
    const stored = Buffer.from(kvs[0].value, "base64").toString("latin1");
    assert.match(stored, /^k8s:enc:secretbox:v1:/);
    assert.doesNotMatch(stored, /plain-canary/);
  });

  longStep("up changes nothing after a refresh and a newer AMI", async () => {
    await lab("publish-image");
    await succeeds("refresh", "--yes", "--skip-preview");
    await succeeds("up", "--yes", "--expect-no-changes");
  });

  longStep("the cluster comes back by itself after every machine loses power at once", async (t) => {
    const { instances } = await inventory();
    await Promise.all(instances.map(({ id }) => lab("power-off", id)));
    const start = Date.now();
    await Promise.all(instances.map(({ id }) => lab("power-on", id)));
    await eventually(240, () => kubectl("delete", "configmap", "hello"));
    // Conditions in etcd are from before the cut, so only work that is done now counts.
    await assertPodNetwork();
    await kubectl("delete", "application", "hello", "--namespace=argocd");
    await assertSynced();
    t.diagnostic(`pods and Argo CD worked again after ${Math.round((Date.now() - start) / 1000)} s`);
    await assertSettled();
  });
}

/** Looks for each secret of the stack by its value, and for anything of the same shape. */
export async function assertNoSecretShown(passwords: string[]): Promise<void> {
  await up("--diff");
  const revealed = await run("pulumi", ["stack", "export", "--show-secrets"]);
  const bodies = [...revealed.matchAll(/BEGIN (?:EC|RSA|OPENSSH) PRIVATE KEY-----((?:\\+n[\w+/=]+)+)/g)];
  // A key's first line is much the same in all of its kind, and an OpenSSH key has its public half in it.
  const publicKeys = String(revealed.match(/"publicKeyOpenssh": ".*/g));
  const lines = bodies.flatMap(([, body]) => body.split(/\\+n/).slice(2));
  const keys = new Set(lines.filter((line) => line.length >= 60 && !publicKeys.includes(line)));
  assert.ok(keys.size >= 10, "the search did not find the stack's keys");
  const { controlPlanes, kubeconfig, recoveryBundle } = await outputs();
  const encryption = await onNode(controlPlanes[0].nodeName, "cat /etc/kubernetes/encryption/config.yaml");
  const argocd = await get("secret", "argocd-initial-admin-secret", "--namespace=argocd");
  const secrets = [
    ...keys,
    recoveryBundle.slice(400, 500),
    ...passwords.flatMap((password) => [password, Buffer.from(password).toString("base64")]),
    /client-key-data: (\S+)/.exec(kubeconfig)[1],
    /secret: "?([\w+/=]+)/.exec(encryption)[1],
    Buffer.from(argocd.data.password, "base64").toString(),
  ];
  const hostKey = /ed25519_private:[^]*?END OPENSSH PRIVATE KEY-----/;
  const places = {
    "pulumi's output": transcript.join("\n"),
    "the exported state": await run("pulumi", ["stack", "export"]),
    "user data": (await inventory()).instances.map(({ userData }) => userData.replace(hostKey, "")).join("\n"),
  };
  for (const [place, text] of Object.entries(places)) {
    assert.ok(text.length > 1000);
    assert.equal(secrets.filter((secret) => text.includes(secret)).length, 0, `a secret is in ${place}`);
    assert.ok(!/PRIVATE KEY|\b[a-z0-9]{6}\.[a-z0-9]{16}\b/.test(text), `a key or token is in ${place}`);
  }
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
  assert.deepEqual([buckets, secrets], [before.buckets - deleted, before.secrets - deleted]);
  assert.deepEqual([instances, loadBalancers, Object.entries(others).filter(([, count]) => count > 0)], [[], [], []]);
}
