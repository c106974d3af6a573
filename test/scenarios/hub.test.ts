// Two stacks: `lab` runs Argo CD and manages `spoke`, to which the example stack deploys too.
import assert from "node:assert/strict";
import { copyFileSync, cpSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { besideThePackage } from "./support/example";
import { listSecrets } from "./support/objects";
import { present } from "./support/present";
import { createZone, setAlias } from "./support/route53";
import { apply, eventually, kubectl, onNode, run } from "./support/run";
import { assertNoSecretShown } from "./support/secrets";
import { edit, fails, outputs, resources, saveKubeconfig, scratchFile, succeeds, up, upFails } from "./support/stack";
import { step } from "./support/story";

const spoke = "organization/kubeadm-aws/spoke";
const hostOf = (url: string) => new URL(url).hostname;

async function inSpoke<Result>(work: () => Promise<Result>): Promise<Result> {
  process.env.PULUMI_STACK = "spoke";
  await run("pulumi", ["stack", "select", "spoke"]);
  try {
    return await work();
  } finally {
    delete process.env.PULUMI_STACK;
    await run("pulumi", ["stack", "select", "lab"]);
  }
}

const changeSpoke = (changes: Record<string, unknown>) => inSpoke(() => (edit(changes), up()));
const spokeKubectl = (...args: string[]) => kubectl("--kubeconfig", join(tmpdir(), "spoke"), ...args);
const credential = async () => present((await inSpoke(outputs)).argocdCluster);
const hubAddresses = async () => (await outputs()).workers.map(({ publicIp }) => `${publicIp}/32`);

/** A copy, since Pulumi writes a stack file beside the program. */
const example = join(besideThePackage(), "workload");
const inExample = (...args: string[]) => succeeds("--cwd", example, ...args);

step("up builds a hub and a single-node spoke", async () => {
  copyFileSync("Pulumi.lab.yaml", "Pulumi.spoke.yaml");
  await run("pulumi", ["stack", "init", "spoke"]);
  await changeSpoke({ workers: {}, "controlPlane.schedulable": true, "argocd.enabled": false });
  scratchFile("spoke", (await inSpoke(outputs)).kubeconfig);
  edit({ "workers.general.count": 1 });
  await up();
  await saveKubeconfig();
});

step("on a control plane, argocd cluster add works with the login user's kubeconfig", async () => {
  const [{ nodeName }] = (await outputs()).controlPlanes;
  await run("bash", ["-c", `lab exec ${nodeName} -- install /dev/stdin /usr/local/bin/argocd <"$(command -v argocd)"`]);
  const script = `set -e; cd; export ARGOCD_OPTS="--port-forward --port-forward-namespace argocd"
    argocd login --username admin --password "$(argocd admin initial-password -n argocd | head -n 1)"
    argocd cluster add --yes "$(kubectl config current-context)"`;
  const said = await onNode(nodeName, `runuser -u ubuntu -- bash -c '${script}'`);
  assert.ok(said.includes(`Cluster '${(await outputs()).internalApiEndpoint}' added`), said);
});

step("without remoteManagement there is no credential, and the hub's preview says so", async () => {
  assert.equal((await inSpoke(outputs)).argocdCluster, undefined);
  assert.doesNotMatch(await spokeKubectl("get", "serviceaccounts", "--namespace=kube-system"), /remote-management/);
  edit({ "argocd.clusters": [spoke] });
  assert.match(await fails(/spoke does not let itself be managed/, "preview"), /\[egress-changes\]/);
});

step("a failure says whether DNS, the certificate or the connection is at fault", async () => {
  const own = present((await inSpoke(outputs)).certSans.find((name) => name.startsWith("cluster-public")));
  await changeSpoke({ "argocd.remoteManagement": true, "api.dnsName": "spoke.example.com" });
  await upFails(/DNS is at fault: pods cannot resolve spoke\.example\.com.*api\.hostedZoneId/);

  const zone = await createZone("example.com");
  await setAlias(zone, "spoke.example.com", own);
  const [address] = await hubAddresses();
  await upFails(new RegExp(`The connection to .* is at fault.*${address}.*api\\.allowedCidrs`));

  await setAlias(zone, "spoke.example.com", hostOf((await outputs()).apiEndpoint));
  const revert = edit({ "api.allowedCidrs": [address] });
  await upFails(/The certificate is at fault.*api\.dnsName/);
  revert();

  await setAlias(zone, "spoke.example.com", own);
  await changeSpoke({ "api.allowedCidrs": [address] });
  await up();
  await up("--expect-no-changes");
  assert.doesNotMatch(await kubectl("get", "pods", "--namespace=argocd"), /kubeadm-aws-reach/);
});

/** Has the hub make a ConfigMap in the spoke anew. */
async function assertHubSyncs(): Promise<void> {
  await kubectl("delete", "application", "remote", "--namespace=argocd", "--ignore-not-found");
  await spokeKubectl("delete", "configmap", "hello", "--ignore-not-found");
  await apply({
    apiVersion: "argoproj.io/v1alpha1",
    kind: "Application",
    metadata: { name: "remote", namespace: "argocd" },
    spec: {
      project: "default",
      source: { repoURL: "http://mirror.lab.invalid/git/apps.git", path: "hello", targetRevision: "main" },
      destination: { name: (await credential()).name, namespace: "default" },
      syncPolicy: { automated: {} },
    },
  });
  await eventually(180, () => spokeKubectl("get", "configmap", "hello"));
}

const token = async () => JSON.parse((await credential()).config).bearerToken;
const replaceToken = () => inSpoke(() => up("--replace", "**Secret::cluster-remote-management*"));

step("the hub syncs an Application onto the spoke", async () => {
  await assertHubSyncs();
  const argocdCluster = await credential();
  const { bearerToken } = JSON.parse(argocdCluster.config);
  await assertNoSecretShown([bearerToken]);
  assert.ok(!(await inSpoke(() => run("pulumi", ["stack", "export"]))).includes(bearerToken));
});

step("replacing the credential's Secret revokes it, and the hub's next up takes the new one", async () => {
  const { apiEndpoint } = await inSpoke(outputs);
  const ca = scratchFile("ca", (await inSpoke(outputs)).caCertificate);
  const status = (bearer: string) =>
    run(
      "curl",
      ["-so", "/dev/null", "-w", "%{http_code}", "--cacert", ca, "-H", "@-", `${apiEndpoint}/api`],
      `Authorization: Bearer ${bearer}`,
    );
  const old = await token();
  assert.equal(await status(old), "200");
  await replaceToken();
  await eventually(30, async () => assert.equal(await status(old), "401"));
  await up();
  const secrets = await listSecrets("--namespace=argocd", "--selector=argocd.argoproj.io/secret-type=cluster");
  const stored = present(secrets.find(({ metadata }) => metadata.name.startsWith("cluster-spoke-")));
  const { bearerToken } = JSON.parse(atob(stored.data.config));
  assert.ok(bearerToken === (await token()) && (await status(bearerToken)) === "200");

  await changeSpoke({ "argocd.remoteManagement": false });
  assert.equal((await inSpoke(outputs)).argocdCluster, undefined);
  await eventually(30, async () => assert.equal(await status(bearerToken), "401"));
});

step("the example deploys to the spoke, keeps its secrets, and refuses a stack that is no cluster", async () => {
  cpSync("examples/workload", example, { recursive: true });
  await inExample("stack", "init", "empty");
  await inExample("stack", "init", "dev");
  await inExample("config", "set", "image", "mirror.lab.invalid/lab/toolbox:1");
  await inExample("config", "set", "cluster", "organization/workload/empty");
  await fails(/organization\/workload\/empty is not a kubeadm-aws cluster/, "--cwd", example, "preview");
  await inExample("config", "set", "cluster", spoke);
  await inExample("up", "--yes");
  await spokeKubectl("wait", "--for=condition=Available", "deployment/hello", "--namespace=hello", "--timeout=90s");
  assert.match(await inExample("stack", "output"), /apiEndpoint +https:.*\n +kubeconfig +\[secret\]/);
  assert.doesNotMatch(await inExample("stack", "export"), /client-key-data|PRIVATE KEY/);
});

step("replacing every control plane underneath, and the endpoint's name, replaces nothing in the example", async () => {
  const uid = () =>
    spokeKubectl("get", "deployment", "hello", "--namespace=hello", "--output=jsonpath={.metadata.uid}");
  const [before, instances] = [await uid(), await inSpoke(resources)];
  await changeSpoke({ "controlPlane.generation": 1 });
  const [{ instanceId }] = (await inSpoke(outputs)).controlPlanes;
  assert.ok(!instances.some(({ id }) => id === instanceId));
  await inExample("up", "--yes", "--expect-no-changes");
  await changeSpoke({ api: { dnsName: "k8s.example.org", hostedZoneId: await createZone("example.org") } });
  assert.doesNotMatch(await inExample("up", "--yes"), /replace/);
  assert.equal(await uid(), before);
});

step("the hub and the example follow a rotation of the spoke's keys", async () => {
  const uid = () => spokeKubectl("get", "namespace", "hello", "--output=jsonpath={.metadata.uid}");
  // No such image exists. Only the write matters.
  const deploy = async (tag: string) => {
    await inExample("config", "set", "image", `mirror.lab.invalid/lab/toolbox:${tag}`);
    assert.doesNotMatch(await inExample("up", "--yes"), /replace/);
    assert.match(await spokeKubectl("get", "deployments", "--namespace=hello", "--output=wide"), RegExp(`:${tag} `));
  };
  await changeSpoke({ "argocd.remoteManagement": true, "api.allowedCidrs": await hubAddresses() });
  await up();
  const before = await uid();

  await changeSpoke({ "keys.generation": 1 });
  await assertHubSyncs();
  await up();
  await deploy("second");

  await changeSpoke({ "keys.trustPrevious": false });
  await assert.rejects(uid(), /must be logged in|Unauthorized|certificate/);
  scratchFile("spoke", (await inSpoke(outputs)).kubeconfig);
  await assertHubSyncs();
  await up();
  await inExample("refresh", "--yes");
  await deploy("third");
  assert.equal(await uid(), before);

  const rotated = await token();
  await replaceToken();
  assert.ok((await token()) !== rotated, "The token is the same.");
});
