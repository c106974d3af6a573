// What a reviewer reads in `pulumi preview`, on 1 + 1.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { create } from "./support/invariants";
import { listPods } from "./support/objects";
import { apply, eventually, get, kubectl } from "./support/run";
import { edit, fails, previewAsReader, scratchFile, succeeds, up } from "./support/stack";
import { step } from "./support/story";
import { deployment } from "./support/workloads";

function writeChart(text: string) {
  const object = { apiVersion: "v1", kind: "ConfigMap", metadata: { name: "own" }, data: { text } };
  mkdirSync("charts/own/templates", { recursive: true });
  writeFileSync("charts/own/Chart.yaml", "apiVersion: v2\nname: own\nversion: 1.0.0\n");
  writeFileSync("charts/own/templates/all.yaml", JSON.stringify(object));
}

step("a new cluster's preview lists its machines and its cost, and a preview after the up says nothing", async () => {
  writeChart("first");
  edit({
    "workers.general.count": 1,
    argocd: { enabled: false },
    "charts.own": { chart: "./charts/own" },
    "controlPlane.extraArgs": {
      apiServer: { "enable-admission-plugins": "DenyServiceExternalIPs", "service-node-port-range": "21000-22767" },
      controllerManager: { controllers: "-cronjob" },
    },
  });
  assert.match(await succeeds("preview"), /Create 1 control plane[^]*Create 1 worker[^]*Monthly cost: \$\d+/);
  await create();
  assert.doesNotMatch(await succeeds("preview", "--expect-no-changes"), /Monthly cost/);
});

step("an argument's list keeps what the cluster needs", async () => {
  const [{ spec }] = await listPods("-n", "kube-system", "--selector=component=kube-apiserver");
  assert.match(JSON.stringify(spec), /"--enable-admission-plugins=DenyServiceExternalIPs,NodeRestriction"/);
});

step("a taint's preview names the pods that the up then evicts", async () => {
  await apply(deployment("leaves", 1), deployment("stays", 1, { tolerations: [{ key: "gpu", operator: "Exists" }] }));
  await kubectl("rollout", "status", "deployment");
  const names = async () => (await listPods()).map(({ metadata }) => metadata.name);
  const [leaves, stays] = await names();
  edit({ "workers.general.taints": [{ key: "gpu", effect: "NoExecute" }] });
  const report = (process.env.KUBEADM_AWS_REPORT = scratchFile("report.md", ""));
  const output = await previewAsReader().finally(() => delete process.env.KUBEADM_AWS_REPORT);
  assert.match(output, /The taint gpu:NoExecute evicts every pod of general/);
  assert.match(output, /workers.general.taints: \[\] => \[\{"effect":"NoExecute","key":"gpu"\}\]/);
  assert.deepEqual([...new Set(output.match(/default\/\S+/g))], [`default/${leaves}`]);
  assert.match(readFileSync(report, "utf8"), /^- Update in place 1 worker/);
  await up();
  await eventually(90, async () =>
    assert.deepEqual(
      (await names()).filter((name) => name === leaves || name === stays),
      [stays],
    ),
  );
  edit({ "workers.general.taints": undefined });
});

step("an edit of a local chart's template is a change", async () => {
  writeChart("second");
  assert.match(await succeeds("preview"), /A Helm release changes/);
  await up();
  assert.equal((await get("configmap", "own", "-n", "own")).data.text, "second");
});

step("a secret is in no diff, and text that YAML would rewrite is refused", async () => {
  await succeeds("config", "set", "--secret", "--path", "charts.own.values.token", "hunter2-token");
  edit({ "workers.general.instanceType": "t3.large" });
  const output = await succeeds("preview", "--diff");
  assert.match(output, /Replace 1 worker[^]*before, and \$[\d.]+ after[^]*instanceType: "t3.medium" => "t3.large"/);
  assert.ok(!output.includes("hunter2"));
  const file = readFileSync("Pulumi.lab.yaml", "utf8");
  writeFileSync("Pulumi.lab.yaml", file.replace(/^config:\n/m, "$&  kubeadm-aws:tags: { Account: 012345678901 }\n"));
  await fails(/tags.Account: .*quotes.*rewritten-text/, "preview");
});
