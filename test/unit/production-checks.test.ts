import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { checkVpc, type SubnetFacts, type VpcFacts } from "../../components/checks/existing-vpc";
import { planNodes } from "../../components/fit/nodes";
import { firewallRules, runnerRules } from "../../components/model/firewall";
import { listMachines } from "../../components/model/machines";
import { recordOf } from "../../components/model/record";
import { besidesQuota, planOf } from "./support/plan";
import { specOf, summary, zones } from "./support/settings";

const pool = (settings: object) => ({ workers: { general: settings } });
const [a, b, c] = [..."abc"].map((letter) => `subnet-${letter.repeat(8)}`);
const existing = { vpcId: "vpc-12345678", subnetIds: [a, b] };
const hidden = { topology: "private", nat: "single" };
const vpn = { access: "vpn", peerCidrs: ["192.168.0.0/24"] };
const debian = pool({ image: { os: "debian-13" } });
const found = (settings: object, previous?: object) =>
  summary(besidesQuota(planOf(settings, previous).findings)).filter(
    (line) => !/vpc-unchecked|old-containerd/.test(line),
  );

describe("checks on production settings", () => {
  // Each finding, with settings that cause it and the nearest that do not.
  const cases: [finding: string, fires: object, quiet: object][] = [
    ["error no-peers network.peerCidrs", { network: { existing, access: "vpn" } }, { network: { existing, ...vpn } }],
    [
      "warning vpn-route network.access",
      { network: vpn },
      { network: { existing, ...vpn, peerCidrs: ["10.0.0.0/24"] } },
    ],
    ["warning unused-setting network.zones", { network: { existing, zones: 2 } }, { network: { existing } }],
    [
      "error existing-vpc network.existing.publicSubnetIds",
      { network: { existing, topology: "private" } },
      { network: { existing, topology: "private", ...vpn } },
    ],
    ["warning address-quota network.zones", { network: { topology: "private" } }, { network: hidden }],
    [
      "warning no-ssm-agent workers.general.image.os",
      { network: hidden, ...debian },
      { network: hidden, ...debian, sessionManager: false },
    ],
    [
      "error internal-port workers.general.openPorts[1]",
      pool({ openPorts: [80, { port: 8000, toPort: 9000, protocol: "udp" }] }),
      pool({ openPorts: ["80", { port: 8000, toPort: 9000 }] }),
    ],
    [
      "error invalid-setting workers.general.openPorts[0].toPort",
      pool({ openPorts: [{ port: 81, toPort: 80 }] }),
      pool({ openPorts: [{ port: 80, toPort: 80 }] }),
    ],
    ["error unknown-setting workers.general.openPorts[0].form", pool({ openPorts: [{ port: 81, form: [] }] }), {}],
    ["error slot-zone workers.general.zones[0]", pool({ zones: ["eu-west-1a"] }), pool({ zones: ["us-east-1b"] })],
    ["error image-user workers.general.image.user", pool({ image: { user: "me" } }), pool({ image: {} })],
    [
      "error reserved-argument controlPlane.extraArgs.apiServer.etcd_prefix",
      { controlPlane: { extraArgs: { apiServer: { etcd_prefix: "/x" } } } },
      { kubernetesVersion: "1.34.9", controlPlane: { extraArgs: { apiServer: { "etcd-compaction-interval": "1m" } } } },
    ],
    [
      "error reserved-argument workers.general.kubelet.extraArgs.node-ip",
      pool({ kubelet: { extraArgs: { "node-ip": "" } } }),
      { kubernetesVersion: "1.34.9", ...pool({ kubelet: { extraArgs: { v: 2 } } }) },
    ],
    ["error invalid-setting workers.general.kubelet.extraArgs.--v", pool({ kubelet: { extraArgs: { "--v": 2 } } }), {}],
    [
      "error reserved-too-much workers.general.kubelet.reserved",
      pool({ kubelet: { reserved: { memoryMib: 2049 } } }),
      pool({ kubelet: { reserved: { memoryMib: 2048 } } }),
    ],
    [
      "error invalid-setting controlPlane.audit.rules[0].level",
      { controlPlane: { audit: { rules: [{ level: "All" }] } } },
      { controlPlane: { audit: { rules: [{ level: "Metadata" }] } } },
    ],
    ["error invalid-setting tags.name", { tags: { name: "x" } }, { tags: { "Cost centre": 7 } }],
  ];
  for (const [finding, fires, quiet] of cases)
    it(finding, () => assert.deepEqual([found(fires), found(quiet)], [[finding], []]));

  it("keep a cluster in its VPC and its subnets", () => {
    const [inside, more] = [
      { network: { existing } },
      { network: { existing: { ...existing, subnetIds: [c, b, a] } } },
    ];
    assert.ok(found(inside, { network: { zones: 2 } }).includes("error fixed-setting network.existing"));
    assert.deepEqual(found({}, inside), ["error fixed-setting network.existing"]);
    assert.ok(found(inside, more).includes("error fixed-setting network.existing.subnetIds"));
    assert.deepEqual(found(more, inside), []);
  });
});

describe("an existing VPC", () => {
  const spec = specOf({ network: { existing } });
  const judge = (first: Partial<SubnetFacts>, rest: Partial<VpcFacts> = {}, record = {}) => {
    const subnets = [a, b].map((id, index): SubnetFacts => ({
      id,
      zone: zones[index],
      freeAddresses: 10,
      wayOut: "internet gateway",
      ...(index === 0 && first),
    }));
    const vpc: VpcFacts = {
      ranges: ["172.20.0.0/16"],
      resolvesNames: true,
      subnets: new Map(subnets.map((one) => [one.id, one])),
      ...rest,
    };
    return summary(checkVpc(spec, vpc, listMachines(spec, zones.slice(0, 2)), record));
  };

  it("needs routes, names, ranges of its own, and room until the cluster has taken it", () => {
    assert.deepEqual(judge({}), []);
    assert.deepEqual(judge({ wayOut: "elsewhere" }), ["error subnet-route network.existing.subnetIds[0]"]);
    assert.deepEqual(judge({}, { resolvesNames: false }), ["error vpc-dns network.existing.vpcId"]);
    assert.deepEqual(judge({}, { ranges: ["172.20.0.0/16", "10.96.0.0/16"] }), [
      "error ranges-overlap network.serviceCidr",
    ]);
    assert.deepEqual(judge({ freeAddresses: 9 }), ["error subnet-full network.existing.subnetIds[0]"]);
    assert.deepEqual(judge({ freeAddresses: 0 }, {}, recordOf(spec, zones)), []);
  });
});

describe("a plan", () => {
  const changes = (settings: object, previous = {}) =>
    planOf(settings, previous)
      .machines.map(({ change }) => change)
      .join(" ");

  it("replaces machines for their hardware and subnets, and for nothing else", () => {
    assert.equal(changes({ network: hidden }), "replace replace replace");
    for (const own of [{ spot: true }, { image: { os: "debian-13" } }, { zones: ["us-east-1c"] }]) {
      assert.equal(changes(pool(own)), "keep replace replace");
    }
    for (const own of [{ ecrPulls: true }, { openPorts: [80] }, { kubelet: { extraArgs: { v: 1 } } }]) {
      assert.equal(changes(pool(own)), "keep update update");
    }
    assert.equal(changes({ network: vpn, controlPlane: { audit: { enabled: true } } }), "update keep keep");
    assert.equal(
      changes({ network: { topology: "private" }, bastion: { generation: 1 } }, { network: hidden }),
      "keep keep keep",
    );
  });

  it("counts what each way in costs", () => {
    const items = (network: object) =>
      Object.fromEntries(planOf({ network }).cost.items.map(({ name, quantity }) => [name, quantity]));
    const pick = (all: object) =>
      ["bastion: t3.micro", "Network load balancers", "NAT gateways", "Public IPv4 addresses"].map(
        (name) => all[name] ?? 0,
      );
    assert.deepEqual([{}, { topology: "private" }, { ...hidden, ...vpn }].map(items).map(pick), [
      [0, 2, 0, 6],
      [1, 2, 3, 7],
      [0, 1, 1, 1],
    ]);
  });
});

it("SSH from outside reaches only the bastion, or with a VPN comes only from peers", () => {
  const open = (rules) =>
    rules.filter(({ peer, ports }) => peer.cidr && ports?.[0] === 22).map(({ group, peer }) => `${group} ${peer.cidr}`);
  const [behind, peered] = [hidden, vpn].map((network) => firewallRules(specOf({ network })));
  assert.deepEqual(open(behind), ["bastion 203.0.113.7/32"]);
  assert.deepEqual(open(runnerRules("192.0.2.1", behind)), ["bastion 192.0.2.1/32"]);
  assert.deepEqual(open(peered), ["control-plane 192.168.0.0/24", "worker 192.168.0.0/24"]);
  assert.ok(!peered.some(({ group }) => group === "public-api"));
});

it("the fit check leaves pods what the kubelet does", () => {
  const kubelet = {
    reserved: { cpuMillis: 500, memoryMib: 1000 },
    extraArgs: { "max-pods": 20, "eviction-hard": "nodefs.available<5%,memory.available<1Gi" },
  };
  const [, { most }] = planNodes(listMachines(specOf(pool({ kubelet })), zones), () => ({
    cpus: 2,
    memoryMib: 4096,
    architecture: "amd64",
  }));
  assert.deepEqual([most.cpu, most.memory / 2 ** 20, most.pods], [1500, 2072, 20]);
});
