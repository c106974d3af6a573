import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { deploy, type Deployment, isUrnOf, type Resource, typical } from "./support/deployment";

let cluster: Deployment;
const steps = ["control-plane", "workers", "retire"];
const deletedWithCluster = ({ request }: Resource) =>
  isUrnOf(request.getDeletedwith(), cluster.one("PrivateKey", "cluster-ca"));

describe("resource options", () => {
  before(async () => void (cluster = await deploy(typical)));

  it("order the graph: record, network, machines, bootstrap, workers, retire", () => {
    cluster.assertOrder(
      cluster.one("Parameter", "cluster-record-network"),
      cluster.one("Vpc", "cluster"),
      cluster.one("Route", "cluster-internet"),
      ...cluster.all("Instance").slice(0, 1),
      ...["bootstrap", "workers", "retire"].map((name) => cluster.step(name)),
    );
    cluster.assertOrder(cluster.step("bootstrap"), cluster.step("control-plane"), cluster.step("retire"));
    cluster.assertOrder(cluster.step("control-plane"), cluster.one("Parameter", "cluster-record-kubernetes"));
  });

  it("let flannel and the workers go on beside the control planes in the first up, and in no other", async () => {
    const waiting = (deployment: Deployment) =>
      [deployment.one("Release", "cluster-flannel"), deployment.step("workers")].map((resource) =>
        deployment.waitsFor(resource, deployment.step("control-plane")),
      );
    assert.deepEqual(waiting(cluster), [false, false]);

    const network = cluster.one("Parameter", "cluster-record-network").inputs.insecureValue;
    assert.deepEqual(waiting(await deploy(typical, { record: { network } })), [true, true], "after a failure");
    assert.deepEqual(waiting(await deploy(typical, { running: { "i-1": "192.0.2.1" } })), [true, true], "no record");
    const stored = { "cluster-region": { environment: { clusterId: "kubeadm-aws/old/cluster" } } };
    assert.deepEqual(waiting(await deploy(typical, { stored })), [true, true], "after a rename");
    const second = { network: { secondaryInterface: true, advertiseOn: "secondary" } } as const;
    assert.deepEqual(waiting(await deploy(second)), [true, true], "on second interfaces");
  });

  it("boot and register every machine without waiting for a step", () => {
    for (const resource of [...cluster.all("Instance"), ...cluster.all("TargetGroupAttachment")]) {
      assert.ok(!cluster.waitsFor(resource, cluster.step("bootstrap")), resource.name);
    }
  });

  it("never run bootstrap again: it has no triggers and ignores every input", () => {
    const { inputs, request } = cluster.step("bootstrap");
    assert.equal(inputs.triggers, undefined);
    assert.deepEqual(request.getIgnorechangesList().toSorted(), Object.keys(inputs).sort());
  });

  it("give every later step the cluster's UID", () => {
    for (const step of steps) assert.equal(cluster.stdin(step).clusterUid, "stdout-cluster-bootstrap");
  });

  it("tell bootstrap whether the stack has had a cluster", async () => {
    const stored = cluster.all("Parameter").map(({ inputs }) => [inputs.name.split("/").at(-1), inputs.insecureValue]);
    assert.equal(cluster.stdin("bootstrap").existed, false);
    assert.equal((await deploy(typical, { record: Object.fromEntries(stored) })).stdin("bootstrap").existed, true);
  });

  it("let nothing stop an instance or delete it first", () => {
    for (const { inputs, request } of cluster.all("Instance")) {
      for (const key of ["ami", "userData", "instanceType"])
        assert.ok(request.getIgnorechangesList().includes(key), key);
      assert.equal(inputs.privateIp, undefined);
    }
    for (const { name, request } of cluster.resources) assert.equal(request.getDeletebeforereplace(), false, name);
  });

  it("put a guard before each instance's deletion, which destroy skips", () => {
    for (const instance of cluster.all("Instance")) {
      const guard = cluster.one("Command", `${instance.name}-guard`);
      assert.deepEqual([guard.inputs.create, guard.inputs.delete], [undefined, "guard"]);
      assert.ok(JSON.parse(guard.inputs.stdin).nodeName.endsWith(`id-${instance.name}`));
      assert.ok(deletedWithCluster(guard), guard.name);
      const joining = cluster.step(instance.name.includes("control-plane") ? "control-plane" : "workers");
      cluster.assertOrder(instance, guard, joining);
    }
    for (const step of ["bootstrap", ...steps]) assert.equal(cluster.step(step).inputs.delete, undefined);
  });

  it("identify the cluster to the Kubernetes provider, and let destroy skip its objects", () => {
    assert.equal(cluster.one("kubernetes", "cluster").inputs.clusterIdentifier, "stdout-cluster-bootstrap");
    for (const object of ["Namespace", "Release", "Secret", "Application"].flatMap((kind) => cluster.all(kind))) {
      assert.ok(deletedWithCluster(object), object.name);
      assert.match(object.request.getProvider(), /pulumi:providers:kubernetes::cluster::/);
    }
  });

  it("give each step the ids of its epochs", () => {
    const both = "id-cluster-control-plane-epoch id-cluster-workers-epoch";
    assert.deepEqual(
      steps.map((step) => cluster.step(step).inputs.environment.KUBEADM_AWS_EPOCH),
      ["id-cluster-control-plane-epoch", both, both],
    );
  });

  it("test the network last, after any edit that can reach the cluster", async () => {
    const verify = cluster.step("verify");
    for (const earlier of [cluster.step("retire"), ...cluster.all("Release")]) cluster.assertOrder(earlier, verify);
    assert.match(verify.inputs.environment.KUBEADM_AWS_EPOCH, /control-plane-epoch .*workers-epoch .*verify-epoch$/);
    const trigger = (deployment: Deployment) => String(deployment.step("verify-epoch").inputs.triggers);
    const runsAfter = async (edit: object) => trigger(await deploy({ ...typical, ...edit })) !== trigger(cluster);
    assert.equal(await runsAfter({ argocd: { enabled: false } }), true);
    assert.equal(await runsAfter({ tags: { team: "web" }, deletionProtection: true }), false);
  });

  const edits: [edit: object, renewed: string[]][] = [
    [{ controlPlane: { count: 3, generation: 1 } }, ["control-plane"]],
    [{ api: {} }, ["control-plane"]],
    [{ workers: { general: { count: 3 } } }, ["workers"]],
    [{ workers: { general: { labels: { a: "b" } } } }, ["workers"]],
    [{ adminCidrs: ["192.0.2.0/24"], argocd: { enabled: false } }, []],
  ];
  for (const [edit, renewed] of edits) {
    it(`renew ${renewed.map((name) => `the ${name}`).join() || "no"} epoch for ${JSON.stringify(edit)}`, async () => {
      const edited = await deploy({ ...typical, ...edit });
      const triggers = (deployment: Deployment, name: string) =>
        String(deployment.step(`${name}-epoch`).inputs.triggers);
      const changed = ["control-plane", "workers"].filter((name) => triggers(cluster, name) !== triggers(edited, name));
      assert.deepEqual(changed, renewed);
    });
  }
});
