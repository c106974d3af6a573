// The real flannel and argo-cd charts, from LAB_PROGRAMS.
import assert from "node:assert/strict";
import { test } from "node:test";
import { parse } from "yaml";
import { argocdValues, flannelValues, mergeValues, type Values } from "../../components/model/chart-values";
import { child } from "../../components/model/paths";
import { settingsSchema } from "../../components/model/settings";
import { lacking, realParts } from "../lab/real-parts";
import { exampleCa } from "../unit/support/settings";
import { present } from "./support/present";
import { run } from "./support/run";

const { "flannel-chart": [flannel] = [], "argo-cd-chart": [argocd] = [] } = realParts();
const skip = lacking("flannel-chart", "argo-cd-chart");

/** With every setting that adds a value. */
const spec = settingsSchema.parse({
  kubernetesVersion: "1.34.3",
  adminCidrs: ["203.0.113.7/32"],
  proxy: { url: "http://proxy.example.com:3128" },
  trustedCertificates: [exampleCa],
  argocd: {
    ha: true,
    rootApp: { repoUrl: "git@example.com:a.git", path: ".", knownHosts: "example.com ssh-ed25519 A" },
  },
});

function leaves(values: object, path: string[] = []): [string[], unknown][] {
  return Object.entries(values).flatMap(([key, value]) =>
    typeof value === "object" && !Array.isArray(value) ? leaves(value, [...path, key]) : [[[...path, key], value]],
  );
}

function other(value: unknown): unknown {
  if (Array.isArray(value)) return [...value, "--other"];
  return typeof value === "boolean" ? !value : typeof value === "number" ? value + 1 : `${value}-other`;
}

/** With those of its subcharts, which `helm show values` leaves out. */
async function defaultsOf(name: string, chart: string, subcharts: readonly string[]): Promise<Values> {
  const below: Values = {};
  for (const subchart of subcharts)
    below[subchart] = parse(await run("tar", ["-xzOf", chart, `${name}/charts/${subchart}/values.yaml`]));
  return mergeValues(below, parse(await run("helm", ["show", "values", chart])));
}

/** A Deployment's strategy is declared as a whole, and its fields are Kubernetes' own. */
const declaredPart = (path: string[]) => path.slice(0, path.indexOf("deploymentStrategy") + 1 || path.length);

for (const [name, chart, values, subcharts] of [
  ["flannel", flannel, flannelValues(spec), []],
  ["argo-cd", argocd, argocdValues(spec), ["redis-ha"]],
] as const) {
  test(
    `${name} declares each value that it is given, and renders differently when that changes`,
    { skip },
    async (t) => {
      const render = (given: object) =>
        run("helm", ["template", present(chart), "--kube-version=1.34.3", "--values=-"], JSON.stringify(given));
      const defaults = await defaultsOf(name, present(chart), subcharts);
      const rendered = await render(values);
      assert.ok(rendered === (await render(values)), "the chart renders differently each time");
      for (const [path, value] of leaves(values)) {
        assert.notEqual(
          declaredPart(path).reduce<unknown>(child, defaults),
          undefined,
          `${path} is not in values.yaml`,
        );
        const changed = path.reduceRight((inner, key) => ({ [key]: inner }), other(value));
        // A part that is off gets its values too, for a user who turns it on.
        const [part, key] = path;
        const isOff = key !== "enabled" && child(values[part], "enabled") === false;
        const base = isOff ? mergeValues(values, { [part]: { enabled: true } }) : values;
        const before = isOff ? await render(base) : rendered;
        assert.ok(before !== (await render(mergeValues(base, changed as Values))), `${path} changes nothing`);
        t.diagnostic(path.join("."));
      }
    },
  );
}
