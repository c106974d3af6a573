// The check on published charts. RENDERED_CHARTS names a folder of their `helm template` output.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { readManifest } from "../../components/checks/charts/manifest";
import { fitOfReleases, release, workers } from "./support/fit";

const folder = process.env.RENDERED_CHARTS;

describe("published charts", { skip: !folder && "RENDERED_CHARTS is not set" }, () => {
  const verdict = (file: string, settings: object) =>
    fitOfReleases([release("it", readManifest(readFileSync(join(folder, `${file}.yaml`), "utf8")))], settings)
      .filter(({ severity }) => severity !== "warning")
      .map(({ code }) => code);
  const distinct = (...args: Parameters<typeof verdict>) => [...new Set(verdict(...args))];

  it("Argo CD fits on one node, and needs three for high availability", () => {
    assert.deepEqual(verdict("argo-cd-default", { workers: {}, controlPlane: { schedulable: true } }), []);
    assert.deepEqual(verdict("argo-cd-default", workers(1)), []);
    assert.deepEqual(verdict("argo-cd-ha", workers(2)), ["fit-anti-affinity", "fit-anti-affinity"]);
    assert.deepEqual(verdict("argo-cd-ha", workers(3)), []);
  });

  it("Consul needs three nodes and storage, and a controller for a LoadBalancer", () => {
    // It was rendered without --api-versions, so its budgets have a removed version.
    const anywhere = ["api-removed", "no-storage-class"];
    assert.deepEqual(
      distinct("consul-2.x-three-servers", workers(2)).sort(),
      [...anywhere, "fit-anti-affinity"].sort(),
    );
    assert.deepEqual(distinct("consul-2.x-three-servers", workers(3)), anywhere);
    assert.ok(verdict("consul-0.24.1-ui-loadbalancer", workers(3)).includes("no-load-balancer"));
  });
});
