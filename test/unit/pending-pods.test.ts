import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { describePending, watchRelease } from "../../components/addons/pending-pods";
import type { Pod } from "../../components/model/pending-pods";
import { releasesWithSecrets } from "../../components/resolve/rendering";
import { specOf } from "./support/settings";

const release = { path: "charts.db", name: "db", namespace: "data", timeoutSeconds: 60 };
const refused = { type: "PodScheduled", status: "False", reason: "Unschedulable", message: "0/3 nodes are available" };
const pod = (namespace: string, name: string, more: Partial<Pod> = {}, labels = {}): Pod => ({
  metadata: { namespace, name, labels },
  status: { conditions: [refused] },
  ...more,
});

describe("a release that is timing out", () => {
  it("names its own Pending pods, with the scheduler's reason or else the kubelet's", () => {
    const pulling = { containerStatuses: [{ state: { waiting: { reason: "ErrImagePull", message: "a\n\u001bb" } } }] };
    const pods = [
      pod("data", "db-2"),
      pod("other", "theirs"),
      pod("kube-system", "agent", { status: pulling }, { "app.kubernetes.io/instance": "db" }),
    ];
    assert.deepEqual(describePending(release, pods, []).split("\n  - "), [
      "charts.db: Its 60 s are running out, and these pods are Pending:",
      "data/db-2: Unschedulable: 0/3 nodes are available",
      String.raw`kube-system/agent: ErrImagePull: a\u{a}\u{1b}b`,
    ]);
    assert.equal(describePending(release, [pods[1]], []), "");
    assert.match(describePending(release, new Array(13).fill(pods[0]), []), /- and 3 more$/);
  });

  it("gives only the cause for a pod whose text may come from a secret, its own or a neighbour's", () => {
    const pulling = { containerStatuses: [{ state: { waiting: { reason: "ErrImagePull", message: "hunter2" } } }] };
    const own = { "app.kubernetes.io/instance": "db" };
    const pods = [pod("data", "hunter2-0"), pod("hunter2", "agent", { status: pulling }, own)];
    const secret = describePending(release, pods, [release]);
    assert.doesNotMatch(secret, /hunter2/);
    assert.match(secret, /- HIDDEN-1: Unschedulable\n {2}- HIDDEN-2: ErrImagePull\n.*kubectl describe pods/);
    const beside = describePending(release, pods, [{ name: "vault", namespace: "data" }]);
    assert.match(beside, /- HIDDEN-1: Unschedulable\n {2}- hunter2\/agent: ErrImagePull: hunter2/);
  });

  it("takes secret and unknown values for secrets, but not a switch", async () => {
    const values = {
      deep: { a: [{ b: pulumi.secret("hunter2") }] },
      later: { a: pulumi.output(pulumi.unknown) },
      plain: { a: pulumi.output("text"), on: pulumi.secret(true) },
    };
    const charts = Object.entries(values).map(([name, values]) => [name, { chart: "./chart", values }]);
    const releases = await releasesWithSecrets(specOf({ charts: Object.fromEntries(charts) }));
    assert.deepEqual(
      releases.map(({ name }) => name),
      ["deep", "later"],
    );
  });

  it("is reported ten seconds before the end, and one that finishes earlier is never looked at", async () => {
    const watch = async (timeoutSeconds: number) => {
      const [done, seen] = [new AbortController(), [] as string[]];
      const look = async (): Promise<[Pod[], []]> => (seen.push("looked"), [[pod("data", "db-2")], []]);
      const watching = watchRelease({ ...release, timeoutSeconds }, look, () => seen.push("told"), done.signal);
      await sleep(50);
      done.abort();
      await watching;
      return seen;
    };
    assert.deepEqual(await Promise.all([watch(10), watch(20)]), [["looked", "told"], []]);
  });
});
