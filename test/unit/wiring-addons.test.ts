import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import { parse } from "yaml";
import { deploy, type Deployment, typical } from "./support/deployment";

describe("add-ons", () => {
  let cluster: Deployment;
  before(async () => void (cluster = await deploy(typical)));

  it("give flannel kubeadm's pod range, with masquerading", () => {
    const { values } = cluster.one("Release", "cluster-flannel").inputs;
    assert.equal(values.podCidr, typical.network.podCidr);
    assert.equal(parse(cluster.stdin("bootstrap").clusterConfiguration).networking.podSubnet, values.podCidr);
    assert.ok(values.flannel.args.includes("--ip-masq"), "no masquerading");
  });

  it("install flannel before the workers join and Argo CD after, so that no worker waits for it", () => {
    const argocd = cluster.one("Release", "cluster-argocd");
    cluster.assertOrder(cluster.one("Release", "cluster-flannel"), cluster.step("workers"), argocd);
    const waiting = cluster.resources.filter((resource) => cluster.waitsFor(resource, argocd));
    assert.deepEqual(waiting.map(({ name }) => name).sort(), [
      "cluster-backup-late",
      "cluster-first-backup",
      "cluster-record-releases",
      "cluster-record-settings-0",
      "cluster-record-tunnel",
      "cluster-root",
      "cluster-root-repository",
      "cluster-verify",
    ]);
  });

  it("give Argo CD a private repository's credentials before the root Application", () => {
    const { repoUrl, username, password } = typical.argocd.rootApp;
    const [secret, root] = [
      cluster.one("Secret", "cluster-root-repository"),
      cluster.one("Application", "cluster-root"),
    ];
    assert.deepEqual(secret.inputs.stringData, { type: "git", url: repoUrl, username, password });
    assert.deepEqual(secret.inputs.metadata.labels, { "argocd.argoproj.io/secret-type": "repository" });
    assert.equal(secret.inputs.metadata.namespace, "argocd");
    assert.deepEqual(root.inputs.spec.source, { repoURL: repoUrl, path: "root", targetRevision: "main" });
    cluster.assertOrder(secret, root);
  });

  it("make no Secret for a public repository", async () => {
    const { resources } = await deploy({ argocd: { rootApp: { repoUrl: "https://example.com/a.git", path: "." } } });
    const kinds = resources.map(({ kind }) => kind);
    assert.deepEqual([kinds.includes("Application"), kinds.includes("Secret")], [true, false]);
  });

  it("take charts from a mirror or a path, with the user's values over ours", async () => {
    const custom = await deploy({
      mirrors: { charts: "https://charts.example" },
      flannel: { chart: "./flannel", values: { flannel: { mtu: 1400 } } },
      argocd: { chartVersion: "1.2.3" },
    });
    const flannel = custom.one("Release", "cluster-flannel").inputs;
    assert.deepEqual([flannel.chart, flannel.repositoryOpts], ["./flannel", undefined]);
    assert.deepEqual([flannel.values.flannel.mtu, flannel.values.flannel.backend], [1400, "vxlan"]);
    const { chart, version, repositoryOpts } = custom.one("Release", "cluster-argocd").inputs;
    assert.deepEqual([chart, version, repositoryOpts], ["argo-cd", "1.2.3", { repo: "https://charts.example" }]);
  });

  it("leave Argo CD out when it is turned off", async () => {
    const bare = await deploy({ workers: {}, argocd: { enabled: false } });
    assert.deepEqual(
      bare.all("Release").map(({ name }) => name),
      ["cluster-flannel"],
    );
  });
});
