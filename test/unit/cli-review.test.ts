import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { cluster } from "./support/cli";
import { apart, statefulSet } from "./support/fit";
import { folderOf, stackText } from "./support/plan";
import { required } from "./support/settings";

/** A project in a subfolder of a repository, with these stacks committed. Only git is on its PATH. */
function project(stacks: Record<string, string>, more: Record<string, string> = {}): string {
  const files = Object.entries(stacks).map(([name, text]) => [`infra/Pulumi.${name}.yaml`, text]);
  const root = folderOf({ "infra/Pulumi.yaml": "name: kubeadm-aws", ...Object.fromEntries(files), ...more });
  const env = { PATH: process.env.PATH };
  for (const command of ["init --quiet", "add .", "-c user.name=a -c user.email=a@b.invalid commit --message=Base"]) {
    execFileSync("git", command.split(" "), { cwd: root, env, stdio: "ignore" });
  }
  mkdirSync(join(root, "infra/bin"));
  symlinkSync(execFileSync("sh", ["-c", "command -v git"]).toString().trim(), join(root, "infra/bin/git"));
  return join(root, "infra");
}

describe("npm run cluster -- review", () => {
  it("reports changed and new stacks, and names unchanged and removed ones", async () => {
    const folder = project({ grown: stackText(), same: stackText(), "$(gone)*": stackText() });
    writeFileSync(join(folder, "Pulumi.grown.yaml"), stackText({ workers: { general: { count: 3 } } }));
    writeFileSync(join(folder, "Pulumi.new.yaml"), stackText());
    rmSync(join(folder, "Pulumi.$(gone)*.yaml"));
    const { status, stdout } = await cluster(folder, "review", "--base", "HEAD");
    assert.equal(status, 0);
    assert.deepEqual(stdout.match(/^## .*/gm), ["## Plan for stack grown", "## Plan for stack new"]);
    assert.match(stdout, /Create 1 worker \(general-2\).*stack new.*Create 1 control plane/s);
    assert.match(stdout, /^- Pulumi\.\\\$\(gone\)\\\*\.yaml is removed.*\n- Pulumi\.same\.yaml is unchanged/m);
  });

  it("fails for a refused stack, even one that has not changed", async () => {
    const folder = project({ bad: stackText({ controlPlane: { count: 2 } }), good: stackText() });
    const { status, stdout } = await cluster(folder, "review", "--base", "HEAD");
    assert.equal(status, 1);
    assert.match(stdout, /^## Plan for stack bad\n\n\*\*Refused/);
  });

  it("reads the base with the base's Pulumi.yaml", async () => {
    const shared = (count: number) =>
      JSON.stringify({ name: "kubeadm-aws", config: { workers: { value: { general: { count } } } } });
    const folder = project({ dev: stackText() }, { "infra/Pulumi.yaml": shared(3) });
    writeFileSync(join(folder, "Pulumi.yaml"), shared(2));
    assert.match((await cluster(folder, "review", "--base", "HEAD")).stdout, /Drain and remove 1 worker/);
  });

  it("judges a change to a stack that has all of its settings in Pulumi.yaml", async () => {
    const shared = (podCidr: string) => {
      const settings = Object.entries({ "aws:region": "us-east-1", ...required, network: { podCidr } });
      return JSON.stringify({
        name: "kubeadm-aws",
        config: Object.fromEntries(settings.map(([key, value]) => [key, { value }])),
      });
    };
    const folder = project({ dev: "config: {}" }, { "infra/Pulumi.yaml": shared("10.244.0.0/16") });
    writeFileSync(join(folder, "Pulumi.yaml"), shared("10.245.0.0/16"));
    assert.match((await cluster(folder, "review", "--base", "HEAD")).stdout, /Refused.*fixed-setting/s);
  });

  it("reports an unchanged stack whose chart or manifests have a new finding", async () => {
    const servers = (replicas: number, more = {}) =>
      JSON.stringify(statefulSet("a", replicas, { ...apart("a"), ...more }));
    const files = { "infra/web/Chart.yaml": "", "apps/a.json": servers(2) };
    const folder = project({ dev: stackText({ charts: { web: { chart: "./web" } } }) }, files);
    const reviewed = async () => (await cluster(folder, "review", "--base", "HEAD", "--manifests", "../apps")).stdout;
    assert.match(await reviewed(), /is unchanged and passes/);
    writeFileSync(join(folder, "../apps/a.json"), servers(2, { schedulerName: "other" }));
    assert.match(await reviewed(), /Passed.*\| a\.json \|.*fit-unknown-rule/s);
    rmSync(join(folder, "web"), { recursive: true });
    assert.match(await reviewed(), /Refused.*chart-missing/s);
  });

  it("refuses a base that git does not have, and does not take every stack for new", async () => {
    const { status, stdout, stderr } = await cluster(project({ dev: stackText() }), "review", "--base", "HEAD^1");
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /--base: .*fetch the commit/);
  });
});
