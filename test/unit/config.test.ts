import assert from "node:assert/strict";
import { before, describe, it } from "node:test";
import * as pulumi from "@pulumi/pulumi";
import { settingsFromConfig } from "../../components/config";

/** Reads config as the language host hands it over. */
function read(config: Record<string, string>, secretKeys: string[] = []) {
  pulumi.runtime.setAllConfig(config, secretKeys);
  process.env.PULUMI_CONFIG_SECRET_KEYS = JSON.stringify(secretKeys);
  return settingsFromConfig();
}

describe("settingsFromConfig", () => {
  before(() =>
    pulumi.runtime.setMocks({ newResource: () => ({ id: "", state: {} }), call: () => ({}) }, "my-copy", "dev"),
  );

  it("reads every key of the project's namespace, whatever the project is named, and no other", () => {
    const config = {
      "aws:region": "us-east-1",
      "my-app:image": "nginx",
      "my-copy-2:other": "{}",
      "my-copy:misspelt": "x",
    };
    assert.deepEqual(read(config), { misspelt: "x" });
  });

  it("decodes maps and lists, and leaves other text for the schema to judge", () => {
    const config = { "my-copy:a": '{"count":3}', "my-copy:b": ' ["x"]', "my-copy:c": "1.30", "my-copy:d": "[broken" };
    assert.deepEqual(read(config), { a: { count: 3 }, b: ["x"], c: "1.30", d: "[broken" });
  });

  it("makes the Helm values of a secret setting secret, and only those", async () => {
    const setting = JSON.stringify({ chartVersion: "1.2.3", values: { configs: { password: "x" } } });
    const { argocd, flannel } = read({ "my-copy:argocd": setting, "my-copy:flannel": setting }, ["my-copy:argocd"]);
    const hidden = pulumi.output(argocd?.values);
    assert.equal(await pulumi.isSecret(hidden), true);
    assert.deepEqual(await new Promise((resolve) => hidden.apply(resolve)), { configs: { password: "x" } });
    assert.equal(argocd?.chartVersion, "1.2.3");
    assert.deepEqual(flannel, JSON.parse(setting));
  });

  it("makes them secret when they are given as JSON too", async () => {
    const setting = JSON.stringify({ values: JSON.stringify({ password: "x" }) });
    const { argocd } = read({ "my-copy:argocd": setting }, ["my-copy:argocd"]);
    assert.equal(await pulumi.isSecret(pulumi.output(argocd?.values)), true);
  });

  it("passes on a secret setting that has no map of values", () => {
    const config = { "my-copy:a": '["x"]', "my-copy:b": '{"values":null}', "my-copy:c": '{"values":[1]}' };
    assert.deepEqual(read(config, Object.keys(config)), { a: ["x"], b: { values: null }, c: { values: [1] } });
  });
});
