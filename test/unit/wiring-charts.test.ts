import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { settingsFromConfig } from "../../components";
import { makePlan } from "../../components/resolve/plan";
import { deploy } from "./support/deployment";
import { apart, statefulSet } from "./support/fit";
import { chartOf, givenTo } from "./support/helm";
import { specOf } from "./support/settings";

const servers = () => chartOf([statefulSet("server", 3, apart("server"))]);

describe("charts", () => {
  it("are installed after the workers, with the values that were judged", async () => {
    const chart = chartOf([]);
    const cluster = await deploy({
      charts: {
        db: { chart: "postgres", repo: "https://charts.example", version: "1.2.3", namespace: "data" },
        web: { chart, values: { size: pulumi.output(2), gone: null }, timeoutSeconds: 30 },
      },
    });
    const [db, web] = ["db", "web"].map((name) => cluster.one("Release", `cluster-chart-${name}`));
    const { name, namespace, version, repositoryOpts, createNamespace } = db.inputs;
    assert.deepEqual(
      [name, namespace, version, repositoryOpts.repo, createNamespace],
      ["db", "data", "1.2.3", "https://charts.example", true],
    );
    assert.deepEqual([web.inputs.namespace, web.inputs.timeout], ["web", 30]);
    assert.ok(!("allowNullValues" in web.inputs), "the provider warns of this input in every run");
    assert.ok(!("resetValues" in web.inputs), "so would a new input");
    for (const values of [web.inputs.values, givenTo(chart).values]) assert.deepEqual(values, { size: 2, gone: null });
    cluster.assertOrder(cluster.step("retire"), web);
  });

  it("lose their old values when the last one is removed", async () => {
    const cluster = await deploy({ charts: { web: { chart: chartOf([]) } } });
    const { values, resetValues } = cluster.one("Release", "cluster-chart-web").inputs;
    assert.deepEqual([values, resetValues], [{}, true]);
  });

  it("are not rendered with a value that is unknown", async () => {
    const chart = servers();
    await deploy({ charts: { later: { chart, values: { id: pulumi.output(pulumi.unknown) } } } });
    assert.throws(() => givenTo(chart), /ENOENT/);
  });

  it("are judged although a value takes long, and no machine leaves before that", async () => {
    const late = () => pulumi.output(sleep(5500, "late"));
    const workers = (count: number) => ({ general: { count } });
    const chart = servers();
    await deploy({ charts: { db: { chart, values: { id: late() } } }, workers: workers(3) });
    assert.deepEqual(givenTo(chart).values, { id: "late" });

    const spec = specOf({
      charts: { db: { chart, values: { id: late() } } },
      workers: workers(2),
    });
    const plan = await makePlan(
      "cluster",
      { id: Promise.resolve("p/s"), clusterNames: new Set() } as never,
      { spec } as never,
      {},
    );
    await assert.rejects(plan.chartsJudged, /These settings cannot work[^]*charts.db/);
  });

  it("keep a secret of the stack file out of the state's plain text", async () => {
    const chart = servers();
    const setting = JSON.stringify({ db: { chart, values: { password: "hunter2" } } });
    pulumi.runtime.setAllConfig({ "kubeadm-aws:charts": setting });
    process.env.PULUMI_CONFIG_SECRET_KEYS = '["kubeadm-aws:charts"]';
    const cluster = await deploy({ ...settingsFromConfig(), workers: { general: { count: 3 } } });
    const { inputs, plainText } = cluster.one("Release", "cluster-chart-db");
    assert.deepEqual(inputs.values, { password: "hunter2" });
    assert.doesNotMatch(plainText, /hunter2/);
  });
});
