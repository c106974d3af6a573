import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { firewallRules } from "../../components/model/firewall";
import { clusterConfiguration } from "../../components/model/kubeadm/cluster-configuration";
import { dnsReplicas } from "../../components/model/kubeadm/coredns";
import { kubeletSettings } from "../../components/model/kubeadm/kubelet";
import { maxPodsOf } from "../../components/model/kubeadm/reserved";
import { listMachines, listSlots } from "../../components/model/machines";
import { policySettings } from "../../components/model/network-policy";
import { codes, fitOf, object } from "./support/fit";
import { planOf } from "./support/plan";
import { specOf, summary, zones } from "./support/settings";

const pool = (settings: object) => ({ workers: { general: settings } });
const flannel = (values: object) => ({ flannel: { values: { flannel: values } } });
const found = (settings: object, previous?: object) =>
  summary(planOf(settings, previous).findings).filter((line) => !/cpu-quota|-tight/.test(line));

describe("checks on etcd and the control planes' ports", () => {
  const quota = (quotaGb: unknown, more = {}) => ({ controlPlane: { etcd: { quotaGb }, ...more } });
  const large = { instanceType: "m7i.xlarge" };
  const cases: [finding: string, fires: object, quiet: object][] = [
    ["error invalid-setting controlPlane.etcd.quotaGb", quota(9), quota("0.5")],
    ["warning etcd-memory controlPlane.etcd.quotaGb", quota(3), quota(8, large)],
    ["error etcd-disk controlPlane.diskGb", quota(4, { ...large, diskGb: 22 }), quota(2, { diskGb: 20 })],
    [
      "error etcd-disk controlPlane.disks[0].sizeGb",
      quota(4, { ...large, disks: [{ mount: "/var/lib/etcd", sizeGb: 8 }] }),
      quota(4, { ...large, disks: [{ mount: "/var/lib/etcd", sizeGb: 9 }] }),
    ],
    [
      "error invalid-setting workers.general.disks[0].iops",
      pool({ disks: [{ mount: "/var/lib/containerd", sizeGb: 8, iops: 4001 }] }),
      pool({ disks: [{ mount: "/var/lib/containerd", sizeGb: 8, iops: 4000 }] }),
    ],
    [
      "error invalid-setting workers.general.disks[0].throughput",
      pool({ disks: [{ mount: "/var/lib/containerd", sizeGb: 8, throughput: 751 }] }),
      pool({ disks: [{ mount: "/var/lib/containerd", sizeGb: 8, throughput: 750 }] }),
    ],
    [
      "error invalid-setting workers.general.openPorts[0]",
      pool({ openPorts: [{ port: 80, from: ["pods"] }] }),
      pool({ openPorts: [{ port: 80, from: ["nodes"] }] }),
    ],
    [
      "error invalid-setting workers.general.disks[0].mount",
      pool({ disks: [{ mount: "/var/lib/etcd", sizeGb: 8 }] }),
      pool({ disks: [{ mount: "/var/lib/containerd", sizeGb: 8 }] }),
    ],
    [
      "error internal-port controlPlane.openPorts[0]",
      { controlPlane: { openPorts: [2379] } },
      pool({ openPorts: [2379] }),
    ],
  ];
  for (const [finding, fires, quiet] of cases)
    it(finding, () => assert.deepEqual([found(fires), found(quiet)], [[finding], []]));
});

describe("a replacement", () => {
  it("is refused above maxSurge, which growing and single slots are not", () => {
    const before = pool({ count: 4, maxSurge: 2 });
    const refused = ["error surge-too-large workers.general.maxSurge"];
    assert.deepEqual(found(pool({ count: 4, maxSurge: 2, generation: 1 }), before), refused);
    assert.deepEqual(found({ ...before, kubernetesVersion: "1.36.5" }, before), refused);
    assert.deepEqual(found(pool({ count: 4, maxSurge: "75%", generation: 1 }), before), refused);
    assert.deepEqual(found(pool({ count: 4, maxSurge: "76%", generation: 1 }), before), []);
    assert.deepEqual(found(pool({ count: 4, maxSurge: 4, generation: 1 }), before), []);
    assert.deepEqual(
      found({ ...pool({ count: 9, maxSurge: 2 }), slots: { "general-0": { generation: 1 } } }, before),
      [],
    );
  });

  it("is refused if the pod range cannot hold both, and works in the steps that the message gives", () => {
    const small = (workers: object) => ({ network: { podCidr: "10.244.0.0/20" }, workers });
    const before = small({ general: { count: 8 } });
    assert.deepEqual(found(small({ general: { count: 8, diskGb: 50 } }), before), [
      "error no-room-to-replace network.podCidr",
    ]);
    assert.ok(found(small({ next: { count: 8 } }), before).includes("error no-room-to-replace network.podCidr"));
    assert.deepEqual(found(small({ general: { count: 4 }, next: { count: 4, diskGb: 50 } }), before), []);
  });

  it("is refused if a subnet cannot hold both", () => {
    const small = (generation: number) => ({
      network: { vpcCidr: "10.0.0.0/20", zones: 1 },
      ...pool({ count: 70, generation }),
    });
    assert.deepEqual(found(small(1), small(0)), ["error no-room-to-replace network.vpcCidr"]);
  });

  it("follows from a new disk, and not from an empty `disks`", () => {
    const names = (settings: object) => listMachines(specOf(pool(settings)), zones).map(({ name }) => name);
    assert.deepEqual(names({ disks: [] }), names({}));
    assert.notEqual(names({ disks: [{ mount: "/var/lib/containerd", sizeGb: 8 }] })[1], names({})[1]);
  });
});

describe("flannel's tunnel", () => {
  it("cannot change, however it is written", () => {
    for (const [key, value] of Object.entries({ backend: "wireguard", backendPort: 4789, vni: 2, mtu: "1400" }))
      assert.deepEqual(found(flannel({ [key]: value }), {}), [`error tunnel-changed flannel.values.flannel.${key}`]);
    assert.deepEqual(found(flannel({ backend: "vxlan", backendPort: "8472", vni: 1 }), {}), []);
  });

  it("is what the security groups open", () => {
    const ports = (values: object) =>
      new Set(firewallRules(specOf(flannel(values))).flatMap((rule) => (rule.purpose === "vxlan" ? rule.ports : [])));
    assert.deepEqual(
      [ports({ backendPort: 4789 }), ports({ backend: "wireguard" })],
      [new Set([4789]), new Set([51820])],
    );
  });
});

describe("a NetworkPolicy", () => {
  it("gets a finding only if nothing enforces it", () => {
    const policies = ["a", "b"].map((name) => object("networking.k8s.io/v1", "NetworkPolicy", name, {}));
    const off = { networkPolicy: false };
    assert.deepEqual(codes(fitOf(policies, off)), ["warning policy-not-enforced"]);
    assert.deepEqual(fitOf(policies), []);
    assert.deepEqual(fitOf(policies, { ...off, flannel: { values: { netpol: { enabled: true } } } }), []);
  });
});

describe("a kubelet", () => {
  const settingsOf = (kubelet: object, cpus = 2, memoryMib = 4096) =>
    kubeletSettings(listSlots(specOf(pool({ kubelet })))[1], { cpus, memoryMib });

  it("reserves by the machine's size, unless it is told", () => {
    const reserved = (...args: Parameters<typeof settingsOf>) => [
      settingsOf(...args).cpuMillis,
      settingsOf(...args).memoryMib,
    ];
    assert.deepEqual(reserved({}), [70, 1024]);
    assert.deepEqual(reserved({}, 16, 65_536), [110, 1465]);
    assert.deepEqual(reserved({ extraArgs: { "max-pods": 20 } }), [70, 475]);
    assert.deepEqual(reserved({ reserved: { memoryMib: 0 } }), [70, 0]);
  });

  it("gets none of our image thresholds beside one of the user's", () => {
    assert.ok("imageGCHighThresholdPercent" in settingsOf({}).configuration);
    assert.ok(
      !("imageGCHighThresholdPercent" in settingsOf({ extraArgs: { "image-gc-low-threshold": 78 } }).configuration),
    );
  });

  it("is verified unless a user has given one another certificate", () => {
    const verifies = (extraArgs: object) =>
      clusterConfiguration(specOf(pool({ kubelet: { extraArgs } })), "host", []).includes(
        "kubelet-certificate-authority",
      );
    assert.deepEqual([{}, { "tls-cert-file": "/a" }, { "rotate-server-certificates": false }].map(verifies), [
      true,
      false,
      false,
    ]);
  });
});

describe("CoreDNS", () => {
  it("grows with the nodes", () =>
    assert.deepEqual(
      [0, 31, 32, 999].map((count) => dnsReplicas(specOf(pool({ count })))),
      [2, 2, 3, 63],
    ));
});

describe("the cost", () => {
  it("has the other disks and the alarms", () => {
    const monthly = (settings: object) => planOf(settings).cost.monthlyUsd;
    const more = (settings: object) => (monthly(settings) - monthly({})).toFixed(2);
    assert.deepEqual(
      [
        more(pool({ disks: [{ mount: "/var/lib/containerd", sizeGb: 50 }] })),
        more({ alerts: { email: "a@example.com" } }),
      ],
      ["8.00", "0.40"],
    );
  });
});

it("an argument counts in each form that its program reads", () => {
  const spec = specOf({
    controlPlane: { extraArgs: { apiServer: { service_node_port_range: "31000+99" } } },
    ...pool({ kubelet: { extraArgs: { max_pods: 20 } } }),
  });
  assert.deepEqual([policySettings(spec)?.nodePorts, maxPodsOf(spec.workers.general)], ["31000-31099", 20]);
});
