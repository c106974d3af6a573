import assert from "node:assert/strict";
import { basename, dirname } from "node:path";
import { describe, it } from "node:test";
import { readManifest } from "../../components/checks/charts/manifest";
import { renderReleases } from "../../components/checks/charts/render";
import { chartReleases } from "../../components/model/releases";
import { renderStack } from "../../scripts/cli/plan/charts";
import { readManifests } from "../../scripts/cli/plan/manifests";
import { review } from "../../scripts/cli/plan/review";
import { apart, cpu, deployment, object, statefulSet, workers } from "./support/fit";
import { chartOf, chartRunning, givenTo } from "./support/helm";
import { besidesQuota, folderOf, stackOf, stackText } from "./support/plan";
import { findingsOf, specOf, summary, today } from "./support/settings";

async function planned(settings: object, more: { folder?: string; manifests?: string } = {}) {
  const stack = stackOf(stackText(settings));
  const manifests = more.manifests === undefined ? undefined : readManifests(more.manifests);
  const { findings } = review({ stack, manifests, charts: await renderStack(stack, more.folder ?? "."), today });
  return besidesQuota(findings);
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
    assert.deepEqual(givenTo(argocd).values, { fullnameOverride: "argocd", dex: { enabled: false }, ...values });
  });

  it("takes a chart from its repository, although the project has a folder of that name", async () => {
    const namesake = servers();
    const web = { chart: basename(namesake), repo: "https://charts.example", version: "1.2.3" };
    assert.deepEqual(await planned({ charts: { web } }, { folder: dirname(namesake) }), []);
  });

  it("judges what does not depend on an encrypted value, and only that", async () => {
    const on = async (...objects: object[]) => {
      const text = objects.map((one) => `---\n${JSON.stringify(one)}\n`).join("");
      // A helm that puts the secret wherever the text has KEY.
      const chart = chartRunning(`sed "s/KEY/$(echo "$given" | cut -d'"' -f4)/g" text`, { text });
      const stack = stackOf(stackText({ charts: { db: { chart, values: { key: { secure: "v1:x" } } } } }));
      return summary(review({ stack, previous: stack, charts: await renderStack(stack, "."), today }).findings);
    };
    const [refused, doubted] = ["error fit-anti-affinity charts.db", "unknown chart-unrendered charts.db"];
    const server = statefulSet("server", 3, { ...apart("server"), containers: [{ args: ["KEY"] }] });
    const picky = deployment("picky", 1, { nodeSelector: { team: "KEY" } });
    assert.deepEqual(await on({ ...server, metadata: { name: "server", annotations: { checksum: "KEY" } } }), [
      refused,
    ]);
    assert.deepEqual(await on(picky), [doubted]);
    assert.deepEqual(await on(deployment("odd", 1, { hostNetwork: "KEY" })), [doubted]);
    assert.deepEqual(await on(server, picky), [refused, doubted]);
    const failing = { chart: chartRunning("exit 1"), values: { key: { secure: "v1:x" } } };
    assert.deepEqual(summary(await planned({ charts: { db: failing } })), [doubted]);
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

  it("reads YAML 1.1's booleans as Helm and kubectl do", async () => {
    const pod = (word: string) =>
      JSON.stringify(
        deployment("a", 3, { hostNetwork: "?", containers: [{ ports: [{ containerPort: 80 }] }] }),
      ).replace('"?"', ` ${word}`);
    const cases = { yes: ["fit-host-port"], On: ["fit-host-port"], n: [], '"yes"': ["malformed-object"] };
    for (const [word, expected] of Object.entries(cases)) {
      const chart = chartRunning("cat text", { text: pod(word) });
      assert.deepEqual(
        (await planned({ charts: { a: { chart } } })).map(({ code }) => code),
        expected,
      );
      assert.deepEqual(
        (await planned({}, { manifests: folderOf({ "a.yaml": pod(word) }) })).map(({ code }) => code),
        expected,
      );
    }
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
      "warning nowhere-to-schedule workers",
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

  it("refuses a missing path and an excluded Kubernetes, and doubts no other refusal for them", async () => {
    const files = { chart: chartOf([object("v1", "PersistentVolumeClaim", "a", {})]) };
    const complaint = "Error: chart requires kubeVersion: <1.30.0-0 which is incompatible with Kubernetes v1.36.4";
    const old = { chart: chartRunning(`echo '${complaint}' >&2; exit 1`) };
    const findings = await planned({ charts: { files, old } });
    assert.deepEqual(summary(findings), ["error chart-kube-version charts.old", "error no-storage-class charts.files"]);
    assert.match(findings[0].message, /<1\.30\.0-0, excludes Kubernetes 1\.36\.4/);
    const ignore = [{ code: "chart-kube-version", path: "charts.old" }];
    assert.deepEqual(await planned({ charts: { old }, checks: { ignore } }), []);

    const releases = chartReleases(specOf({ charts: { typo: { chart: "./typo" } } }));
    const gone = await renderReleases(releases, {
      kubernetesVersion: "1.36.4",
      folder: folderOf({}),
      valuesOf: () => "unknown",
    });
    assert.deepEqual([summary(gone.findings), gone.incomplete], [["error chart-missing charts.typo"], []]);
  });

  it("judges the rest of a release that has a guarded object of a removed version", async () => {
    const objects = [
      object("policy/v1beta1", "PodSecurityPolicy", "a"),
      object("v1", "PersistentVolumeClaim", "a", {}),
    ];
    const chart = chartOf(objects, { template: 'if .Capabilities.APIVersions.Has "policy/v1beta1"' });
    assert.deepEqual(summary(await planned({ charts: { a: { chart } } })), [
      "error no-storage-class charts.a",
      "unknown chart-unrendered charts.a",
    ]);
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
