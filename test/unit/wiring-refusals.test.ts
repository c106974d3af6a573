import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { setImmediate as tick } from "node:timers/promises";
import * as pulumi from "@pulumi/pulumi";
import { Cluster, type Settings } from "../../components";
import { recordOf } from "../../components/spec/record";
import { mock, valueOf } from "./support/deployment";
import type { Account } from "./support/providers";
import { required, specOf, zones } from "./support/settings";

/** The error that stops the program, and the kinds of resource that it had registered. */
async function refusal(settings: object, account?: Account, name = "cluster") {
  const deployment = await mock(account);
  // A late refusal rejects every output, which Pulumi's language host handles and the test runner would not.
  const listeners = process.listeners("unhandledRejection");
  process.removeAllListeners("unhandledRejection").on("unhandledRejection", () => undefined);
  try {
    await valueOf(new Cluster(name, { ...required, ...settings } as Settings).outputs.vpcId);
  } catch (error) {
    assert.ok(pulumi.RunError.isInstance(error), "Pulumi would print a stack trace.");
    await tick();
    return { message: error.message, registered: deployment.resources.map(({ kind }) => kind) };
  } finally {
    process.removeAllListeners("unhandledRejection");
    for (const listener of listeners) process.on("unhandledRejection", listener);
  }
  assert.fail("The settings were accepted.");
}

describe("a refusal", () => {
  const { network, kubernetes } = recordOf(specOf(), zones);
  const record = { network: JSON.stringify(network), kubernetes: JSON.stringify(kubernetes) };

  it("of invalid settings lists them all, before anything is registered", async () => {
    const { message, registered } = await refusal({ controlPlane: { count: 2 }, imgae: {} }, {}, "internal-a");
    assert.match(message, /- name: .*\n {2}- controlPlane\.count: .*\n {2}- imgae: /);
    assert.deepEqual(registered, []);
  });

  it("of a change that the cluster or the region cannot take lists them all, and registers no child", async () => {
    const edit = { network: { podCidr: "10.1.0.0/16", zones: 2 }, workers: { general: { instanceType: "t9.huge" } } };
    const { message, registered } = await refusal(edit, { record });
    assert.match(message, /- network\.podCidr: .*\n {2}- network\.zones: .*\n {2}- workers\.general\.instanceType: /);
    assert.deepEqual(registered, ["Cluster"]);
  });

  it("is lifted by checks.ignore, except where going on would destroy the cluster", async () => {
    const ignore = [
      { code: "argocd-ha-nodes", path: "argocd.ha" },
      { code: "fixed-setting", path: "network.podCidr" },
    ];
    const edit = { argocd: { ha: true }, network: { podCidr: "10.1.0.0/16" }, checks: { ignore } };
    const { message } = await refusal(edit, { record });
    assert.match(message, /^.*\n {2}- network\.podCidr: .* checks\.ignore cannot override this\. \[fixed-setting\]$/);
  });

  it("follows from a record that cannot be read, which is never taken for no cluster", async () => {
    const { message, registered } = await refusal({}, { record: { ...record, kubernetes: '{"version":2}' } });
    assert.match(message, /cannot read the SSM parameters under \/kubeadm-aws\/kubeadm-aws\/test\/cluster\//);
    assert.deepEqual(registered, ["Cluster"]);
  });
});
