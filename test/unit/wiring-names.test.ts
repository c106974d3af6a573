import assert from "node:assert/strict";
import { generateKeyPairSync } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { it } from "node:test";
import { deploy, type Deployment, isUrnOf, production, type Resource, typical } from "./support/deployment";

const pinned = join(__dirname, "support/resource-names.txt");

/** The resources under `parent`, indented. A URN is made of the name, the type and the types of the parents. */
function tree(cluster: Deployment, parent?: Resource): string[] {
  return (
    parent ? cluster.resources.filter(({ request }) => isUrnOf(request.getParent(), parent)) : cluster.all("Cluster")
  )
    .map((child) => [`${child.request.getType()} ${child.name}`, ...tree(cluster, child).map((line) => `  ${line}`)])
    .sort()
    .flat();
}

// After adding a resource, run this with UPDATE_NAMES=1. A line that changes or goes needs an alias.
it("every resource keeps its type, name and parent, since Pulumi replaces one that does not", async () => {
  const other = await deploy({ argocd: { remoteManagement: true } });
  const cluster = await deploy(
    {
      ...typical,
      charts: { web: { chart: "./web" } },
      api: { dnsName: "k8s.example.com", hostedZoneId: "Z1" },
      argocd: { ...typical.argocd, remoteManagement: true, clusters: ["org/project/other"] },
    },
    { hostedZone: { name: "example.com" }, stacks: { "org/project/other": other.outputs } },
  );
  const network = { ...typical.network, secondaryInterface: true, advertiseOn: "secondary" as const };
  const first = tree(cluster);
  const outside = cluster.one("Command", "kubeadm-aws-stack");
  assert.equal(outside.request.getParent(), "");
  assert.equal(first.length + 1, cluster.resources.length);
  const moved = tree(await deploy({ ...typical, network })).filter((line) => !first.includes(line));
  const snapshot = "s3://old/snapshots/a.db";
  const restoring = {
    ...typical,
    restore: { snapshot, id: "once" },
    recoveryBundle: other.outputs.recoveryBundle,
    network: {},
  };
  const restored = tree(await deploy(restoring, { snapshots: { [snapshot]: "1.36.4" } })).filter(
    (line) => !first.includes(line),
  );
  const publicKeyPem = generateKeyPairSync("rsa", { modulusLength: 1024 }).publicKey.export({
    type: "spki",
    format: "pem",
  });
  const stored = { "cluster-service-accounts": { publicKeyPem } };
  const podIdentity = { enabled: true, roles: { web: { namespace: "shop", serviceAccount: "web" } } };
  const lines = [
    ...first,
    "Only on second interfaces:",
    ...moved,
    "Only after a restore into a new stack:",
    ...restored,
    "Only with production settings:",
    ...tree(await deploy(production)).filter((line) => !first.includes(line)),
    "Only with a scaling pool:",
    ...tree(await deploy({ ...typical, workers: { batch: { scaling: { min: 0, max: 9 } } } })).filter(
      (line) => !first.includes(line),
    ),
    "Only with roles for pods:",
    ...tree(
      await deploy({ ...typical, addons: { cloudController: true, ebsCsi: true }, podIdentity }, { stored }),
    ).filter((line) => !first.includes(line)),
    "Only after a rotation:",
    ...tree(await deploy({ ...typical, keys: { generation: 1 } })).filter((line) => !first.includes(line)),
  ];
  if (process.env.UPDATE_NAMES) writeFileSync(pinned, `${lines.join("\n")}\n`);
  assert.deepEqual(lines, readFileSync(pinned, "utf8").trimEnd().split("\n"));
});
