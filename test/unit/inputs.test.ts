// Settings that are Outputs, and Pulumi's options on a Cluster.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as aws from "@pulumi/aws";
import * as command from "@pulumi/command";
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { waitForRPCs } from "@pulumi/pulumi/runtime/settings";
import { Cluster, stackOutputs } from "../../components";
import { piecesOf, publicSettings } from "../../components/model/applied";
import { recordOf } from "../../components/model/record";
import { fillUnknown } from "../../components/model/stand-ins";
import { deploy, type Deployment, mock, refusal, valueOf } from "./support/deployment";
import { chartOf, givenTo } from "./support/helm";
import type { Account } from "./support/providers";
import { required, specOf, zones } from "./support/settings";

const unknown = () => pulumi.output(pulumi.unknown);
const subnetIds = ["subnet-0000000a", "subnet-0000000b", "subnet-0000000c"];
const arn = (name: string) => `arn:aws:iam::123456789012:policy/${name}`;

/** Every setting that names something outside the stack, with each value passed through `as`. */
const everything = (as: (value: unknown) => unknown) => ({
  adminCidrs: [as("203.0.113.7/32"), "198.51.100.0/24"],
  api: {
    allowedCidrs: as(["192.0.3.0/24"]),
    extraSans: [as("a.example.com")],
    dnsName: as("k.example.com"),
    hostedZoneId: as("Z1"),
  },
  network: { peerCidrs: [as("192.168.0.0/24")], existing: { vpcId: as("vpc-0000000a"), subnetIds: subnetIds.map(as) } },
  image: { id: as("ami-0123456789abcdef0"), user: "admin" },
  controlPlane: {
    extraArgs: { apiServer: { "oidc-client-id": as("id"), "oidc-issuer-url": as("https://example.com") } },
  },
  workers: {
    General: { iamPolicies: [as(arn("a")), as(arn("b"))], openPorts: [{ port: 80, from: [as("10.9.0.0/16")] }] },
  },
  alerts: { email: as("ops@example.com"), topicArn: as("arn:aws:sns:us-east-1:123456789012:ops") },
  argocd: {
    rootApp: { repoUrl: as("git@example.com:a.git"), path: "a", sshPrivateKey: "key", knownHosts: as("host key") },
  },
  charts: { web: { chart: as("web"), repo: as("https://charts.example.com"), version: "1.0.0" } },
  mirrors: {
    packages: as("https://example.com/p"),
    images: as("https://example.com/i"),
    charts: as("https://example.com/c"),
  },
  tags: { Team: as("a") },
});
const hostedZone = { name: "example.com" };

/** The record that an `up` with these settings leaves. */
function recordAfter(settings: object): Account["record"] {
  const spec = specOf(settings);
  const pieces = piecesOf(publicSettings(spec, [])).map((piece, index) => [`settings-${index}`, piece]);
  const parts = [...Object.entries(recordOf(spec, zones)), ...pieces];
  return Object.fromEntries(parts.map(([name, part]) => [name, JSON.stringify(part)]));
}

async function program(account: Account, work: () => Cluster): Promise<Deployment> {
  const deployment = await mock(account);
  await valueOf(work().outputs.vpcId);
  await waitForRPCs();
  return deployment;
}

const preview = (settings: object, account: Account = {}) =>
  program({ ...account, hostedZone, preview: true }, () => new Cluster("cluster", { ...required, ...settings }));
const names = ({ resources }: Deployment) => resources.map(({ kind, name }) => `${kind} ${name}`).sort();
const inputs = ({ resources }: Deployment) => new Map(resources.map((each) => [each.kind + each.name, each.inputs]));

describe("settings that are Outputs", () => {
  it("make the very cluster that plain values make", async () => {
    const plain = await deploy(
      everything((value) => value),
      { hostedZone },
    );
    for (const as of [pulumi.output, (value) => sleep(20, value)])
      assert.deepEqual(inputs(await deploy(everything(as), { hostedZone })), inputs(plain));
  });

  it("leave a first preview with every kind of resource, and with no made-up value in an input", async () => {
    const [known, waiting] = [await preview(everything((value) => value)), await preview(everything(unknown))];
    // The recorded settings take as many parameters as their text needs.
    const kinds = ({ resources }: Deployment) =>
      resources.flatMap(({ kind, name }) => (/record-settings-[1-9]/.test(name) ? [] : kind)).sort();
    assert.deepEqual(kinds(waiting), kinds(known));
    const madeUp = waiting.resources.filter((each) =>
      /not-?known-?yet|-0{12}|192\.0\.2\./i.test(JSON.stringify(each.inputs)),
    );
    assert.deepEqual(
      madeUp.map(({ name }) => name),
      [],
    );
  });

  it("leave a live cluster's preview with every resource that it has", async () => {
    const settings = everything((value) => value);
    const record = recordAfter({ ...settings, network: { ...settings.network, vpcCidr: "172.20.0.0/16" } });
    const [known, waiting] = [await preview(settings, { record }), await preview(everything(unknown), { record })];
    assert.deepEqual(names(waiting), names(known));
    const [before, after] = [inputs(known), inputs(waiting)];
    // Mirrors and charts are not given their last values. These take a new one in place, or ignore it.
    const updated = /^(Command|Release|Instance|Parametercluster-record-(settings|releases))/;
    for (const [name, own] of after) if (!updated.test(name)) assert.deepEqual(own, before.get(name), name);
  });

  it("are not judged by their last values, and follow an open port that has moved in its list", async () => {
    const [api, rootApp] = [
      { dnsName: "k.example.com", hostedZoneId: "Z1" },
      { repoUrl: "https://a.example/a", path: "a" },
    ];
    const pool = (...openPorts: unknown[]) => ({ general: { openPorts } });
    const record = recordAfter({ api, argocd: { rootApp }, workers: pool({ port: 443, from: ["10.9.0.0/16"] }) });
    const edited = {
      api: { dnsName: "k.example.org", hostedZoneId: unknown() },
      argocd: { rootApp: { ...rootApp, repoUrl: unknown(), sshPrivateKey: "key" } },
      workers: pool(80, { port: 443, from: [unknown()] }),
      tags: { New: unknown() },
    };
    const cluster = await preview(edited, { record });
    cluster.one("SecurityGroupIngressRule", "cluster-pool-general-tcp-443-443-from-10.9.0.0/16");
    assert.equal(cluster.all("Instance")[0].inputs.rootBlockDevice.encrypted, true);
  });

  it("take the last value that the list has lost, whatever the order, and a stand-in beyond that", () => {
    const applied = specOf({ adminCidrs: ["10.0.0.1/32", "10.0.0.2/32"] });
    const { settings, waiting } = fillUnknown({ adminCidrs: [unknown(), "10.0.0.1", unknown()] }, { applied });
    assert.deepEqual(settings, { adminCidrs: ["10.0.0.2/32", "10.0.0.1", "192.0.2.1/32"] });
    assert.match(waiting.map(({ message }) => message).join("\n"), /last value.*\n.*new value.*what it overlaps/);
  });

  it("may be a whole list of subnets, in the zones that a pool names", async () => {
    const network = { existing: { vpcId: unknown(), subnetIds: unknown() } };
    const cluster = await preview({ network, workers: { general: { zones: [...zones, "us-east-1d"] } } });
    assert.deepEqual([cluster.all("Instance").length, cluster.all("Eip").length], [3, 4]);
  });

  it("may be a recovery bundle or a snapshot that is not known yet", async () => {
    const cluster = await preview({ recoveryBundle: unknown(), restore: { snapshot: unknown(), id: "a" } });
    cluster.step("recovered-keys");
    assert.ok(cluster.one("LocallySignedCert", "cluster-admin").request.getIgnorechangesList().includes("caCertPem"));
  });

  it("may be a whole map of Helm values, and a secret one stays secret", async () => {
    const chart = chartOf([]);
    const cluster = await deploy({ charts: { db: { chart, values: pulumi.secret({ password: "hunter2" }) } } });
    const { inputs, plainText } = cluster.one("Release", "cluster-chart-db");
    assert.deepEqual(inputs.values, { password: "hunter2" });
    assert.doesNotMatch(plainText, /hunter2/);
    const later = chartOf([]);
    (await preview({ charts: { db: { chart: later, values: unknown() } } })).one("Release", "cluster-chart-db");
    assert.throws(() => givenTo(later), /ENOENT/);
  });

  const refused: [string, () => object, RegExp, Account?][] = [
    ["a count", () => ({ workers: { a: { count: pulumi.output(2) } } }), /workers\.a\.count: .*plain value/],
    ["a whole section", () => ({ network: Promise.resolve({}) }), /network: .*plain value/],
    [
      "a secret that would show",
      () => ({ tags: { a: pulumi.secret("hunter2") } }),
      /^(?![^]*hunter2)[^]*tags\.a: .*unsecret/,
    ],
    ["flannel's values", () => ({ flannel: { values: unknown() } }), /flannel\.values: .*plain value/],
    [
      "flannel's port",
      () => ({ flannel: { values: { flannel: { backendPort: pulumi.secret(4789) } } } }),
      /hides the tunnel/,
    ],
    [
      "an image whose last value no `up` has recorded",
      () => ({ image: { id: unknown(), user: "a" } }),
      /image\.id: .*deletions that may not happen/,
      { record: { network: recordAfter({}).network }, preview: true },
    ],
    ["a wrong value", () => ({ adminCidrs: [pulumi.output("here")] }), /adminCidrs\[0\]: Use an IPv4 range/],
    ["a value that `up` has skipped", () => ({ adminCidrs: unknown() }), /adminCidrs: .*--target/],
    ["a mistake beside one that never comes", () => ({ adminCidrs: new Promise(() => 0), imgae: {} }), /imgae/],
    [
      "a move of a live cluster to a VPC that is not known yet",
      () => ({ network: { existing: { vpcId: unknown(), subnetIds: unknown() } } }),
      /cannot move to another VPC/,
      { record: recordAfter({}), preview: true },
    ],
  ];
  for (const [what, settings, expected, account] of refused) {
    it(`are refused as ${what}, before any child is registered`, async () => {
      const { message, registered } = await refusal(settings(), account);
      assert.match(message, expected);
      assert.deepEqual(
        registered.filter((kind) => kind !== "Cluster"),
        [],
      );
    });
  }
});

describe("a Cluster in a program", () => {
  it("comes after what its settings name, and before its provider, its outputs and what depends on it", async () => {
    const deployment = await program({ stored: { policy: { arn: arn("a") } } }, () => {
      const policy = new aws.iam.Policy("policy", { policy: "{}" });
      const cluster = new Cluster("cluster", { ...required, workers: { general: { iamPolicies: [policy.arn] } } });
      new kubernetes.core.v1.Namespace("shop", {}, { provider: cluster.provider });
      new command.local.Command("cluster-after", {}, { dependsOn: [cluster] });
      new command.local.Command("cluster-reader", { stdin: cluster.outputs.podCidr });
      return cluster;
    });
    const [policy, verified] = [deployment.one("Policy", "policy"), deployment.step("verify")];
    for (const last of [deployment.one("Namespace", "shop"), deployment.step("after"), deployment.step("reader")])
      deployment.assertOrder(policy, deployment.all("Instance")[0], verified, last);
    deployment.assertOrder(deployment.step("first-backup"), deployment.step("after"));
    const attachment = deployment.one("RolePolicyAttachment", `cluster-general-iam-${arn("a")}`);
    assert.match(attachment.request.getPropertydependenciesMap().get("policyArn").getUrnsList().join(), /::policy$/);
  });

  it("names each pool's role, and exports neither its SSH key nor its bundle", async () => {
    const { outputs } = await deploy({ workers: { a: {}, b: { ecrPulls: true } } });
    assert.deepEqual(outputs.roleArns, {
      controlPlane: "role-cluster-control-plane",
      a: "role-cluster-worker",
      b: "role-cluster-b-iam",
    });
    const all = Object.fromEntries(Object.entries(outputs).map(([key, value]) => [key, pulumi.output(value)]));
    const exported = await stackOutputs(all as never);
    assert.deepEqual(
      Object.keys(outputs).filter((key) => outputs[key] !== undefined && !(key in exported)),
      ["sshPrivateKey", "recoveryBundle"],
    );
  });

  it("protects all but what ordinary runs replace, and retains all but the mark of the keys in use", async () => {
    const options = { protect: true, retainOnDelete: true };
    const settings = { ...required, backups: { deleteOnDestroy: true } };
    const { resources } = await program({}, () => new Cluster("cluster", settings, options));
    const own = resources.filter(({ request, name }) => request.getCustom() && name !== "kubeadm-aws-stack");
    const open = own.filter(({ request }) => !request.getProtect());
    assert.deepEqual([...new Set(open.map(({ name }) => name.replace("cluster-", "")))].sort(), [
      ...["admin", "control-plane-epoch", "etcd-client", "guard", "record-keys-0"],
      ...["system-epoch", "verify-epoch", "workers-epoch"],
    ]);
    // A rotation waits for this one to be deleted.
    assert.deepEqual(
      own.filter(({ request }) => !request.getRetainondelete()).map(({ name }) => name),
      ["cluster-record-keys-0"],
    );
  });
});
