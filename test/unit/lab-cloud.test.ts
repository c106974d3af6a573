// The parts of the lab's cloud that need no root.
import assert from "node:assert/strict";
import { existsSync, mkdirSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, it } from "node:test";
import { type Health, healthOf, receivers } from "../lab/balancer/policy";
import { findInstance } from "../lab/cloud/control";
import type { Balancer, Instance, Interface, Rule } from "../lab/cloud/model";
import { cached } from "../lab/host/cache";
import { gatewayOf, linkName, resolverOf } from "../lab/network/addresses";
import { records } from "../lab/network/dns";
import { ruleset } from "../lab/network/firewall";

const vpc = { id: "vpc-1", cidr: "10.0.0.0/16" };

function nic(address: string, changes: Partial<Interface> = {}): Interface {
  const subnet = { vpcId: vpc.id, subnetCidr: "10.0.0.0/24", zone: "a", hasGateway: true, natIp: null };
  return { ...subnet, address, publicIp: null, groupIds: ["sg-1"], sourceCheck: true, ...changes };
}

function instance(id: string, ...interfaces: Interface[]): Instance {
  const launch = { type: "t3.medium", imageId: "ami-1", loginUser: "admin", publicKey: null, userDataBase64: "" };
  return { ...launch, id, region: "us-east-1", state: "running", starts: 0, tags: {}, interfaces };
}

function rulesFor(nics: Interface[], ingress: Partial<Rule>[] = []): string {
  const ssh: Rule = { protocol: "tcp", fromPort: 22, toPort: 22, cidr: null, groupId: null };
  const groups = [{ id: "sg-1", ingress: ingress.map((rule) => ({ ...ssh, ...rule })), egress: [] }];
  return ruleset(vpc, {
    vpcs: [vpc],
    groups,
    instances: nics.map((one) => instance("i-1", one)),
    balancers: [],
    aliases: [],
  });
}

describe("the lab's firewall", () => {
  it("lets nothing in or out of a group without rules", () => {
    assert.doesNotMatch(rulesFor([nic("10.0.0.4")]), /"eni-\w+".* (accept|return)/);
  });

  it("takes a group to mean its members' private addresses in this VPC", () => {
    const nics = [
      nic("10.0.0.4"),
      nic("10.0.0.5", { groupIds: ["sg-2"], publicIp: "198.18.0.1" }),
      nic("10.0.0.6", { groupIds: ["sg-2"], vpcId: "vpc-2" }),
    ];
    assert.deepEqual(rulesFor(nics, [{ groupId: "sg-2" }]).match(/oifname "eni-.*/g), [
      'oifname "eni-0a000004" ip saddr 10.0.0.5 tcp dport 22 accept',
    ]);
  });

  it("translates a public address only where the subnet has a route to a gateway", () => {
    const publicIp = "198.18.0.1";
    assert.match(rulesFor([nic("10.0.0.4", { publicIp })]), /daddr 198\.18\.0\.1 dnat to 10\.0\.0\.4/);
    assert.doesNotMatch(rulesFor([nic("10.0.0.4", { publicIp, hasGateway: false })]), /198\.18\.0\.1/);
  });

  it("lets a NAT gateway carry connections out but not in", () => {
    const rules = rulesFor([nic("10.0.0.4", { hasGateway: false, natIp: "198.18.0.2" })]);
    assert.match(rules, /snat to 198\.18\.0\.2/);
    assert.doesNotMatch(rules, /dnat to 10\./);
  });

  it("checks source addresses unless told not to", () => {
    assert.match(rulesFor([nic("10.0.0.4")]), /saddr != 10\.0\.0\.4 drop/);
    assert.doesNotMatch(rulesFor([nic("10.0.0.4", { sourceCheck: false })]), /saddr !=/);
  });
});

describe("the lab's load balancers", () => {
  const chosen = (...states: Health[]) => receivers(states.map((health) => ({ health }))).map(({ health }) => health);

  it("send only to healthy targets while there is one", () => {
    assert.deepEqual(chosen("initial", "healthy", "unhealthy", "draining"), ["healthy"]);
  });

  it("fail open, but not to a deregistered target", () => {
    assert.deepEqual(chosen("initial", "unhealthy", "draining"), ["initial", "unhealthy"]);
  });

  it("go on sending to a target that was healthy when they last heard", () => {
    const targets = (["healthy", "unhealthy", "draining"] as const).map((health) => ({ health, healthyAt: 100 }));
    assert.deepEqual([receivers(targets, 99), receivers(targets, 100)], [targets, targets.slice(0, 1)]);
  });

  it("call a target healthy only after a check", () => {
    assert.equal(healthOf("UP 1/2", "INI"), "initial");
    assert.equal(healthOf("UP 1/2", "* L4TOUT"), "healthy");
    assert.equal(healthOf("DOWN 1/2", "L7OK"), "unhealthy");
  });

  it("have names that resolve by their scheme", () => {
    const interfaces = [nic("10.0.0.4", { publicIp: "198.18.0.1" })];
    const balancer: Balancer = {
      name: "a",
      dnsName: "a.b",
      scheme: "internal",
      crossZone: true,
      interfaces,
      listeners: [],
    };
    assert.deepEqual(records([balancer, { ...balancer, scheme: "internet-facing" }]), [
      "a.b. 5 A 10.0.0.4",
      "a.b. 5 A 198.18.0.1",
    ]);
  });
});

describe("the lab's names", () => {
  it("follow AWS's reserved addresses, and fit Linux's limit for a link", () => {
    assert.deepEqual([gatewayOf("10.0.8.0/21"), resolverOf("172.20.0.0/16")], ["10.0.8.1", "172.20.0.2"]);
    assert.ok(linkName("192.168.255.254").length <= 15);
  });

  it("find a machine by the id at the end of its Node's name", () => {
    const instances: Instance[] = [instance("i-0ab"), instance("i-0a"), { ...instance("i-0c"), state: "terminated" }];
    assert.equal(findInstance(instances, "control-plane-0-i-0a").id, "i-0a");
    assert.equal(findInstance(instances, "i-0ab").id, "i-0ab");
    assert.throws(() => findInstance(instances, "general-0-i-0c"), /No machine is named/);
  });
});

describe("the lab's cache", { skip: process.platform !== "linux" }, () => {
  it("builds again after a failure or a new recipe, and only then", async (t) => {
    const parent = mkdtempSync(join(tmpdir(), "lab-cache-"));
    t.after(() => rmSync(parent, { recursive: true }));
    const build = t.mock.fn(async (folder: string) => mkdirSync(folder));
    const broken = async (folder: string) => {
      mkdirSync(folder);
      throw new Error("killed");
    };

    await assert.rejects(cached(parent, "one", broken), /killed/);
    const first = await cached(parent, "one", build);
    assert.equal(await cached(parent, "one", build), first);
    assert.equal(build.mock.callCount(), 1);
    assert.notEqual(await cached(parent, "two", build), first);
    assert.equal(existsSync(first), false);
  });
});
