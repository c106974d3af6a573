import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, mkdirSync, readFileSync, realpathSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { parse } from "yaml";
import { launcherPath, pluginLauncher } from "../../components/kubeadm/launcher";
import { ownSettings } from "../../components/model/config";
import { parseSettings } from "../../components/model/parse";
import { helmFolder } from "./support/helm";
import { folderOf, stackText } from "./support/plan";

const root = join(__dirname, "../..");
const installed = "node_modules/pulumi-kubeadm-aws";

describe("the launcher's stored path", () => {
  it("is what releases have stored for a checkout", () => {
    assert.equal(launcherPath(root, join(root, "components/kubeadm")), "scripts/step.cjs");
  });

  it("leaves the build's folder out", () => {
    const project = realpathSync(folderOf({ [`${installed}/scripts/step.cjs`]: "" }));
    const code = join(project, installed, "dist/components/kubeadm");
    assert.equal(launcherPath(project, code), `${installed}/scripts/step.cjs`);
  });

  it("is the same wherever a plugin is installed, and leads to the one that last ran", () => {
    const project = realpathSync(folderOf({}));
    for (const version of ["v1", "v2"]) {
      const plugin = realpathSync(folderOf({ "scripts/step.cjs": `console.log("${version}")` }));
      const path = pluginLauncher(project, join(plugin, "components/kubeadm"));
      assert.equal(path, ".kubeadm-aws/scripts/step.cjs");
      assert.equal(String(execFileSync(process.execPath, [path], { cwd: project })).trim(), version);
    }
  });

  it("names no version where the package is behind a link", () => {
    const store = `node_modules/.pnpm/pulumi-kubeadm-aws@0.1.0/${installed}`;
    const project = realpathSync(folderOf({ [`${store}/scripts/step.cjs`]: "" }));
    symlinkSync(join(project, store), join(project, installed));
    const code = join(project, store, "dist/components/kubeadm");
    assert.equal(launcherPath(join(project, "infra"), code), `../${installed}/scripts/step.cjs`);
  });
});

describe("the entry points", () => {
  const entries = {
    "library.cjs": "components/index",
    "scripts/step.cjs": "scripts/engine/main",
    "scripts/bin.cjs": "scripts/cli/main",
  };

  function outputs(sources: boolean): string[] {
    const files = Object.values(entries).flatMap((path) => [
      [`dist/${path}.js`, 'console.log("build")'],
      ...(sources ? [[`${path}.ts`, 'console.log("source" as string)']] : []),
    ]);
    const folder = folderOf(Object.fromEntries(files));
    for (const file of [...Object.keys(entries), "scripts/load.cjs"]) cpSync(join(root, file), join(folder, file));
    mkdirSync(join(folder, "node_modules"));
    symlinkSync(join(root, "node_modules/tsx"), join(folder, "node_modules/tsx"));
    return Object.keys(entries).map((file) => String(execFileSync(process.execPath, [join(folder, file)])).trim());
  }

  it("run a checkout's sources, even beside a build", () => {
    assert.deepEqual(outputs(true), ["source", "source", "source"]);
  });

  it("run the package's build", () => assert.deepEqual(outputs(false), ["build", "build", "build"]));
});

describe("kubeadm-aws plan", () => {
  const pool = (count: number) => stackText({ workers: { general: { count } } });
  const cwd = folderOf({ "Pulumi.yaml": "name: kubeadm-aws", "Pulumi.dev.yaml": pool(1), "Pulumi.big.yaml": pool(4) });
  const bin = (...args: string[]) =>
    spawnSync(process.execPath, [join(root, "scripts/bin.cjs"), ...args], {
      cwd,
      env: { PATH: helmFolder },
      encoding: "utf8",
    });

  it("reads dev, or the stack that is named before or after it", () => {
    const commands = [["plan"], ["plan", "--stack", "big"], ["-s", "big", "plan"]];
    const counts = commands.map((args) => JSON.parse(bin(...args, "--json").stdout).machines.length);
    assert.deepEqual(counts, [2, 5, 5]);
  });

  it("refuses a stack together with a file", () => {
    const { status, stderr } = bin("plan", "--stack", "big", "--file", "Pulumi.dev.yaml");
    assert.equal(status, 1);
    assert.match(stderr, /--stack.* cannot be used with .*--file/);
  });
});

describe("the answers to `pulumi new`", () => {
  const read = (adminCidrs: string) =>
    parseSettings(ownSettings({ "p:kubernetesVersion": "1.36.4", "p:adminCidrs": adminCidrs }, "p"));

  it("are asked for exactly the required settings", () => {
    const { template } = parse(readFileSync(join(root, "Pulumi.yaml"), "utf8"));
    const required = parseSettings({}).findings.map(({ path }) => path);
    assert.deepEqual(Object.keys(template.config), ["aws:region", ...required]);
  });

  it("may list ranges as people type them", () => {
    for (const answer of ["192.0.2.1,10.0.0.0/8", " 192.0.2.1/32  10.0.0.0/8 ", "[192.0.2.1, 10.0.0.0/8]"]) {
      const { spec, findings } = read(answer);
      assert.deepEqual([spec?.adminCidrs, findings], [["192.0.2.1/32", "10.0.0.0/8"], []], answer);
    }
  });

  it("are refused if they are no ranges", () => {
    for (const answer of ["", "mine", "10.0.0.0/8 or so", "[10.0.0.0/8", "10.0.0.0 /8", "[ ]", "10.0.0.1/8"]) {
      assert.match(read(answer).findings[0]?.path ?? "", /^adminCidrs/, answer);
    }
  });
});
