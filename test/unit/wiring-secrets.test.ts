import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { deploy, type Deployment, typical } from "./support/deployment";
import { privateKeyMark } from "./support/providers";

/** The secrets in a value, also where they are in base64, as in a kubeconfig or the recovery bundle. */
function secretsIn(value: unknown): string[] {
  const text = JSON.stringify(value);
  const decoded = text.replace(/[A-Za-z0-9+/]{16,}|(?<=kubeadm-aws-1\.)[\w-]+/g, (word) =>
    Buffer.from(word, "base64").toString(),
  );
  return [...new Set(`${text} ${decoded}`.match(new RegExp(`${privateKeyMark}[^;]*|hunter2`, "g")))];
}

describe("secrets", () => {
  let cluster: Deployment;
  before(async () => {
    const values = { configs: { secret: { token: pulumi.secret("hunter2") } } };
    cluster = await deploy({ ...typical, argocd: { ...typical.argocd, values } });
  });

  it("are in three outputs, and exactly those are marked secret", () => {
    const holders = Object.entries(cluster.outputs).filter(([, value]) => secretsIn(value ?? "").length > 0);
    assert.deepEqual(cluster.secretOutputs, ["kubeconfig", "sshPrivateKey", "recoveryBundle"]);
    assert.deepEqual(cluster.secretOutputs, Object.keys(Object.fromEntries(holders)));
  });

  it("are in no resource's inputs as plain text", () => {
    assert.deepEqual(secretsIn(cluster.one("Release", "cluster-argocd").inputs), ["hunter2"]);
    for (const { name, plainText } of cluster.resources) assert.deepEqual(secretsIn(plainText), [], name);
  });

  it("reach commands on standard input alone, and standard output is not logged", () => {
    assert.ok(secretsIn(cluster.stdin("bootstrap")).includes(`${privateKeyMark}cluster-ca`));
    for (const { name, inputs } of cluster.all("Command")) {
      assert.deepEqual(secretsIn({ ...inputs, stdin: "" }), [], name);
      if (inputs.stdin)
        assert.deepEqual(
          [inputs.logging, inputs.addPreviousOutputInEnv],
          ["stderr", name.endsWith("-host-keys")],
          name,
        );
    }
  });

  it("are not in user data, apart from the host key for the machine's first contact", () => {
    for (const { name, inputs } of cluster.all("Instance")) {
      assert.deepEqual(secretsIn(inputs.userData), [`${privateKeyMark}${name}-host-key`]);
    }
  });

  it("go only to the steps that need them: no CA key for workers, and for a guard its own, with SSH if it asks etcd", () => {
    const clients = ["admin", "etcd-client", "ssh"].map((name) => `${privateKeyMark}cluster-${name}`);
    for (const step of ["workers", "retire"]) assert.deepEqual(secretsIn(cluster.stdin(step)).sort(), clients);
    for (const { name } of cluster.all("Instance")) {
      const own = ["guard", ...(name.includes("control-plane") ? ["ssh"] : [])].map(
        (key) => `${privateKeyMark}cluster-${key}`,
      );
      assert.deepEqual(secretsIn(cluster.one("Command", `${name}-guard`).inputs), own);
    }
  });
});
