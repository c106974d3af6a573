import assert from "node:assert/strict";
import { describe, it } from "node:test";
import fc from "fast-check";
import { firewallRules, type Group, groups, type Rule } from "../../components/model/firewall";
import { anyCidr, seeded } from "./support/property";
import { specOf } from "./support/settings";

interface Lists {
  admins: string[];
  users: string[];
  peers: string[];
}

const range = fc.oneof(anyCidr(8, 32), fc.constant("192.0.2.0/24"));
const lists = fc.record({ admins: fc.array(range, { minLength: 1 }), users: fc.array(range), peers: fc.array(range) });
const nodes = ["control-plane", "worker"] as const;

function rulesFor({ admins, users, peers }: Lists): Rule[] {
  return firewallRules(specOf({ adminCidrs: admins, api: { allowedCidrs: users }, network: { peerCidrs: peers } }));
}

function always(check: (rules: Rule[], given: Lists) => void): void {
  fc.assert(
    fc.property(lists, (given) => check(rulesFor(given), given)),
    { ...seeded, numRuns: 100 },
  );
}

/** Asserts who may reach a port, judging by the rules' ports and not their names. */
function assertOpen(rules: Rule[], group: Group, port: number, sources: readonly string[], protocol = "tcp"): void {
  const open = rules
    .filter((rule) => rule.group === group && rule.direction === "in" && [protocol, "all"].includes(rule.protocol))
    .filter(({ ports: [first, last] = [0, 65535] }) => first <= port && port <= last)
    .map(({ peer }) => ("cidr" in peer ? peer.cidr : peer.group));
  assert.deepEqual(new Set(open), new Set(sources), `${group} ${protocol}/${port}`);
}

describe("the firewall", () => {
  it("opens SSH only to adminCidrs, and between control planes", () =>
    always((rules, { admins }) => {
      assertOpen(rules, "control-plane", 22, [...admins, "control-plane"]);
      assertOpen(rules, "worker", 22, admins);
    }));

  it("opens the API only to the named ranges, and only through the load balancers", () =>
    always((rules, { admins, users, peers }) => {
      assertOpen(rules, "public-api", 6443, [...admins, ...users]);
      assertOpen(rules, "internal-api", 6443, [...admins, ...users, ...peers, ...nodes]);
      assertOpen(rules, "control-plane", 6443, groups);
    }));

  it("opens both etcds only between control planes", () =>
    always((rules) => {
      for (const port of [2379, 2380, 2382, 2383]) {
        for (const group of groups) assertOpen(rules, group, port, group === "control-plane" ? [group] : []);
      }
    }));

  it("opens the kubelet, metrics and VXLAN only to nodes, and NodePorts only to peers", () =>
    always((rules, { peers }) => {
      for (const group of nodes) {
        assertOpen(rules, group, 10250, nodes);
        assertOpen(rules, group, 8472, nodes, "udp");
        assertOpen(rules, group, 30000, peers);
        assertOpen(rules, group, 32767, peers, "udp");
        for (const port of [80, 2385, 10258, 29999, 32768]) assertOpen(rules, group, port, []);
        for (const port of [9100, 10249]) assertOpen(rules, group, port, nodes);
        for (const port of [2381, 2384, 10257, 10259]) assertOpen(rules, group, port, group === "worker" ? [] : nodes);
      }
    }));

  it("has no name and no rule twice, which Pulumi and AWS would refuse", () =>
    always((rules) => {
      const effects = rules.map((rule) => JSON.stringify({ ...rule, name: "", purpose: "" }));
      assert.equal(new Set(rules.map(({ name }) => name)).size, rules.length);
      assert.equal(new Set(effects).size, rules.length);
    }));

  it("leaves every rule as it is when a range is added", () =>
    always((rules, given) => {
      const more = rulesFor({ ...given, admins: ["198.51.100.0/24", ...given.admins] });
      const byName = new Map(more.map((rule) => [rule.name, rule]));
      for (const rule of rules) assert.deepEqual(byName.get(rule.name), rule);
    }));
});
