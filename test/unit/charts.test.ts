import assert from "node:assert/strict";
import { basename, dirname } from "node:path";
import { describe, it } from "node:test";
import { readManifest } from "../../components/checks/charts/manifest";
import { renderReleases } from "../../components/checks/charts/render";
import { chartReleases } from "../../components/spec/releases";
import { renderStack } from "../../scripts/plan/charts";
import { readManifests } from "../../scripts/plan/manifests";
import { review } from "../../scripts/plan/review";
import { apart, cpu, deployment, object, statefulSet, workers } from "./support/fit";
import { chartOf, chartRunning, givenTo } from "./support/helm";
import { folderOf, stackOf, stackText } from "./support/plan";
import { findingsOf, specOf, summary, today } from "./support/settings";

async function planned(settings: object, more: { folder?: string; manifests?: string } = {}) {
  const stack = stackOf(stackText(settings));
  const manifests = more.manifests === undefined ? undefined : readManifests(more.manifests);
  return review({ stack, manifests, charts: await renderStack(stack, more.folder ?? "."), today }).findings;
}

const servers = () => chartOf([statefulSet("server", 3, apart("server"))]);

describe("the charts setting", () => {
  const repo = "https://charts.example";
  const faults = (web: object, name = "web") => findingsOf({ charts: { [name]: web } }).map(({ path }) => path);

  it("takes a name with its repository, an OCI reference, or a path", () => {
    const forms = [
      { chart: "web", repo, version: "1.2.3" },
      { chart: "oci://registry.example:5000/team/web", version: "1.2.3" },
      { chart: "../my charts/web" },
    ];
    assert.deepEqual(
      forms.flatMap((form) => faults(form)),
      [],
    );
  });

  it("names what is missing or too much", () => {
    assert.deepEqual(faults({ chart: "web" }), ["charts.web.repo", "charts.web.version"]);
    assert.deepEqual(faults({ chart: "./web", repo }), ["charts.web.repo"]);
    assert.deepEqual(faults({ chart: "./web" }, "argocd"), ["charts.argocd"]);
  });

  it("refuses flags, aliases of repositories, credentials and line breaks", () => {
    for (const chart of [
      "--post-renderer=x",
      "stable/web",
      "oci://me:secret@registry.example/web",
      "./a\nb",
      "$(id)",
    ]) {
      assert.deepEqual(faults({ chart }), ["charts.web.chart"], chart);
    }
    assert.deepEqual(faults({ chart: "web", version: "1.0.0", repo: "https://me:x@a.example" }), ["charts.web.repo"]);
  });

  it("does not hide other faults behind a release with no chart", () => {
    const findings = findingsOf({ charts: { web: {} }, image: { user: "me" } });
    assert.deepEqual(
      findings.map(({ code }) => code),
      ["invalid-setting", "image-user"],
    );
  });
});

describe("rendering", () => {
  it("gives helm the planned version, its APIs, and the values on standard input", async () => {
    const [chart, argocd] = [chartOf([]), chartOf([])];
    const values = { text: "$(id)\n'", gone: null };
    const web = { chart: `./${basename(chart)}`, values };
    await planned({ charts: { web }, argocd: { chart: argocd, values } }, { folder: dirname(chart) });
    const { args, values: given } = givenTo(chart);
    assert.deepEqual(args.slice(0, 5), ["template", "web", web.chart, "--namespace=web", "--kube-version=1.36.4"]);
    assert.match(args[5], /^--api-versions=.*,policy\/v1\/PodDisruptionBudget,/);
    assert.doesNotMatch(args.join(), /\$\(id\)/);
    assert.deepEqual(given, values);
    // The provider drops this release's nulls.
    assert.deepEqual(givenTo(argocd).values, {
      fullnameOverride: "argocd",
      dex: { enabled: false },
      text: values.text,
    });
  });

  it("never starts helm for values with a secret", async () => {
    const chart = servers();
    const findings = await planned({ charts: { db: { chart, values: { a: [{ b: { secure: "v1:x" } }] } } } });
    assert.deepEqual(summary(findings), ["unknown chart-unrendered charts.db"]);
    assert.throws(() => givenTo(chart), /ENOENT/);
  });

  it("is unknown, with the cause, if helm fails, prints no YAML, hangs or is missing", async (t) => {
    const causeOf = async (chart: string, seconds?: number) => {
      const releases = chartReleases(specOf({ charts: { web: { chart } } }));
      const options = { kubernetesVersion: "1.36.4", folder: ".", valuesOf: () => ({}), seconds };
      const { findings } = await renderReleases(releases, options);
      assert.deepEqual(summary(findings), ["unknown chart-unrendered charts.web"]);
      return findings[0].message;
    };
    assert.match(await causeOf(chartRunning("echo 'Error: no such host' >&2; exit 1")), /failed: no such host$/);
    assert.match(await causeOf(chartRunning("echo 'a: [b'")), /cannot be read as YAML/);
    assert.match(await causeOf(chartRunning("exec sleep 30"), 0.1), /did not finish in time/);
    const { PATH } = process.env;
    t.after(() => (process.env.PATH = PATH));
    process.env.PATH = folderOf({});
    assert.match(await causeOf(chartOf([])), /helm is not on the path/);
  });

  it("skips the schemas of custom resources, and limits the objects", () => {
    const head = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n";
    const objects = readManifest(
      `---\n# Source: a\n${head}spec:\n  a: b\n---\n---\nkind: Pod\nspec:\n  a: |\n    ---\n`,
    );
    assert.deepEqual(objects, [
      { apiVersion: "apiextensions.k8s.io/v1", kind: "CustomResourceDefinition" },
      { kind: "Pod", spec: { a: "---\n" } },
    ]);
    assert.throws(() => readManifest("---\na: b\n".repeat(10_001)), /over 10000 objects/);
  });
});

describe("the verdict", () => {
  it("follows the size and the taints of the pool", async () => {
    const charts = { db: { chart: servers() } };
    const on = async (pools: object) => summary(await planned({ charts, argocd: { enabled: false }, ...pools }));
    assert.deepEqual(await on(workers(3)), []);
    assert.deepEqual(await on(workers(2)), ["error fit-anti-affinity charts.db"]);
    assert.deepEqual(await on(workers(3, { taints: [{ key: "a", effect: "NoSchedule" }] })), [
      "error fit-taint charts.db",
    ]);
  });

  it("is on Argo CD, the charts and the manifests together", async () => {
    const large = (name: string) => deployment(name, 1, cpu(1), { strategy: { type: "Recreate" } });
    const settings = { argocd: { chart: chartOf([large("a")]) }, charts: { b: { chart: chartOf([large("b")]) } } };
    const manifests = folderOf({ "c.json": JSON.stringify(large("c")) });
    assert.deepEqual(await planned(settings), []);
    assert.deepEqual(summary(await planned(settings, { manifests })), ["error fit-resources c.json"]);
  });

  it("keeps only the refusals that an unrendered release cannot overturn", async () => {
    const charts = {
      db: { chart: servers() },
      files: { chart: chartOf([object("v1", "PersistentVolumeClaim", "a", {})]) },
    };
    const certain = "error fit-anti-affinity charts.db";
    assert.deepEqual(summary(await planned({ charts })), [certain, "error no-storage-class charts.files"]);
    for (const driver of [{ chart: chartRunning("exit 1") }, { chart: { secure: "v1:x" } }]) {
      const found = summary(await planned({ charts: { ...charts, driver } }));
      assert.deepEqual([found[0], found.at(-1)], [certain, "unknown charts-incomplete charts.files"]);
    }
  });

  it("refuses a removed API version, unless the chart chose it on helm's wrong word", async () => {
    const old = [object("batch/v1beta1", "CronJob", "a", { suspend: true, jobTemplate: deployment("a", 1) })];
    const on = async (template: string) =>
      summary(await planned({ charts: { a: { chart: chartOf(old, { template }) } } }));
    assert.deepEqual(await on('if .Capabilities.APIVersions.Has "policy/v1"'), ["error api-removed charts.a"]);
    assert.deepEqual(await on('if .Capabilities.APIVersions.Has "batch/v1beta1"'), [
      "unknown chart-unrendered charts.a",
    ]);
  });
});
