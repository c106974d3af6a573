import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { chartDigest } from "../../components/checks/charts/digest";
import { configSecrets } from "../../components/config";
import { piecesOf, publicSettings } from "../../components/model/applied";
import { parseRecord, recordOf } from "../../components/model/record";
import { chartReleases } from "../../components/model/releases";
import { describeEdit } from "../../components/review/preview";
import { evictedPods } from "../../scripts/engine/cluster/evictions";
import { deploy } from "./support/deployment";
import { cpu, statefulSet } from "./support/fit";
import { chartOf } from "./support/helm";
import { folderOf } from "./support/plan";
import { specOf, zones } from "./support/settings";

function partsAfter(settings: object, secrets: string[] = []): Record<string, string> {
  const spec = specOf(settings);
  const pieces = piecesOf(publicSettings(spec, secrets)).map((piece, index) => [`settings-${index}`, piece]);
  const parts = [...Object.entries(recordOf(spec, zones)), ...pieces];
  return Object.fromEntries(parts.map(([name, part]) => [name, JSON.stringify(part)]));
}

const said = (settings: object, parts?: Record<string, string>, secrets: string[] = []) =>
  describeEdit({
    spec: specOf(settings),
    zones,
    region: "us-east-1",
    record: parts && parseRecord(parts),
    secrets,
  }).join("\n");

const pool = (general: object) => ({ workers: { general } });

describe("the preview", () => {
  it("lists a new cluster's machines and cost, and says nothing of one that does not change", () => {
    assert.match(said({}), /^Create 1 control plane .*\nCreate 2 workers .*\nMonthly cost: \$\d+\.\d\d\./);
    assert.equal(said(pool({ labels: { a: "1", b: "2" } }), partsAfter(pool({ labels: { b: "2", a: "1" } }))), "");
  });

  it("tells a label from a taint that evicts", () => {
    const label = said(pool({ labels: { tier: "web" } }), partsAfter({}));
    assert.match(
      label,
      /^Update in place 2 workers .* labels\.\n[^]*\nworkers\.general\.labels\.tier: \(not set\) => "web"$/,
    );
    assert.doesNotMatch(label, /evict/);
    assert.match(
      said(pool({ taints: [{ key: "a", effect: "NoExecute" }] }), partsAfter({})),
      /a:NoExecute evicts every pod of general/,
    );
  });

  it("says when the API goes away, what is replaced, and what it costs", () => {
    const edit = { controlPlane: { eventsEtcd: true }, ...pool({ count: 1, instanceType: "m5.large" }) };
    const expected =
      /^Restart the API server .*\nReplace 1 worker .*\nDrain and remove 1 worker [^]*The API is down[^]*before, and \$[\d.]+ after/;
    assert.match(said(edit, partsAfter({})), expected);
  });

  it("says what a restore loses although it replaces the machine, and nothing of one that is done", () => {
    const restore = { snapshot: "s3://bucket/one", id: "one" };
    assert.match(
      said({ restore, controlPlane: { generation: 1 } }, partsAfter({})),
      /every write since the snapshot is lost/,
    );
    assert.match(
      said({ restore }, { ...partsAfter({}), restores: partsAfter({ restore }).restores }),
      /^No machine changes/,
    );
  });

  it("names a replaced bastion, and the restarts of converge", () => {
    const network = { topology: "private" };
    assert.match(said({ network, bastion: { generation: 1 } }, partsAfter({ network })), /^Replace the bastion/);
    assert.match(said({ converge: 1 }, partsAfter({})), /The API is down/);
  });

  it("takes for a secret what the config has encrypted, and not what is beside it in the stack file", () => {
    const [before, stack] = [process.cwd(), `Pulumi.${pulumi.getStack()}.yaml`];
    process.chdir(
      folderOf({ "Pulumi.yaml": "name: a", [stack]: "config: { login: { user: me, key: { secure: abc } } }" }),
    );
    pulumi.runtime.setAllConfig({ "a:login": '{"user":"me","key":"hunter2"}', "a:other": "plain" }, ["a:login"]);
    try {
      assert.deepEqual(configSecrets(), ["hunter2"]);
    } finally {
      process.chdir(before);
      pulumi.runtime.setAllConfig({}, []);
    }
  });

  it("does not guess from a record that is absent, or whose pieces are of two runs", () => {
    const many = (value: string) =>
      pool({ labels: Object.fromEntries(Array.from({ length: 300 }, (_, i) => [`key-${i}`, value])) });
    const parts = partsAfter(many("a"));
    assert.ok(Object.values(parts).every((part) => part.length <= 4096));
    assert.equal(said(many("a"), parts), "");
    assert.match(
      said({}, { ...parts, "settings-1": partsAfter(many("b"))["settings-1"] }),
      /^What changes is not listed/,
    );
  });

  it("keeps credentials, Helm values and the config's secrets out of the record and its own words", () => {
    const settings = (word: string) => ({
      argocd: {
        values: { word },
        rootApp: { repoUrl: "https://example.com/a", path: ".", username: word, password: pulumi.secret(word) },
      },
      recoveryBundle: word,
      ...pool({
        instanceType: word === "hunter2" ? "t3.large" : "t3.medium",
        labels: { id: word },
        kubelet: { extraArgs: { version: `v=${word}` } },
      }),
    });
    assert.doesNotMatch(
      JSON.stringify(publicSettings(specOf(settings("hunter2")), ["hunter1", "Hunter2 "])),
      /hunter2/,
    );
    const words = said(settings("hunter2"), partsAfter(settings("hunter1"), ["hunter1", "Hunter2 "]), [
      "hunter1",
      "Hunter2 ",
    ]);
    assert.match(words, /instanceType: "t3.medium" => "t3.large"\nSome settings are secrets/);
    assert.doesNotMatch(words, /hunter/);
  });

  it("names the pods that a taint evicts, once", async () => {
    const pod = (name: string, nodeName: string, ...tolerations: object[]) => ({
      metadata: { name, namespace: "a" },
      spec: { nodeName, tolerations },
      status: {},
    });
    const taint = { key: "gpu", effect: "NoExecute" as const };
    const [fresh, tainted, other] = ["web-0-i-1", "web-1-i-2", "db-0-i-3"];
    const items = [
      pod("plain", fresh),
      pod("later", fresh, { key: "gpu", operator: "Exists", tolerationSeconds: 60 }),
      pod("tolerant", fresh, { operator: "Exists" }),
      pod("done", tainted),
      pod("elsewhere", other),
    ];
    const nodes = new Map(
      [fresh, tainted, other].map((name) => [name, { spec: { taints: name === tainted ? [taint] : [] } }]),
    );
    assert.deepEqual(await evictedPods(async () => ({ items }), { nodes }, { web: [taint] }), ["a/plain", "a/later"]);
  });
});

describe("a release", () => {
  it("changes with its local chart's files, but not with hidden ones", () => {
    const chart = folderOf({ "templates/all.yaml": "a" });
    const digest = () => chartDigest(chartReleases(specOf({ charts: { own: { chart } } }))[0], ".");
    const first = digest();
    writeFileSync(join(chart, ".DS_Store"), "");
    assert.equal(digest(), first);
    writeFileSync(join(chart, "templates/all.yaml"), "b");
    assert.notEqual(digest(), first);
  });

  it("that does not fit blocks no repair of the cluster that has it", async () => {
    const charts = { app: { chart: chartOf([statefulSet("large", 3, cpu(1))]) } };
    const first = await deploy({ charts, checks: { ignore: [{ code: "fit-resources", path: "charts.app" }] } });
    assert.match(first.one("Release", "cluster-chart-app").inputs.description, /^Chart files \w{16}$/);
    const record = Object.fromEntries(
      first.all("Parameter").map(({ inputs }) => [inputs.name.replace(/.*\//, ""), inputs.insecureValue]),
    );
    const repaired = await deploy({ charts, slots: { "general-0": { generation: 1 } } }, { record });
    assert.notEqual(repaired.all("Instance")[1].name, first.all("Instance")[1].name);
  });
});
