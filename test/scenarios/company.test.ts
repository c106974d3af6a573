// A cluster whose only way out is a proxy, with a private CA, private registries and charts, and an account's rules.
import assert from "node:assert/strict";
import { mkdirSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { gunzipSync } from "node:zlib";
import { lacking } from "../lab/real-parts";
import { assertSynced } from "./support/acceptance";
import { aws, awsJson, createPolicy, s3, texts } from "./support/account";
import { assertHealthy, cluster } from "./support/cli";
import * as company from "./support/company";
import { nodeIn } from "./support/machines";
import { assertCallsAllowed } from "./support/permissions";
import { apply, eventually, kubectl, onNode, run } from "./support/run";
import { assertNoMoreToDo, settled } from "./support/scaling";
import { asBearer } from "./support/sign-in";
import {
  edit,
  inventory,
  outputs,
  previewAsReader,
  saveKubeconfig,
  setting,
  succeeds,
  transcript,
  up,
  upFails,
  upWithFault,
  when,
} from "./support/stack";
import { step as anyStep } from "./support/story";
import { createVpc } from "./support/vpc";

const step: typeof anyStep = (name, work) => anyStep(name, work, lacking("proxy", "dex", "node"));

const { secureHost, privateRegistry, login } = company;
const charts = join(tmpdir(), "charts");
const awkward = 'it\'s "$(touch /tmp/ran)" `id` \\n é\n';
const made = { key: "", boundary: "", group: "" };

/** As an image for GPUs has it. */
const imageSettings = `version = 2
[plugins."io.containerd.grpc.v1.cri".containerd.runtimes.nvidia]
  runtime_type = "io.containerd.runc.v2"
  options = { BinaryName = "/usr/bin/nvidia-container-runtime" }
[plugins."io.containerd.grpc.v1.cri".registry.configs."own.example.com".tls]
  insecure_skip_verify = true`;

function writeChart(name: string, files: Record<string, object>): string {
  for (const [path, content] of Object.entries({
    "Chart.yaml": { apiVersion: "v2", name, version: "1.0.0" },
    ...files,
  })) {
    mkdirSync(dirname(join(charts, name, path)), { recursive: true });
    writeFileSync(join(charts, name, path), JSON.stringify(content));
  }
  return join(charts, name);
}

/** The second uses a kind that the first defines, and is in the private repository. */
async function publishCharts(): Promise<object> {
  const version = { name: "v1", served: true, storage: true, schema: { openAPIV3Schema: { type: "object" } } };
  const spec = {
    group: "example.com",
    scope: "Namespaced",
    names: { kind: "Rule", plural: "rules" },
    versions: [version],
  };
  const definition = { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition", spec };
  const kinds = writeChart("kinds", { "templates/a.yaml": { ...definition, metadata: { name: "rules.example.com" } } });
  const rule = { apiVersion: "example.com/v1", kind: "Rule", metadata: { name: "one" } };
  await run("helm", ["package", writeChart("app", { "templates/a.yaml": rule }), `--destination=${charts}`]);
  await run("helm", ["repo", "index", charts]);
  const app = { chart: "app", version: "1.0.0", repo: `https://${secureHost}/private`, username: login.username };
  return { kinds: { chart: kinds }, app: { ...app, dependsOn: ["kinds"] } };
}

async function setPasswords(): Promise<void> {
  await run("pulumi", ["config", "set", "--secret", "--path", "charts.app.password"], login.password);
  const given = { username: login.username, password: { secure: setting("charts.app.password.secure") } };
  edit({
    registries: { [privateRegistry]: { mirror: `https://${secureHost}`, ...given }, [secureHost]: { ...given } },
  });
}

async function assertPulls(nodeName: string, registry: string, seconds = 30): Promise<void> {
  const container = { name: "main", image: `${registry}/lab/toolbox:1`, imagePullPolicy: "Always" };
  await apply({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: "pull" },
    spec: { nodeName, containers: [container] },
  });
  await kubectl("wait", "--for=condition=Ready", "pod/pull", `--timeout=${seconds}s`, "--request-timeout=0");
  await kubectl("delete", "pod", "pull", "--grace-period=1");
}

step("up builds a cluster through the proxy, and an image's own runtime survives", async () => {
  const ca = await company.privateCa();
  process.env.SSL_CERT_FILE = company.caFile;
  const { vpcId, open } = await createVpc();
  await Promise.all([company.startSecureMirror(charts), company.startDex({ ada: ["platform"] })]);
  await company.startProxy();
  made.key = JSON.parse(await awsJson("kms", "TrentService.CreateKey", {})).KeyMetadata.Arn;
  made.boundary = await createPolicy("boundary", "*", "*");
  const group = { VpcId: vpcId, GroupName: "company", GroupDescription: "company" };
  [made.group] = texts(await aws("ec2", "CreateSecurityGroup", group), "groupId");
  edit({
    "api.shutdownDelaySeconds": 0,
    "api.oidc": { issuerUrl: company.issuerUrl, clientId: "cluster", adminGroups: ["platform"] },
    "network.existing": { vpcId, subnetIds: open },
    "backups.deleteOnDestroy": true,
    "mirrors.packages": `https://${secureHost}/kubernetes`,
    "mirrors.images": `https://${secureHost}`,
    "argocd.rootApp.repoUrl": `https://${secureHost}/git/apps.git`,
    proxy: { url: company.proxyUrl, noProxy: [".example.org"] },
    trustedCertificates: [ca],
    charts: await publishCharts(),
    kmsKeyArn: made.key,
    iam: { permissionsBoundary: made.boundary, path: "/platform/" },
    setup: {
      packages: ["socat"],
      sysctls: { "net.ipv4.tcp_keepalive_time": 123, "fs.inotify.max_user_instances": 65536 },
      files: { "/etc/company/a b.conf": { content: awkward, mode: "0640" } },
      commands: ["echo all >>/etc/company/ran"],
    },
    "controlPlane.iamPolicies": ["arn:aws:iam::aws:policy/CloudWatchAgentServerPolicy"],
    workers: {
      general: { count: 1 },
      web: {
        ...{ scaling: { min: 1, max: 1 }, zones: ["us-east-1b"], securityGroupIds: [made.group] },
        setup: { commands: ["echo web >>/etc/company/ran"] },
      },
    },
  });
  await setPasswords();
  const plant = ([, node]: string[]) =>
    onNode(node, `mkdir -p /etc/containerd; echo '${imageSettings}' >/etc/containerd/config.toml`);
  const { status, output } = await upWithFault(when("giving it its lasting host key", "general-0"), 0, plant);
  assert.equal(status, 0, output.slice(-5000));
  await saveKubeconfig();
  const { nodeName } = await nodeIn("general-0");
  const running = await onNode(nodeName, "containerd config dump");
  assert.match(running, /nvidia-container-runtime/);
  assert.doesNotMatch(running, /SystemdCgroup = false/);
  await assert.rejects(onNode(nodeName, "curl -fsS -m 3 http://mirror.lab.invalid/debian/Release"));
  assert.match(company.proxyLog(), /CONNECT mirror.lab.invalid:8443[^]*PUT http\S+\/snapshots\//);
  await Promise.all([assertNoMoreToDo(), assertHealthy()]);
});

step("Argo CD, a private chart and a login all work through it", async () => {
  await assertSynced();
  await kubectl("get", "rules.example.com", "one", "--namespace=app");
  assert.match(await asBearer(await company.logIn("ada"), ["auth", "can-i", "*", "*"]), /^yes/m);
  assert.doesNotMatch(await kubectl("get", "daemonset", "kube-proxy", "--namespace=kube-system", "-oyaml"), /PROXY/);
});

step("every machine had its setup once, as text, and pulls private images", async () => {
  const [web] = await settled("web", 1, 0);
  const [first, general] = [(await nodeIn("control-plane-0")).nodeName, (await nodeIn("general-0")).nodeName];
  for (const name of [first, general, web]) {
    const seen =
      "cd /etc/company; stat -c %a 'a b.conf'; cat 'a b.conf' ran; sysctl -n net.ipv4.tcp_keepalive_time fs.inotify.max_user_instances; which socat";
    assert.equal(
      await onNode(name, seen),
      `640\n${awkward}all\n${name === web ? "web\n" : ""}123\n65536\n/usr/bin/socat`,
    );
  }
  for (const name of [general, web])
    for (const registry of [privateRegistry, secureHost]) await assertPulls(name, registry);
});

step("no password is in user data, the state or what Pulumi has shown", async () => {
  const userData = (await inventory()).instances.map(({ id }) =>
    aws("ec2", "DescribeInstanceAttribute", { InstanceId: id, Attribute: "userData" }).then((xml) => {
      const bytes = Buffer.from(texts(xml, "value")[0], "base64");
      return (bytes[0] === 0x1f ? gunzipSync(bytes) : bytes).toString();
    }),
  );
  const places = [...(await Promise.all(userData)), transcript.join(), await run("pulumi", ["stack", "export"])];
  assert.equal(places.filter((text) => text.includes("#cloud-config")).length, 3);
  for (const secret of ["first-pa", btoa(`${login.username}:${login.password}`)])
    assert.ok(!places.some((text) => text.includes(secret)));
});

step("the key, the boundary, the path and the security group are on what the stack made", async () => {
  const { backupBucket: Bucket } = await outputs();
  const volumes = await aws("ec2", "DescribeVolumes");
  assert.deepEqual(texts(volumes, "kmsKeyId"), [made.key, made.key, made.key]);
  assert.ok(JSON.stringify(await s3.getBucketEncryption({ Bucket })).includes(made.key));
  assert.ok(
    (await awsJson("secretsmanager", "secretsmanager.DescribeSecret", { SecretId: Bucket })).includes(made.key),
  );
  const roles = texts(await aws("iam", "ListRoles"), "RoleName");
  assert.equal(roles.length, 3);
  for (const RoleName of roles) {
    const role = await aws("iam", "GetRole", { RoleName });
    assert.deepEqual([texts(role, "Path"), texts(role, "PermissionsBoundaryArn")], [["/platform/"], [made.boundary]]);
  }
  assert.ok((await aws("ec2", "DescribeInstances")).includes(made.group));
});

step("a new password and a security group arrive in place, and converge keeps the image's runtime", async () => {
  const before = (await inventory()).instances.map(({ id }) => id);
  login.password = "second";
  edit({ "workers.general.securityGroupIds": [made.group], converge: 1 });
  await setPasswords();
  await up();
  const [{ nodeName, instanceId }, [web]] = [await nodeIn("general-0"), await settled("web", 1, 0)];
  assert.ok((await aws("ec2", "DescribeInstances", { "InstanceId.1": instanceId })).includes(made.group));
  assert.match(await onNode(nodeName, "containerd config dump"), /nvidia-container-runtime/);
  await assertPulls(nodeName, privateRegistry);
  // It looks every five minutes, and a minute after it starts.
  await onNode(web, "systemctl restart kubeadm-aws-self-join");
  await eventually(90, () => onNode(web, `grep -r ${btoa("deploy:second")} /etc/containerd/certs.d`));
  await assertPulls(web, privateRegistry);
  assert.deepEqual(
    (await inventory()).instances.map(({ id }) => id),
    before,
  );
  assert.match(await cluster("backup", "create"), /^s3:/);
});

step("a command that fails stops the join and shows its output, and a revert ends that", async () => {
  const commands = ["echo fine", "echo the licence server is $((6 * 7)) >&2; exit 3"];
  for (const pool of ["general", "web"]) {
    const revert = edit({ [`workers.${pool}.setup`]: { commands } });
    assert.match(await upFails(/setup\.commands\[2\] failed with status 3/), /the licence server is 42/);
    assert.equal((await kubectl("get", "nodes", "--output=name")).split("\n").length, 3);
    revert();
  }
  await up();
  await assertHealthy();
});

step("a registry that keeps a new control plane from its images is taken out, and that one joins", async () => {
  const password = { secure: setting("charts.app.password.secure") };
  const wrong = { mirror: `https://${secureHost}/private`, username: login.username, password };
  const revert = edit({ registries: { "registry.k8s.io": wrong }, "controlPlane.generation": 1 });
  await upFails(/Installing containerd and Kubernetes \S+ failed/);
  revert();
  edit({ "controlPlane.generation": 1 });
  await up();
  await assertHealthy();
});

step("destroy leaves no machine, and docs/iam allows each call", async () => {
  await previewAsReader();
  await succeeds("destroy", "--yes", "--skip-preview");
  assert.deepEqual((await inventory()).instances, []);
  await assertCallsAllowed();
});
