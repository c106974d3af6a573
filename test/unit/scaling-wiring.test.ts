import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { before, describe, it } from "node:test";
import { gunzipSync } from "node:zlib";
import { parse } from "yaml";
import { deploy, type Deployment } from "./support/deployment";
import { privateKeyMark } from "./support/providers";
import { exampleCa, findingsOf, summary } from "./support/settings";

const web = { scaling: { min: 1, max: 4 }, spot: true, otherInstanceTypes: ["t3a.medium"], labels: { a: "b" } };
const withPool = (pool = {}, rest = {}) =>
  deploy({ workers: { web: { ...web, ...pool } }, tags: { Team: "a" }, ...rest });
const namesOf = (cluster: Deployment) => cluster.all("Group").map(({ name }) => name);

describe("a scaling pool's resources", () => {
  let cluster: Deployment;
  before(async () => void (cluster = await withPool()));

  it("are a closed group in each zone, which the step opens after the control planes", () => {
    const groups = cluster.all("Group");
    assert.deepEqual(
      groups.map(({ inputs }) => inputs.maxSize),
      [0, 0, 0],
    );
    assert.deepEqual(groups[0].request.getIgnorechangesList(), ["minSize", "maxSize", "desiredCapacity"]);
    assert.deepEqual(
      cluster.stdin("retire").scaling.pools[0].groups.map(({ min, max }) => [min, max]),
      [
        [1, 2],
        [0, 1],
        [0, 1],
      ],
    );
    assert.deepEqual(cluster.outputs.pools, { web: { groups: namesOf(cluster), min: 1, max: 4 } });
    assert.equal(cluster.all("Instance").length, 1);
    const guard = cluster.one("Command", `${groups[0].name}-group-guard`);
    cluster.assertOrder(
      cluster.one("RolePolicy", "cluster-scaling"),
      groups[0],
      cluster.all("LifecycleHook")[0],
      guard,
      cluster.step("retire"),
    );
    cluster.assertOrder(cluster.step("control-plane"), cluster.step("retire"));
  });

  it("give the control planes rights over this cluster's groups only, and the pool's role none", () => {
    const { Statement } = JSON.parse(cluster.one("RolePolicy", "cluster-scaling").inputs.policy);
    const unbounded = Statement.filter(({ Resource, Condition }) => Resource === "*" && !Condition);
    assert.deepEqual(
      unbounded.flatMap(({ Action }) => Action).filter((action) => !action.includes(":Describe")),
      [],
    );
    assert.deepEqual(Statement[1].Condition, {
      StringEquals: { "aws:ResourceTag/kubeadm-aws:cluster": "kubeadm-aws/test/cluster" },
    });
    const trust = JSON.parse(cluster.one("Role", "cluster-web-iam").inputs.assumeRolePolicy).Statement;
    assert.deepEqual(
      trust.map(({ Principal }) => Principal),
      [{ Service: "ec2.amazonaws.com" }],
    );
  });

  it("have user data with no secret, which has every script that it calls", () => {
    const [{ inputs }] = cluster.all("LaunchTemplate");
    const text = gunzipSync(Buffer.from(inputs.userData, "base64")).toString();
    assert.ok(!text.includes(privateKeyMark) && !text.includes("ssh_keys"));
    const paths = parse(text).write_files.map(({ path }) => path);
    for (const [, script] of text.matchAll(/(?:%\/\*\}|\$here)\/([\w-]+\.sh)/g))
      assert.ok(
        paths.some((path) => path.endsWith(`/${script}`)),
        script,
      );
    assert.deepEqual(
      [inputs.metadataOptions.httpPutResponseHopLimit, inputs.blockDeviceMappings[0].deviceName],
      [1, "/dev/root"],
    );
  });

  it("keep within EC2's limits with the most that the checks allow", async () => {
    const labels = Object.fromEntries(Array.from({ length: 39 }, (_, n) => [`k${n}`, "v"]));
    const url = () => `https://example.com/${randomBytes(240).toString("hex")}`;
    const kubelet = { extraArgs: { vmodule: randomBytes(2000).toString("base64") } };
    const full = await withPool(
      { labels, kubelet, setup: { packages: ["jq"] } },
      { mirrors: { packages: url(), images: url() } },
    );
    // A real CA and host name take about this much more than the mocks' do.
    const size = Buffer.from(full.all("LaunchTemplate")[0].inputs.userData, "base64").length + 1200;
    assert.ok(size < 16_384, `${size} bytes`);
    assert.equal(full.all("Group")[0].inputs.tags.length, 50);
    const crowded = { proxy: { url: "http://proxy" }, trustedCertificates: [exampleCa] };
    const workers = { web: { scaling: { min: 3, max: 3 }, kubelet } };
    assert.deepEqual(summary(findingsOf({ ...crowded, workers })), [
      "unknown arguments-unchecked kubernetesVersion",
      "error scaling-unsupported trustedCertificates",
    ]);
  });

  it("are new for an edit that needs new machines, and for no other", async () => {
    for (const pool of [
      { labels: {} },
      { scaling: { min: 0, max: 9 } },
      { openPorts: [80] },
      { otherInstanceTypes: [] },
    ])
      assert.deepEqual(namesOf(await withPool(pool)), namesOf(cluster));
    for (const pool of [
      { diskGb: 50 },
      { generation: 1 },
      { kubernetesVersion: "1.35.5" },
      { kubelet: { extraArgs: { v: 2 } } },
    ])
      assert.notEqual(namesOf(await withPool(pool))[0], namesOf(cluster)[0]);
  });

  it("take no more room in the state for a max of 5,000 than for one of 2", async () => {
    const size = async (max: number) => {
      const { resources } = await withPool({ scaling: { min: 0, max } }, { network: { podCidr: "100.64.0.0/10" } });
      return JSON.stringify(resources.map(({ inputs }) => inputs)).length;
    };
    assert.ok((await size(5000)) < (await size(2)) * 1.001);
  });

  it("include a controller that fits a Secret, and starts with nothing but Node", () => {
    const { controller } = cluster.stdin("retire").scaling.programs;
    assert.ok(controller.length < 300_000);
    const { stderr } = spawnSync(process.execPath, ["-"], {
      input: controller,
      cwd: "/",
      encoding: "utf8",
      env: {},
      timeout: 20_000,
    });
    assert.match(stderr.slice(-2000), /ENOENT.*serviceaccount\/ca\.crt/);
  });
});
