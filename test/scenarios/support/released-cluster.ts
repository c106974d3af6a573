// A cluster that a release has built, taken to the current code: 1 + 1, or with --long 3 + 1.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFileSync, mkdtempSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { assertDestroyLeavesNothing, assertPodNetwork } from "./acceptance";
import { assertHealthy, cluster } from "./cli";
import { assertSettled, change, create } from "./invariants";
import { allInstanceIds, nodeIn, upkeepWeeksLater } from "./machines";
import { get, kubectl, onNode, run } from "./run";
import { edit, up } from "./stack";
import { step } from "./story";

const stackFile = "Pulumi.lab.yaml";
const write = (name: string) => kubectl("create", "secret", "generic", name, `--from-literal=text=${name}`);

/** With the commit's own code in place of the project's. Its dependencies are today's. */
async function asRelease<Result>(commit: string, work: () => Promise<Result>): Promise<Result> {
  const [project, folder] = [process.cwd(), mkdtempSync(join(tmpdir(), "release-"))];
  await run("git", ["archive", "--output", join(folder, "release.tar"), commit]);
  await run("tar", ["--extract", "--directory", folder, "--file", join(folder, "release.tar")]);
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  copyFileSync(stackFile, join(folder, stackFile));
  process.chdir(folder);
  await run("pulumi", ["stack", "select", "lab"]);
  return work().finally(() => process.chdir(project));
}

export function takeOverLiveCluster(commit: string): void {
  const absent = spawnSync("git", ["cat-file", "-e", `${commit}^{commit}`]).status !== 0;
  const skip = absent && `needs the commit ${commit} in this clone`;
  let snapshot: string;

  step(
    `${commit} builds a cluster and takes a snapshot`,
    async () => {
      // The release has no `api.shutdownDelaySeconds`.
      edit({ api: undefined, "argocd.enabled": false, "workers.general.count": 1 });
      if (process.env.LAB_LONG) edit({ "controlPlane.count": 3 });
      snapshot = await asRelease(commit, async () => {
        await create();
        await write("before");
        return cluster("backup", "create");
      });
    },
    skip,
  );

  step(
    "the current code keeps its machines and its writes, and a second up changes nothing",
    async (t) => {
      const machines = await allInstanceIds();
      await change(t, { seamless: Boolean(process.env.LAB_LONG) }, up);
      assert.deepEqual(await allInstanceIds(), machines);
      await assertHealthy();
    },
    skip,
  );

  step(
    "the snapshot from before is restored, and the data that it replaced expires",
    async () => {
      await write("after");
      edit({ restore: { snapshot, id: "released" } });
      await up();
      assert.equal(atob((await get("secret", "before")).data.text), "before");
      assert.equal(await kubectl("get", "secret", "after", "--ignore-not-found"), "");
      await assertSettled();
      await assertPodNetwork();
      const { nodeName } = await nodeIn("control-plane-0");
      const kept = () => onNode(nodeName, "ls /var/lib/kubeadm-aws/restores/released");
      assert.match(await kept(), /member/);
      await upkeepWeeksLater(nodeName);
      assert.doesNotMatch(await kept(), /member/);
    },
    skip,
  );

  step("destroy leaves only the backups", assertDestroyLeavesNothing, skip);
}
