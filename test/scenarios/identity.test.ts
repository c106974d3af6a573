// Sign-on against dex and IAM roles for pods, turned on in a live cluster and taken through a rotation.
import assert from "node:assert/strict";
import { buildSync } from "esbuild";
import { parse } from "yaml";
import { lacking } from "../lab/real-parts";
import { aws, createPolicy, s3, texts } from "./support/account";
import { assertHealthy, assertProblems, cluster } from "./support/cli";
import { issuerUrl, logIn, privateCa, startDex } from "./support/company";
import { all, apiClient, assertNeverRejected, takeCredentials } from "./support/old-keys";
import { assertCallsAllowed } from "./support/permissions";
import { apply, attempt, eventually, get, kubectl, run } from "./support/run";
import { assertNoMoreToDo, namesOf, settled } from "./support/scaling";
import { asBearer } from "./support/sign-in";
import { edit, inventory, outputs, previewAsReader, saveKubeconfig, scratchFile, succeeds, up } from "./support/stack";
import { step as anyStep } from "./support/story";
import { deployment } from "./support/workloads";

const step: typeof anyStep = (name, work) => anyStep(name, work, lacking("dex", "pod-identity-webhook"));

const reader = `
const { S3 } = require("@aws-sdk/client-s3");
new S3({ forcePathStyle: true }).headObject({ Bucket: "reports", Key: "one" }).then(
  ({ ContentLength }) => console.log("read", ContentLength),
  (error) => console.log("failed", error.name),
);`;

let pods = 0;

/** What a new pod of that ServiceAccount gets from S3, by AWS's SDK with nothing but its defaults. */
async function readAs(serviceAccountName: string): Promise<string> {
  const name = `reader-${++pods}`;
  const container = {
    ...{ name, image: "public.ecr.aws/docker/library/node:24.11.1-alpine", command: ["node", "/code/main.cjs"] },
    volumeMounts: [{ name: "code", mountPath: "/code" }],
  };
  const volumes = [{ name: "code", configMap: { name: "reader" } }];
  await apply({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name },
    spec: { serviceAccountName, restartPolicy: "Never", containers: [container], volumes },
  });
  await eventually(60, async () => assert.equal((await get("pod", name)).status.phase, "Succeeded"));
  const said = await kubectl("logs", name);
  await kubectl("delete", "pod", name);
  return /^(read|failed) .*/m.exec(said)?.[0] ?? said;
}

const account = (name: string, role?: string) =>
  apply({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name, annotations: role && { "eks.amazonaws.com/role-arn": role } },
  });

const mayAll = async (token: string) => asBearer(token, ["auth", "can-i", "*", "*"]);

step("an issuer that does not exist does not take the API down", async () => {
  const caCertificate = await privateCa();
  await startDex({ ada: ["platform"], bo: ["shop"], eve: ["system:masters"] });
  edit({ "argocd.enabled": false, "api.shutdownDelaySeconds": 0, "network.zones": 2, "backups.deleteOnDestroy": true });
  edit({ workers: { web: { scaling: { min: 1, max: 1 }, zones: ["us-east-1a"] } } });
  edit({
    "api.oidc": {
      issuerUrl: "https://nowhere.example.com",
      clientId: "cluster",
      caCertificate,
      adminGroups: ["platform"],
    },
  });
  await up();
  await saveKubeconfig();
  await assertHealthy();
  assert.match(await mayAll(await logIn("ada")), /must be logged in/);
  await apply(apiClient("client"));
  await kubectl("wait", "--for=condition=Ready", "pod/client");
});

step("pod identity and the right issuer are turned on, and no running pod's token is rejected", async (t) => {
  await s3.createBucket({ Bucket: "reports" });
  await s3.putObject({ Bucket: "reports", Key: "one", Body: "12345" });
  const policies = [await createPolicy("reports", "s3:GetObject", "arn:aws:s3:::reports/*")];
  const old = await takeCredentials();
  edit({ "api.oidc.issuerUrl": issuerUrl });
  edit({
    podIdentity: { enabled: true, roles: { reports: { namespace: "default", serviceAccount: "reports", policies } } },
  });
  await up();
  assert.deepEqual(await old(), all(true));
  t.diagnostic(`the pod was served ${await assertNeverRejected("client")} times`);
});

step("a login at dex is an admin by its group, and other tokens get nothing", async () => {
  await eventually(30, async () => assert.match(await mayAll(await logIn("ada")), /^yes/m));
  assert.match(await asBearer(await logIn("bo"), ["auth", "whoami"]), /bo@example.com[^]*shop/);
  assert.match(await mayAll(await logIn("bo")), /^no/m);
  const forged = (await logIn("bo")).replace(/\.[^.]+\./, /\.[^.]+\./.exec(await logIn("ada"))?.[0] ?? "");
  for (const token of [forged, await logIn("ada", "other"), await logIn("eve")])
    assert.match(await mayAll(token), /must be logged in/);

  const printed = await cluster("kubeconfig", "--oidc");
  assert.doesNotMatch(printed, /client-key|token:/);
  assert.deepEqual(parse(printed).users[0].user.exec.args.slice(0, 3), [
    "oidc-login",
    "get-token",
    `--oidc-issuer-url=${issuerUrl}`,
  ]);
  const through = ["--kubeconfig", scratchFile("oidc", printed), `--token=${await logIn("ada")}`];
  assert.match(await kubectl(...through, "get", "nodes"), /control-plane-0/);
});

step("a pod gets its role by the annotation or by the stack file, and another ServiceAccount is refused", async () => {
  const [{ contents }] = buildSync({
    stdin: { contents: reader, resolveDir: __dirname },
    bundle: true,
    minify: true,
    platform: "node",
    write: false,
  }).outputFiles;
  await kubectl(
    "create",
    "configmap",
    "reader",
    `--from-file=main.cjs=${scratchFile("main.cjs", Buffer.from(contents).toString())}`,
  );
  const { podRoleArns = {}, oidcProviderArn, serviceAccountIssuer = "" } = await outputs();
  await account("reports");
  assert.equal(await readAs("reports"), "read 5");
  await account("intruder", podRoleArns.reports);
  assert.equal(await readAs("intruder"), "failed AccessDenied");

  // As another stack would make it.
  const Condition = {
    StringEquals: { [`${new URL(serviceAccountIssuer).host}:sub`]: "system:serviceaccount:default:own" },
  };
  const trust = {
    Effect: "Allow",
    Action: "sts:AssumeRoleWithWebIdentity",
    Principal: { Federated: oidcProviderArn },
    Condition,
  };
  const AssumeRolePolicyDocument = JSON.stringify({ Version: "2012-10-17", Statement: [trust] });
  const [role] = texts(await aws("iam", "CreateRole", { RoleName: "own", AssumeRolePolicyDocument }), "Arn");
  await aws("iam", "AttachRolePolicy", { RoleName: "own", PolicyArn: "arn:aws:iam::123456789012:policy/reports" });
  await account("own", role);
  assert.equal(await readAs("own"), "read 5");
});

step("without the webhook no pod starts silently, and up puts it back", async () => {
  await kubectl("delete", "daemonset", "kubeadm-aws-pod-identity", "--namespace=kube-system", "--cascade=foreground");
  assert.match((await attempt("kubectl", ["run", "silent", "--image=x"])).output, /failed calling webhook/);
  await assertProblems(/gives pods their roles is not installed in full.*pulumi up/);
  await up();
  assert.equal(await readAs("reports"), "read 5");
});

step(
  "roles and scaling pools follow a rotation, and STS refuses the old key's tokens once it is shut out",
  async (t) => {
    const [old, before] = [await takeCredentials(), await namesOf("web")];
    const WebIdentityToken = await kubectl("create", "token", "reports", "--audience=sts.amazonaws.com");
    const form = {
      Action: "AssumeRoleWithWebIdentity",
      RoleArn: (await outputs()).podRoleArns?.reports ?? "",
      RoleSessionName: "x",
      WebIdentityToken,
    };
    const assume = () =>
      run("curl", ["-sS", "--data", "@-", "http://mirror.lab.invalid:5001/"], new URLSearchParams(form).toString());
    edit({ "keys.generation": 1 });
    await up();
    assert.deepEqual(await old(), all(true));
    assert.match(await assume(), /<SessionToken>/);
    assert.equal(await readAs("reports"), "read 5");
    await saveKubeconfig();
    edit({ "keys.trustPrevious": false });
    await up();
    assert.deepEqual(await old(), all(false));
    assert.match(await assume(), /InvalidIdentityToken/);
    assert.equal(await readAs("reports"), "read 5");
    const [name] = await settled("web", 1, 0);
    assert.ok(!before.includes(name));
    assert.equal(await cluster("ssh", name, "--", "whoami"), "ubuntu");
    t.diagnostic(`the pod was served ${await assertNeverRejected("client")} times`);
    await assertHealthy();
  },
);

step("a new stack restores the cluster from its bundle, keeps its issuer, and pods keep their roles", async () => {
  await apply(deployment("reports", 1, { serviceAccountName: "reports" }));
  const snapshot = await cluster("backup", "create");
  const { serviceAccountIssuer: url, issuerBucket: bucket, recoveryBundle } = await outputs();
  edit({ "podIdentity.keepIssuer": true, "backups.deleteOnDestroy": false });
  await up();
  await assertNoMoreToDo();
  await previewAsReader();
  await succeeds("destroy", "--yes", "--skip-preview");
  const { instances, counts } = await inventory();
  assert.deepEqual([instances, counts.distributions, counts.identityProviders], [[], 1, 1]);

  await run("pulumi", ["stack", "init", "second", "--non-interactive"]);
  await run("cp", ["Pulumi.lab.yaml", "Pulumi.second.yaml"]);
  process.env.PULUMI_STACK = "second";
  edit({ keys: undefined, "podIdentity.existingIssuer": { url, bucket }, restore: { snapshot, id: "moved" } });
  await run("pulumi", ["config", "set", "--secret", "recoveryBundle"], recoveryBundle);
  await up();
  await saveKubeconfig();
  assert.equal(await readAs("own"), "read 5");
  const { podRoleArns } = await outputs();
  await eventually(60, async () =>
    assert.equal(await kubectl("exec", "deploy/reports", "--", "sh", "-c", "echo $AWS_ROLE_ARN"), podRoleArns?.reports),
  );
  await kubectl("get", "secrets", "--all-namespaces");
  await assertNoMoreToDo();
  await assertCallsAllowed();
});
