// Three Consul servers that each need a node: the fit check, a release that times out, and a changed region.
import assert from "node:assert/strict";
import { create } from "./support/invariants";
import { allInstanceIds } from "./support/machines";
import { listPods } from "./support/objects";
import { eventually, kubectl, run } from "./support/run";
import { edit, fails, resources, succeeds, up, upFails } from "./support/stack";
import { step } from "./support/story";

const chart = { chart: "consul", repo: "http://mirror.lab.invalid/charts", version: "0.1.0" };
const tooFew = /charts\.consul: StatefulSet consul-server needs 3 separate nodes and 2 can take it/;

async function status(pod: string, what: string): Promise<unknown> {
  const curl = ["curl", "-fsS", `http://127.0.0.1:8500/v1/status/${what}`];
  return JSON.parse(await kubectl("exec", "--namespace=consul", pod, "--", ...curl));
}

step("on two workers it is refused, and nothing is made", async () => {
  assert.ok(process.env.LAB_CONSUL, "The lab has Consul's image only with LAB_CONSUL=1.");
  edit({ "argocd.enabled": false, charts: { consul: { ...chart, timeoutSeconds: 240 } } });
  assert.match(await upFails(tooFew), /Raise workers\.general\.count to 3/);
  const made = (await resources()).filter(({ type }) => !/^pulumi:|:Cluster$/.test(type));
  // That one only holds the stack's name, by which the checks find the record.
  assert.deepEqual(
    made.map(({ urn }) => urn.split("::").at(-1)),
    ["kubeadm-aws-stack"],
  );
  assert.deepEqual(await allInstanceIds(), []);
});

step("on three it is installed, and the servers elect a leader", async () => {
  edit({ "workers.general.count": 3 });
  await create();
  const pods = await listPods("--namespace=consul");
  assert.equal(new Set(pods.map(({ spec }) => spec.nodeName)).size, 3);
  const servers = pods.map(({ status }) => `${status.podIP}:8300`).sort();
  await eventually(60, async () => {
    const leaders = await Promise.all(pods.map(({ metadata }) => status(metadata.name, "leader")));
    assert.equal(new Set(leaders).size, 1);
    assert.ok(
      servers.some((server) => server === leaders[0]),
      `The leader is ${JSON.stringify(leaders[0])}.`,
    );
    assert.deepEqual(((await status("consul-server-0", "peers")) as string[]).sort(), servers);
  });
});

step("shrinking or tainting the pool is then refused", async () => {
  const before = await allInstanceIds();
  const grow = edit({ "workers.general.count": 2 });
  await upFails(tooFew);
  grow();
  const untaint = edit({ "workers.general.taints": [{ key: "batch", effect: "NoSchedule" }] });
  await fails(/charts\.consul: StatefulSet consul-server has no node: it does not tolerate .*batch/, "preview");
  untaint();
  assert.deepEqual(await allInstanceIds(), before);
});

step("a release that times out shows the Pending pod and the scheduler's reason", async () => {
  const revert = edit({
    "charts.spare": { ...chart, timeoutSeconds: 25, values: { replicas: 1, nodeSelector: { disk: "fast" } } },
    "checks.ignore": [{ code: "fit-node-selector", path: "charts.spare" }],
  });
  const output = await upFails(/Helm release "spare\/spare" (was created, but )?failed to initialize completely/);
  assert.match(output, /charts\.spare: Its 25 s are running out/);
  assert.match(output, /spare\/spare-server-0: Unschedulable: 0\/4 nodes .*didn't match Pod's node affinity\/selector/);
  revert();
  await up();
  assert.equal(await run("helm", ["list", "--all", "--short", "--namespace=spare"]), "");
});

step("a changed region is refused", async () => {
  const moved = /aws:region: The cluster is in us-east-1, and moving it to us-west-2 would destroy it/;
  const revert = edit({});
  await succeeds("config", "set", "aws:region", "us-west-2");
  await fails(moved, "preview");
  revert();
});
