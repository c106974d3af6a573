import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { describe, it } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { commandProvider } from "../lab/plugins/command/provider";
import { type Properties, record, reveal, secret, UNKNOWN } from "../lab/plugins/host/properties";
import { type Change, type Context, PartialFailure } from "../lab/plugins/host/provider";
import type { Cluster } from "../lab/plugins/kubernetes/cluster";
import { deployArgs } from "../lab/plugins/kubernetes/helm";
import { checkObject, diffObject, withDrift } from "../lab/plugins/kubernetes/manifest";
import { objectResources } from "../lab/plugins/kubernetes/objects";
import { releaseResources } from "../lab/plugins/kubernetes/release";
import { checkSettings, diffSettings } from "../lab/plugins/kubernetes/settings";
import { words } from "../lab/plugins/language";
import { propose, same } from "../lab/plugins/terraform/compare";
import { terraformType, withPulumiNames } from "../lab/plugins/terraform/names";
import { loopbackSettings } from "../lab/plugins/terraform/provider";
import { refreshedInputs } from "../lab/plugins/terraform/refresh";
import type { Shape } from "../lab/plugins/terraform/shape";
import { pack, toPulumi, toTerraform, unpack } from "../lab/plugins/terraform/values";

const seed = new Uint8Array(8);

function context(lines: string[] = []): Context {
  return { type: "", name: "it", signal: new AbortController().signal, status: async (line) => void lines.push(line) };
}

function change(olds: Properties, news: Properties, outputs: Properties = {}): Change {
  return { old: { id: "id", inputs: olds, outputs: { ...olds, ...outputs } }, news, ignoreChanges: [] };
}

describe("the plugin host", () => {
  it("splits nodeargs at spaces outside quotes", () => {
    assert.deepEqual(words(` --require "a b"  --x='c d'`), ["--require", "a b", "--x=c d"]);
  });

  it("unwraps secrets at any depth", () => {
    assert.deepEqual(reveal({ a: secret([{ b: secret("c") }]) }), { a: [{ b: "c" }] });
  });

  it("ends a child with a group of its own when the engine goes", { skip: process.platform !== "linux" }, async () => {
    const script = `
      require(${JSON.stringify(require.resolve("../lab/plugins/host/lifetime"))}).endWithEngine();
      console.log(String(require("node:child_process").spawn("sleep", ["30"], { detached: true }).pid));`;
    const plugin = spawn(process.execPath, ["--require", "tsx/cjs", "--eval", script], { detached: true });
    const [pid] = await once(createInterface(plugin.stdout), "line");
    const running = (): boolean => {
      try {
        return !/^State:\s*Z/m.test(readFileSync(`/proc/${pid}/status`, "utf8"));
      } catch {
        return false;
      }
    };
    assert.ok(running());
    plugin.stdin.end();
    await once(plugin, "exit");
    for (let tries = 0; tries < 100 && running(); tries++) await sleep(50);
    assert.ok(!running());
  });
});

describe("the Terraform adapter", () => {
  const text: Shape = { kind: "string" };
  const block = (kind: string, fields: Record<string, Shape>): Shape => ({
    kind,
    block: true,
    element: { kind: "object", fields },
  });
  const instance = withPulumiNames("aws:ec2/instance:Instance", {
    kind: "object",
    fields: {
      private_ip: { ...text, computed: true },
      password_data: { ...text, sensitive: true },
      root_block_device: block("list", { volume_size: { kind: "number" } }),
      ebs_block_device: block("set", { device_name: { ...text } }),
    },
  });

  it("finds the Terraform type of a token", () => {
    const known = { aws_lb: 1, aws_lb_listener: 1, aws_instances: 1 };
    assert.equal(terraformType("aws:lb/loadBalancer:LoadBalancer", known), "aws_lb");
    assert.equal(terraformType("aws:lb/listener:Listener", known), "aws_lb_listener");
    assert.equal(terraformType("aws:ec2/getInstances:getInstances", known), "aws_instances");
    assert.throws(() => terraformType("aws:ec2/vpc:Vpc", known), /no Terraform type/);
  });

  it("carries flattened, plural, unknown and sensitive fields there and back", () => {
    const inputs = { privateIp: UNKNOWN, rootBlockDevice: { volumeSize: 30 }, ebsBlockDevices: [{ deviceName: "b" }] };
    const state = unpack(pack(toTerraform(instance, { ...inputs, passwordData: "p" })));
    assert.deepEqual(state?.root_block_device, [{ volume_size: 30 }]);
    assert.deepEqual(toPulumi(instance, state), { ...inputs, passwordData: secret("p") });
  });

  it("refuses an input that the provider lacks, or of the wrong kind", () => {
    assert.throws(
      () => toTerraform(instance, { rootBlockDevice: { size: 1 } }),
      /rootBlockDevice.0.size: no such field/,
    );
    assert.throws(() => toTerraform(instance, { ebsBlockDevices: "b" }), /ebsBlockDevices: expected set/);
  });

  it("keeps only computed values that the program leaves unset", () => {
    const proposed = record(propose(instance, { private_ip: "a", password_data: "b" }, toTerraform(instance, {})));
    assert.deepEqual([proposed.private_ip, proposed.password_data], ["a", null]);
  });

  it("minds the order of lists but not of sets", () => {
    assert.ok(same({ kind: "set", element: text }, ["a", "b"], ["b", "a"]));
    assert.ok(!same({ kind: "list", element: text }, ["a", "b"], ["b", "a"]));
  });

  it("talks to loopback only", () => {
    assert.throws(() => loopbackSettings("https://aws.invalid"), /AWS_ENDPOINT_URL/);
    assert.throws(() => loopbackSettings(), /AWS_ENDPOINT_URL/);
  });
});

describe("the command stand-in", () => {
  const command = commandProvider().resources("command:local:Command");

  it("refuses what it does not implement", async () => {
    assert.throws(() => commandProvider().resources("command:remote:Command"), /not command:remote:Command/);
    await assert.rejects(command.check(context(), {}, { assetPaths: [] }, seed), /assetPaths/);
  });

  it("passes stdin, environment and dir, logs the chosen stream and trims one newline", async () => {
    const lines: string[] = [];
    const create = 'cat; echo "$A $PWD"; echo; echo e >&2';
    const inputs = { create, stdin: "in\n", environment: { A: "a" }, dir: "/", logging: "stderr" };
    const { outputs } = await command.create(context(lines), inputs, false);
    assert.deepEqual([outputs.stdout, outputs.stderr, lines], ["in\na /\n", "e", ["e"]]);
  });

  it("fails on a logged line at which the real plugin would hang", async () => {
    const print = (logging: string) => command.create(context(), { create: "printf %65536s x >&2", logging }, false);
    await assert.rejects(print("stderr"), /would hang/);
    await print("stdout");
  });

  it("runs nothing in a preview", async () => {
    assert.equal((await command.create(context(), { create: "exit 1" }, true)).outputs.stdout, UNKNOWN);
    assert.equal((await command.update(context(), change({}, { create: "exit 1" }), true)).stdout, UNKNOWN);
  });

  it("replaces for triggers alone", async () => {
    const diff = await command.diff(context(), change({ create: "a", triggers: [1] }, { create: "b", triggers: [2] }));
    assert.deepEqual(diff, { changed: ["create", "triggers"], replaces: ["triggers"] });
  });

  it("updates with update or else create, given the previous output unless told not to", async () => {
    const update = async (news: Properties): Promise<unknown> =>
      (await command.update(context(), change({}, news, { stdout: "old", stderr: "" }), false)).stdout;
    const create = 'echo "c$PULUMI_COMMAND_STDOUT"';
    assert.equal(await update({ create }), "cold");
    assert.equal(await update({ create, addPreviousOutputInEnv: false }), "c");
    assert.equal(await update({ create, update: "echo u" }), "u");
  });

  it("fails with the script and all output, but not stdin", async () => {
    const { old } = change(
      { delete: "echo no; exit 3", stdin: "hidden", logging: "none" },
      {},
      { stdout: "", stderr: "" },
    );
    await assert.rejects(command.delete(context(), old), {
      message: 'exit status 3: running "echo no; exit 3":\nno\n',
    });
  });
});

describe("the kubernetes stand-in", () => {
  const kubeconfig = (server: string, token = "t"): string =>
    JSON.stringify({
      "current-context": "c",
      contexts: [{ name: "c", context: { cluster: "k", user: "u" } }],
      clusters: [{ name: "k", cluster: { server } }],
      users: [{ name: "u", user: { token } }],
    });
  const aSecret = (value: string): Properties => ({
    apiVersion: "v1",
    kind: "Secret",
    metadata: { name: "s" },
    stringData: { key: value },
  });
  const release = { chart: "c", name: "r", namespace: "n" };
  const fake = (tool: Cluster["helm"]): Cluster => ({ kubectl: tool, helm: tool, isOn: () => false });

  it("replaces the provider for another cluster, unless an identifier was there already", () => {
    const replaces = (olds: Properties, news: Properties): string[] =>
      diffSettings({ kubeconfig: kubeconfig("a"), ...olds }, news).replaces;
    const id = { clusterIdentifier: "one" };
    assert.deepEqual(replaces({}, { kubeconfig: kubeconfig("a", "new") }), []);
    assert.deepEqual(replaces({}, { kubeconfig: kubeconfig("b") }), ["kubeconfig"]);
    assert.deepEqual(replaces({}, { kubeconfig: UNKNOWN }), ["kubeconfig"]);
    assert.deepEqual(replaces({}, { ...id, kubeconfig: kubeconfig("a") }), []);
    assert.deepEqual(replaces({}, { ...id, kubeconfig: kubeconfig("b") }), ["kubeconfig"]);
    assert.deepEqual(replaces(id, { ...id, kubeconfig: UNKNOWN }), []);
    assert.deepEqual(replaces(id, { clusterIdentifier: "two", kubeconfig: kubeconfig("a") }), ["clusterIdentifier"]);
  });

  it("refuses what it does not implement", async () => {
    assert.throws(() => checkSettings({ kubeconfig: "x", deleteUnreachable: "true" }), /deleteUnreachable/);
    assert.throws(() => checkSettings({}), /explicit kubeconfig/);
    assert.throws(() => checkObject(context(), {}, { kind: "Deployment" }, seed), /waiting for a Deployment/);
    await assert.rejects(
      releaseResources(fake(async () => "")).check(context(), {}, { postrender: "x" }, seed),
      /postrender/,
    );
  });

  it("replaces a Secret whose data changes, unless Secrets are mutable", () => {
    const replaced = diffObject(aSecret("a"), aSecret("b"), () => false);
    assert.deepEqual([replaced.replaces, replaced.deleteBeforeReplace], [["stringData"], true]);
    assert.deepEqual(diffObject(aSecret("a"), aSecret("b"), (name) => name === "enableSecretMutable").replaces, []);
  });

  it("does not create an object that exists", async () => {
    await assert.rejects(
      objectResources(fake(async () => '{"items":[{}]}')).create(context(), aSecret("a"), false),
      /already exists/,
    );
  });

  it("keeps a Secret's data out of arguments and errors", async () => {
    const echo = fake(async (args, options) => {
      if (args[0] === "get") return "";
      assert.doesNotMatch(args.join(), /hunter2|aHVudGVyMg/);
      throw new Error(`invalid hunter2 in ${options?.stdin}`);
    });
    await assert.rejects(
      objectResources(echo).create(context(), aSecret("hunter2"), false),
      /invalid \[secret\].*"key":"\[secret\]"/,
    );
  });

  it("sees drift, but not the server's defaults and respellings", () => {
    const before = { cpu: "1", size: 1, extra: 1 };
    assert.deepEqual(withDrift({ cpu: "1000m", size: 1 }, before, { ...before, size: 2, extra: 2 }), {
      cpu: "1000m",
      size: 2,
    });
  });

  it("gives helm the options of each verb", () => {
    const options = { ...release, createNamespace: true, maxHistory: 3, resetValues: true };
    assert.match(
      deployArgs("install", options).join(" "),
      /--wait=true --timeout=300s --create-namespace=true --values=-/,
    );
    assert.match(
      deployArgs("upgrade", { ...options, skipAwait: true }).join(" "),
      /--wait=false --timeout=300s --history-max=3 --reset-values=true --values=-/,
    );
  });

  it("gives helm the nulls among the values", async () => {
    const stop = fake(async (_args, options) => Promise.reject(new Error(options?.stdin)));
    const values = { a: { b: null } };
    await assert.rejects(releaseResources(stop).create(context(), { ...release, values }, false), {
      message: JSON.stringify(values),
    });
  });

  it("does not overlook that a release to delete is gone", async () => {
    const gone = fake(async (args) => (args.includes("--ignore-not-found") ? "" : assert.fail("release: not found")));
    await assert.rejects(releaseResources(gone).delete(context(), change(release, {}).old), /not found/);
  });

  it("keeps a failed release as partial state, but not one that was there before", async () => {
    const failing = (message: string): Promise<unknown> =>
      releaseResources(
        fake(async ([verb]) => {
          if (verb === "install") throw new Error(message);
          return JSON.stringify({ info: { status: "failed" } });
        }),
      ).create(context(), release, false);
    await assert.rejects(failing("timed out"), (error) => error instanceof PartialFailure && error.state.id === "n/r");
    await assert.rejects(failing("cannot re-use a name"), (error) => !(error instanceof PartialFailure));
  });
});

describe("a refresh of a bridged resource", () => {
  it("rewrites the inputs that it had, and adds none", () => {
    const inputs = { open: true, gone: "x", tags: { a: "1", b: "2" }, list: [1, 2], __autoNamed: true };
    const outputs = { open: false, arn: "arn", tags: { a: "3", c: "4" }, list: [5] };
    assert.deepEqual(refreshedInputs(inputs, outputs), { open: false, tags: { a: "3" }, list: [5], __autoNamed: true });
  });
});
