// What people get wrong in a stack file, each beside an input that is right.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { misreadSettings } from "../../components/stack-file";
import { renderStack } from "../../scripts/cli/plan/charts";
import { readManifests } from "../../scripts/cli/plan/manifests";
import { review } from "../../scripts/cli/plan/review";
import { statefulSet, cpu } from "./support/fit";
import { chartOf, chartRunning } from "./support/helm";
import { besidesQuota, folderOf, planOf, stackOf, stackText } from "./support/plan";
import { findingsOf, summary, today } from "./support/settings";

const found = (settings: object, before?: object) => summary(besidesQuota(planOf(settings, before).findings));
const ofText = (text: string) => summary(besidesQuota(review({ stack: stackOf(text), today }).findings));
const pool = (general: object) => ({ workers: { general } });

async function withCharts(settings: object, before?: object) {
  const stack = stackOf(stackText(settings));
  const previous = before && stackOf(stackText(before));
  return summary(besidesQuota(review({ stack, previous, charts: await renderStack(stack, "."), today }).findings));
}

describe("flannel's values", () => {
  const flannel = (values: object) => ({ flannel: { values: { flannel: values } } });
  const cases = {
    args: [
      ["--ip-masq", "--kube-subnet-mgr=false"],
      ["--ip-masq", "--kube-subnet-mgr", "--v=2"],
    ],
    backend: ["ipip", "wireguard"],
    directRouting: [true, false],
    mtu: [9200, 1500],
    nodeSelector: [{ tier: "web" }, { "kubernetes.io/os": "linux" }],
    tolerations: [[{ key: "gpu", operator: "Exists" }], [{ operator: "Exists" }]],
  };
  for (const [key, [bad, good]] of Object.entries(cases)) {
    it(`are refused where ${key} breaks the network`, () => {
      assert.deepEqual(found(flannel({ [key]: bad })), [`error flannel-network flannel.values.flannel.${key}`]);
      assert.deepEqual(found(flannel({ [key]: good })), []);
    });
  }

  it("get one error for a backend that is both new and useless", () => {
    assert.deepEqual(found(flannel({ backend: "host-gw" }), {}), [
      "error flannel-network flannel.values.flannel.backend",
    ]);
  });
});

describe("room and zones", () => {
  const network = { vpcCidr: "10.0.0.0/22", zones: ["us-east-1a", "us-east-1b", "us-east-1c"] };
  const pinned = (second: string, generation = 0) => ({
    network,
    workers: { a: { count: 12, zones: ["us-east-1b"], generation }, b: { count: 12, zones: [second] } },
  });

  it("counts a subnet's own machines, also during a replacement", () => {
    assert.deepEqual(found(pinned("us-east-1b")), ["error subnet-full network.vpcCidr"]);
    assert.deepEqual(found(pinned("us-east-1c")), ["warning subnet-tight network.vpcCidr"]);
    assert.ok(
      found(pinned("us-east-1c", 1), pinned("us-east-1c")).includes("error no-room-to-replace network.vpcCidr"),
    );
  });

  it("counts a single slot's replacement against the pod range", () => {
    const full = { network: { podCidr: "10.244.0.0/22" }, ...pool({ count: 3 }) };
    const [{ code, message }] = planOf({ ...full, slots: { "general-0": { generation: 1 } } }, full).findings;
    assert.equal(code, "no-room-to-replace");
    assert.match(message, /Lower a pool's count/);
  });

  it("warns of a zone that holds a majority of etcd", () => {
    const moved = { "control-plane-1": { zone: "us-east-1a" } };
    assert.deepEqual(found({ network, controlPlane: { count: 3 }, slots: moved }), ["warning zone-majority slots"]);
    assert.deepEqual(found({ network: { zones: 2 }, controlPlane: { count: 5 } }), [
      "warning zone-majority network.zones",
    ]);
    assert.deepEqual(found({ controlPlane: { count: 5 } }), []);
  });

  it("warns when a zone loses its last worker while there can be volumes", () => {
    const ebs = (general: object) => ({ addons: { ebsCsi: true }, ...pool(general) });
    assert.deepEqual(found(ebs({ zones: ["us-east-1a"] }), ebs({})), ["warning zone-emptied workers.general"]);
    assert.deepEqual(found(ebs({ count: 3 }), ebs({ count: 4 })), []);
    assert.deepEqual(found(pool({ count: 1 }), pool({})), []);
  });

  it("warns of a tiny worker, a rule from the pod range, and a pool past its end of life", () => {
    assert.deepEqual(found(pool({ instanceType: "t4g.micro" })), [
      "warning worker-too-small workers.general.instanceType",
    ]);
    const from = (range: string) => found(pool({ openPorts: [{ port: 9000, from: [range] }] }));
    assert.deepEqual(from("10.244.3.0/24"), ["warning from-pod-range workers.general.openPorts[0].from"]);
    assert.deepEqual(from("10.0.0.0/8"), []);
    const stack = stackOf(stackText(pool({ kubernetesVersion: "1.34.9" })));
    const { findings } = review({ stack, today: new Date("2026-11-01") });
    assert.deepEqual(summary(besidesQuota(findings)), ["warning end-of-life workers.general.kubernetesVersion"]);
  });
});

describe("text that YAML would rewrite", () => {
  const inPreview = (text: string) =>
    summary(
      misreadSettings(folderOf({ "Pulumi.yaml": "name: kubeadm-aws", "Pulumi.a.yaml": text }), "kubeadm-aws", "a"),
    );

  for (const typed of ["0098", "2e3", "1.10", "0x1F", "1_000", "True", "12345678901234567890"]) {
    it(`is refused in plan and in the preview: ${typed}`, () => {
      const text = (value: string) => `${stackText()}  workers: { general: { labels: { build: ${value} } } }\n`;
      for (const judge of [ofText, inPreview]) {
        assert.deepEqual(judge(text(typed)), ["error rewritten-text workers.general.labels.build"]);
        assert.deepEqual(judge(text(typed).replaceAll("\n", "\r")), judge(text(typed)));
        assert.deepEqual([...judge(text(`"${typed}"`)), ...judge(text("17"))], []);
      }
    });
  }

  it("is found behind an alias, and is a warning in a Helm value", () => {
    const text = `${stackText()}  argocd: { values: { mode: 0644, tag: &tag 2.10 } }\n  tags: { Version: *tag }\n`;
    assert.deepEqual(inPreview(text), [
      "warning rewritten-text argocd.values.tag",
      "error rewritten-text tags.Version",
    ]);
  });
});

describe("a stack file", () => {
  it("may leave the region and the required settings to an environment", () => {
    assert.deepEqual(ofText("environment: [shared]\nconfig: { converge: 1 }"), [
      "unknown environment-unread environment",
    ]);
  });

  it("gets a suggestion only for a name that is close", () => {
    const suggestion = (settings: object) => /Did you mean "(\w+)"/.exec(findingsOf(settings)[0].message)?.[1];
    assert.equal(suggestion({ network: { cni: "calico" } }), undefined);
    assert.equal(suggestion({ charts: { a: { chart: "./a", password: "x" } } }), undefined);
    assert.equal(suggestion({ network: { pod_cidr: "" } }), "podCidr");
    assert.equal(suggestion({ imgae: {} }), "image");
  });

  it("is refused for JSON that is nested too deep", () => {
    const flannel = `{"values":${'{"a":'.repeat(30_000)}1${"}".repeat(30_001)}`;
    const [{ path, message }] = planOf({ flannel }).findings;
    assert.equal(path, "flannel");
    assert.match(message, /nested more than 100 deep/);
  });
});

describe("charts and manifests", () => {
  const large = { charts: { app: { chart: chartOf([statefulSet("large", 3, cpu(1))]) } } };

  it("are refused by the chart's own schema", async () => {
    const chart = chartRunning(`echo "Error: values don't meet the specifications of the schema(s)" >&2; exit 1`);
    assert.deepEqual(await withCharts({ charts: { app: { chart } } }), ["error chart-values charts.app.values"]);
    const values = { key: { secure: "abc" } };
    assert.deepEqual(await withCharts({ charts: { app: { chart, values } } }), ["unknown chart-unrendered charts.app"]);
  });

  it("get no second error for a reservation that leaves nothing", async () => {
    const settings = { ...large, ...pool({ kubelet: { reserved: { cpuMillis: 4000 } } }) };
    assert.deepEqual(await withCharts(settings), ["error reserved-too-much workers.general.kubelet.reserved"]);
  });

  it("stop only an edit that changes a release or takes away capacity", async () => {
    const [refused, warned] = [["error fit-resources charts.app"], ["warning fit-resources charts.app"]];
    assert.deepEqual(await withCharts({ ...large, slots: { "general-0": { generation: 1 } } }, large), warned);
    assert.deepEqual(await withCharts({ ...large, ...pool({ count: 1 }) }, large), refused);
    assert.deepEqual(await withCharts(large, {}), refused);
  });

  it("are judged whatever the size of their definitions' schemas", () => {
    const definition = `apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: { name: a.b.example }\nspec:\n  note: ${"x".repeat(9e6)}\n`;
    const { releases } = readManifests(
      folderOf({ "all.yaml": `${definition}---\n${JSON.stringify(statefulSet("a", 1))}` }),
    );
    assert.deepEqual(
      releases[0].objects.map(({ kind }) => kind),
      ["CustomResourceDefinition", "StatefulSet"],
    );
  });
});
