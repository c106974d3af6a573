// The docs, the types and the Pulumi schema that are made from the settings' schema.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, it } from "node:test";
import { z } from "zod";
import { settingsShape } from "../../components/model/interface";
import { namedTypes, objectsIn, shapeOf } from "../../components/model/shapes";
import { generated } from "../../scripts/generate/main";
import { cell } from "../../scripts/generate/markdown";
import { rowsOf, typeOf } from "../../scripts/generate/reference";
import { packageSchema } from "../../scripts/plugin/schema";

describe("the generated files", () => {
  it("are current", () => {
    for (const [file, make] of Object.entries(generated))
      assert.ok(readFileSync(join(__dirname, "../..", file), "utf8") === make(), `${file}: run \`npm run docs\`.`);
  });

  it("list the steps that a scenario takes from a support file, in their place", () => {
    const sections = generated["docs/scenarios.md"]().split("\n## ");
    const one = sections.find((text) => text.startsWith("one\n")) ?? "";
    assert.match(one, /up builds the cluster[^]*\n- Secrets are encrypted in etcd\n[^]*\n- destroy /);
    assert.match(one, /\n- labels and taints change in place, and other people's stay \(with `--long`\)\n/);
  });

  it("describe every setting, and say what it does to a live cluster", () => {
    const rows = settingsShape.fields.flatMap((field) => rowsOf(field));
    assert.ok(rows.some(({ path }) => path === "workers.NAME.taints[].effect"));
    const bare = rows.filter(({ shape, description, effect }) => !description || !(effect || objectsIn(shape)[0]));
    assert.deepEqual(
      bare.map(({ path }) => path),
      [],
    );
  });

  it("give each setting's type, and its default or that it is required", () => {
    const schema = z.object({
      size: z.int().min(1).max(3).default(2).describe("How many."),
      names: z.array(z.string()),
      mode: z.enum(["a", "b"]).describe("Which.").optional(),
    });
    assert.deepEqual(
      objectsIn(shapeOf(schema, "Top"))[0].fields.map((f) => [typeOf(f.shape), f.required, f.fallback, f.description]),
      [
        ["integer from 1 to 3", false, "2", "How many."],
        ["list of text", true, undefined, ""],
        ["`a` or `b`", false, undefined, "Which."],
      ],
    );
  });

  it("refuse two types of one name", () => {
    const holder = (key: string) => z.object({ inner: z.object({ [key]: z.string() }) });
    const [top] = objectsIn(shapeOf(z.object({ a: holder("x"), b: holder("y") }), "Top"));
    assert.throws(() => namedTypes(top), /named Inner/);
  });

  it("escape Markdown outside code, and bars everywhere", () => {
    assert.equal(cell("<a> *b* |\n`c_d|e` `"), "\\<a\\> \\*b\\* \\| `c_d\\|e` \\`");
  });
});

describe("the Pulumi package's schema", () => {
  const json = JSON.stringify(packageSchema("1.2.3"));
  const { types, resources } = JSON.parse(json);

  it("has every type that it names, and no default for an SDK to fill in", () => {
    const named = new Set([...json.matchAll(/#\/types\/([^"]+)/g)].map(([, token]) => token));
    assert.deepEqual([...named].sort(), Object.keys(types).sort());
    assert.doesNotMatch(json, /"default":/);
  });

  it("keeps counts plain, lets ARNs be Outputs, and marks the secrets", () => {
    const { count, iamPolicies } = types["kubeadm-aws:index:Pool"].properties;
    assert.deepEqual([count.plain, iamPolicies.plain, iamPolicies.items], [true, undefined, { type: "string" }]);
    const { properties, requiredInputs } = resources["kubeadm-aws:index:Cluster"];
    assert.deepEqual(requiredInputs, ["kubernetesVersion", "adminCidrs"]);
    assert.deepEqual(
      Object.keys(properties).filter((key) => properties[key].secret),
      ["kubeconfig", "sshPrivateKey", "argocdCluster", "recoveryBundle", "providerKubeconfig"],
    );
  });
});
