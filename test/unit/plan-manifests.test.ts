import assert from "node:assert/strict";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { stringify } from "yaml";
import { readManifests } from "../../scripts/cli/plan/manifests";
import { review } from "../../scripts/cli/plan/review";
import { besidesQuota, folderOf, stackOf, stackText } from "./support/plan";
import { summary, today } from "./support/settings";

const object = (name: string) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } });

describe("a folder of manifests", () => {
  it("gives a release for each file that has objects", () => {
    const { releases, findings } = readManifests(
      folderOf({
        "a.yaml": `\ufeff---\n${stringify(object("a"))}---\n# nothing\n---\n${stringify(object("b"))}`,
        "more/c.JSON": JSON.stringify({ apiVersion: "v1", kind: "List", items: [object("c")] }, null, "\t"),
        "values.yml": "replicas: 3",
        "README.md": "{",
        ".github/broken.yaml": "{",
      }),
    );
    assert.deepEqual(findings, []);
    assert.deepEqual(releases, [
      { path: "a.yaml", namespace: "default", objects: [object("a"), object("b")] },
      { path: "more/c.JSON", namespace: "default", objects: [object("c")] },
    ]);
  });

  it("says what it leaves unjudged", () => {
    const folder = folderOf({
      "app.yaml": "{ apiVersion: argoproj.io/v1alpha1, kind: Application }",
      "chart/Chart.yaml": "",
      "chart/templates/a.yaml": "{{ if",
      "overlay/kustomization.yaml": "",
    });
    symlinkSync(folder, join(folder, "loop"));
    assert.deepEqual(
      summary(readManifests(folder).findings),
      ["chart", "loop", "overlay", "app.yaml"].map((path) => `unknown manifests-unread ${path}`),
    );
    assert.deepEqual(summary(readManifests(folderOf({})).findings), ["unknown manifests-unread --manifests"]);
  });

  it("is refused if it is missing, broken or past a limit", () => {
    const half = "#".repeat(4 * 2 ** 20 + 1);
    assert.throws(() => readManifests(join(folderOf({}), "none")), /does not exist/);
    assert.throws(() => readManifests(folderOf({ "a.yaml": "a: 1\n\tb: 2" })), /not valid YAML/);
    assert.throws(() => readManifests(folderOf({ "a.yaml": half, "b.yaml": half })), /over 8192 KiB/);
    assert.throws(() => readManifests(folderOf({ "a.yaml": "- kind: A\n".repeat(10_001) })), /over 10000 objects/);
  });
});

describe("three servers that each want a node", () => {
  const labels = { app: "server" };
  const apart = [{ labelSelector: { matchLabels: labels }, topologyKey: "kubernetes.io/hostname" }];
  const pod = {
    containers: [{ name: "server", resources: { requests: { memory: "2Gi" } } }],
    affinity: { podAntiAffinity: { requiredDuringSchedulingIgnoredDuringExecution: apart } },
  };
  const spec = { replicas: 3, template: { metadata: { labels }, spec: pod } };
  const servers = stringify({ apiVersion: "apps/v1", kind: "StatefulSet", metadata: { name: "server" }, spec });
  const manifests = readManifests(folderOf({ "servers.yaml": servers }));
  const on = (general: object, more = {}) =>
    besidesQuota(review({ stack: stackOf(stackText({ workers: { general }, ...more })), manifests, today }).findings);

  it("fit on three workers that are large enough", () => {
    assert.deepEqual(on({ count: 3 }), []);
    assert.equal(on({ count: 3, instanceType: "t3.micro" })[0]?.severity, "error");
  });

  it("are refused on two, unless that is ignored", () => {
    const [{ severity, code, path, message } = assert.fail("They were accepted.")] = on({ count: 2 });
    assert.equal(severity, "error");
    assert.match(message, /server/);
    assert.deepEqual(on({ count: 2 }, { checks: { ignore: [{ code, path }] } }), []);
  });

  it("are not judged against a default that stands in for the pool", () => {
    assert.deepEqual(summary(on({ count: { secure: "v1:a" } })), [
      "unknown secret-setting workers.general.count",
      "unknown manifests-unread --manifests",
    ]);
  });
});
