import assert from "node:assert/strict";
import { describe, it } from "node:test";
import * as kubernetes from "@pulumi/kubernetes";
import * as pulumi from "@pulumi/pulumi";
import { waitForRPCs } from "@pulumi/pulumi/runtime/settings";
import { AwsControllers } from "../../components/addons/aws-controllers";
import { addonStatements, addonTags } from "../../components/aws/addon-rights";
import { ownerTag } from "../../components/model/aws-addons-values";
import { mock } from "./support/deployment";
import { specOf } from "./support/settings";

const clusterId = "shop/prod/cluster";
const owner = "kubernetes.io/cluster/shop/prod/cluster";
const addons = { cloudController: true, ebsCsi: true };

async function installed(settings: object) {
  const deployment = await mock();
  const provider = new kubernetes.Provider("cluster");
  const args = { spec: specOf(settings), clusterId, provider, clusterLifetime: provider };
  new AwsControllers("cluster", { ...args, api: pulumi.output(pulumi.unknown) as never });
  await waitForRPCs();
  return deployment;
}

describe("the AWS controllers", () => {
  it("are installed each by its own switch, from the mirror or a path", async () => {
    const sources = async (settings: object) =>
      (await installed(settings)).all("Release").map(({ inputs }) => [inputs.chart, inputs.repositoryOpts?.repo]);
    assert.deepEqual(await sources({ addons: { cloudController: true }, mirrors: { charts: "https://m.example" } }), [
      ["aws-cloud-controller-manager", "https://m.example"],
    ]);
    assert.deepEqual(await sources({ addons: { ebsCsi: true, ebsCsiRelease: { chart: "./ebs" } } }), [
      ["./ebs", undefined],
    ]);
  });

  it("patch the EBS controller after a release that does not wait for it, and need no live cluster to go", async () => {
    const cluster = await installed({ addons });
    const [release, patch] = ["Release", "DeploymentPatch"].map((kind) => cluster.one(kind, "cluster-ebs-csi"));
    assert.equal(release.inputs.skipAwait, true);
    assert.equal(release.inputs.values.controller.k8sTagClusterId, clusterId);
    assert.deepEqual(patch.inputs.spec, { template: { spec: { hostNetwork: true } } });
    cluster.assertOrder(release, patch);
    for (const { request } of [...cluster.all("Release"), patch]) assert.ok(request.getDeletedwith());
  });

  it("run the newest cloud controller that is not newer than the cluster", async () => {
    for (const [kubernetesVersion, minor] of [
      ["1.33.0", 33],
      ["1.35.9", 35],
      ["1.99.0", 37],
    ]) {
      const { inputs } = (await installed({ addons, kubernetesVersion })).one("Release", "cluster-cloud-controller");
      assert.match(inputs.values.image.tag, new RegExp(`^v1\\.${minor}\\.`));
    }
  });
});

interface Statement {
  Action: string[];
  Resource: string | string[];
  Condition?: { StringEquals: Record<string, unknown> };
}

const statements = (on: object, id = clusterId) =>
  addonStatements(specOf({ addons: on }), id, "us-gov-west-1").flatMap(([, own]) => own) as Statement[];

describe("the AWS controllers' rights", () => {
  it("are none when they are off, and each one's own when it is on", () => {
    assert.deepEqual(statements({}), []);
    assert.deepEqual(addonTags(specOf({ addons: { ebsCsi: true } }), clusterId, "instance"), {});
    assert.doesNotMatch(JSON.stringify(statements({ ebsCsi: true })), /elasticloadbalancing|SecurityGroup/);
    assert.doesNotMatch(JSON.stringify(statements({ cloudController: true })), /Volume/);
  });

  it("change only what has this cluster's tag, in the given partition", () => {
    const untied = statements(addons)
      .filter(({ Condition }) => !JSON.stringify(Condition ?? {}).includes(clusterId))
      .flatMap(({ Action, Resource }) =>
        Action.filter((name) => !name.includes(":Describe")).map((name) => `${name} ${Resource}`),
      );
    assert.deepEqual(untied, ["ec2:CreateSecurityGroup arn:aws-us-gov:ec2:*:*:vpc/*"]);
  });

  it("cannot put that tag on what exists", () => {
    const tagging = statements(addons).filter(({ Action }) => Action.some((name) => name.endsWith("Tags")));
    assert.ok(tagging.length > 0);
    for (const { Condition } of tagging)
      assert.match(Object.keys(Condition?.StringEquals ?? {}).join(), /:CreateAction|:ResourceTag\//);
  });

  it("can open the workers' group, and not delete it", () => {
    const value = addonTags(specOf({ addons }), clusterId, "worker-group")[owner];
    const may = (action: string) =>
      statements(addons).some(
        ({ Action, Condition }) =>
          Action.includes(action) && [Condition?.StringEquals[`aws:ResourceTag/${owner}`]].flat().includes(value),
      );
    assert.deepEqual(["ec2:AuthorizeSecurityGroupIngress", "ec2:DeleteSecurityGroup"].map(may), [true, false]);
  });

  it("keep within AWS's limits with the longest names, which stay apart", () => {
    const [a, b] = ["a", "b"].map((last) => `${"p".repeat(100)}/${"s".repeat(100)}/${last}`);
    assert.equal(ownerTag(a).length, 128);
    assert.notEqual(ownerTag(a), ownerTag(b));
    // Of a role's 10,240 characters, some are for backups.
    assert.ok(JSON.stringify(statements(addons, a)).length < 8000);
  });
});
