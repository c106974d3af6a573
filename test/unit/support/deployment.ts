// Runs the program under Pulumi's mocks, and keeps what it would have told the engine.
import assert from "node:assert/strict";
import { setImmediate as tick } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import type { RegisterResourceRequest } from "@pulumi/pulumi/proto/resource_pb";
import { isRpcSecret, unwrapRpcSecret } from "@pulumi/pulumi/runtime/rpc";
import * as runtime from "@pulumi/pulumi/runtime/settings";
import { Cluster, type Settings } from "../../../components";
import type { OutputValues } from "../../../components/types";
import "./helm";
import { type Account, answer, computed, type Properties } from "./providers";
import { required } from "./settings";

export interface Resource {
  /** The last part of the type, such as `Instance`. */
  kind: string;
  name: string;
  inputs: Properties;
  /** The inputs as the state would show them, with secrets left out. */
  plainText: string;
  /** Has the options as the engine gets them: dependencies through values too, and components expanded. */
  request: RegisterResourceRequest;
}

export class Deployment {
  readonly resources: Resource[] = [];
  outputs = {} as OutputValues;
  readonly secretOutputs: string[] = [];

  all(kind: string): Resource[] {
    const found = this.resources.filter((resource) => resource.kind === kind);
    assert.ok(found.length > 0, `There is no ${kind}.`);
    return found.sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  one(kind: string, name: string): Resource {
    return this.all(kind).find((resource) => resource.name === name) ?? assert.fail(`There is no ${kind} ${name}.`);
  }

  step(name: string): Resource {
    return this.one("Command", `cluster-${name}`);
  }

  stdin(step: string): Properties {
    return JSON.parse(this.step(step).inputs.stdin);
  }

  assertOrder(...chain: Resource[]): void {
    chain.reduce((earlier, later) => {
      assert.ok(this.waitsFor(later, earlier), `${later.name} does not wait for ${earlier.name}`);
      return later;
    });
  }

  /** Whether the engine makes `later` only after `earlier`, and deletes it before. */
  waitsFor(later: Resource, earlier: Resource): boolean {
    const reached = new Set([later]);
    for (const { request } of reached) {
      const provider = request.getProvider().replace(/::[^:]*$/, "");
      const references = [...request.getDependenciesList(), request.getParent(), provider];
      for (const other of this.resources) if (references.some((urn) => isUrnOf(urn, other))) reached.add(other);
    }
    return later !== earlier && reached.has(earlier);
  }
}

export function isUrnOf(urn: string, { request }: Resource): boolean {
  return urn.endsWith(`${request.getType()}::${request.getName()}`);
}

function recorded(request: RegisterResourceRequest): Resource {
  const json = JSON.stringify(request.getObject()?.toJavaScript());
  return {
    kind: request
      .getType()
      .replace(/^aws:.*:Secret$/, "AwsSecret")
      .replace(/.*:/, ""),
    name: request.getName(),
    inputs: JSON.parse(json, (_, value) => unwrapRpcSecret(value)),
    plainText: JSON.stringify(JSON.parse(json, (_, value) => (isRpcSecret(value) ? undefined : value))),
    request,
  };
}

/** Starts a fresh set of mocks. The result fills as resources are registered. */
export async function mock(account: Account = {}): Promise<Deployment> {
  const deployment = new Deployment();
  const mocks: pulumi.runtime.Mocks = {
    newResource: ({ type, name, inputs }) => ({
      id: `id-${name}`,
      state: { ...inputs, ...computed(type, name, inputs, account) },
    }),
    call: ({ token, inputs }) => answer(token, inputs, account),
  };
  await pulumi.runtime.setMocks(mocks, "kubeadm-aws", "test", account.preview);
  // The mocks themselves are shown no resource options.
  const monitor = runtime.getMonitor() as unknown as {
    registerResource(request: RegisterResourceRequest, done: unknown): void;
  };
  const register = monitor.registerResource.bind(monitor);
  monitor.registerResource = (request, done) => {
    deployment.resources.push(recorded(request));
    register(request, done);
  };
  return deployment;
}

/** Rejects if the output does, which `apply` cannot show. */
export function valueOf<Value>(output: pulumi.Output<Value>): Promise<Value> {
  return (output as unknown as { promise(): Promise<Value> }).promise();
}

export function deploy(settings: Partial<Settings> = {}, account?: Account): Promise<Deployment> {
  // The SDK takes a stack trace for every resource and promise, which more than doubles the time.
  const { stackTraceLimit } = Error;
  Error.stackTraceLimit = 0;
  return run(settings, account).finally(() => (Error.stackTraceLimit = stackTraceLimit));
}

async function run(settings: Partial<Settings>, account?: Account): Promise<Deployment> {
  const deployment = await mock(account);
  const { outputs } = new Cluster("cluster", { ...required, ...settings });
  deployment.outputs = await valueOf(pulumi.output(outputs));
  for (const [name, output] of Object.entries(outputs)) {
    if (await pulumi.isSecret<unknown>(output)) deployment.secretOutputs.push(name);
  }
  await runtime.waitForRPCs();
  return deployment;
}

/** A late refusal rejects every output, which Pulumi's language host handles and the test runner would not. */
export async function asLanguageHost<Result>(work: (unhandled: Error[]) => Promise<Result>): Promise<Result> {
  const [listeners, unhandled] = [process.listeners("unhandledRejection"), [] as Error[]];
  process.removeAllListeners("unhandledRejection").on("unhandledRejection", (error: Error) => unhandled.push(error));
  try {
    return await work(unhandled);
  } finally {
    process.removeAllListeners("unhandledRejection");
    for (const listener of listeners) process.on("unhandledRejection", listener);
  }
}

/** The error that stops the program, and the kinds of resource that it had registered. */
export function refusal(settings: object, account?: Account, name = "cluster") {
  return asLanguageHost(async () => {
    const deployment = await mock(account);
    try {
      await valueOf(new Cluster(name, { ...required, ...settings } as Settings).outputs.vpcId);
    } catch (error) {
      assert.ok(pulumi.RunError.isInstance(error), "Pulumi would print a stack trace.");
      await tick();
      // That one holds the stack's name, and is needed to find the record.
      const own = deployment.resources.filter((resource) => resource.name !== "kubeadm-aws-stack");
      return { message: error.message, registered: own.map(({ kind }) => kind) };
    }
    assert.fail("The settings were accepted.");
  });
}

/** Three control planes, two workers, and a private repository. */
export const typical = {
  controlPlane: { count: 3 },
  network: { podCidr: "172.20.0.0/16" },
  api: { extraSans: ["api.example.com", "192.0.2.1", "api.example.com"] },
  argocd: { rootApp: { repoUrl: "https://example.com/apps.git", path: "root", username: "me", password: "hunter2" } },
} satisfies Partial<Settings>;

/** Private, protected, with both add-ons and a pool that has all that a pool can have. */
export const production = {
  network: { topology: "private" },
  deletionProtection: true,
  addons: { cloudController: true, ebsCsi: true },
  controlPlane: {
    audit: { enabled: true },
    extraArgs: { apiServer: { "audit-log-maxage": 7, "service-account-issuer": ["a$(b)", "c"] } },
  },
  workers: {
    general: { count: 1 },
    web: { count: 1, spot: true, openPorts: [443], ecrPulls: true, iamPolicies: ["arn:aws:iam::aws:policy/A"] },
  },
} satisfies Partial<Settings>;
