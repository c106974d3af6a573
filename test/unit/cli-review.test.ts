import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { cluster } from "./support/cli";
import { folderOf, stackText } from "./support/plan";

/** A project in a subfolder of a repository, with these stacks committed. Only git is on its PATH. */
function project(stacks: Record<string, string>): string {
  const files = Object.entries(stacks).map(([name, text]) => [`infra/Pulumi.${name}.yaml`, text]);
  const root = folderOf({ "infra/Pulumi.yaml": "name: kubeadm-aws", ...Object.fromEntries(files) });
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

  it("refuses a base that git does not have, and does not take every stack for new", async () => {
    const { status, stdout, stderr } = await cluster(project({ dev: stackText() }), "review", "--base", "HEAD^1");
    assert.deepEqual([status, stdout], [1, ""]);
    assert.match(stderr, /--base: .*fetch the commit/);
  });
});
