import assert from "node:assert/strict";
import { describe, it } from "node:test";
import fc from "fast-check";
import { checkSettings } from "../../components/checks";
import { describeFinding } from "../../components/model/findings";
import { seeded } from "./support/property";
import { findingsOf, required, specOf, summary, today } from "./support/settings";

const report = (settings: object) => findingsOf(settings).map(describeFinding).join("\n");
const pool = (settings: object) => ({ workers: { general: settings } });

describe("defaults", () => {
  const hardware = { instanceType: "t3.medium", diskGb: 40, generation: 0 };

  it("make a cluster from the two required settings", () => {
    const { spec, findings } = checkSettings(required, today);
    assert.deepEqual(findings, []);
    assert.deepEqual(spec?.network, {
      vpcCidr: "10.0.0.0/16",
      podCidr: "10.244.0.0/16",
      serviceCidr: "10.96.0.0/12",
      zones: 3,
      topology: "public",
      nat: "per-zone",
      access: "internet",
      peerCidrs: [],
      secondaryInterface: false,
      advertiseOn: "primary",
    });
    assert.deepEqual(spec.api, { extraSans: [], allowedCidrs: [], shutdownDelaySeconds: 70 });
    const node = {
      ...hardware,
      ecrPulls: false,
      discardLocalData: false,
      kubelet: { extraArgs: {}, reserved: {} },
      disks: [],
      openPorts: [],
      iamPolicies: [],
      securityGroupIds: [],
    };
    assert.deepEqual(spec.controlPlane, {
      ...{ count: 1, ...node, schedulable: false, eventsEtcd: false, audit: { enabled: false, rules: [] } },
      etcd: { quotaGb: 2 },
      extraArgs: { apiServer: {}, controllerManager: {}, scheduler: {} },
    });
    assert.deepEqual(spec.workers, {
      general: {
        count: 2,
        ...node,
        spot: false,
        iamPolicies: [],
        labels: {},
        taints: [],
        drainTimeoutSeconds: 600,
      },
    });
    assert.deepEqual(spec.image, { os: "ubuntu-24.04" });
    assert.deepEqual([spec.argocd.enabled, spec.argocd.ha, spec.argocd.rootApp], [true, false, undefined]);
  });

  it("add no pool to the ones that are named", () => {
    assert.deepEqual(Object.keys(specOf({ workers: { gpu: {} } }).workers), ["gpu"]);
    assert.deepEqual(specOf({ workers: {} }).workers, {});
  });

  it("turn back into text the label values that `pulumi config set` made numbers and booleans", () => {
    assert.deepEqual(specOf(pool({ labels: { a: 7, b: true } })).workers.general?.labels, { a: "7", b: "true" });
  });
});

describe("settings as people write them", () => {
  const taints = [{ key: "a", effect: "PreferNoSchedule" }];
  const cases: [written: object, clean: object][] = [
    [{ kubernetesVersion: " v1.35.5\n" }, { kubernetesVersion: "1.35.5" }],
    [{ adminCidrs: '[" 192.0.2.1", "192.0.2.0/24 "]' }, { adminCidrs: ["192.0.2.1/32", "192.0.2.0/24"] }],
    [{ controlPlane: { count: "3", schedulable: "TRUE" } }, { controlPlane: { count: 3, schedulable: true } }],
    [
      { argocd: '{"enabled": "false", "values": "{\\"a\\": \\"1\\"}"}' },
      { argocd: { enabled: false, values: { a: "1" } } },
    ],
    [{ network: { zones: "2" } }, { network: { zones: 2 } }],
    [{ network: { zones: '["US-EAST-1A "]' } }, { network: { zones: ["us-east-1a"] } }],
    [{ workers: { " Big ": { instanceType: "T3.Large" } } }, { workers: { big: { instanceType: "t3.large" } } }],
    [{ slots: { "General-0": { generation: "1" } } }, { slots: { "general-0": { generation: 1 } } }],
    [{ api: { extraSans: ["API.Example.com "] } }, { api: { extraSans: ["api.example.com"] } }],
    [{ image: { os: "Ubuntu-24.04" } }, {}],
    [pool({ taints: [{ key: "a ", effect: "prefernoschedule" }] }), pool({ taints })],
    [pool({ labels: { " Team": "Blue " } }), pool({ labels: { Team: "Blue" } })],
    [
      { api: "", network: { peerCidrs: null }, argocd: { rootApp: null }, workers: { general: null } },
      { workers: { general: {} } },
    ],
  ];
  for (const [written, clean] of cases) {
    it(JSON.stringify(written), () => {
      assert.deepEqual(checkSettings({ ...required, ...written }, today), { spec: specOf(clean), findings: [] });
    });
  }

  it("keep the case of labels, and every character of credentials and Helm values", () => {
    const rootApp = { repoUrl: "https://example.com/A.git", path: "Apps", username: "Me", password: " {} " };
    const written = { ...pool({ labels: { A: "B" } }), argocd: { rootApp, values: { A: " 1 ", b: "[]", c: null } } };
    const { spec } = checkSettings({ ...required, ...written });
    assert.deepEqual(spec?.workers.general?.labels, { A: "B" });
    assert.deepEqual(spec.argocd.rootApp, { ...rootApp, revision: "main" });
    assert.deepEqual(spec.argocd.values, written.argocd.values);
  });
});

describe("invalid settings", () => {
  it("are reported together with the conflicts among the valid ones", () => {
    const findings = findingsOf({
      network: { podCidr: "10.0.0.0/16", zones: 9 },
      controlPlane: { count: 2 },
      workers: { general: { diskGb: 1 } },
      imgae: {},
    });
    assert.deepEqual(summary(findings).sort(), [
      "error invalid-setting controlPlane.count",
      "error invalid-setting network.zones",
      "error invalid-setting workers.general.diskGb",
      "error ranges-overlap network.podCidr",
      "error unknown-setting imgae",
    ]);
  });

  const incomplete: [path: string, settings: object][] = [
    ["restore.id", { restore: { snapshot: "s3://bucket/snapshots/a.db" } }],
    ["restore.snapshot", { restore: { snapshot: "a.db", id: "first" } }],
    ["argocd.rootApp.repoUrl", { argocd: { rootApp: { path: "." } } }],
    ["charts.web.chart", { charts: { web: { chart: "-" } } }],
    ["network.existing.vpcId", { network: { existing: { subnetIds: ["subnet-0123456789abcdef0"] } } }],
  ];
  for (const [path, settings] of incomplete) {
    it(`hide no other finding when ${path}, which has no default, is one of them`, () => {
      assert.deepEqual(summary(findingsOf({ ...settings, adminCidrs: ["0.0.0.0/0"] })), [
        `error invalid-setting ${path}`,
        "warning ssh-open adminCidrs",
      ]);
    });
  }

  it("are cut short at 200, and a thousand keys are refused as one", () => {
    assert.equal(findingsOf({ adminCidrs: Array(1000).fill("x") }).length, 200);
    const keys = Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [`key${i}`, 1]));
    assert.deepEqual(summary(findingsOf(keys)), ["error invalid-setting settings"]);
  });

  it("include each required setting that is missing", () => {
    const lines = checkSettings({}).findings.map(describeFinding);
    assert.equal(lines.length, 2);
    assert.match(
      lines.join("\n"),
      /^kubernetesVersion: This setting is required\. Use .*\nadminCidrs: This setting is/,
    );
  });

  it("cause no finding about the default that stands in for them", () => {
    const network = { vpcCidr: "nonsense", peerCidrs: ["10.0.0.0/24"] };
    assert.deepEqual(summary(findingsOf({ network })), ["error invalid-setting network.vpcCidr"]);
  });

  const cases: [path: string, settings: object, fix: RegExp][] = [
    ["kubernetesVersion", { kubernetesVersion: "1.3" }, /YAML reads 1\.30 as the number 1\.3/],
    ["kubernetesVersion", { kubernetesVersion: 1.36 }, /1\.36 has no patch number\. Use an exact version/],
    ["adminCidrs", { adminCidrs: [] }, /Add the address that Pulumi runs from/],
    ["adminCidrs", { adminCidrs: "203.0.113.7/32" }, /Use a list/],
    ["adminCidrs[1]", { adminCidrs: ["10.0.0.0/8", "203.0.113"] }, /\/32 for one address/],
    [
      "adminCidrs[0]",
      { adminCidrs: ["203.0.113.7/24"] },
      /host bits set\. Use 203\.0\.113\.0\/24 .* or 203\.0\.113\.7\/32/,
    ],
    ["adminCidrs[0]", { adminCidrs: ["010.0.0.0/8"] }, /IPv4 range/],
    ["adminCidrs[0]", { adminCidrs: ["2001:db8::/32"] }, /IPv4 range/],
    ["network", { network: [] }, /Use a map/],
    ["network.vpcCidr", { network: { vpcCidr: "10.0.0.0/8" } }, /from \/16 to \/22/],
    ["network.zones", { network: { zones: [] } }, /count from 1 to 6/],
    ["api.extraSans[0]", { api: { extraSans: ["https://api.example.com"] } }, /This is a URL.*no scheme or port/],
    ["api.extraSans[0]", { api: { extraSans: ["300.1.1.1"] } }, /IPv4 address/],
    ["controlPlane.count", { controlPlane: { count: 2 } }, /1, 3 or 5.*majority.*even count/],
    ["controlPlane.count", { controlPlane: { count: 4 } }, /1, 3 or 5.*majority.*even count/],
    ["controlPlane.schedulable", { controlPlane: { schedulable: "yes" } }, /true or false/],
    ["workers.control-plane", { workers: { general: {}, "control-plane": {} } }, /not "control-plane"/],
    ["workers.big_one", { workers: { general: {}, big_one: {} } }, /letters, digits and inner hyphens/],
    ["workers.big", { workers: { big: {}, Big: {} } }, /here twice/],
    ["workers.__proto__", { workers: JSON.parse('{"general": {}, "__proto__": {}}') }, /reserves this name/],
    ["workers.general.labels.__proto__", pool({ labels: '{"__proto__": "a"}' }), /reserves this name/],
    ["workers", { workers: "" }, /It has no value\. Use a map of pools/],
    ["controlPlane", { controlPlane: "count:\u00a03" }, /no-break space/],
    ["workers", { workers: '{"general": }' }, /not valid JSON/],
    ["workers.general.diskGb", pool({ diskGb: "040" }), /whole number/],
    ["adminCidrs", { adminCidrs: Array(1001).fill("192.0.2.1") }, /^adminCidrs: Use at most 1000 entries/],
    ["flannel.chartVersion", { flannel: { chartVersion: 1.1 } }, /read this as a number, so put it in quotes/],
    ["mirrors.images", { mirrors: { images: `http://a.example/${"a".repeat(500)}` } }, /at most 500/],
    ["workers.general.count", pool({ count: 1.5 }), /whole number from 0/],
    ["workers.general.labels.team", pool({ labels: { team: "a b" } }), /up to 63/],
    ["workers.general.taints[0].effect", pool({ taints: [{ key: "a" }] }), /required\. Use NoSchedule/],
    ["image.os", { image: { os: "centos" } }, /ubuntu-24\.04 or debian-13/],
    ["flannel.chartVersion", { flannel: { chartVersion: "^0.28" } }, /exact chart version/],
    ["mirrors.images", { mirrors: { images: "http://a.example/$(id)" } }, /http:\/\/ or https:\/\/ URL/],
  ];
  for (const [path, settings, fix] of cases) {
    it(`name ${path} and the fix for ${JSON.stringify(settings)}`, () => {
      assert.deepEqual(summary(findingsOf(settings)), [`error invalid-setting ${path}`]);
      assert.match(report(settings), fix);
    });
  }
});

describe("an unknown key", () => {
  const rootApp = { repoUrl: "https://example.com/a.git", path: "." };
  const cases: [path: string, nearest: string, settings: object][] = [
    ["controlplane", "controlPlane", { controlplane: {} }],
    ["network.podCIDR", "podCidr", { network: { podCIDR: "10.1.0.0/16" } }],
    ["argocd.rootApp.revison", "revision", { argocd: { rootApp: { ...rootApp, revison: "v1" } } }],
    ["workers.general.instancetype", "instanceType", pool({ instancetype: "t3.large" })],
    ["workers.general.taints[0].vaule", "value", pool({ taints: [{ key: "a", vaule: "b", effect: "NoSchedule" }] })],
    ["slots.general-0.zones", "zone", { slots: { "general-0": { zones: "us-east-1a" } } }],
  ];
  for (const [path, nearest, settings] of cases) {
    it(`at ${path} suggests ${nearest}`, () => {
      assert.deepEqual(summary(findingsOf(settings)), [`error unknown-setting ${path}`]);
      assert.match(report(settings), new RegExp(`Did you mean "${nearest}"`));
    });
  }
});

describe("a secret", () => {
  const secret = "hunter2";
  const rootApp = (more: object) => ({
    argocd: { rootApp: { repoUrl: "https://example.com/a.git", path: ".", ...more } },
  });
  const cases = {
    "in a repository URL": rootApp({ repoUrl: `https://me:${secret}@example.com/a.git` }),
    "in a mirror's URL": { mirrors: { charts: `https://me:${secret}@example.com` } },
    "under a misspelt key": rootApp({ pasword: secret }),
    "of the wrong type": rootApp({ username: "me", password: [secret] }),
    "with no username": rootApp({ password: secret }),
    "for the wrong protocol": rootApp({ sshPrivateKey: secret }),
    "in Helm values that are not a map": { argocd: { values: `password: ${secret}` } },
  };
  for (const [where, settings] of Object.entries(cases)) {
    it(`${where} is refused and not repeated`, () => {
      assert.notEqual(report(settings), "");
      assert.doesNotMatch(report(settings), new RegExp(secret));
    });
  }
});

describe("odd input", () => {
  const full = specOf({
    ...pool({ labels: { a: "b" }, taints: [{ key: "a", value: "b", effect: "PreferNoSchedule" }] }),
    image: { id: "ami-0123456789abcdef0", user: "me" },
    slots: { "general-0": { generation: 1, zone: "us-east-1a" } },
    argocd: { rootApp: { repoUrl: "https://example.com/a.git", path: ".", username: "me", password: "x" } },
  });
  const pathsOf = (value: unknown): string[][] =>
    typeof value === "object" && value !== null
      ? Object.entries(value).flatMap(([key, inner]) => [[key], ...pathsOf(inner).map((path) => [key, ...path])])
      : [];
  const replace = (value: unknown, [key, ...rest]: string[], by: unknown): unknown => {
    if (key === undefined) return by;
    if (Array.isArray(value)) return value.map((item, i) => (String(i) === key ? replace(item, rest, by) : item));
    return { ...Object(value), [key]: replace(Object(value)[key], rest, by) };
  };
  const key = fc.oneof(fc.constantFrom("__proto__", "constructor", "toString", "length", "0", ""), fc.string());
  const odd = fc.oneof(
    fc.constantFrom(null, undefined, NaN, -1, 1e21, "", [], [null], {}, true, "999.0.0.0/8", "10.0.0.0/99"),
    fc.jsonValue({ maxDepth: 2 }),
    fc.tuple(key, fc.jsonValue({ maxDepth: 1 })).map((entry) => Object.fromEntries([entry])),
  );
  const assertJudged = (settings: unknown) => {
    const { spec, findings } = checkSettings(settings);
    assert.ok(spec || findings.some(({ severity }) => severity === "error"), "refused with no finding");
    for (const { path, message } of findings) {
      assert.notEqual(path, "");
      assert.doesNotMatch(message, /^Invalid|undefined|\[object/, `${path} has no message of ours`);
    }
  };

  it("in place of the settings gives findings", () => {
    fc.assert(fc.property(odd, assertJudged), seeded);
  });

  it("in place of any settings gives a spec or findings", () => {
    const edits = fc.array(fc.tuple(fc.constantFrom(...pathsOf(full)), odd), { minLength: 1, maxLength: 3 });
    fc.assert(
      fc.property(edits, (list) =>
        assertJudged(list.reduce<unknown>((all, [path, value]) => replace(all, path, value), full)),
      ),
      { ...seeded, numRuns: 2000 },
    );
  });

  it("under __proto__ reaches no setting", () => {
    const { spec } = checkSettings({ ...required, controlPlane: JSON.parse('{"__proto__": {"count": 5}}') });
    assert.equal(spec?.controlPlane.count, 1);
    assert.equal("count" in {}, false);
  });
});
