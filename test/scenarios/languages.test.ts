// The package from Python, Go and YAML, by path and by git URL. package/install.ts has fetched what they depend on.
import assert from "node:assert/strict";
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { lacking } from "../lab/real-parts";
import { serveGit } from "./package/git-server";
import { cachePlugin, cachePlugins } from "./package/plugin-cache";
import { enterExample, mirrors, planned, rewrite } from "./support/example";
import { nodes } from "./support/objects";
import { kubectl, run } from "./support/run";
import { fails, inventory, outputs, resources, saveKubeconfig, succeeds, up } from "./support/stack";
import { step } from "./support/story";

const projects = process.env.LAB_PROJECTS ?? assert.fail("Run it by `npm run test:lab -- languages`.");
Object.assign(process.env, JSON.parse(readFileSync(join(projects, "offline.json"), "utf8")));
const source = join(projects, "source");
const config = { kubernetesVersion: "1.34.3", adminCidr: "203.0.113.7/32" };
const needs = (language: "python" | "go" | "yaml") =>
  lacking("pulumi", "pulumi-language-nodejs", `pulumi-language-${language}`);
const help = /The encrypted gp3 root disk\.[^]{0,40}Default: `40`[^]{0,90}A change replaces the machines\./;
const instances = (changes: string[]) => changes.filter((change) => change.startsWith("create Instance ")).length;

let url: string;

step("the repository is served, and the lab's plugins are installed", async () => {
  await cachePlugins(source);
  for (const wheel of process.env.PIP_FIND_LINKS ? readdirSync(process.env.PIP_FIND_LINKS) : [])
    if (wheel.startsWith("pulumi_kubernetes-")) await cachePlugin("kubernetes", wheel.split("-")[1]);
  await run("git", ["-C", source, "tag", "v0.1.0"]);
  await run("git", ["clone", "--quiet", "--bare", source, join(projects, "git/platform/kubeadm-aws.git")]);
  url = `${await serveGit(join(projects, "git"))}/platform/kubeadm-aws.git`;
});

step(
  "YAML, by path: two Clusters preview, a nested secret stays one, and bad settings are named",
  async () => {
    await enterExample("yaml", join(projects, "yaml"), config);
    await succeeds("package", "add", source);
    assert.equal(instances((await planned()).changes), 4);
    let revert = rewrite("Pulumi.yaml", "count: 3", "count: 3, diskGb: 5");
    await fails(/workers\.general\.diskGb: Use a whole number from 20/, "preview");
    revert();
    revert = rewrite("Pulumi.yaml", "count: 3", "cuont: 3");
    await fails(/cuont/, "preview");
    revert();
    const password = '{ "fn::secret": hunter2-hunter2 }';
    const app = `{ repoUrl: "https://example.com/a.git", path: a, username: me, password: ${password} }`;
    const properties = `{ kubernetesVersion: 1.34.3, adminCidrs: [203.0.113.7/32], argocd: { rootApp: ${app} } }`;
    rewrite(
      "Pulumi.yaml",
      "\nresources:",
      `\nresources:\n  two: { type: "kubeadm-aws:Cluster", properties: ${properties} }`,
    );
    const { changes, json } = await planned();
    assert.deepEqual([instances(changes), changes.includes("create Secret two-root-repository")], [7, true]);
    assert.doesNotMatch(json, /hunter2/);
  },
  needs("yaml"),
);

step(
  "Go, by git URL: it is typed and described, and previews",
  async () => {
    await enterExample("go", join(projects, "go"), config);
    await succeeds("package", "add", url);
    await run("go", ["mod", "tidy"]);
    assert.match(
      await run("grep", ["--recursive", "--no-filename", "^\\s*//", "sdks", "--include=pulumiTypes.go"]),
      help,
    );
    assert.equal(instances((await planned()).changes), 4);
  },
  needs("go"),
);

step(
  "Python, by path: one up makes a cluster and deploys to it",
  async () => {
    await enterExample("python", join(projects, "python"), { ...config, mirrors });
    await succeeds("install");
    await succeeds("package", "add", source);
    assert.match(readFileSync("sdks/kubeadm-aws/pulumi_kubeadm_aws/_inputs.py", "utf8"), help);
    await up();
    await saveKubeconfig();
    assert.equal(await kubectl("get", "configmap", "greeting", "--output=jsonpath={.data.text}"), "hello");
    await up("--expect-no-changes");
    assert.deepEqual(JSON.parse(await run("node", [".kubeadm-aws/cli.cjs", "status", "--json"])).problems, []);
  },
  needs("python"),
);

step(
  "from a fresh copy, with the package by git URL and its old folder gone, a worker is removed past its guard",
  async () => {
    const { workers } = await outputs();
    const stackFile = readFileSync("Pulumi.dev.yaml");
    const copy = join(projects, "python-again");
    mkdirSync(copy);
    for (const file of readdirSync(join(source, "examples/python")))
      writeFileSync(join(copy, file), readFileSync(join(source, "examples/python", file)));
    for (const gone of [source, process.cwd()]) rmSync(gone, { recursive: true });
    process.chdir(copy);
    writeFileSync("Pulumi.dev.yaml", stackFile);
    await succeeds("stack", "select", "dev");
    await succeeds("install");
    await succeeds("package", "add", url);
    await succeeds("config", "set", "workers", "1");
    assert.match(await up(), /general-1-\w+-guard deleted/);
    assert.deepEqual((await outputs()).workers, [workers[0]]);
    assert.deepEqual([(await nodes()).length, (await inventory()).instances.length], [2, 2]);
    await succeeds("destroy", "--yes", "--skip-preview");
    assert.deepEqual([await resources(), (await inventory()).instances], [[], []]);
  },
  needs("python"),
);
