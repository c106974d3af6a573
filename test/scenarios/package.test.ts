// The package in projects outside the checkout, which package/install.ts has made; and a project by `pulumi new`.
import assert from "node:assert/strict";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parse, stringify } from "yaml";
import { cachePlugins } from "./package/plugin-cache";
import { converse } from "./package/terminal";
import { run } from "./support/run";
import { fails, inventory, resources, succeeds, up } from "./support/stack";
import { step } from "./support/story";

const projects = process.env.LAB_PROJECTS ?? assert.fail("Run it by `npm run test:lab -- package`.");
const { "kubeadm-aws:mirrors": mirrors } = parse(readFileSync("Pulumi.lab.yaml", "utf8")).config;
const required = { kubernetesVersion: "1.34.3", adminCidrs: ["203.0.113.7/32"] };
const oneNode = { ...required, mirrors, workers: {}, controlPlane: { schedulable: true }, argocd: { enabled: false } };
const bin = (...args: string[]) => run("node_modules/.bin/kubeadm-aws", args);

async function enter(name: string, runtime: unknown, config: object, files: Record<string, string>): Promise<void> {
  process.chdir(join(projects, name));
  const all = { "Pulumi.yaml": stringify({ name, runtime }), "Pulumi.dev.yaml": stringify({ config }), ...files };
  for (const [file, text] of Object.entries(all)) writeFileSync(file, text);
  await succeeds("stack", "init", "dev");
}

step("both projects have one copy of each Pulumi SDK, and load the library in every way", async () => {
  const loaders = [
    ["--eval", 'console.log(require("pulumi-kubeadm-aws").Cluster.name)'],
    ["--input-type=module", "--eval", 'import { Cluster } from "pulumi-kubeadm-aws"; console.log(Cluster.name)'],
    ["--require=tsx/cjs", "--eval", 'console.log(require("pulumi-kubeadm-aws").Cluster.name)'],
  ];
  for (const name of ["tarball", "git"]) {
    process.chdir(join(projects, name));
    for (const args of loaders) assert.equal(await run("node", args), "Cluster");
    const installed = Object.keys(JSON.parse(readFileSync("package-lock.json", "utf8")).packages);
    assert.deepEqual(
      installed.filter((path) => /@pulumi\/(pulumi|aws|command|kubernetes|tls)$/.test(path)),
      ["aws", "command", "kubernetes", "pulumi", "tls"].map((sdk) => `node_modules/@pulumi/${sdk}`),
    );
  }
});

const program = (count: string) => `
import { Cluster, settingsFromConfig } from "pulumi-kubeadm-aws";

new Cluster("demo", { ...settingsFromConfig(), controlPlane: { count: ${count}, schedulable: true } });
`;

step("from the tarball, under Pulumi's own TypeScript, a setting of the wrong type does not compile", async () => {
  await enter("tarball", "nodejs", { "aws:region": "us-east-1", ...oneNode }, { "index.ts": program('"one"') });
  await fails(/index\.ts.*TS2322: .* not assignable to type '\d \| \d \| \d'/, "preview");
});

step("a program that exports nothing comes up, and has a downgrade refused", async () => {
  writeFileSync("index.ts", program("1"));
  await up();
  await succeeds("config", "set", "kubernetesVersion", "1.33.4");
  await fails(/kubernetesVersion: .*1\.34\.3/, "preview");
  await succeeds("config", "set", "kubernetesVersion", "1.34.3");
});

step("the operator's commands are a bin", async () => {
  assert.deepEqual(JSON.parse(await bin("status", "--json")).problems, []);
  assert.equal(await bin("ssh", "control-plane-0", "--", "systemctl", "is-active", "kubelet"), "active");
  assert.match(await bin("backup", "list"), /^s3:.*\.db$/m);
  assert.match(await bin("kubeconfig", "--user=ada"), /name: ada@/);
  assert.match(await bin("join-command"), /^kubeadm join demo-internal/);
  assert.equal(JSON.parse(await bin("plan", "--json")).machines.length, 1);
  await run("git", ["init", "--quiet"]);
  await run("git", ["add", "Pulumi.yaml"]);
  await run("git", ["-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--message=Start"]);
  assert.match(await bin("review", "--base=HEAD"), /## Plan for stack dev/);
  for (const { id } of (await inventory()).instances) await run("lab", ["terminate", id]);
});

const twoClusters = `
const aws = require("@pulumi/aws");
const { Cluster, settingsFromConfig } = require("pulumi-kubeadm-aws");

const provider = new aws.Provider("own", { region: "us-east-1" });
new Cluster("blue", settingsFromConfig(), { provider });
new Cluster("green", settingsFromConfig(), { providers: [provider] });
`;

step("from git, in plain JavaScript, two Clusters come up with only an explicit AWS provider", async () => {
  // The engine then refuses each resource and each invoke that would use the default one.
  const config = { "pulumi:disable-default-providers": ["aws"], ...oneNode };
  await enter("git", { name: "nodejs", options: { typescript: false } }, config, { "index.js": twoClusters });
  await up();
  const identities = new Set<string>();
  for (const name of ["blue", "green"]) {
    assert.deepEqual(JSON.parse(await bin("--cluster", name, "status", "--json")).problems, []);
    assert.match(await bin("--cluster", name, "join-command"), new RegExp(`^kubeadm join ${name}-internal`));
    const kubectl = "sudo kubectl --kubeconfig=/etc/kubernetes/admin.conf get namespace kube-system --output=json";
    identities.add(
      JSON.parse(await bin("--cluster", name, "ssh", "control-plane-0", "--", ...kubectl.split(" "))).metadata.uid,
    );
  }
  assert.equal(identities.size, 2);
  // Some of AWS's calls succeed for a name that is taken, and two resources then stand for one thing.
  const ids = (await resources()).filter(({ type }) => type.startsWith("aws:")).map(({ type, id }) => `${type} ${id}`);
  assert.deepEqual([...new Set(ids)], ids);
  await succeeds("preview", "--expect-no-changes");
});

step("`pulumi new` asks for the three required settings, and makes a project that previews", async () => {
  mkdirSync(join(projects, "new"));
  process.chdir(join(projects, "new"));
  process.env.NPM_CONFIG_USERCONFIG = join(projects, "npmrc");
  const command = `pulumi new ${join(projects, "source")} --name=platform --description=Ours --stack=trial --color=never`;
  const answers: [string, string][] = [
    ["aws:region", "us-east-1"],
    ["kubernetesVersion", "1.34.3"],
    ["adminCidrs", "203.0.113.7/32, 198.51.100.0/24"],
  ];
  await cachePlugins(join(projects, "source"));
  await converse(command, answers);
  await succeeds("config", "set", "mirrors", JSON.stringify(mirrors));
  const preview = await succeeds("preview", "--diff");
  assert.match(preview, /198\.51\.100\.0\/24/);
  assert.equal(
    JSON.parse(await run("npm", ["run", "--silent", "plan", "--", "--stack=trial", "--json"])).machines.length,
    3,
  );
});
