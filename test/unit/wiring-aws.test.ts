import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { listKinds } from "../../components/model/machines";
import { recordOf } from "../../components/model/record";
import { newestImages } from "../../components/resolve/images";
import { deploy, type Deployment, mock, typical } from "./support/deployment";
import { specOf, zones } from "./support/settings";

describe("AWS resources", () => {
  let cluster: Deployment;
  before(async () => void (cluster = await deploy(typical)));
  const inputs = (kind: string) => cluster.all(kind).map((resource) => resource.inputs);

  it("give machines IMDSv2 with one hop and no tags, and an encrypted gp3 disk", () => {
    for (const { metadataOptions, rootBlockDevice } of inputs("Instance")) {
      assert.deepEqual(metadataOptions, {
        httpEndpoint: "enabled",
        httpTokens: "required",
        httpPutResponseHopLimit: 1,
        instanceMetadataTags: "disabled",
      });
      assert.deepEqual(rootBlockDevice, {
        volumeType: "gp3",
        volumeSize: 40,
        encrypted: true,
        deleteOnTermination: true,
      });
    }
  });

  it("spread the machines over the zones, each in its role's security group", () => {
    const zoneOf = (id: string) => cluster.one("Subnet", id.slice("id-".length)).inputs.availabilityZone;
    assert.deepEqual(
      inputs("Instance").map(({ subnetId, vpcSecurityGroupIds }) => [zoneOf(subnetId), ...vpcSecurityGroupIds]),
      [
        ...zones.map((zone) => [zone, "id-cluster-control-plane"]),
        ...zones.slice(0, 2).map((zone) => [zone, "id-cluster-worker"]),
      ],
    );
  });

  it("turn a firewall rule into one with the same ends and ports", () => {
    assert.deepEqual(cluster.one("SecurityGroupIngressRule", "cluster-worker-ssh-from-203.0.113.7/32").inputs, {
      ...{ securityGroupId: "id-cluster-worker", cidrIpv4: "203.0.113.7/32" },
      ...{ description: "ssh", ipProtocol: "tcp", fromPort: 22, toPort: 22 },
    });
    assert.deepEqual(cluster.one("SecurityGroupEgressRule", "cluster-public-api-api-to-control-plane").inputs, {
      ...{ securityGroupId: "id-cluster-public-api", referencedSecurityGroupId: "id-cluster-control-plane" },
      ...{ description: "api", ipProtocol: "tcp", fromPort: 6443, toPort: 6443 },
    });
  });

  for (const scheme of ["internal", "public"]) {
    const name = `cluster-${scheme}`;

    it(`include a cross-zone ${scheme} NLB in every zone`, () => {
      const balancer = cluster.one("LoadBalancer", name).inputs;
      assert.equal(balancer.loadBalancerType, "network");
      assert.equal(balancer.internal, scheme === "internal");
      assert.equal(balancer.enableCrossZoneLoadBalancing, true);
      assert.deepEqual(balancer.securityGroups, [`id-${name}-api`]);
      assert.deepEqual(
        balancer.subnetMappings,
        zones.map((zone) => ({
          subnetId: `id-cluster-public-${zone}`,
          ...(scheme === "public" ? { allocationId: `allocation-${name}-${zone}` } : {}),
        })),
      );
    });

    it(`send the ${scheme} NLB to the control planes that are ready, by IP and without the client's`, () => {
      const { targetType, preserveClientIp, healthCheck } = cluster.one("TargetGroup", name).inputs;
      assert.deepEqual([targetType, preserveClientIp, healthCheck.protocol], ["ip", "false", "HTTPS"]);
      assert.match(healthCheck.path, /^\/readyz\b/);
      const { port, defaultActions } = cluster.one("Listener", name).inputs;
      assert.deepEqual([port, defaultActions], [6443, [{ type: "forward", targetGroupArn: `targets-${name}` }]]);
      const targets = inputs("TargetGroupAttachment").filter((one) => one.targetGroupArn === `targets-${name}`);
      assert.deepEqual(
        targets.map(({ targetId }) => targetId),
        cluster.outputs.controlPlanes.map(({ privateIp }) => privateIp),
      );
    });
  }
});

describe("a root disk", () => {
  for (const tags of [{ Team: "a" }, {}]) {
    it(`follows the tags ${JSON.stringify(tags)}, and no other change`, async () => {
      for (const { inputs, request } of (await deploy({ tags })).all("Instance")) {
        const { tags: own, ...settings } = inputs.rootBlockDevice;
        const ignored = request.getIgnorechangesList();
        assert.equal(own?.Team, tags.Team);
        for (const key of Object.keys(settings)) assert.ok(ignored.includes(`rootBlockDevice.${key}`), key);
        assert.ok(!ignored.includes("rootBlockDevice") && !ignored.includes("rootBlockDevice.tags"));
      }
    });
  }
});

describe("images", () => {
  const images = (cluster: Deployment) => cluster.all("Instance").map(({ inputs }) => inputs.ami);
  const workers = { general: { count: 1, instanceType: "t4g.medium" } };

  it("are Canonical's newest Ubuntu 24.04 by default, for each machine's architecture", async () => {
    const cluster = await deploy({ workers });
    assert.deepEqual(images(cluster), [
      "newest 099720109477 ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-amd64-server-*",
      "newest 099720109477 ubuntu/images/hvm-ssd-gp3/ubuntu-noble-24.04-arm64-server-*",
    ]);
    assert.equal(cluster.outputs.sshUser, "ubuntu");
  });

  function newestIn(name: string) {
    const kinds = listKinds(specOf());
    const facts = { architecture: "amd64" as const, cpus: 2, memoryMib: 4096, zones };
    const instanceTypes = new Map(kinds.map(({ instanceType }) => [instanceType, facts]));
    return newestImages(kinds, { name, zones, instanceTypes }, {});
  }

  it("come from Canonical's own accounts in GovCloud and China", async () => {
    await mock();
    assert.match((await newestIn("us-gov-west-1")).get("controlPlane"), /^newest 513442679011 /);
    assert.match((await newestIn("cn-north-1")).get("controlPlane"), /^newest 837727238323 /);
  });

  it("name the setting when the region has none", async () => {
    // The SDK takes a provider's words from gRPC's `details`.
    const none = () => assert.fail(Object.assign(new Error(), { details: "Your query returned no results." }));
    await pulumi.runtime.setMocks({ newResource: none, call: none });
    await assert.rejects(newestIn("us-east-1"), /image\.os: No ubuntu-24\.04 image .* set image\.id\.\n.*no results/);
  });

  it("can be Debian's", async () => {
    const cluster = await deploy({ workers, image: { os: "debian-13" } });
    assert.deepEqual(images(cluster), [
      "newest 136693071363 debian-13-amd64-*",
      "newest 136693071363 debian-13-arm64-*",
    ]);
    assert.equal(cluster.stdin("workers").workers[0].sshUser, "admin");
  });

  it("can be the user's own", async () => {
    const image = { id: "ami-0123456789abcdef0", user: "me" };
    const cluster = await deploy({ workers: { general: { count: 1 } }, image });
    assert.deepEqual(images(cluster), [image.id, image.id]);
    assert.equal(cluster.stdin("workers").workers[0].sshUser, "me");
  });
});

describe("zones", () => {
  const subnets = (cluster: Deployment) =>
    cluster.all("Subnet").map(({ inputs }) => `${inputs.availabilityZone} ${inputs.cidrBlock}`);

  it("are chosen among those that offer the instance types", async () => {
    const cluster = await deploy({ network: { zones: 1 }, workers: { general: { instanceType: "m7i.large" } } });
    assert.deepEqual(subnets(cluster), ["us-east-1b 10.0.0.0/21"]);
  });

  it("keep their subnets when one is added", async () => {
    const network = JSON.stringify(recordOf(specOf(), ["us-east-1d", "us-east-1b"]).network);
    const cluster = await deploy({}, { record: { network } });
    assert.deepEqual(subnets(cluster), ["us-east-1a 10.0.16.0/21", "us-east-1b 10.0.8.0/21", "us-east-1d 10.0.0.0/21"]);
  });
});
