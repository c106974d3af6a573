// The commands of .github/workflows, from outside adminCidrs, on one control plane and one worker.
import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { readCloud } from "../lab/cloud/api";
import { assertSettled } from "./support/invariants";
import { nodeIn } from "./support/machines";
import { connects, eventually, get, kubectl, run } from "./support/run";
import { edit, outputs, saveKubeconfig } from "./support/stack";
import { step } from "./support/story";
import { runStep, stepEnds } from "./support/workflows";

const scratch = process.env.TMPDIR ?? "";

/** The rules in AWS that name a runner's address. */
async function openings(): Promise<string[]> {
  const rules = (await readCloud()).groups.flatMap(({ ingress }) => ingress);
  return rules.flatMap(({ cidr, fromPort }) => (cidr?.startsWith("198.51.100.") ? `${cidr}:${fromPort}` : [])).sort();
}

async function assertClosed(): Promise<void> {
  assert.deepEqual(await openings(), []);
  const { controlPlanes, workers, apiEndpoint } = await outputs();
  const doors = [...controlPlanes, ...workers].map(({ publicIp }): [string, number] => [publicIp, 22]);
  doors.push([new URL(apiEndpoint).hostname, 6443]);
  const knock = async (door: [string, number]) => assert.ok(!(await connects("outsider", ...door)), `${door} is open`);
  await eventually(10, () => Promise.all(doors.map(knock)));
}

step("plan reports a change against the base branch, and fails on one that is refused", async () => {
  // A repository of its own, because the lab's .git is the checkout's.
  const env = { GIT_DIR: join(scratch, "pull-request.git"), GIT_WORK_TREE: process.cwd() };
  const own = [`--git-dir=${env.GIT_DIR}`, `--work-tree=${env.GIT_WORK_TREE}`];
  const git = (...args: string[]) => run("git", [...own, "-c", "user.name=a", "-c", "user.email=a@b.invalid", ...args]);
  const plan = async (status: number) => {
    await git("commit", "--all", "--message=Change");
    const files = { RUNNER_TEMP: scratch, GITHUB_STEP_SUMMARY: join(scratch, "summary.md") };
    const nothing = { AWS_ACCESS_KEY_ID: "", AWS_SECRET_ACCESS_KEY: "", PULUMI_CONFIG_PASSPHRASE: "" };
    await stepEnds(status, "plan", "plan", { env: { ...env, ...files, ...nothing } });
    return readFileSync(join(scratch, "plan.md"), "utf8");
  };
  await git("init");
  await git("add", ...readdirSync(".").filter((file) => /^Pulumi\..*yaml$/.test(file)));
  await git("commit", "--message=Base");

  edit({ "workers.general.count": 1, "argocd.enabled": false, "argocd.rootApp": undefined });
  assert.match(await plan(0), /^## Plan for stack lab\n[^]*Drain and remove 1 worker \(general-1\)/);
  const revert = edit({ "network.serviceCidr": "10.112.0.0/12" });
  assert.match(await plan(1), /Refused[^]*network\.serviceCidr/);
  revert();
});

step("the first up gets in, and leaves no opening", async () => {
  assert.match(await stepEnds(0, "up", "up"), /Letting in 198\.51\.100\.9 /);
  await saveKubeconfig();
  await assertClosed();
  await assertSettled();
});

step("the preview of an edit needs no SSH and no API, and writes nothing", async () => {
  const state = () => run("pulumi", ["stack", "export"]);
  const before = await state();
  // A label reruns a step, and a Helm value goes through the Kubernetes provider.
  edit({ "workers.general.labels": { tier: "web" }, "flannel.values": { note: "edited" } });
  const output = await stepEnds(0, "preview", "preview", { env: { RUNNER_TEMP: process.env.TMPDIR ?? "" } });
  assert.match(output, /Update in place 1 worker .* to change labels[^]*labels.tier: \(not set\) => "web"/);
  assert.match(output, /~ command:local:Command: \(update\)/);
  assert.match(output, /~ kubernetes:helm\.sh\/v3:Release: \(update\)/);
  assert.ok((await state()) === before, "the state has changed");
  await assertClosed();
});

step("a runner that is killed leaves its opening", async () => {
  let killed = false;
  const { output } = await runStep("up", "up", {
    from: "stranger",
    watch: (printed, { pid }) => {
      // Steps wait for the rules, so Pulumi has recorded them by now.
      if (killed || !pid || !/command:local:Command cluster-(workers|retire) updating/.test(printed)) return;
      killed = process.kill(-pid, "SIGKILL");
    },
  });
  assert.ok(killed, `up was not killed:\n${output.slice(-3000)}`);
  assert.deepEqual(await openings(), ["198.51.100.10/32:22", "198.51.100.10/32:22", "198.51.100.10/32:6443"]);
  // Only a folder can be left with half a write. A bucket cannot.
  const backend = new URL(process.env.PULUMI_BACKEND_URL ?? "").pathname;
  await run("find", [backend, "-name", "*.attrs", "-empty", "-delete"]);
});

step("the next up closes that, gets in from its own address, and leaves no opening", async () => {
  edit({ "workers.general.labels": { tier: "api" }, "flannel.values": { note: "edited again" } });
  assert.match(await stepEnds(0, "up", "up"), /Closing the firewall to 198\.51\.100\.10\/32/);
  assert.equal((await get("node", (await nodeIn("general-0")).nodeName)).metadata.labels.tier, "api");
  assert.match(await run("helm", ["get", "values", "flannel", "--namespace=kube-flannel"]), /edited again/);
  await assertClosed();
  await assertSettled();
});

step("an up that fails leaves no opening", async () => {
  // Only an `up` that has reached the API can find this in its way.
  await kubectl("create", "clusterrolebinding", "kubeadm-aws-remote-management", "--clusterrole=view");
  edit({ "argocd.remoteManagement": true });
  // An older Kubernetes plugin adopts an object that exists, and stops only at its other role.
  assert.match(
    await stepEnds(1, "up", "up"),
    /(already exists|Apply failed with 1 conflict)[^]*Closing the firewall to 198\.51\.100\.9\/32/,
  );
  await assertClosed();
  await stepEnds(0, "up", "close");
});
