import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { waitForRPCs } from "@pulumi/pulumi/runtime/settings";
import { Cluster } from "../../components";
import { recordOf } from "../../components/model/record";
import { deploy, mock, refusal, valueOf } from "./support/deployment";
import { apart, statefulSet } from "./support/fit";
import { chartOf } from "./support/helm";
import { required, specOf, zones } from "./support/settings";

describe("a refusal", () => {
  const { network, kubernetes } = recordOf(specOf(), zones);
  const record = { network: JSON.stringify(network), kubernetes: JSON.stringify(kubernetes) };

  it("of invalid settings lists them all, before anything is registered", async () => {
    const { message, registered } = await refusal({ controlPlane: { count: 2 }, imgae: {} }, {}, "internal-a");
    assert.match(message, /- name: .*\n {2}- controlPlane\.count: .*\n {2}- imgae: /);
    assert.deepEqual(registered, []);
  });

  it("of a name that no security group may start with", async () => {
    assert.match((await refusal({}, {}, "sg")).message, /- name: .*"sg"/);
    const { message } = await refusal({ network: { zones: 2 } }, { record }, "sg");
    assert.doesNotMatch(message, /- name: /, "a cluster that exists keeps its name");
  });

  it("of a change that the cluster or the region cannot take lists them all, and registers no child", async () => {
    const edit = { network: { podCidr: "10.1.0.0/16", zones: 2 }, workers: { general: { instanceType: "t9.huge" } } };
    const { message, registered } = await refusal(edit, { record });
    assert.match(message, /- network\.podCidr: .*\n {2}- network\.zones: .*\n {2}- workers\.general\.instanceType: /);
    assert.deepEqual(registered, ["Cluster"]);
  });

  it("is lifted by checks.ignore, except where going on would destroy the cluster", async () => {
    const ignore = [
      { code: "argocd-ha-nodes", path: "argocd.ha" },
      { code: "fixed-setting", path: "network.podCidr" },
    ];
    const edit = { argocd: { ha: true }, network: { podCidr: "10.1.0.0/16" }, checks: { ignore } };
    const { message } = await refusal(edit, { record });
    assert.match(message, /^.*\n {2}- network\.podCidr: .* checks\.ignore cannot override this\. \[fixed-setting\]$/);
  });

  it("of a chart that does not fit, Argo CD's too, registers no child", async () => {
    const chart = chartOf([statefulSet("server", 3, apart("server"))]);
    const { message, registered } = await refusal({ argocd: { chart }, charts: { db: { chart } } });
    assert.match(message, /- argocd: StatefulSet server needs 3 separate nodes and 2 .*\n {2}- charts\.db: /);
    assert.deepEqual(registered, ["Cluster"]);
  });

  it("of another region comes from the state, before anything is registered in AWS", async () => {
    const { message, registered } = await refusal({}, { stored: { "cluster-region": { triggers: ["eu-west-1"] } } });
    assert.match(message, /aws:region: The cluster is in eu-west-1, and moving it to us-east-1 would destroy it/);
    assert.deepEqual(registered, ["Cluster", "Command"]);
  });

  it("of a cluster whose CA has expired comes before the provider could replace it", async () => {
    const pki = '{"version":1,"caExpires":"2020-01-01T00:00:00.000Z"}';
    const { message, registered } = await refusal({}, { record: { ...record, pki } });
    assert.match(message, /certificates: The cluster's CAs expired on 2020-01-01/);
    assert.deepEqual(registered, ["Cluster"]);
  });

  it("of a name outside its hosted zone, or of a private zone, makes no record", async () => {
    const api = { dnsName: "api.myexample.com", hostedZoneId: "Z1" };
    const outside = await refusal({ api }, { hostedZone: { name: "example.com" } });
    assert.match(outside.message, /api\.dnsName: It is not in the zone example\.com/);
    const hidden = await refusal({ api }, { hostedZone: { name: "myexample.com", privateZone: true } });
    assert.match(hidden.message, /api\.hostedZoneId: This zone is private/);
    assert.deepEqual([outside.registered, hidden.registered], [["Cluster"], ["Cluster"]]);
  });

  it("of a stack in argocd.clusters says whether it is no cluster, is sealed, or is not to be managed", async () => {
    const { outputs } = await deploy();
    const stacks = {
      "o/p/other": { url: "x" },
      "o/p/sealed": { ...outputs, kubeconfig: undefined },
      "o/p/own": outputs,
    };
    const expected = [
      /o\/p\/other is not a kubeadm-aws cluster/,
      /secrets of the stack o\/p\/sealed/,
      /o\/p\/own does not let/,
    ];
    for (const [i, stack] of Object.keys(stacks).entries()) {
      const { message, registered } = await refusal({ argocd: { clusters: [stack] } }, { stacks });
      assert.match(message, expected[i]);
      assert.deepEqual(registered, ["Cluster", "ClusterReference"]);
    }
  });

  it("of a Cluster's new name, even in a renamed stack, and not of a second Cluster", async () => {
    const account = {
      tagged: { "i-1": "p/first/old/general-0" },
      stored: { "kubeadm-aws-stack": { environment: { stack: "p/first" } } },
    };
    const { message, registered } = await refusal({}, account, "new");
    assert.match(message, /name: new would be a new, empty cluster, and the Cluster that has i-1.*\[cluster-renamed\]/);
    assert.deepEqual(registered, ["Cluster"]);
    const both = await mock(account);
    await Promise.all(["new", "old"].map((name) => valueOf(new Cluster(name, required).outputs.clusterUid)));
    assert.equal(both.one("Vpc", "new").inputs.tags["kubeadm-aws:cluster"], "p/first/new");
    await waitForRPCs();
  });

  it("of dropping the default pool asks EC2 when the record is silent", async () => {
    const tagged = { "i-1": "kubeadm-aws/test/cluster/general-0" };
    assert.match((await refusal({ workers: { gpu: {} } }, { record, tagged })).message, /default-pool-dropped/);
  });

  it("follows from a record that cannot be read, which is never taken for no cluster", async () => {
    const { message, registered } = await refusal({}, { record: { ...record, kubernetes: '{"version":2}' } });
    assert.match(message, /cannot read the SSM parameters under \/kubeadm-aws\/kubeadm-aws\/test\/cluster\//);
    assert.deepEqual(registered, ["Cluster"]);
  });
});
