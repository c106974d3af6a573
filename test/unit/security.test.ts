import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { assertDocumented, judge, parseNode } from "../scenarios/support/cis";
import { assertAllowed, policies, readPolicy } from "../scenarios/support/permissions";

describe("the IAM policies", () => {
  const calls = { test: ["ec2:RunInstances", "s3:GetBucketVersioning"], preview: ["ec2:DescribeImages"] };

  it("fit a managed policy, whose limit leaves out white space", () => {
    for (const role of Object.values(policies).flat()) {
      // With the longest names that a user can fill in.
      const filled = JSON.stringify(readPolicy(role))
        .replaceAll("YOUR-STATE-BUCKET", "x".repeat(63))
        .replaceAll(/YOUR-\w+-ID/g, "x".repeat(36));
      assert.ok(filled.length <= 6144, `${role}: ${filled.length}`);
    }
  });

  it("are each held against their own role's calls", () => {
    assertAllowed(calls);
    assert.throws(() => assertAllowed({ ...calls, preview: calls.test }), /preview.json lacks ec2:RunInstances/);
  });

  it("let a preview read a private hosted zone, whose name servers are among its records", () => {
    assertAllowed({ ...calls, preview: ["route53:GetHostedZone", "route53:ListResourceRecordSets"] });
  });

  it("excuse no call by a statement for the state", () => {
    assert.throws(() => assertAllowed({ ...calls, lab: ["kms:Encrypt"] }), /deploy.json lacks kms:Encrypt/);
  });

  it("do not pass for want of calls", () => {
    assert.throws(() => assertAllowed({ test: calls.test }), /No call of the preview role/);
    assert.throws(() => assertAllowed({ preview: calls.preview }), /No call of the deploy role/);
  });
});

describe("the CIS checks", () => {
  const files = [
    ...["kube-apiserver", "kube-controller-manager", "kube-scheduler", "etcd"].map((name) => `manifests/${name}.yaml`),
    ...["admin", "scheduler", "controller-manager", "kubelet"].map((name) => `${name}.conf`),
    ...["pki/ca.crt", "pki/ca.key"],
  ].map((name) => `/etc/kubernetes/${name}`);
  files.push("/etc/cni/net.d/a", "/var/lib/etcd", "/var/lib/kubelet/config.yaml");
  files.push("/usr/lib/systemd/system/kubelet.service", "/pod/kube-proxy/kubeconfig.conf");
  const surveyed = `${files.map((path) => `file ${path} 600 root:root`).join("\n")}
    process kube-apiserver  kube-apiserver --profiling=false --client-ca-file=/ca.crt --audit-log-maxage=30
    process kube-controller kube-controller-manager --profiling=false
    process kube-scheduler  kube-scheduler
    process etcd            etcd --data-dir=/var/lib/etcd --client-cert-auth --trusted-ca-file=/etcd.crt
    process kubelet         /usr/bin/kubelet
    digest aa  /ca.crt
    digest bb  /etcd.crt
    provider secretbox
    metrics LISTEN 0 4096 127.0.0.1:10249 0.0.0.0:*`;
  const kubeletconfig = {
    authentication: { anonymous: { enabled: false }, x509: {} },
    authorization: { mode: "Webhook" },
    tlsCertFile: "/given.crt",
    tlsCipherSuites: ["TLS_ECDHE_RSA_WITH_AES_128_GCM_SHA256"],
  };
  function results(from = "", to = "") {
    const [facts, configz] = [surveyed, JSON.stringify({ kubeletconfig })].map((text) => text.replace(from, to));
    return judge(parseNode("a", facts, configz), parseNode("b", facts, configz));
  }
  const failing = (from?: string, to?: string) => results(from, to).flatMap((one) => (one.failsOn[0] ? one.item : []));

  for (const [item, from, to] of [
    ["1.1.21", "ca.key 600", "ca.key 440"],
    ["1.1.14", "admin.conf 600 root:root", "admin.conf 600 admin:root"],
    ["1.2.17", "maxage=30", "maxage=4"],
    ["1.2.28", "provider secretbox", "provider identity\nprovider secretbox"],
    ["1.3.2", "manager --profiling=false", "manager --profiling"],
    ["2.2", "process kubelet", "process etcd etcd --data-dir=/var/lib/etcd --trusted-ca-file=/etcd.crt\n$&"],
    ["2.7", "digest bb", "digest aa"],
    ["4.2.9", "/given.crt", "/var/lib/kubelet/pki/kubelet.crt"],
    ["4.2.12", "ECDHE_RSA", "RSA"],
    ["4.3.1", "127.0.0.1:10249", "*:10249"],
  ]) {
    it(`notice when ${item} stops holding`, () => {
      const added = failing(from, to).filter((one) => !failing().includes(one));
      assert.deepEqual(added, [item]);
    });
  }

  it("refuse to judge what is not there", () => {
    assert.throws(() => results("process kube-scheduler"), /a has no process kube-scheduler/);
  });

  it("find both a missing exception and a needless one", () => {
    assert.throws(() => assertDocumented(results()), /1\.4\.1 fails on a, and[^]*4\.2\.7 is listed needlessly/);
  });

  it("are as many as the page says", () => {
    const page = readFileSync(join(__dirname, "../../docs/security.md"), "utf8");
    assert.equal(Number(/checks (\d+) of/.exec(page)?.[1]), results().length);
  });
});
