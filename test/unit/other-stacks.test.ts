import assert from "node:assert/strict";
import { describe, it } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { waitForRPCs } from "@pulumi/pulumi/runtime/settings";
import { parse } from "yaml";
import { ClusterReference } from "../../components";
import { readKubeconfig } from "../../components/model/kubeadm/kubeconfig";
import { isOperatorKey } from "../../components/model/outputs";
import { diagnose } from "../../scripts/engine/hub/probe";
import { deploy, mock, valueOf } from "./support/deployment";
import { findingsOf, summary } from "./support/settings";

describe("api.dnsName", () => {
  it("is published either way, and is the current context only if the stack makes its record", async () => {
    const dnsName = "api.example.com";
    const alone = await deploy({ api: { dnsName } });
    const recorded = await deploy({ api: { dnsName, hostedZoneId: "Z1" } }, { hostedZone: { name: "example.com" } });
    for (const cluster of [alone, recorded]) {
      assert.equal(cluster.outputs.apiEndpoint, `https://${dnsName}:6443`);
      assert.ok(cluster.stdin("control-plane").certSans.includes(dnsName));
      assert.equal(
        parse(cluster.one("kubernetes", "cluster").inputs.kubeconfig).clusters[0].cluster.server,
        "https://cluster-public.elb.example:6443",
      );
    }
    assert.equal(readKubeconfig(alone.outputs.kubeconfig).host, "cluster-public.elb.example");
    assert.equal(readKubeconfig(recorded.outputs.kubeconfig).host, dnsName);
    assert.equal(recorded.one("Record", "cluster-api").inputs.aliases[0].name, "cluster-public.elb.example");
  });

  it("must be a full name, and a zone needs one", () => {
    for (const dnsName of ["api", "*.example.com", "192.0.2.1", "https://api.example.com", "a.example.com:6443"]) {
      assert.deepEqual(summary(findingsOf({ api: { dnsName, hostedZoneId: "Z1" } })), [
        "error invalid-setting api.dnsName",
      ]);
    }
    assert.deepEqual(summary(findingsOf({ api: { hostedZoneId: "Z1" } })), ["error dns-zone api.dnsName"]);
  });
});

describe("ClusterReference", () => {
  it("gives every exported output of a cluster, with the secrets secret, and a provider tied to the cluster's UID", async () => {
    const other = await deploy();
    const exported = Object.fromEntries(Object.entries(other.outputs).filter(([key]) => !isOperatorKey(key)));
    const own = await mock({ stacks: { "o/p/s": exported } });
    const reference = new ClusterReference("other", { stack: "o/p/s" });
    assert.deepEqual(await valueOf(pulumi.output(reference.outputs)), exported);
    for (const [name, output] of Object.entries(reference.outputs)) {
      // A preview cannot know whether the other stack will have argocdCluster, so that is a secret even while absent.
      const secret = [...other.secretOutputs, "argocdCluster"].includes(name);
      assert.equal(await pulumi.isSecret<unknown>(output), secret, name);
    }
    assert.equal(reference.provider, reference.provider);
    await waitForRPCs();
    assert.equal(own.one("kubernetes", "other").inputs.clusterIdentifier, other.outputs.clusterUid);
  });
});

describe("argocd.clusters", () => {
  it("stores the other stack's secret output, and gives the test of reachability no token", async () => {
    const spoke = await deploy({ argocd: { remoteManagement: true, remoteEndpoint: "internal" } });
    assert.ok(spoke.secretOutputs.includes("argocdCluster"));
    assert.equal(spoke.outputs.argocdCluster.server, spoke.outputs.internalApiEndpoint);
    const stacks = { "o/p/A_b": spoke.outputs, "o/q/a.b": spoke.outputs };
    const hub = await deploy({ argocd: { clusters: Object.keys(stacks) } }, { stacks });
    const secrets = hub.all("Secret");
    assert.equal(new Set(secrets.map(({ inputs }) => /^cluster-a-b-\w{8}$/.exec(inputs.metadata.name)[0])).size, 2);
    assert.deepEqual(secrets[0].inputs.stringData, spoke.outputs.argocdCluster);
    assert.doesNotMatch(secrets[0].plainText + hub.step("reach").inputs.stdin, /token-cluster/);
    assert.equal(hub.stdin("reach").targets[0].internal, true);
    hub.assertOrder(hub.step("retire"), secrets[0], hub.step("reach"));
  });

  it("warns that the hub's addresses change, and needs Argo CD", () => {
    const clusters = ["o/p/s"];
    assert.deepEqual(summary(findingsOf({ argocd: { clusters } })), ["warning egress-changes argocd.clusters"]);
    assert.deepEqual(summary(findingsOf({ argocd: { clusters, enabled: false } })), [
      "error no-argocd argocd.clusters",
    ]);
  });

  it("is not misled by the words in a server's name", () => {
    const target = { stack: "o/p/s", server: "https://certificate.test:6443", ca: "", internal: false };
    const hub = { egressIps: ["192.0.2.1"], vpcCidr: "10.1.0.0/16" };
    const said = (cause: string, internal = false) =>
      diagnose(`fatal: unable to access '${target.server}/': ${cause}\n`, { ...target, internal }, hub);
    assert.equal(said("The requested URL returned error: 403"), undefined);
    assert.match(said("Could not resolve host: certificate.test"), /^DNS/);
    assert.match(said("server certificate verification failed. CAfile: /probe/ca.crt"), /^The certificate/);
    assert.match(said("server verification failed: certificate signer not trusted."), /^The certificate/);
    assert.match(said("Failed to connect to certificate.test port 6443"), /^The connection.*192\.0\.2\.1\/32/);
    assert.match(said("", true), /no answer.*10\.1\.0\.0\/16.*network\.peerCidrs/);
  });
});
