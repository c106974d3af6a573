import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { parse } from "yaml";
import { firewallRules } from "../../components/model/firewall";
import { dashed } from "../../components/model/kubeadm/arguments";
import { clusterConfiguration } from "../../components/model/kubeadm/cluster-configuration";
import { planOf } from "./support/plan";
import { findingsOf, specOf } from "./support/settings";

const on = (program: string, args: object) =>
  program === "kubelet"
    ? { workers: { general: { kubelet: { extraArgs: args } } } }
    : { controlPlane: { extraArgs: { [program]: args } } };

const verdict = (settings: object, kubernetesVersion = "1.34.9") =>
  findingsOf({ kubernetesVersion, ...settings }).map(({ severity, code }) => `${severity} ${code}`);

describe("an extra argument", () => {
  const cases: [program: string, name: string, bad: string, good: string | undefined, finding: string][] = [
    ["apiServer", "authorization-mode", "RBAC", "Node,RBAC", "error reserved-argument"],
    ["apiServer", "disable_admission_plugins", "LimitRanger,NodeRestriction", "LimitRanger", "error reserved-argument"],
    ["apiServer", "bind-address", "127.0.0.1", "0.0.0.0", "error reserved-argument"],
    ["apiServer", "runtime-config", "api/all=false", "api/all=false,api/ga=true", "error reserved-argument"],
    ["apiServer", "kubelet-preferred-address-types", "Hostname", "InternalIP,Hostname", "error reserved-argument"],
    ["controllerManager", "controllers", "*,-bootstrapsigner", "-cronjob", "error reserved-argument"],
    ["kubelet", "cgroup-driver", "cgroupfs", "systemd", "error reserved-argument"],
    ["apiServer", "oidc-ca-file", "/etc/kubernetes/pki/sso.pem", "/etc/kubernetes/pki/ca.crt", "warning argument-file"],
    ["apiServer", "admission-control-config-file", "/etc/admission.yaml", undefined, "error argument-file"],
    ["scheduler", "config", "/etc/kubernetes/pki/scheduler.yaml", undefined, "error argument-file"],
    ["kubelet", "resolv-conf", "/opt/resolv.conf", "/etc/resolv.conf", "warning argument-file"],
    ["apiServer", "service-node-port-range", "80-32767", "21000+2000", "warning internal-port"],
    ["apiServer", "service-node-port-range", "high", "21000-22767", "error invalid-setting"],
    [
      "apiServer",
      "tls-cipher-suites",
      "TLS_AES_128_GCM_SHA256",
      "TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256",
      "error health-check-tls",
    ],
    ["apiServer", "cloud-provider", "external", undefined, "error argument-absent"],
    ["kubelet", "keep-terminated-pod-volumes", "true", undefined, "error argument-absent"],
    ["apiServer", "enable-admission-plugins", "PodSecurityPolicy", "AlwaysPullImages", "error argument-absent"],
    ["apiServer", "oidc-ca-file", "ca.pem", undefined, "error argument-file"],
    ["apiServer", "authorization-mode", "Node,RBAC,Webhook", undefined, "error argument-file"],
    ["scheduler", "bind-address", "10.0.0.5", "127.0.0.1", "error reserved-argument"],
    ["scheduler", "profilng", "false", undefined, "unknown argument-unknown"],
    [
      "kubelet",
      "feature-gates",
      "APIListChunking=true,CSIMigrationRBD=true",
      "AllAlpha=false",
      "error argument-absent",
    ],
    ["apiServer", "feature-gates", "SidecarContainers=false", "SidecarContainers=true", "error argument-absent"],
    ["apiServer", "feature-gates", "Teleport=true", undefined, "unknown argument-unknown"],
    ["apiServer", "feature-gates", "AllAlpha", undefined, "error invalid-setting"],
  ];
  for (const [program, name, bad, good, finding] of cases) {
    it(`${program} ${name}: ${bad} gives ${finding}`, () => {
      assert.equal(verdict(on(program, { [name]: bad })).at(-1), finding);
      if (good) assert.deepEqual(verdict(on(program, { [name]: good })), []);
    });
  }

  it("is judged by the version of its program, so an upgrade that drops it is refused", () => {
    const kubelet = { extraArgs: { "register-schedulable": true } };
    assert.deepEqual(verdict({ workers: { old: { kubelet } } }, "1.33.13"), []);
    assert.deepEqual(verdict({ workers: { old: { kubelet } } }), ["error argument-absent"]);
    assert.deepEqual(verdict({ workers: { old: { kubelet, kubernetesVersion: "1.33.13" } } }), []);
  });

  it("is unknown past the table, unless it was gone by then", () => {
    assert.deepEqual(verdict(on("scheduler", { profiling: false, v: 2 }), "1.36.4"), ["unknown arguments-unchecked"]);
    assert.deepEqual(verdict(on("apiServer", { "cloud-provider": "aws" }), "1.36.4"), ["error argument-absent"]);
  });

  it("adds to a list that the cluster needs", () => {
    const given = (program: string, name: string, value: unknown) => {
      const { extraArgs } = parse(clusterConfiguration(specOf(on(program, { [name]: value })), "api", []))[program];
      return extraArgs.filter((one) => dashed(one.name) === dashed(name)).map((one) => one.value);
    };
    const own = "https://kubernetes.default.svc.cluster.local";
    assert.deepEqual(given("apiServer", "enable_admission_plugins", ["A", "B,C"]), ["A,B,C,NodeRestriction"]);
    assert.deepEqual(given("apiServer", "service-account-issuer", "https://a.example"), ["https://a.example", own]);
    assert.deepEqual(given("apiServer", "service-account-issuer", [own, "b"]), [own, "b"]);
    assert.deepEqual(given("controllerManager", "controllers", "-ttl"), ["-ttl,*,bootstrapsigner,tokencleaner"]);
  });

  it("may drop an issuer only once it signs no tokens", () => {
    const issuers = (...list: string[]) => on("apiServer", { "service-account-issuer": list });
    const change = (before: object, after: object) =>
      planOf(after, before).findings.flatMap(({ code }) => (code.startsWith("issuer") ? code : []));
    assert.deepEqual(change({}, issuers("a")), ["issuer-changed"]);
    assert.deepEqual(change(issuers("a"), issuers("b")), ["issuer-dropped"]);
    assert.deepEqual(change(issuers("a"), issuers("b", "a")), ["issuer-changed"]);
    assert.deepEqual(change(issuers("b", "a"), issuers("b")), []);
  });

  it("gives no Service the local port of a program that runs", () => {
    const warnings = (range: string, settings: object) =>
      findingsOf({ ...on("apiServer", { "service-node-port-range": range }), ...settings })
        .filter(({ code }) => code === "internal-port")
        .map(({ severity, message }) => `${severity} ${message.match(/Leave out (\d+)/)[1]}`);
    const scaling = { workers: { web: { scaling: { min: 1, max: 3 } } } };
    assert.deepEqual(warnings("20000-22767", { network: { peerCidrs: ["192.168.0.0/24"] } }), ["warning 20244"]);
    assert.deepEqual(warnings("20000-22767", { networkPolicy: false }), []);
    assert.deepEqual(warnings("21000-22767", scaling), ["warning 21362"]);
    assert.deepEqual(warnings("8000-8100", scaling), ["warning 8085"]);
    assert.deepEqual(warnings("21000-22767", { podIdentity: { enabled: true } }), ["warning 21364"]);
  });

  it("moves the security groups with the NodePorts", () => {
    const settings = {
      ...on("apiServer", { "service-node-port-range": "20000+10" }),
      network: { peerCidrs: ["192.168.0.0/24"] },
    };
    const rules = firewallRules(specOf(settings)).filter(({ purpose }) => purpose.endsWith("node-ports"));
    assert.deepEqual(
      rules.map(({ ports }) => ports),
      Array(4).fill([20000, 20010]),
    );
  });
});

describe("an audit rule", () => {
  const rules = (...list: object[]) => ({ controlPlane: { audit: { enabled: true, rules: list } } });

  it("is refused for a field that the API server would pass over", () => {
    const [{ path, message }] = findingsOf(rules({ level: "None", userGroup: ["system:nodes"] }));
    assert.equal(path, "controlPlane.audit.rules[0].userGroup");
    assert.match(message, /Did you mean "userGroups"/);
    assert.equal(verdict(rules({ level: "None", userGroup: ["system:nodes"] })).length, 1);
  });

  it("is judged as a whole", () => {
    const secrets = { level: "Metadata", resources: [{ resources: ["secrets"] }] };
    assert.deepEqual(verdict(rules({ ...secrets, nonResourceURLs: ["/metrics"] })), ["error audit-rule"]);
    assert.deepEqual(verdict(rules({ level: "None" })), ["warning audit-rule"]);
    assert.deepEqual(verdict(rules({ level: "Request", verbs: ["create"] })), ["warning audit-rule"]);
    assert.deepEqual(verdict(rules(secrets, { level: "Request", verbs: ["create"] })), []);
  });
});
