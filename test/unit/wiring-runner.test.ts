import assert from "node:assert/strict";
import { afterEach, describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import type { ResourceTransformation } from "@pulumi/pulumi";
import { Firewall } from "../../components/aws/firewall";
import { runnerAddress } from "../../components/config";
import { deploy, mock, valueOf } from "./support/deployment";

async function deployFrom(address: string, settings = {}) {
  process.env.KUBEADM_AWS_RUNNER = address;
  const deployment = await deploy(settings);
  const openings = deployment
    .all("SecurityGroupIngressRule")
    .filter(({ inputs }) => inputs.description === "kubeadm-aws runner");
  return { deployment, openings };
}

describe("a runner's opening", () => {
  afterEach(() => delete process.env.KUBEADM_AWS_RUNNER);

  it("is SSH and the public API for one address, and nothing depends on it", async () => {
    const { deployment, openings } = await deployFrom("198.51.100.9");
    assert.deepEqual(
      openings.map(({ inputs }) => `${inputs.securityGroupId} ${inputs.fromPort}-${inputs.toPort} ${inputs.cidrIpv4}`),
      ["control-plane 22-22", "public-api 6443-6443", "worker 22-22"].map(
        (door) => `id-cluster-${door} 198.51.100.9/32`,
      ),
    );
    const dependents = deployment.resources.filter((other) =>
      openings.some((rule) => deployment.waitsFor(other, rule)),
    );
    assert.deepEqual(
      dependents.map(({ name }) => name),
      [],
    );
  });

  it("is made before anything gets a group's id, however slow it is", async () => {
    process.env.KUBEADM_AWS_RUNNER = "198.51.100.9";
    const deployment = await mock();
    const slow: ResourceTransformation = ({ name, props, opts }) =>
      name.includes("runner") ? { props, opts: { ...opts, dependsOn: sleep(500, []) } } : undefined;
    const { groupIds } = new Firewall("a", { clusterId: "a", vpcId: "vpc", rules: [] }, { transformations: [slow] });
    await valueOf(groupIds["internal-api"]);
    assert.equal(deployment.all("SecurityGroupIngressRule").length, 3);
  });

  it("repeats no rule that the settings have", async () => {
    const { openings } = await deployFrom("198.51.100.9", { api: { allowedCidrs: ["198.51.100.9"] } });
    assert.deepEqual(
      openings.map(({ inputs }) => inputs.fromPort),
      [22, 22],
    );
  });

  it("is not made behind a VPN", async () => {
    const { openings } = await deployFrom("198.51.100.9", {
      network: { access: "vpn", peerCidrs: ["192.168.0.0/24"] },
    });
    assert.deepEqual(openings, []);
  });

  it("says whether its run may be taken over", async (t) => {
    process.env.KUBEADM_AWS_TAKE_OVER = "true";
    t.after(() => delete process.env.KUBEADM_AWS_TAKE_OVER);
    const { deployment } = await deployFrom("198.51.100.9");
    const rules = deployment.all("SecurityGroupIngressRule");
    assert.equal(rules.filter(({ inputs }) => inputs.description === "kubeadm-aws runner (take-over)").length, 3);
  });

  it("is never a range", () => {
    process.env.KUBEADM_AWS_RUNNER = "0.0.0.0/0";
    assert.throws(runnerAddress, /KUBEADM_AWS_RUNNER is not one IPv4 address/);
  });
});
