import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { deploy, type Deployment } from "./support/deployment";

describe("a cluster with alerts, disks and metrics-server", () => {
  let cluster: Deployment;
  before(async () => {
    cluster = await deploy({
      alerts: { email: "a@example.com" },
      backups: { enabled: false },
      tags: { Team: "a" },
      addons: { metricsServer: true },
      controlPlane: { count: 3, disks: [{ mount: "/var/lib/etcd", sizeGb: 10 }], openPorts: [8443] },
      workers: { general: { count: 1, instanceType: "m7g.large" } },
    });
  });

  it("tells of the API and of each instance", () => {
    const alarms = cluster.all("MetricAlarm").map(({ inputs }) => inputs);
    assert.deepEqual(
      alarms.map(({ metricName, threshold }) => `${metricName} ${threshold}`),
      ["HealthyHostCount 1", "HealthyHostCount 3", ...Array(4).fill("StatusCheckFailed 1")],
    );
    for (const { alarmActions } of alarms) assert.deepEqual(alarmActions, ["topic-cluster-alerts"]);
    assert.deepEqual(
      alarms.slice(2).map(({ dimensions }) => dimensions.InstanceId),
      [...cluster.outputs.controlPlanes, ...cluster.outputs.workers].map(({ instanceId }) => instanceId),
    );
    cluster.assertOrder(cluster.step("verify"), cluster.one("MetricAlarm", "cluster-api-down"));
  });

  it("gives control planes an encrypted disk that no refresh can replace them for, credits and their ports", () => {
    const [{ inputs, request }, , , worker] = cluster.all("Instance");
    const [{ volumeSize, encrypted, tags }] = inputs.ebsBlockDevices;
    assert.deepEqual([volumeSize, encrypted, tags.Team], [10, true, "a"]);
    assert.ok(request.getIgnorechangesList().includes("ebsBlockDevices"));
    assert.deepEqual(
      [inputs.creditSpecification, worker.inputs.creditSpecification],
      [{ cpuCredits: "unlimited" }, undefined],
    );
    assert.deepEqual([inputs.vpcSecurityGroupIds.length, worker.inputs.vpcSecurityGroupIds.length], [2, 1]);
    assert.deepEqual(cluster.stdin("bootstrap").controlPlanes[0].disks, [
      { holds: "etcd", gb: 10, iops: 3000, throughput: 125 },
    ]);
  });

  it("installs metrics-server when the kubelets can be verified, and records the tunnel when it has worked", () => {
    const release = cluster.one("Release", "cluster-metrics-server");
    const tunnel = cluster.one("Parameter", "cluster-record-tunnel");
    cluster.assertOrder(cluster.step("retire"), cluster.step("system"), release, cluster.step("verify"), tunnel);
  });
});
