import assert from "node:assert/strict";
import { describe, it } from "node:test";
import fc from "fast-check";
import { checkSettings } from "../../components/checks";
import { describeFinding } from "../../components/spec/findings";
import { seeded } from "./support/property";
import { findingsOf, required, specOf, summary } from "./support/settings";

const report = (settings: object) => findingsOf(settings).map(describeFinding).join("\n");
const pool = (settings: object) => ({ workers: { general: settings } });

describe("defaults", () => {
  const hardware = { instanceType: "t3.medium", diskGb: 40, generation: 0 };

  it("make a cluster from the two required settings", () => {
    const { spec, findings } = checkSettings(required);
    assert.deepEqual(findings, []);
    assert.deepEqual(spec?.network, {
      vpcCidr: "10.0.0.0/16",
      podCidr: "10.244.0.0/16",
      serviceCidr: "10.96.0.0/12",
      zones: 3,
      peerCidrs: [],
    });
    assert.deepEqual(spec.api, { extraSans: [], allowedCidrs: [] });
    assert.deepEqual(spec.controlPlane, { count: 1, ...hardware, schedulable: false, eventsEtcd: false });
    assert.deepEqual(spec.workers, {
      general: { count: 2, ...hardware, labels: {}, taints: [], drainTimeoutSeconds: 600 },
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
    ["kubernetesVersion", { kubernetesVersion: "v1.36.4" }, /exact version with no "v"/],
    ["kubernetesVersion", { kubernetesVersion: 1.36 }, /exact version/],
    ["adminCidrs", { adminCidrs: [] }, /Add the address that Pulumi runs from/],
    ["adminCidrs", { adminCidrs: "203.0.113.7/32" }, /Use a list/],
    ["adminCidrs[1]", { adminCidrs: ["10.0.0.0/8", "203.0.113.7"] }, /\/32 for one address/],
    ["adminCidrs[0]", { adminCidrs: ["203.0.113.7/24"] }, /Use 203\.0\.113\.0\/24/],
    ["adminCidrs[0]", { adminCidrs: ["010.0.0.0/8"] }, /IPv4 range/],
    ["adminCidrs[0]", { adminCidrs: ["2001:db8::/32"] }, /IPv4 range/],
    ["network", { network: [] }, /Use a map/],
    ["network.vpcCidr", { network: { vpcCidr: "10.0.0.0/8" } }, /from \/16 to \/22/],
    ["network.zones", { network: { zones: [] } }, /count from 1 to 6/],
    ["api.extraSans[0]", { api: { extraSans: ["https://api.example.com"] } }, /no scheme or port/],
    ["api.extraSans[0]", { api: { extraSans: ["300.1.1.1"] } }, /IPv4 address/],
    ["controlPlane.count", { controlPlane: { count: 2 } }, /1, 3 or 5.*majority.*even count/],
    ["controlPlane.count", { controlPlane: { count: 4 } }, /1, 3 or 5.*majority.*even count/],
    ["controlPlane.schedulable", { controlPlane: { schedulable: "yes" } }, /true or false/],
    ["workers.control-plane", { workers: { general: {}, "control-plane": {} } }, /not "control-plane"/],
    ["workers.Big", { workers: { general: {}, Big: {} } }, /lower-case/],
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
