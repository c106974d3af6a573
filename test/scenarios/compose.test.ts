// A Cluster among a program's own resources, with Pulumi's resource options, and read by another stack.
import assert from "node:assert/strict";
import { join } from "node:path";
import { lacking } from "../lab/real-parts";
import { aws, texts } from "./support/account";
import { besideThePackage, checkout, enterExample, mirrors, planned, rewrite } from "./support/example";
import { allInstanceIds } from "./support/machines";
import { kubectl, run } from "./support/run";
import { fails, inventory, outputs, saveKubeconfig, succeeds, up } from "./support/stack";
import { step } from "./support/story";

const image = "mirror.lab.invalid/lab/toolbox:1";
const project = join(besideThePackage(), "vpc");
const cli = (...args: string[]) => run("node", [join(checkout, "scripts/bin.cjs"), ...args]);
const edit = (from: string, to: string) => rewrite("index.ts", from, to);
const count = (changes: string[], pattern: RegExp) => changes.filter((change) => pattern.test(change)).length;

/** Gives the Cluster these options, in place of those before. */
let options = "{}";
const withOptions = (next: string) => edit(`const options = ${options};`, `const options = ${(options = next)};`);

async function state(): Promise<Record<string, ReturnType<typeof JSON.parse>>[]> {
  return JSON.parse(await run("pulumi", ["stack", "export"])).deployment.resources;
}

let before: object;
let instances: string[];

step("the TypeScript example previews", async () => {
  const config = { kubernetesVersion: "1.34.3", adminCidr: "203.0.113.7/32" };
  await enterExample("typescript", join(besideThePackage(), "typescript"), config);
  const { changes } = await planned();
  assert.deepEqual([count(changes, /^create Instance /), count(changes, /^create Namespace shop/)], [3, 1]);
});

step("the first preview shows the cluster in a VPC that does not exist yet, and says what waits", async (t) => {
  before = (await inventory()).counts;
  await enterExample("vpc", project, {
    ...{ kubernetesVersion: "1.34.3", adminCidrs: ["203.0.113.7/32"], mirrors, "web:image": image },
    ...{ argocd: { enabled: false }, backups: { deleteOnDestroy: true }, api: { shutdownDelaySeconds: 0 } },
  });
  // The stand-in for the Kubernetes plugin cannot wait for a Deployment.
  edit('{ name: "web" }', '{ name: "web", annotations: { "pulumi.com/skipAwait": "true" } }');
  const { changes, said, json } = await planned();
  assert.deepEqual([count(changes, /^create Instance /), count(changes, /^create Deployment web/)], [2, 1]);
  assert.match(said, /network\.existing\.subnetIds: An item is not known yet.*zones, routes and free addresses/);
  assert.match(said, /workers\.general\.iamPolicies: An item is not known yet/);
  assert.doesNotMatch(json, /(subnet|vpc)-0{10}/);
  t.diagnostic(`${changes.length} to create`);
});

step("one up builds it all, though the routes come late, and what depends on the cluster comes last", async () => {
  const command = 'import * as local from "@pulumi/command/local";';
  const slow = 'const slow = new local.Command("slow", { create: "sleep 25" }, { dependsOn: [vpc] });';
  edit("const gateway", `${command}\n${slow}\nconst options = {};\nconst gateway`);
  edit("routeTableId: table.id })", "routeTableId: table.id }, { dependsOn: [slow] })");
  edit(
    "[policy.arn] } },\n})",
    '[policy.arn] } },\n}, options);\nnew local.Command("after", {}, { dependsOn: [cluster] })',
  );
  assert.match(await up(), /Waiting up to 10 minutes, in case the program is still making the route/);
  await saveKubeconfig();
  await kubectl("wait", "--for=condition=Available", "deployment/web", "--timeout=90s");
  const resources = await state();
  const made = (name: string) => Date.parse(resources.find(({ urn }) => urn.endsWith(`::${name}`))?.created);
  assert.ok(made("web") >= made("demo-verify") && made("after") >= made("demo-first-backup"));
  await up("--expect-no-changes");
  assert.deepEqual((await planned()).changes, []);
  instances = await allInstanceIds();
});

step("an edit of the policy's description deletes nothing of the cluster, and the new policy is attached", async () => {
  const attached = async () => {
    const RoleName = (await outputs()).roleArns.general.replace(/.*\//, "");
    return texts(await aws("iam", "ListAttachedRolePolicies", { RoleName }), "PolicyArn");
  };
  const [old] = await attached();
  edit("publish metrics", "publish their metrics");
  const { changes, said } = await planned();
  assert.deepEqual(
    changes.filter((change) => /^(delete|replace)/.test(change) && !/Policy metrics|-verify-epoch/.test(change)),
    [],
  );
  assert.match(said, /iamPolicies: An item is not known yet, so the preview shows its last value/);
  await up();
  const now = await attached();
  assert.ok(now.length === 1 && now[0] !== old, String(now));
  assert.deepEqual(await allInstanceIds(), instances);
});

step("a stack that deploys to it holds none of its keys but the admin's, and an operator gets them", async () => {
  const [sshKey, bundle] = [await cli("output", "sshPrivateKey"), await cli("output", "recoveryBundle")];
  assert.deepEqual([sshKey, bundle], [(await outputs()).sshPrivateKey.trim(), (await outputs()).recoveryBundle]);
  assert.match(sshKey + bundle, /BEGIN OPENSSH PRIVATE KEY[^]*kubeadm-aws-1\./);
  await enterExample("workload", join(besideThePackage(), "workload"), { cluster: "organization/vpc/dev", image });
  await up();
  const held = await run("pulumi", ["stack", "export", "--show-secrets"]);
  assert.match(held, /client-key-data/);
  assert.doesNotMatch(held, /PRIVATE KEY|kubeadm-aws-1\./);
  await succeeds("destroy", "--yes", "--skip-preview");
  process.chdir(project);
});

const parent = 'parent: new pulumi.ComponentResource("example:index:Platform", "platform")';
const aliased = `${parent}, aliases: [{ parent: pulumi.rootStackResource }]`;
const oldEngine = lacking("pulumi");
const moved = oldEngine ? "dependsOn: []" : aliased;

step("a new parent is refused without an alias, and an alias with an old engine", async () => {
  withOptions(`{ ${parent} }`);
  await fails(/If you gave it another parent, undo that or add an alias/, "preview");
  withOptions(`{ ${aliased} }`);
  if (oldEngine) await fails(/Use Pulumi 3\.185 or newer/, "up", "--yes");
});

step(
  "with an alias, a new parent replaces nothing, and a new name is refused",
  async () => {
    withOptions('{ aliases: [{ name: "demo" }] }');
    const revert = edit('Cluster("demo"', 'Cluster("other"');
    await fails(/A Cluster cannot be renamed/, "preview");
    revert();
    withOptions(`{ ${aliased} }`);
    assert.deepEqual((await planned()).changes, ["create Platform platform"]);
    await up();
    assert.ok((await state()).some(({ urn }) => /Platform\$.*Instance::demo-general-0/.test(urn)));
    assert.deepEqual(await allInstanceIds(), instances);
  },
  oldEngine,
);

step("a transform reaches the cluster's resources", async () => {
  const tag =
    "({ type, props, opts }) => (/:Role$/.test(type) ? { props: { ...props, description: 'ours' }, opts } : undefined)";
  withOptions(`{ ${moved}, transforms: [${tag}] }`);
  assert.deepEqual((await planned()).changes.sort(), [
    "update Role demo-control-plane",
    "update Role demo-general-iam",
    "update Role demo-worker",
  ]);
});

step("protect lets an edit in place through, and no machine go; retainOnDelete keeps the cluster", async () => {
  withOptions(`{ ${moved}, protect: true, retainOnDelete: true }`);
  await up();
  const own = (await state()).filter(({ urn, custom }) => custom && urn.includes("index:Cluster$"));
  // But for the mark of the keys in use, whose deletion a rotation waits for.
  assert.deepEqual(
    own.filter(({ retainOnDelete }) => !retainOnDelete).map(({ urn }) => urn.split("::").at(-1)),
    ["demo-record-keys-0"],
  );
  edit("count: 1,", 'count: 1, labels: { team: "a" },');
  await up();
  assert.match(await kubectl("get", "nodes", "--selector=team=a"), /general-0/);
  const revert = edit("count: 1,", "count: 1, generation: 1,");
  await fails(/general-0.* cannot be deleted/, "preview");
  revert();
  await fails(/cannot be deleted/, "destroy", "--preview-only");
  withOptions(`{ ${moved} }`);
  await up();
  assert.deepEqual(await allInstanceIds(), instances);
});

step("one destroy takes the workload, the cluster and the VPC", async () => {
  await succeeds("destroy", "--yes", "--skip-preview");
  const { instances, loadBalancers, counts } = await inventory();
  assert.deepEqual([instances, loadBalancers, counts], [[], [], before]);
});
