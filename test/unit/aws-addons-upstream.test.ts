// The real charts, from the folders in CLOUD_CONTROLLER_CHART and EBS_CSI_CHART, rendered by the helm on the path.
import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { template } from "../../components/checks/charts/template";
import { readObjects, type Release } from "../../components/fit/input/objects";
import { hostPorts, podRequests } from "../../components/fit/input/requests";
import { listWorkloads } from "../../components/fit/input/workloads";
import { patched, systemPods } from "../../components/fit/system-pods";
import type { Values } from "../../components/model/chart-values";
import { cloudControllerRelease, ebsCsiRelease, type ReleaseSpec } from "../../components/model/releases";
import type { Spec } from "../../components/model/settings";
import { isMap } from "../../components/model/tidy";
import { codes, fitOfReleases, object, release } from "./support/fit";
import { specOf } from "./support/settings";

const { CLOUD_CONTROLLER_CHART: cloudChart = "", EBS_CSI_CHART: ebsChart = "" } = process.env;
const skip = !(cloudChart && ebsChart) && "set CLOUD_CONTROLLER_CHART and EBS_CSI_CHART";

const addons = { cloudController: true, ebsCsi: true };
const cloud = (spec: Spec): ReleaseSpec => ({ ...cloudControllerRelease(spec), chart: cloudChart, repo: undefined });
const ebs = (spec: Spec): ReleaseSpec => ({
  ...ebsCsiRelease(spec, "shop/prod/cluster"),
  chart: ebsChart,
  repo: undefined,
});

async function render(chart: ReleaseSpec, values: Values = {}, version = "1.36.4"): Promise<Release> {
  return {
    ...chart,
    objects: await template(chart, values, version, { folder: ".", deadline: AbortSignal.timeout(60_000) }),
  };
}

/** For each value, the values that change it alone. */
function variations(values: Values): Values[] {
  return Object.entries(values).flatMap(([key, value]): Values[] => {
    if (isMap(value)) return variations(value).map((inner) => ({ [key]: inner }));
    if (Array.isArray(value)) return [{ [key]: [...value, ...value] }];
    return [{ [key]: typeof value === "boolean" ? !value : typeof value === "number" ? value + 1 : `${value}x` }];
  });
}

const workloadsOf = (releases: Release[]) => listWorkloads(readObjects(releases).objects.map(patched));

describe("the upstream charts of the AWS controllers", { skip }, () => {
  it("render differently when any value that they are given changes", async () => {
    const spec = specOf({ addons, tags: { team: "shop" }, network: { secondaryInterface: true } });
    for (const chart of [cloud(spec), ebs(spec)]) {
      const usual = await render(chart);
      assert.deepEqual(await render(chart), usual);
      for (const values of variations(chart.defaults)) {
        assert.notDeepEqual(await render(chart, values), usual, `${JSON.stringify(values)} changes nothing`);
      }
    }
  });

  it("take what the fit check assumes without them", async () => {
    const spec = specOf({ addons, controlPlane: { count: 3 } });
    const needs = (releases: Release[]) =>
      workloadsOf(releases)
        .filter(({ object }) => /aws|ebs/.test(object.title))
        .map(
          ({ object, pod, replicas }) =>
            [object.title, { ...podRequests(pod), replicas, ports: hostPorts(pod) }] as const,
        );
    const real = needs([await render(cloud(spec)), await render(ebs(spec))]);
    assert.equal(real.length, 3);
    assert.deepEqual(new Map(needs([systemPods(spec, [])])), new Map(real));
  });

  it("fit on one control plane or three, and serve a claim and a LoadBalancer", async () => {
    const app = release("app", [
      object("v1", "PersistentVolumeClaim", "data", {}),
      object("v1", "Service", "web", { type: "LoadBalancer" }),
    ]);
    for (const [count, kubernetesVersion] of [
      [1, "1.33.4"],
      [3, "1.37.0"],
    ] as const) {
      const settings = { addons, controlPlane: { count }, kubernetesVersion };
      const charts = await Promise.all([cloud, ebs].map((of) => render(of(specOf(settings)), {}, kubernetesVersion)));
      assert.deepEqual(fitOfReleases([...charts, app], settings), []);
    }
  });

  it("are refused with more EBS controllers than control planes", async () => {
    const chart = await render(ebs(specOf({ addons })), { controller: { replicaCount: 2 } });
    const findings = fitOfReleases([chart], { addons });
    assert.match(`${codes(findings)} ${findings[0]?.message}`, /^error .*9808/);
  });

  it("leave the EBS controller's network to the patch, and give it the tags that it can read", async () => {
    const tags = { team: "shop: a=b", "a=b": "c", "ebs.csi.aws.com/x": "y", CSIVolumeName: "z" };
    const { objects } = await render(ebs(specOf({ addons, tags })));
    const controller = JSON.stringify(objects.find((one) => isMap(one) && one.kind === "Deployment"));
    assert.ok(controller.includes('"--extra-tags=team=shop: a=b"'));
    assert.doesNotMatch(controller, /hostNetwork|dnsPolicy/);
  });
});
