import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { checkSettings } from "../../components/checks";
import { checkChanges } from "../../components/checks/changes";
import {
  checkImages,
  checkInstanceTypes,
  checkOfferings,
  checkZones,
  type InstanceTypeFacts,
  type RegionFacts,
} from "../../components/checks/region";
import { listMachines } from "../../components/model/machines";
import { recordOf } from "../../components/model/record";
import { findingsOf, required, specOf, summary, zones } from "./support/settings";

const pool = (settings: object) => ({ workers: { general: settings } });
const taint = (effect: string) => ({ key: "dedicated", effect });
const repo = (repoUrl: string, more: object = {}) => ({ argocd: { rootApp: { repoUrl, path: ".", ...more } } });
const [https, ssh] = ["https://example.com/a.git", "git@example.com:a.git"];
const login = { username: "me", password: "x" };
const image = { id: "ami-0123456789abcdef0", user: "me" };
const tolerant = { tolerations: [{ operator: "Exists" }] };
const ha = (values: object) => ({ argocd: { ha: true, values } });
const small = { network: { podCidr: "10.244.0.0/22" } };

describe("checks on the settings alone", () => {
  // Each finding, with settings that cause it and the nearest that do not.
  const cases: [finding: string, fires: object, quiet: object][] = [
    ["error version-too-old kubernetesVersion", { kubernetesVersion: "1.32.13" }, { kubernetesVersion: "1.33.12" }],
    [
      "warning short-shutdown api.shutdownDelaySeconds",
      { controlPlane: { count: 3 }, api: { shutdownDelaySeconds: 49 } },
      { controlPlane: { count: 3 }, api: { shutdownDelaySeconds: 50 } },
    ],
    [
      "error health-check-tls controlPlane.extraArgs.apiServer.tls-min-version",
      {
        kubernetesVersion: "1.34.9",
        controlPlane: { extraArgs: { apiServer: { "tls-min-version": "VersionTLS13" } } },
      },
      {
        kubernetesVersion: "1.34.9",
        controlPlane: { extraArgs: { apiServer: { "tls-min-version": "VersionTLS12" } } },
      },
    ],
    [
      "error flannel-condition flannel.values.flannel.args",
      {
        flannel: {
          values: { flannel: { args: ["--ip-masq", "--kube-subnet-mgr", "--set-node-network-unavailable=false"] } },
        },
      },
      {
        flannel: {
          values: { flannel: { args: ["--ip-masq", "--kube-subnet-mgr", "--set-node-network-unavailable=true"] } },
        },
      },
    ],
    ["warning old-patch kubernetesVersion", { kubernetesVersion: "1.33.4" }, { kubernetesVersion: "1.37.0" }],
    [
      "error ranges-overlap network.serviceCidr",
      { network: { serviceCidr: "10.244.255.0/24" } },
      { network: { serviceCidr: "10.245.0.0/24" } },
    ],
    [
      "error ranges-overlap network.peerCidrs[0]",
      { network: { peerCidrs: ["10.0.0.0/15"] } },
      { network: { peerCidrs: ["10.1.0.0/16", "10.1.0.0/24"] } },
    ],
    ["error pod-range-full network.podCidr", { ...small, ...pool({ count: 4 }) }, pool({ count: 4 })],
    [
      "warning pod-range-tight network.podCidr",
      { ...small, ...pool({ count: 3 }) },
      { ...small, ...pool({ count: 1 }) },
    ],
    ["warning ssh-open adminCidrs", { adminCidrs: ["0.0.0.0/0"] }, { api: { allowedCidrs: ["0.0.0.0/0"] } }],
    ["error image-user image.user", { image: { id: image.id } }, { image }],
    ["error image-user image.user", { image: { user: image.user } }, { image }],
    ["error unknown-slot slots.genral-0", { slots: { "genral-0": {} } }, { slots: { "general-9": {} } }],
    ["error unknown-slot slots.general-01", { slots: { "general-01": {} } }, { slots: { "control-plane-0": {} } }],
    [
      "error repeated-taint workers.gpu.taints[1]",
      { workers: { general: {}, gpu: { taints: [taint("NoSchedule"), { ...taint("NoSchedule"), value: "x" }] } } },
      { workers: { general: {}, gpu: { taints: [taint("NoSchedule"), taint("NoExecute")] } } },
    ],
    [
      "error reserved-label workers.general.labels",
      pool({ labels: { "node-role.kubernetes.io/control-plane": "" } }),
      pool({ labels: { "node-role.kubernetes.io/worker": "" } }),
    ],
    [
      "error flannel-pod-cidr flannel.values.podCidr",
      { flannel: { values: { podCidr: "10.1.0.0/16" } } },
      { flannel: { values: { flannel: { mtu: 1400 } } } },
    ],
    ["error nowhere-to-schedule argocd.enabled", { workers: {} }, { workers: {}, controlPlane: { schedulable: true } }],
    [
      "error nowhere-to-schedule argocd.enabled",
      pool({ count: 0 }),
      { workers: {}, argocd: { values: { global: tolerant } } },
    ],
    ["error nowhere-to-schedule argocd.enabled", { workers: {}, argocd: { values: { global: { domain: "a" } } } }, {}],
    [
      "warning nowhere-to-schedule workers",
      { workers: {}, argocd: { enabled: false } },
      { workers: {}, argocd: { enabled: false }, controlPlane: { schedulable: true } },
    ],
    ["error argocd-ha-nodes argocd.ha", ha({ global: { domain: "a", tolerations: [] } }), ha({ global: tolerant })],
    [
      "error argocd-ha-nodes argocd.ha",
      ha({ "redis-ha": { auth: true } }),
      ha({ "redis-ha": { hardAntiAffinity: false } }),
    ],
    ["error argocd-ha-nodes argocd.ha", ha({ "redis-ha": { enabled: true } }), ha({ "redis-ha": { enabled: false } })],
    ["error argocd-ha-nodes argocd.ha", ha({ "redis-ha": { replicas: 3 } }), ha({ "redis-ha": { replicas: 2 } })],
    [
      "error argocd-ha-nodes argocd.ha",
      { ...ha({ "redis-ha": tolerant }), ...pool({ count: 1 }) },
      ha({ "redis-ha": tolerant }),
    ],
    [
      "error nowhere-to-schedule argocd.enabled",
      pool({ taints: [taint("NoExecute")] }),
      pool({ taints: [taint("PreferNoSchedule")] }),
    ],
    ["error argocd-ha-nodes argocd.ha", { argocd: { ha: true } }, { argocd: { ha: true }, ...pool({ count: 3 }) }],
    ["error repository-credentials argocd.rootApp.password", repo(https, { username: "me" }), repo(https, login)],
    ["error repository-credentials argocd.rootApp.username", repo(https, { password: "x" }), repo(https)],
    [
      "error repository-credentials argocd.rootApp.password",
      repo("git://a.example/a", login),
      repo("git://a.example/a"),
    ],
    ["error repository-credentials argocd.rootApp.sshPrivateKey", repo(ssh), repo(ssh, { sshPrivateKey: "x" })],
    [
      "error repository-credentials argocd.rootApp.sshPrivateKey",
      repo(https, { sshPrivateKey: "x" }),
      repo("ssh://git@example.com/a.git", { sshPrivateKey: "x" }),
    ],
  ];
  for (const [finding, fires, quiet] of cases) {
    it(`${finding} for ${JSON.stringify(fires)}`, () => {
      assert.deepEqual(summary(findingsOf(fires)), [finding]);
      assert.deepEqual(findingsOf(quiet), []);
    });
  }

  it("warns from the day that a version's life ends", () => {
    const on = (day: string) => summary(checkSettings(required, new Date(day)).findings);
    assert.deepEqual([on("2027-06-27"), on("2027-06-28")], [[], ["warning end-of-life kubernetesVersion"]]);
  });

  it("suggests the nearest slot", () => {
    assert.match(findingsOf({ slots: { "controlplane-0": {} } })[0]?.message ?? "", /"control-plane-0"/);
  });
});

describe("checks on a change", () => {
  const record = recordOf(specOf(), zones);
  const changing = (settings: object) => summary(checkChanges(specOf(settings), record));

  for (const [path, settings, before] of [
    ["network.vpcCidr", { network: { vpcCidr: "10.1.0.0/16" } }, "10.0.0.0/16"],
    ["network.podCidr", { network: { podCidr: "10.1.0.0/16" } }, "10.244.0.0/16"],
    ["network.serviceCidr", { network: { serviceCidr: "10.1.0.0/16" } }, "10.96.0.0/12"],
  ] as const) {
    it(`refuse another ${path} once there is a cluster, and give the old value`, () => {
      assert.deepEqual(changing(settings), [`error fixed-setting ${path}`]);
      assert.ok(checkChanges(specOf(settings), record)[0]?.message.includes(`back to ${before}`));
      assert.deepEqual(checkChanges(specOf(settings), {}), []);
    });
  }

  it("allow an upgrade, and refuse a downgrade and a skipped minor version", () => {
    for (const kubernetesVersion of ["1.36.3", "1.35.9"]) {
      assert.deepEqual(changing({ kubernetesVersion }), ["error version-downgrade kubernetesVersion"]);
    }
    assert.deepEqual(changing({ kubernetesVersion: "1.38.0" }), ["error version-skipped kubernetesVersion"]);
    assert.deepEqual(changing({ kubernetesVersion: "1.36.10" }), []);
    assert.deepEqual(changing({ kubernetesVersion: "1.37.4" }), ["warning etcd-upgrade kubernetesVersion"]);
  });

  it("allow another pod range while only the network exists", () => {
    assert.deepEqual(checkChanges(specOf({ network: { podCidr: "10.1.0.0/16" } }), { network: record.network }), []);
  });

  it("let zones be added or reordered, and not removed", () => {
    for (const kept of [3, 4, zones.toReversed(), [...zones, "us-east-1d"]]) {
      assert.deepEqual(changing({ network: { zones: kept } }), []);
    }
    for (const fewer of [2, [...zones.slice(1), "us-east-1d"]]) {
      assert.deepEqual(changing({ network: { zones: fewer } }), ["error zone-removed network.zones"]);
    }
  });
});

describe("checks against the region", () => {
  const type = (cpus: number, memoryMib: number, offered = zones) =>
    ({ architecture: "amd64", cpus, memoryMib, zones: offered }) as const;
  const region: RegionFacts = {
    name: "us-east-1",
    zones,
    instanceTypes: new Map([
      ["t3.medium", type(2, 4096)],
      ["t3.small", type(2, 2048)],
      ["t3.micro", type(2, 1024)],
      ["m7a.medium", type(1, 4096)],
      ["p5.large", type(8, 8192, zones.slice(0, 1))],
    ]),
  };
  const types = (settings: object) => summary(checkInstanceTypes(specOf(settings), region));
  const placing = (settings: object, chosen: string[], inUse: string[] = []) =>
    summary(checkZones(specOf(settings), chosen, inUse, region));

  it("refuse a type that the region lacks, unless its pool is empty", () => {
    const finding = "error unknown-instance-type workers.general.instanceType";
    assert.deepEqual(types(pool({ instanceType: "t9.huge" })), [finding]);
    assert.deepEqual(types(pool({ instanceType: "t9.huge", count: 0 })), []);
  });

  it("refuse a control plane below kubeadm's minimum", () => {
    for (const instanceType of ["t3.micro", "m7a.medium"]) {
      const finding = "error control-plane-too-small controlPlane.instanceType";
      assert.deepEqual(types({ controlPlane: { instanceType } }), [finding]);
    }
    assert.deepEqual(types({ controlPlane: { instanceType: "t3.small" }, ...pool({ instanceType: "t3.micro" }) }), []);
  });

  it("refuse more zones than there are", () => {
    assert.deepEqual(placing({ network: { zones: 4 } }, zones), ["error too-few-zones network.zones"]);
    assert.deepEqual(placing({}, zones), []);
  });

  it("refuse an unknown zone, unless the cluster is in it already", () => {
    const named = ["us-east-1z"];
    assert.deepEqual(placing({ network: { zones: named } }, named), ["error unknown-zone network.zones"]);
    assert.deepEqual(placing({ network: { zones: named } }, named, named), []);
  });

  it("keep slots in the cluster's zones", () => {
    const moved = (zone: string) => placing({ slots: { "general-0": { zone } } }, zones);
    assert.deepEqual(moved("us-east-1d"), ["error slot-zone slots.general-0.zone"]);
    assert.deepEqual(moved("us-east-1c"), []);
  });

  it("name once each zone that lacks a pool's type", () => {
    const offering = (count: number) =>
      checkOfferings(listMachines(specOf(pool({ instanceType: "p5.large", count })), zones), region);
    assert.deepEqual(summary(offering(6)), Array(2).fill("error type-not-in-zone workers.general.instanceType"));
    assert.deepEqual(offering(1), []);
  });
});

describe("limits", () => {
  const peers = (count: number) => ({
    network: { peerCidrs: Array.from({ length: count }, (_, i) => `172.16.${i}.0/24`) },
  });
  const cases: [string, object, string[]][] = [
    ["too many rules", peers(30), ["warning rule-quota adminCidrs"]],
    ["rules within the quota", peers(15), []],
    ["a reserved range", { network: { podCidr: "169.254.0.0/16" } }, ["error ranges-overlap network.podCidr"]],
    [
      "a password without TLS",
      repo("http://example.com/a.git", { username: "a", password: "b" }),
      ["warning password-in-clear argocd.rootApp.repoUrl"],
    ],
    ["more Elastic IPs than the quota", { network: { zones: 6 } }, ["warning address-quota network.zones"]],
    ["Elastic IPs within the quota", { network: { zones: 5 } }, []],
    ["SSH open in halves", { adminCidrs: ["0.0.0.0/1", "128.0.0.0/1"] }, ["warning ssh-open adminCidrs"]],
    ["a version from the future", { kubernetesVersion: "1.63.4" }, ["unknown version-unknown kubernetesVersion"]],
    [
      "too many machines",
      { workers: Object.fromEntries([..."abcde"].map((name) => [name, { count: 1000 }])) },
      ["error too-many-machines workers"],
    ],
    [
      "a large stack",
      { network: { podCidr: "172.16.0.0/12" }, workers: { a: { count: 1000 }, b: { count: 1 } } },
      ["warning large-stack workers"],
    ],
    ["an old containerd", { image: { os: "debian-13" } }, ["warning old-containerd image.os"]],
    [
      "a pool's old containerd",
      { workers: { web: { image: { os: "debian-13" } } } },
      ["warning old-containerd workers.web.image.os"],
    ],
    ["a huge version", { kubernetesVersion: "1.99999999999999999999.0" }, ["error invalid-setting kubernetesVersion"]],
  ];
  for (const [name, settings, expected] of cases)
    it(name, () => assert.deepEqual(summary(findingsOf(settings)), expected));

  it("an image of the wrong architecture", () => {
    const facts = { architecture: "arm64" as const, cpus: 2, memoryMib: 4096, zones };
    const types = new Map<string, InstanceTypeFacts>([
      ["t4g.medium", facts],
      ["t3.medium", { ...facts, architecture: "amd64" }],
      ["t3.micro", { ...facts, architecture: "amd64" }],
    ]);
    const judge = (settings: object, architecture?: string) =>
      summary(
        checkImages(specOf(settings), new Map(architecture ? [[image.id, architecture]] : []), {
          name: "us-east-1",
          zones,
          instanceTypes: types,
        }),
      );
    const arm = { instanceType: "t4g.medium" };
    const alone = { image, controlPlane: arm, workers: {} };
    assert.deepEqual(judge(alone, "amd64"), ["error image-architecture image.id"]);
    assert.deepEqual([judge(alone, "arm64"), judge(alone), judge(pool(arm))], [[], [], []]);
    assert.deepEqual(judge({ image, ...pool(arm) }), ["error image-architecture image.id"]);
    assert.deepEqual(judge({ ...alone, network: { topology: "private" } }, "arm64"), [
      "error image-architecture image.id",
    ]);
    assert.deepEqual(judge(pool({ ...arm, image }), "arm64"), []);
    assert.deepEqual(judge(pool({ ...arm, image }), "amd64"), ["error image-architecture workers.general.image.id"]);
  });
});

describe("an invalid setting", () => {
  const conflict = { network: { serviceCidr: "10.244.0.0/24" } };

  it("hides no conflict between others", () => {
    for (const bad of [{ podCidr: "x" }, { adminCidrs: ["1.2.3"] }, { kubernetesVersion: "1" }, repo("x")]) {
      assert.deepEqual(summary(findingsOf({ ...conflict, ...bad })).slice(1), [
        "error ranges-overlap network.serviceCidr",
      ]);
    }
  });

  it("causes no finding about the default that stands in for it", () => {
    assert.deepEqual(summary(findingsOf({ workers: { a_b: {} } })), ["error invalid-setting workers.a_b"]);
    assert.equal(findingsOf({ ...pool({ count: "x" }), argocd: { ha: true } }).length, 1);
  });
});
