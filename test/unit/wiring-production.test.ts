import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { parse } from "yaml";
import { deploy, type Deployment, production } from "./support/deployment";

describe("a production cluster", () => {
  let cluster: Deployment;
  before(async () => {
    process.env.KUBEADM_AWS_RUNNER = "192.0.2.1";
    cluster = await deploy(production).finally(() => delete process.env.KUBEADM_AWS_RUNNER);
  });
  const instance = (start: string) => cluster.all("Instance").find(({ name }) => name.startsWith(`cluster-${start}`));
  const actions = (role: string) =>
    JSON.parse(cluster.one("RolePolicy", `cluster-${role}`).inputs.policy).Statement.flatMap(({ Action }) => Action);

  it("protects one resource, which depends on every other but the runner's rules", () => {
    const [guard, ...others] = cluster.resources.filter(({ request }) => request.getProtect());
    assert.deepEqual([guard.name, others], ["cluster-deletion-protection", []]);
    const left = cluster.resources.filter(
      (one) => one !== guard && one.request.getCustom() && !cluster.waitsFor(guard, one),
    );
    assert.deepEqual(left.map(({ name }) => name).sort(), [
      "cluster-runner-bastion-ssh-from-192.0.2.1/32",
      "cluster-runner-public-api-api-from-192.0.2.1/32",
    ]);
  });

  it("boots a node once its zone's NAT and its rights are there, and makes no load balancer wait for NAT", () => {
    const node = instance("web-0");
    cluster.assertOrder(
      cluster.one("NatGateway", "cluster-nat-us-east-1a"),
      cluster.one("Route", "cluster-nat-us-east-1a"),
      node,
    );
    cluster.assertOrder(cluster.one("RolePolicy", "cluster-web-iam"), node);
    assert.deepEqual(
      cluster
        .all("Route")
        .flatMap(({ inputs }) => (inputs.natGatewayId ? `${inputs.routeTableId} ${inputs.natGatewayId}` : [])),
      [..."abc"].map((zone) => `id-cluster-private-us-east-1${zone} id-cluster-nat-us-east-1${zone}`),
    );
    for (const balancer of cluster.all("LoadBalancer")) {
      cluster.assertOrder(cluster.one("InternetGateway", "cluster"), balancer);
      assert.ok(!cluster.all("NatGateway").some((gateway) => cluster.waitsFor(balancer, gateway)));
    }
  });

  it("opens the bastion to a changed adminCidrs before any step", () => {
    const rule = cluster.one("SecurityGroupIngressRule", "cluster-bastion-ssh-from-203.0.113.7/32");
    for (const step of ["bootstrap", "control-plane", "workers", "retire"])
      cluster.assertOrder(rule, cluster.step(step));
  });

  it("gives each role no more than its settings ask for", () => {
    const services = (role: string) => [...new Set(actions(role).map((action) => action.split(":")[0]))].sort();
    assert.deepEqual(services("worker"), ["ssm", "ssmmessages"]);
    assert.deepEqual(services("web-iam"), ["ecr", "ssm", "ssmmessages"]);
    assert.ok(services("control-plane-addons").includes("elasticloadbalancing"));
    assert.ok(!actions("worker").some((action) => action.startsWith("ssm:Get")));
    assert.deepEqual(
      ["bastion", "general-0", "web-0"].map((start) => instance(start).inputs.iamInstanceProfile),
      [undefined, "cluster-worker", "cluster-web-iam"],
    );
  });

  it("tags for the cloud controller the nodes, one of the workers' groups, and the subnets", () => {
    const marked = (kind: string) =>
      cluster
        .all(kind)
        .filter(({ inputs }) => Object.keys(inputs.tags).some((key) => key.startsWith("kubernetes.io/cluster/")));
    assert.deepEqual(
      marked("Instance"),
      cluster.all("Instance").filter((one) => one !== instance("bastion")),
    );
    assert.deepEqual(
      marked("SecurityGroup").map(({ name }) => name),
      ["cluster-worker"],
    );
    assert.equal(marked("Subnet").length, 6);
  });

  it("installs Argo CD after the AWS controllers", () => {
    cluster.assertOrder(
      cluster.one("RolePolicy", "cluster-control-plane-addons"),
      cluster.one("Release", "cluster-ebs-csi"),
      cluster.one("Release", "cluster-argocd"),
    );
  });

  it("puts the user's arguments in place of ours, as often as they are given", () => {
    const { extraArgs } = parse(cluster.stdin("control-plane").clusterConfiguration).apiServer;
    const values = (wanted: string) => extraArgs.filter(({ name }) => name === wanted).map(({ value }) => value);
    assert.deepEqual(
      [values("audit-log-maxage"), [...values("service-account-issuer"), ...values("service_account_issuer")]],
      [["7"], ["a$$(b)", "c", "https://kubernetes.default.svc.cluster.local"]],
    );
  });
});
