import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { describe, it } from "node:test";
import { apart, statefulSet } from "./support/fit";
import { chartOf, helmFolder } from "./support/helm";
import { folderOf, stackText } from "./support/plan";
import { summary } from "./support/settings";

const root = join(__dirname, "../..");

/** As npm runs it from `folder`, with no Pulumi on the PATH. */
function plan(folder: string, ...args: string[]) {
  const env = { npm_lifecycle_event: "plan", INIT_CWD: folder, PATH: helmFolder };
  const node = ["--require", "tsx/cjs", "scripts/cli/plan/main.ts"];
  return spawnSync(process.execPath, [...node, ...args], { cwd: root, env, encoding: "utf8" });
}

describe("npm run plan", () => {
  it("prints one JSON object for a stack of the project", () => {
    const { status, stdout, stderr } = plan(root, "--stack", "prod", "--json");
    const { machines, cost } = JSON.parse(stdout);
    assert.deepEqual([status, stderr, machines.length, cost.monthlyUsd], [0, "", 4, 1355.9]);
  });

  it("judges a stack file from a pipe as any other", () => {
    const command = 'cat | "$0" --require tsx/cjs scripts/cli/plan/main.ts --file /dev/stdin';
    const input = "config: { aws:region: us-east-1, kubernetesVersion: 1.34.3, tags: { Version: 1.10 } }";
    const { stdout } = spawnSync("sh", ["-c", command, process.execPath], { cwd: root, input, encoding: "utf8" });
    assert.match(stdout, /tags\.Version: YAML does not read this as text/);
  });

  it("exits with 1 on an error, and takes paths from where it was called", () => {
    const folder = folderOf({
      "new.yaml": stackText({ network: { zones: 1 } }),
      "old.yaml": stackText(),
      "apps/a.yaml": "",
    });
    const { status, stdout } = plan(
      folder,
      "--file",
      "new.yaml",
      "--previous",
      "old.yaml",
      "--manifests",
      "apps",
      "--markdown",
    );
    assert.equal(status, 1);
    assert.match(stdout, /^## Plan for new\.yaml\n\n\*\*Refused: 1 error.*\| zone-removed \|.*\| manifests-unread \|/s);
  });

  it("judges charts, whose paths start at the project's folder", () => {
    const folder = folderOf({ "Pulumi.yaml": "name: kubeadm-aws", "stacks/a.yaml": "" });
    const chart = relative(folder, chartOf([statefulSet("server", 3, apart("server"))]));
    writeFileSync(join(folder, "stacks/a.yaml"), stackText({ charts: { db: { chart } } }));
    const { status, stdout } = plan(join(folder, "stacks"), "--file", "a.yaml", "--json");
    assert.equal(status, 1);
    assert.equal(summary(JSON.parse(stdout).findings)[0], "error fit-anti-affinity charts.db");
  });

  it("reports a missing file as a finding", () => {
    const { status, stdout, stderr } = plan(root, "--previous", "missing.yaml", "--json");
    assert.deepEqual([status, stderr], [1, ""]);
    assert.deepEqual(summary(JSON.parse(stdout).findings), ["error unreadable-file missing.yaml"]);
  });

  it("refuses options that exclude each other", () => {
    const { status, stderr } = plan(root, "--stack", "dev", "--file", "a");
    assert.equal(status, 1);
    assert.match(stderr, /--stack.* cannot be used with .*--file/);
  });
});
