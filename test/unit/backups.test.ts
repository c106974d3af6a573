import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { checkBundle, checkRestore, checkSnapshot } from "../../components/checks/restore";
import { recordOf } from "../../components/model/record";
import { bundleDigest, decodeBundle } from "../../components/model/recovery-bundle";
import { deploy, type Deployment } from "./support/deployment";
import { findingsOf, specOf, summary, zones } from "./support/settings";

const snapshot = "s3://old/snapshots/a.db";
const restore = { snapshot, id: "once" };
const snapshots = { [snapshot]: "1.36.4" };
const stored = (record: object) =>
  Object.fromEntries(Object.entries(record).map(([part, value]) => [part, JSON.stringify(value)]));
const rights = (cluster: Deployment) =>
  cluster
    .all("RolePolicy")
    .flatMap(({ name, inputs }) => JSON.parse(inputs.policy).Statement.map((s) => `${name} ${s.Action} ${s.Resource}`));

describe("backups and restores", () => {
  let first: Deployment;
  before(async () => void (first = await deploy()));

  it("keep the bucket, its protection and the keys on destroy, but not the rule that expires snapshots", async () => {
    const kept = ({ resources }: Deployment) =>
      resources
        .filter(({ request }) => request.getRetainondelete())
        .map(({ kind }) => kind)
        .sort();
    const protection = ["BucketPublicAccessBlock", "BucketServerSideEncryptionConfiguration", "BucketVersioning"];
    assert.deepEqual(kept(first), ["AwsSecret", "Bucket", ...protection, "SecretVersion"]);
    assert.deepEqual(kept(await deploy({ backups: { deleteOnDestroy: true } })), []);
  });

  it("let control planes add, tag and report snapshots and nothing else, before the first step needs it", () => {
    assert.deepEqual(rights(first), [
      "cluster-control-plane s3:PutObject arn:aws:s3:::kubeadm-aws-test-cluster-1/snapshots/*",
      "cluster-control-plane s3:PutObjectTagging arn:aws:s3:::kubeadm-aws-test-cluster-1/snapshots/*",
      "cluster-control-plane cloudwatch:PutMetricData *",
    ]);
    first.assertOrder(first.all("RolePolicy")[0], first.step("control-plane"), first.all("SecretVersion")[0]);
  });

  it("restore before the control planes converge, and then record the id", async () => {
    const record = stored(recordOf(specOf(), zones));
    const cluster = await deploy({ restore }, { record, snapshots, running: { "i-old": "192.0.2.1" } });
    const written = cluster.one("Parameter", "cluster-record-restores");
    cluster.assertOrder(
      cluster.step("control-plane-epoch"),
      cluster.step("once-restore"),
      cluster.step("control-plane"),
    );
    cluster.assertOrder(cluster.step("once-restore"), written);
    assert.deepEqual(cluster.stdin("once-restore").restore, { ...restore, region: "us-east-1", oldMembers: ["i-old"] });
    assert.equal(rights(cluster)[2], "cluster-control-plane s3:GetObject arn:aws:s3:::old/snapshots/a.db");

    // The snapshot has expired by now.
    const again = await deploy({ restore }, { record: { ...record, restores: written.inputs.insecureValue } });
    assert.equal(again.stdin("once-restore").restore, undefined);
  });

  it("raise an alarm that fits CloudWatch's limits, and send it where `alerts` says", async () => {
    const topicArn = "arn:aws:sns:us-east-1:123456789012:ops";
    const daily = await deploy({ backups: { everyMinutes: 1440 }, alerts: { email: "a@example.com", topicArn } });
    const alarms = [first, daily].map((cluster) => cluster.one("MetricAlarm", "cluster-backup-late").inputs);
    assert.deepEqual(
      alarms.map(({ period, evaluationPeriods, alarmActions }) => [period, evaluationPeriods, alarmActions]),
      [
        [300, 25, []],
        [3600, 49, ["topic-cluster-alerts", topicArn]],
      ],
    );
  });

  it("remember every id while the setting is gone or has another", () => {
    const once = recordOf(specOf({ restore }), zones);
    assert.deepEqual(recordOf(specOf(), zones, once).restores.ids, ["once"]);
    const twice = specOf({ restore: { ...restore, id: "twice" } });
    assert.deepEqual(recordOf(twice, zones, once).restores.ids, ["once", "twice"]);
    assert.deepEqual(summary(checkRestore(twice, once)), ["warning restore-loses-writes restore"]);
    assert.deepEqual(checkRestore(specOf({ restore }), once), []);
  });

  it("give a new stack the old keys, as secrets, and the same bundle", async () => {
    const { recoveryBundle } = first.outputs;
    const second = await deploy({ restore, recoveryBundle }, { snapshots });
    for (const part of ["files", "keysDigest"])
      assert.deepEqual(second.stdin("bootstrap")[part], first.stdin("bootstrap")[part]);
    assert.equal(second.outputs.recoveryBundle, recoveryBundle);
    assert.deepEqual(second.secretOutputs, first.secretOutputs);
    assert.ok(first.secretOutputs.includes("recoveryBundle"));
    assert.ok(
      second.resources.every(
        ({ kind, plainText }) => kind !== "SelfSignedCert" && !/PRIVATE-KEY|kubeadm-aws-1\./.test(plainText),
      ),
    );
  });

  it("refuse a bundle that is cut, changed, added, removed or for other ranges", () => {
    const { recoveryBundle } = first.outputs;
    const bundle = decodeBundle(` ${recoveryBundle}\n`);
    assert.equal(bundleDigest(bundle), first.stdin("bootstrap").keysDigest);
    assert.equal(decodeBundle(recoveryBundle.slice(0, 90) + recoveryBundle.slice(94)), undefined);
    const [own, recovered] = [specOf(), specOf({ recoveryBundle })];
    const refused = ["error recovery-bundle recoveryBundle"];
    assert.deepEqual(checkBundle(recovered, recordOf(recovered, zones, {}, bundleDigest(bundle)), bundle), []);
    assert.deepEqual(summary(checkBundle(recovered, {}, undefined)), refused);
    assert.deepEqual(summary(checkBundle(recovered, recordOf(recovered, zones, {}, "other"), bundle)), refused);
    assert.deepEqual(summary(checkBundle(specOf({ restore }), {}, undefined)), refused);
    assert.deepEqual(summary(checkRestore(recovered, recordOf(own, zones))), refused);
    assert.deepEqual(summary(checkRestore(own, recordOf(recovered, zones))), refused);
    const moved = specOf({ recoveryBundle, network: { podCidr: "172.20.0.0/16" } });
    assert.deepEqual(summary(checkBundle(moved, {}, bundle)), ["error fixed-setting network.podCidr"]);
  });

  it("refuse a snapshot of a newer version, or of one that is two older", () => {
    const judged = ["1.37.0", "1.36.9", "1.35.0", "1.34.3", undefined].map(
      (kubernetesVersion) => checkSnapshot(specOf(), { kubernetesVersion }).length,
    );
    assert.deepEqual(judged, [1, 0, 0, 1, 0]);
  });

  it("take no address that a shell, a URL or an IAM policy would read as more than a name", () => {
    for (const key of ["*", "a/../b", "a?b", "a b", "$(id)", "a//b", "{a,b}", ""]) {
      const findings = findingsOf({ restore: { ...restore, snapshot: `s3://old/${key}` } });
      assert.deepEqual(summary(findings), ["error invalid-setting restore.snapshot"], key);
    }
  });
});
