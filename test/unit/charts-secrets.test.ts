import assert from "node:assert/strict";
import { describe, it } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { checkReleases } from "../../components/checks/charts/verdict";
import { settingsFromConfig } from "../../components/config";
import { listMachines } from "../../components/model/machines";
import { renderCharts } from "../../components/resolve/rendering";
import { apart, cpu, deployment, object, statefulSet } from "./support/fit";
import { chartOf, chartRunning } from "./support/helm";
import { findingsOf, specOf, summary, zones } from "./support/settings";

async function previewed(settings: object) {
  const spec = specOf(settings);
  const size = { cpus: 2, memoryMib: 4096, architecture: "amd64" } as const;
  const findings = checkReleases(spec, listMachines(spec, zones), () => size, await renderCharts(spec));
  assert.doesNotMatch(JSON.stringify(findings), /hunter/i);
  return findings;
}

function fromSecretConfig(name: string, setting: object) {
  pulumi.runtime.setAllConfig({ [`${pulumi.getProject()}:${name}`]: JSON.stringify(setting) });
  process.env.PULUMI_CONFIG_SECRET_KEYS = JSON.stringify([`${pulumi.getProject()}:${name}`]);
  return settingsFromConfig();
}

/** Puts the secret, in upper case, wherever the objects have KEY. */
function releaseOf(objects: object[], first = "") {
  const text = objects.map((one) => `---\n${JSON.stringify(one)}\n`).join("");
  const script = `key=$(echo "$given" | cut -d'"' -f4 -s | tr a-z A-Z); ${first}\nsed "s/KEY/\${key:-none}/g" text`;
  return { chart: chartRunning(script, { text }), values: { key: pulumi.secret("hunter2") } };
}

describe("a preview with secret values", () => {
  const server = statefulSet("server", 3, apart("server"));

  it("refuses in full words what does not fit", async () => {
    const charts = {
      db: { chart: chartOf([server]), values: { size: 3 } },
      web: { chart: chartOf([]), values: { key: "hunter2" } },
    };
    const findings = await previewed(fromSecretConfig("charts", charts));
    assert.deepEqual(summary(findings), ["error fit-anti-affinity charts.db"]);
    assert.match(findings[0].message, /^StatefulSet server needs 3 separate nodes and 2 can/);
  });

  it("names the workloads of a chart that requires its secret", async () => {
    const [{ message }] = await previewed({ charts: { db: releaseOf([server], '[ "$key" ] || exit 1') } });
    assert.match(message, /^StatefulSet server needs 3/);
  });

  it("quotes no text that is made from a secret", async () => {
    const db = releaseOf([
      statefulSet("db-KEY", 3, apart("db-KEY")),
      deployment("a", 1, { nodeSelector: { KEY: "KEY" } }),
      deployment("b", 1, { schedulerName: "KEY" }),
      deployment("c", 1, { nodeSelector: { KEY: 1 } }),
      object("v1", "PersistentVolumeClaim", "d", { storageClassName: "KEY" }),
      object("batch/v1beta1", "KEY", "e"),
    ]);
    const findings = await previewed({ charts: { db } });
    assert.deepEqual(findings.map(({ code }) => code).sort(), [
      "api-removed",
      "fit-anti-affinity",
      "fit-node-selector",
      "fit-unknown-rule",
      "malformed-object",
      "no-storage-class",
    ]);
    assert.match(JSON.stringify(findings), /StatefulSet HIDDEN-\d+ needs 3 separate nodes/);
  });

  it("quotes none in another release's finding", async () => {
    const charts = {
      a: releaseOf([deployment("KEY", 2, cpu(1))]),
      b: { chart: chartOf([deployment("b", 1, cpu(1))]) },
    };
    assert.deepEqual(summary(await previewed({ charts })), ["error fit-resources charts.b"]);
  });

  it("keeps a refusal that only the secret causes", async () => {
    const findings = await previewed({ charts: { db: releaseOf([deployment("KEY ", 1)]) } });
    assert.deepEqual(summary(findings), ["error malformed-object charts.db"]);
    assert.match(findings[0].message, /not shown/);
  });

  it("never shows what helm says", async () => {
    const db = releaseOf([], 'echo "Error: $key" >&2; exit 1');
    assert.deepEqual(summary(await previewed({ charts: { db } })), ["unknown chart-unrendered charts.db"]);
  });

  it("still sees which of Argo CD's values are set", () => {
    const settings = fromSecretConfig("argocd", { ha: true, values: { global: { domain: "a.example" } } });
    assert.deepEqual(summary(findingsOf(settings)), ["error argocd-ha-nodes argocd.ha"]);
  });
});
