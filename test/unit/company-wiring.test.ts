import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { before, describe, it } from "node:test";
import { gunzipSync } from "node:zlib";
import { parse } from "yaml";
import { decodeBundle } from "../../components/model/recovery-bundle";
import { deploy, type Deployment } from "./support/deployment";
import { folderOf } from "./support/plan";
import { privateKeyMark } from "./support/providers";
import { exampleCa } from "./support/settings";

const [kmsKeyArn, boundary] = ["arn:aws:kms:us-east-1:123456789012:key/abc", "arn:aws:iam::123456789012:policy/b"];
const publicKeyPem = generateKeyPairSync("rsa", { modulusLength: 1024 }).publicKey.export({
  type: "spki",
  format: "pem",
});
const stored = { "cluster-service-accounts": { publicKeyPem } };
const addons = { cloudController: true, ebsCsi: true };
const record = (parts: object) =>
  Object.fromEntries(Object.entries(parts).map(([name, part]) => [name, JSON.stringify({ version: 1, ...part })]));
/** In the order that kubeadm gives them. */
const issuersOf = (made: Deployment) =>
  parse(made.stdin("control-plane").clusterConfiguration)
    .apiServer.extraArgs.map(({ name, value }) => `${name} ${value}`)
    .sort()
    .flatMap((line) => /^service.account.issuer (.*)/.exec(line)?.[1] ?? []);

describe("a company's cluster", () => {
  let made: Deployment;
  before(async () => {
    const login = { username: "me", password: "hunter2" };
    const settings = {
      ...{
        addons,
        kmsKeyArn,
        iam: { permissionsBoundary: boundary, path: "/a/" },
        network: { topology: "private" as const },
      },
      podIdentity: { enabled: true, roles: { web: { namespace: "shop", serviceAccount: "web" } } },
      proxy: { url: "http://proxy:3128" },
      trustedCertificates: [exampleCa],
      registries: { "docker.io": { mirror: "https://cache.example.com", ...login } },
      charts: {
        a: { chart: "oci://r/a", version: "1.0.0", dependsOn: ["b"], ...login },
        b: { chart: "oci://r/b", version: "1.0.0", dependsOn: ["argocd"] },
      },
      setup: { commands: ["echo the-setup"] },
      workers: {
        general: { count: 1, disks: [{ mount: "/var/lib/containerd" as const, sizeGb: 9 }] },
        web: { scaling: { min: 1, max: 3 } },
      },
    };
    made = await deploy(settings, { stored });
  });

  it("has the key on every disk, the class, the bucket and the bundle", () => {
    const disks = [
      ...made.all("Instance").flatMap(({ inputs }) => [inputs.rootBlockDevice, ...(inputs.ebsBlockDevices ?? [])]),
      ...made.all("LaunchTemplate").flatMap(({ inputs }) => inputs.blockDeviceMappings.map(({ ebs }) => ebs)),
      made.one("Release", "cluster-ebs-csi").inputs.values.storageClasses[0].parameters,
      made.stdin("system").volumeParameters,
      made.all("AwsSecret")[0].inputs,
    ];
    assert.deepEqual(
      disks.map(({ kmsKeyId }) => kmsKeyId),
      Array(8).fill(kmsKeyArn),
    );
    assert.ok(made.all("BucketServerSideEncryptionConfiguration")[0].plainText.includes(kmsKeyArn));
  });

  it("has the boundary and the path on every role", () =>
    assert.deepEqual(
      made.all("Role").map(({ inputs }) => inputs.path + inputs.permissionsBoundary),
      Array(6).fill(`/a/${boundary}`),
    ));

  it("gives the add-ons roles of their own, and the control planes none of their rights", () => {
    const policies = made
      .all("RolePolicy")
      .filter(({ inputs }) => /CreateVolume|CreateLoadBalancer/.test(inputs.policy));
    assert.deepEqual(
      policies.map(({ inputs }) => inputs.role),
      ["cluster-cloudController", "cluster-ebsCsi"],
    );
    assert.deepEqual(Object.keys(made.stdin("system").podIdentity.roles).sort(), [
      "kube-system/cloud-controller-manager",
      "kube-system/ebs-csi-controller-sa",
      "shop/web",
    ]);
    assert.match(
      made.one("Role", "cluster-pod-web").inputs.assumeRolePolicy,
      /"issuer.example:sub":"system:serviceaccount:shop:web"/,
    );
    made.assertOrder(
      made.one("BucketObjectv2", "cluster-issuer-keys"),
      made.step("control-plane"),
      made.step("system"),
      made.one("Release", "cluster-ebs-csi"),
    );
  });

  it("installs releases in the order of dependsOn", () =>
    made.assertOrder(...["argocd", "chart-b", "chart-a"].map((name) => made.one("Release", `cluster-${name}`))));

  it("has no password or setup in user data, and no password in plain inputs", () => {
    const texts = [
      ...made.all("Instance").map(({ inputs }) => inputs.userData),
      gunzipSync(Buffer.from(made.all("LaunchTemplate")[0].inputs.userData, "base64")).toString(),
    ];
    assert.doesNotMatch(texts.join(), /the-setup/);
    for (const text of [...texts, ...made.resources.map(({ plainText }) => plainText)])
      assert.ok(!text.includes("hunter2") && !text.includes(btoa("me:hunter2")));
    assert.match(JSON.stringify(made.stdin("retire").registryFiles), new RegExp(btoa("me:hunter2")));
  });

  it("leaves its own ranges and names out of the proxy", () =>
    assert.match(
      made.stdin("workers").hostFiles["/etc/kubeadm-aws-proxy"],
      /^NO_PROXY=localhost,127.0.0.1,169.254.169.254,10.0.0.0\/16,10.244.0.0\/16,10.96.0.0\/12,.svc,.cluster.local,cluster-internal\S+$/im,
    ));

  it("signs as the issuer, and goes on accepting it once it is turned off", async () => {
    const [own, aws] = ["https://kubernetes.default.svc.cluster.local", "https://issuer.example"];
    assert.deepEqual(issuersOf(made), [aws, own]);
    assert.deepEqual(issuersOf(await deploy({}, { record: record({ issuers: { urls: [aws] } }) })), [own, aws]);
  });
});

describe("a rotation", () => {
  const rotated = record({ keys: { highest: 1, shutOut: [] }, "keys-1": {} });
  const caOf = (made: Deployment) => made.stdin("control-plane").files["/etc/kubernetes/pki/ca.crt"];

  it("keeps every machine and the first keys' digest, and the old keys until they are shut out", async () => {
    const first = await deploy();
    const both = await deploy({ keys: { generation: 1 } }, { record: rotated });
    const last = await deploy({ keys: { generation: 1, trustPrevious: false } }, { record: rotated });
    const [old, next] = ["certificate-cluster-ca", "certificate-cluster-keys-1-ca"];
    assert.deepEqual([first, both, last].map(caOf), [old, next + old, next]);
    for (const made of [both, last]) {
      assert.deepEqual(
        made.all("Instance").map(({ name }) => name),
        first.all("Instance").map(({ name }) => name),
      );
      assert.equal(made.stdin("control-plane").keysDigest, first.stdin("control-plane").keysDigest);
      assert.equal(made.outputs.sshPrivateKey, `${privateKeyMark}cluster-keys-1-ssh;`);
      assert.equal(decodeBundle(made.outputs.recoveryBundle).lineage.encryptionSeeds.length, 2);
    }

    const restored = await deploy({ recoveryBundle: last.outputs.recoveryBundle });
    const held = (made: Deployment) => [
      caOf(made),
      made.stdin("control-plane").keysDigest,
      made.stdin("control-plane").files["/etc/kubernetes/encryption/config.yaml"],
    ];
    assert.deepEqual(held(restored), held(last));
  });

  it("is recorded before any step, in a part that outlives every guard", async () => {
    const made = await deploy({ workers: { web: { scaling: { min: 1, max: 3 } }, general: {} } });
    const part = made.one("Parameter", "cluster-record-keys-0");
    made.assertOrder(made.one("Parameter", "cluster-record-keys"), part, made.step("bootstrap"));
    for (const guard of made.all("Command").filter(({ name }) => name.endsWith("-guard")))
      assert.ok(
        guard.request.getDependenciesList().some((urn) => urn.endsWith(part.name)),
        guard.name,
      );
  });
});

describe("containerd's settings", () => {
  const [, code] = /<<'END'\n(import glob[^]*?)\nEND/.exec(
    readFileSync(join(__dirname, "../../scripts/node/install.sh"), "utf8"),
  );
  const merged = (base: string, more = {}) => {
    const folder = folderOf({ base, ...more });
    const show = "\nprint(json.dumps(read(path)))";
    return JSON.parse(
      execFileSync("python3", ["-", join(folder, "base"), "pause:1"], {
        input:
          code.replaceAll('/etc/containerd"', `${folder}"`).replace("/etc/containerd/config", `${folder}/config`) +
          show,
      }).toString(),
    );
  };
  const cri = "io.containerd.grpc.v1.cri";
  const nvidia = (plugin: string) =>
    `[plugins."${plugin}".containerd]\ndefault_runtime_name = "nvidia"\nruntimes.nvidia = { runtime_type = "io.containerd.runc.v2", options = { BinaryName = "é" } }\n`;
  const kept = { runtime_type: "io.containerd.runc.v2", options: { BinaryName: "é", SystemdCgroup: true } };

  it("keep an image's runtime, in each format and from an imported file", () => {
    const imported = merged('version = 2\nimports = ["conf.d/*.toml"]', {
      "conf.d/99.toml": `version = 2\n${nvidia(cri)}`,
    });
    for (const { plugins } of [merged(`version = 2\n${nvidia(cri)}`), merged(nvidia("cri")), imported]) {
      const { containerd, sandbox_image } = plugins[cri];
      assert.deepEqual(
        [containerd.default_runtime_name, containerd.runtimes.nvidia, sandbox_image],
        ["nvidia", kept, "pause:1"],
      );
    }
    const { plugins } = merged(`version = 3\n${nvidia("io.containerd.cri.v1.runtime")}`);
    assert.deepEqual(plugins["io.containerd.cri.v1.runtime"].containerd.runtimes.nvidia, kept);
    assert.equal(plugins["io.containerd.cri.v1.images"].pinned_images.sandbox, "pause:1");
  });

  it("turn the CRI on where Docker's package has turned it off", () =>
    assert.deepEqual(merged('disabled_plugins = ["cri"]'), { ...merged(""), disabled_plugins: [] }));
});
