import assert from "node:assert/strict";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, describe, it } from "node:test";
import { describeParts, realParts } from "../lab/real-parts";

const root = mkdtempSync(join(tmpdir(), "real-parts-"));
after(() => rmSync(root, { recursive: true }));

function folderOf(names: string[], mode = 0o755): string {
  const folder = mkdtempSync(join(root, "programs-"));
  for (const name of names) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), "", { mode });
  }
  return folder;
}

describe("LAB_PROGRAMS", () => {
  it("gives each part whose files are all there, and says which are not", () => {
    const etcd = ["etcd-v3.5.21-linux-amd64/etcd", "etcd-v3.5.21-linux-amd64/etcdctl"];
    const folder = folderOf(["pulumi", "flannel.tgz", "README.md", ...etcd]);
    const real = realParts(folder);
    assert.deepEqual(real, {
      pulumi: [join(folder, "pulumi")],
      "etcd-3.5": etcd.map((name) => join(folder, name)),
      "flannel-chart": [join(folder, "flannel.tgz")],
    });
    const [present, absent] = describeParts(real);
    assert.match(present, /: pulumi, etcd-3.5, flannel-chart$/);
    assert.match(absent, /: pulumi-language-nodejs, .*etcd-3.6, coredns, flannel, argo-cd-chart/);
    assert.deepEqual(realParts(""), {});
  });

  it("is refused where a run would quietly use a stand-in instead", () => {
    assert.throws(() => realParts(join(root, "none")), /which is not a folder/);
    assert.throws(() => realParts(folderOf(["README.md"])), /no program that the lab knows/);
    assert.throws(() => realParts(folderOf(["etcd"])), /only some of etcd-3.6. Add etcdctl, etcdutl/);
    assert.throws(() => realParts(folderOf(["argo-cd-1.tgz", "argo-cd-2.tgz"])), /Keep one/);
    assert.throws(() => realParts(folderOf(["coredns"], 0o644)), /chmod \+x/);
  });
});
