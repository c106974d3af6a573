// The fixes that only AWS could show at work. Each is taken from its message and deployed under mocks.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { openBastion } from "../../scripts/engine/connection";
import { diagnose } from "../../scripts/engine/hub/probe";
import { deploy, type Deployment } from "./support/deployment";

const target = { stack: "o/p/s", server: "https://api.example.com:6443", ca: "", internal: true };
const hub = { egressIps: [], vpcCidr: "10.77.0.0/16" };
const bastionOf = (cluster: Deployment) => cluster.all("Instance").find(({ name }) => name.includes("bastion"));

describe("the recommended fix is deployed for", () => {
  it("a bastion whose zone is down", async () => {
    const silent = { open: () => Promise.reject(new Error("no answer")) };
    await assert.rejects(openBastion(silent as never, { public: "a", internal: "b" }), /set bastion\.zone/);
    const settings = { network: { topology: "private" as const }, controlPlane: { count: 3 } };
    const before = await deploy(settings);
    const after = await deploy({ ...settings, bastion: { zone: "us-east-1b" } });
    const zoneOf = (cluster: Deployment) =>
      cluster.one("Subnet", bastionOf(cluster).inputs.subnetId.replace("id-", "")).inputs.availabilityZone;
    assert.deepEqual([zoneOf(before), zoneOf(after)], ["us-east-1a", "us-east-1b"]);
    const kept = before.all("Instance").map(({ name }) => name);
    assert.deepEqual(
      after.all("Instance").filter(({ name }) => !kept.includes(name)),
      [bastionOf(after)],
    );
    assert.notEqual(after.stdin("retire").bastion.address, before.stdin("retire").bastion.address);
  });

  it("a hub that cannot resolve a cluster's name", async () => {
    assert.match(diagnose("Could not resolve host", target, hub), /set api\.hostedZoneId/);
    const api = { dnsName: "api.example.com", hostedZoneId: "Z1" };
    const [{ inputs }] = (await deploy({ api }, { hostedZone: { name: "example.com" } })).all("Record");
    assert.deepEqual([inputs.name, inputs.aliases[0].name], [api.dnsName, "cluster-public.elb.example"]);
  });

  it("a hub that cannot reach an internal endpoint", async () => {
    const [, range] = /add (\S+) to that stack's network\.peerCidrs/.exec(diagnose("", target, hub));
    const cluster = await deploy({ network: { access: "vpn", peerCidrs: ["192.168.0.0/24", range] } });
    const groups = cluster.one("LoadBalancer", "cluster-internal").inputs.securityGroups;
    const admitted = cluster
      .all("SecurityGroupIngressRule")
      .filter(({ inputs }) => groups.includes(inputs.securityGroupId) && inputs.cidrIpv4 === hub.vpcCidr);
    assert.deepEqual(
      admitted.map(({ inputs }) => inputs.toPort),
      [6443],
    );
  });
});
