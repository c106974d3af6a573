import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { parse } from "yaml";
import type { WantedNode } from "../../components/model/step-inputs";
import { type ClusterOutputs, stackOutputs } from "../../components/outputs";
import { deploy, type Deployment, typical } from "./support/deployment";

describe("outputs", () => {
  let cluster: Deployment;
  before(async () => void (cluster = await deploy(typical)));

  it("certSans holds both NLBs, the Elastic IPs and the user's names, and is what kubeadm is given", () => {
    const { certSans } = cluster.outputs;
    assert.deepEqual(certSans.slice(0, 2), ["cluster-internal.elb.example", "cluster-public.elb.example"]);
    assert.equal(certSans.filter((name) => name.startsWith("241.")).length, 3);
    assert.deepEqual(certSans.slice(5), ["api.example.com", "192.0.2.1"]);
    for (const step of ["bootstrap", "control-plane"]) {
      assert.deepEqual(cluster.stdin(step).certSans, certSans);
      assert.deepEqual(parse(cluster.stdin(step).clusterConfiguration).apiServer.certSANs, certSans);
    }
  });

  it("advertiseIps holds the private addresses that the steps are given", () => {
    const given: WantedNode[] = [...cluster.stdin("control-plane").controlPlanes, ...cluster.stdin("workers").workers];
    const { advertiseIps } = cluster.outputs;
    assert.deepEqual(advertiseIps, Object.fromEntries(given.map(({ slot, advertiseIp }) => [slot, advertiseIp])));
    assert.equal(new Set(Object.values(advertiseIps).filter((address) => address.startsWith("10."))).size, 5);
  });

  it("send users to the public NLB, and nodes to the internal one", () => {
    const { kubeconfig, apiEndpoint, internalApiEndpoint } = cluster.outputs;
    assert.equal(apiEndpoint, "https://cluster-public.elb.example:6443");
    assert.equal(internalApiEndpoint, "https://cluster-internal.elb.example:6443");
    const { controlPlaneEndpoint } = parse(cluster.stdin("bootstrap").clusterConfiguration);
    assert.equal(`https://${controlPlaneEndpoint}`, internalApiEndpoint);
    const config = parse(kubeconfig);
    const named = (list: string, name: string) => config[list].find((item: { name: string }) => item.name === name);
    const { context } = named("contexts", config["current-context"]);
    assert.equal(named("clusters", context.cluster).cluster.server, apiEndpoint);
  });

  it("name each Node after its instance, and pin a host key that is not in its user data", () => {
    const { controlPlanes, workers, knownHosts } = cluster.outputs;
    const lines = [...controlPlanes, ...workers].map(({ slot, nodeName, instanceId, publicIp, privateIp }) => {
      assert.equal(nodeName, `${slot}-${instanceId}`);
      const { userData } = cluster.one("Instance", instanceId.slice("id-".length)).inputs;
      const given = ["control-plane", "worker"].flatMap((role) => cluster.stdin(`${role}-host-keys`).machines);
      const { firstKey, hostKey } = given.find(({ name }) => name === nodeName);
      assert.equal(firstKey, parse(userData).ssh_keys.ed25519_public);
      assert.notEqual(firstKey, hostKey);
      return `${publicIp},${privateIp} ${hostKey}\n`;
    });
    assert.equal(knownHosts, lines.join(""));
  });

  it("are exported without those that are off, but with those that are empty, secret or not known yet", async () => {
    const kept = {
      bastionIp: pulumi.output(""),
      kubeconfig: pulumi.secret("text"),
      backupBucket: pulumi.output(pulumi.unknown),
    };
    const exported = await stackOutputs({ ...kept, argocdCluster: pulumi.output(undefined) } as ClusterOutputs);
    assert.deepEqual(Object.keys(exported), Object.keys(kept));
    assert.equal(exported.kubeconfig, kept.kubeconfig);
  });

  it("follow a machine to its new public address, as the steps do", async () => {
    const running = { [String(cluster.outputs.workers[1]?.instanceId)]: "192.0.2.9" };
    const restarted = await deploy(typical, { running });
    assert.equal(restarted.outputs.workers[1]?.publicIp, "192.0.2.9");
    assert.equal(restarted.stdin("workers").workers[1].sshHost, "192.0.2.9");
    assert.deepEqual(restarted.outputs.workers[0], cluster.outputs.workers[0]);
  });
});
