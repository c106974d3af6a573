import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { hostname } from "node:os";
import { join } from "node:path";
import { describe, it, type TestContext } from "node:test";
import { lockHolder } from "../../scripts/cli/lock";
import { cluster, serve } from "./support/cli";
import { folderOf } from "./support/plan";

const opened = "2026-03-01T10:00:30.5Z";
const rule = (urn: string, description: string) => ({
  urn,
  type: "aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule",
  created: opened,
  inputs: { description, cidrIpv4: "192.0.2.1/32" },
});
const opening = (urn: string) => rule(urn, "kubeadm-aws runner");
const ofWorkflow = (urn: string) => rule(urn, "kubeadm-aws runner (take-over)");
const lock = (time: string, host = "elsewhere.invalid", pid = 1) =>
  `error: the stack is currently locked by 1 lock(s).\n  s3://b/1.json: created by me@${host} (pid ${pid}) at ${time}\n`;

/** Keeps its state in a file, and notes each call. */
const fakePulumi = `#!${process.execPath}
const fs = require("node:fs");
const world = JSON.parse(fs.readFileSync("world.json"));
const [command, ...args] = process.argv.slice(2);
const targets = args.flatMap((arg) => /^--target=(.*)/.exec(arg)?.[1] ?? []);
const runner = process.env.KUBEADM_AWS_RUNNER;
const mark = process.env.KUBEADM_AWS_TAKE_OVER === "true" ? "marked" : [];
if (!args.includes("--stack=prod")) process.exit(9);
if (command === "stack") console.log(JSON.stringify(world));
else world.calls.push([command, runner ?? [], mark, targets].flat().join(" "));
if (command === "cancel") delete world.lock;
else if (command !== "stack" && world.lock) console.error(world.lock), (process.exitCode = 255);
else if (command === "destroy") world.deployment.resources = world.deployment.resources.filter((r) => !targets.includes(r.urn));
else if (command === "up") (world.deployment = { resources: world.made }), (process.exitCode = world.upStatus);
fs.writeFileSync("world.json", JSON.stringify(world));`;

async function up(t: TestContext, world: object, flags: string[] = [], answer = "198.51.100.9\n") {
  const start = { deployment: null, made: [rule("admin", "ssh"), opening("new")], calls: [], ...world };
  const folder = folderOf({ "bin/pulumi": fakePulumi, "world.json": JSON.stringify(start) });
  chmodSync(join(folder, "bin/pulumi"), 0o755);
  const url = await serve(t, (_, response) => response.end(answer));
  const result = await cluster(folder, "up", "--stack", "prod", "--address-url", url, ...flags);
  return { ...result, calls: JSON.parse(readFileSync(join(folder, "world.json"), "utf8")).calls };
}

describe("npm run cluster -- up", () => {
  const run = ["up 198.51.100.9", "destroy new"];
  const left = { deployment: { resources: [ofWorkflow("old")] }, lock: lock("2026-03-01T10:00:00Z") };

  it("lets its address in for the first up of a stack, and then destroys only those rules", async (t) => {
    const { status, calls } = await up(t, {});
    assert.deepEqual([status, calls], [0, run]);
  });

  it("closes after a failure, and still fails", async (t) => {
    const { status, calls } = await up(t, { upStatus: 255 });
    assert.deepEqual([status, calls], [1, run]);
  });

  it("never runs a destroy with no target", async (t) => {
    const { status, calls } = await up(t, { made: [rule("admin", "ssh")] });
    assert.deepEqual([status, calls], [0, ["up 198.51.100.9"]]);
  });

  it("first clears the lock and the opening of a killed runner", async (t) => {
    const { status, calls } = await up(t, left, ["--take-over"]);
    assert.deepEqual(
      [status, calls],
      [0, ["destroy old", "cancel", "destroy old", "up 198.51.100.9 marked", "destroy new"]],
    );
  });

  it("leaves the lock of a run that had no --take-over, which may be a person's", async (t) => {
    const { status, calls } = await up(t, { ...left, deployment: { resources: [opening("old")] } }, ["--take-over"]);
    assert.deepEqual([status, calls], [1, ["destroy old"]]);
  });

  it("clears no lock without --take-over, and none that was taken later", async (t) => {
    const later = { ...left, lock: lock("2026-03-01T10:05:00Z") };
    for (const { status, calls, stderr } of [await up(t, left), await up(t, later, ["--take-over"])]) {
      assert.deepEqual([status, calls], [1, ["destroy old"]]);
      assert.match(stderr, /still open to 192\.0\.2\.1\/32.*pulumi cancel/);
    }
  });

  it("stops if AWS may have a rule that the state lacks", async (t) => {
    const deployment = { pending_operations: [{ type: "creating", resource: opening("half") }] };
    const { status, calls, stderr } = await up(t, { deployment });
    assert.deepEqual([status, calls], [1, []]);
    assert.match(stderr, /Delete the security group rules described as "kubeadm-aws runner"/);
  });

  it("opens nothing for an answer that is not one address", async (t) => {
    const { status, calls, stderr } = await up(t, {}, [], "0.0.0.0/0");
    assert.deepEqual([status, calls], [1, []]);
    assert.match(stderr, /--address-url: .*Name a service/);
  });
});

describe("lockHolder", () => {
  const holder = (refusal: string) => lockHolder(refusal, Date.parse(opened));

  it("waits for a process of this host, and does not take a machine of the same name for this one", () => {
    const ended = spawnSync(process.execPath, ["--version"]).pid;
    assert.equal(holder(lock("2026-03-01T10:00:00Z", hostname(), process.pid)), "running here");
    assert.equal(holder(lock("2026-03-01T10:00:00Z", hostname(), ended)), "killed");
    assert.equal(holder(lock("2026-03-01T11:00:00Z", hostname(), ended)), "unknown");
  });

  it("judges another host's by its time, in any zone", () => {
    assert.equal(holder(lock("2026-03-01T11:00:30+01:00")), "killed");
    assert.equal(holder(lock("2026-03-01T09:00:31-01:00")), "unknown");
  });

  it("does not judge another error, or two locks", () => {
    assert.equal(holder("error: access denied"), "unknown");
    assert.equal(holder(lock("2026-03-01T10:00:00Z").repeat(2)), "unknown");
  });
});
