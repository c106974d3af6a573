import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { describe, it } from "node:test";
import fc from "fast-check";
import { parse, parseAllDocuments } from "yaml";
import { userData } from "../../components/model/kubeadm/cloud-init";
import { toYaml } from "../../components/model/kubeadm/yaml";
import { quote } from "../../scripts/remote/quote";
import { awkwardText, seeded } from "./support/property";

const yaml11 = { version: "1.1" } as const;

describe("user text stays text", () => {
  it("in YAML, as a value, in a list and across documents", () => {
    fc.assert(
      fc.property(awkwardText, (text) => {
        const documents = [{ value: text }, { list: [text] }];
        const read = parseAllDocuments(toYaml(...documents), yaml11).map((document) => document.toJS());
        assert.deepEqual(read, documents);
      }),
      { ...seeded, numRuns: 1000 },
    );
  });

  it("where only YAML 1.1 would read something else", () => {
    for (const text of ["no", "On", "y", "1:30", "010", "1_000", "0o17", "0X1F"])
      assert.equal(toYaml({ a: text }), `a: "${text}"\n`);
  });

  it("in user data, as whole arguments that no shell reads", () => {
    fc.assert(
      fc.property(awkwardText, awkwardText, (packages, images) => {
        const keys = { hostPrivate: "a", hostPublic: "b", login: "c" };
        const { runcmd } = parse(userData({ kubernetesVersion: "1.36.4", packages, images }, "worker", keys), yaml11);
        assert.deepEqual(runcmd, [["bash", "/var/lib/kubeadm-aws/install.sh", "worker", "1.36.4", packages, images]]);
      }),
      { ...seeded, numRuns: 100 },
    );
  });

  it("in a command line that sh reads", () => {
    fc.assert(
      fc.property(fc.array(awkwardText, { minLength: 30, maxLength: 30 }), (words) => {
        const printed = execFileSync("sh", ["-c", String.raw`printf '%s\0' ${words.map(quote).join(" ")}`]);
        assert.deepEqual(printed.toString().split("\0").slice(0, -1), words);
      }),
      { ...seeded, numRuns: 20 },
    );
  });
});
