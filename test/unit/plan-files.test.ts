import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { Unreadable } from "../../scripts/cli/plan/files";
import { findProject, stackFile } from "../../scripts/cli/plan/project";
import { review } from "../../scripts/cli/plan/review";
import { readStackFile } from "../../scripts/cli/plan/stack-file";
import { besidesQuota, folderOf, planOf, stackOf, stackText } from "./support/plan";
import { summary, today } from "./support/settings";

const read = (content: string | Buffer) => review({ stack: stackOf(content), today });
const clean = `config:
  aws:region: us-east-1
  kubeadm-aws:kubernetesVersion: "1.36.4"
  kubeadm-aws:adminCidrs: [203.0.113.7/32]
  kubeadm-aws:controlPlane: { count: 3, diskGb: 50 }
  kubeadm-aws:workers:
    big: { count: 3, diskGb: 50 }
`;
const secure = { secure: "v1:hunter2" };

describe("a stack file gives the same plan", () => {
  const expected = read(clean);
  const forms: Record<string, string | Buffer> = {
    "with a BOM and CRLF": `\ufeff${clean.replaceAll("\n", "\r\n")}`,
    "with lone carriage returns": clean.replaceAll("\n", "\r"),
    "in UTF-16": Buffer.from(`\ufeff${clean}`, "utf16le"),
    "with comments and markers": `---\n${clean.replaceAll("\n", " # é\n")}---\n`,
    "with an anchor and a merge": clean.replace("Plane: {", "Plane: &size {").replace(/big: .*/, "big: { <<: *size }"),
    "with no prefixes": clean.replaceAll("kubeadm-aws:", ""),
    "with the old form of keys": clean.replaceAll("aws:", "aws:config:"),
    "with JSON strings": clean.replace(/Plane: .*/, `Plane: '{"count": "3", "diskGb": 50}'`),
    "with an empty setting": `${clean}  api:\n`,
    "with encrypted credentials and values": `encryptionsalt: v1:a\n${clean}  argocd: ${JSON.stringify({
      values: { a: secure },
      rootApp: { repoUrl: "https://example.com/a.git", path: ".", username: secure, password: secure },
    })}`,
  };
  for (const [form, content] of Object.entries(forms)) {
    it(form, () => {
      assert.deepEqual([besidesQuota(expected.findings), expected.machines.length], [[], 6]);
      assert.deepEqual(read(content), expected);
    });
  }
});

describe("a stack file that Pulumi would misread", () => {
  it("names 1.30 as the cause", () => {
    assert.match(read(clean.replace('"1.36.4"', "1.30")).findings[0]?.message ?? "", /reads 1\.30 as the number 1\.3/);
  });

  // The values are those that `pulumi config --json` 3.125 printed.
  it("is read as Pulumi reads it, with a warning where that surprises", () => {
    const { settings, findings } = stackOf(
      `${clean}  a: [010, 2024-01-01, 09, 1_000, 0x10, yes, "010", 1:30]\n---\nb: 1`,
    );
    assert.deepEqual(settings.a, [8, "2024-01-01 00:00:00 +0000 UTC", 9, 1000, 16, "yes", "010", "1:30"]);
    assert.match(findings.map(({ message }) => message).join(), /line 8 as an octal.*line 8 as a date.*first document/);
    assert.equal(findings.length, 3);
  });

  it("names what nothing here reads", () => {
    assert.deepEqual(
      summary(besidesQuota(read(`environment: [base]\n${clean}  kubeadm_aws:image: {}\n  docker:image: a`).findings)),
      ["error unread-setting kubeadm_aws:image", "unknown environment-unread environment"],
    );
  });
});

describe("an encrypted setting", () => {
  it("is unknown, and no default is judged in its place", () => {
    const network = { vpcCidr: secure, peerCidrs: ["10.0.0.0/24"] };
    const { findings, machines } = planOf({ adminCidrs: [secure], network }, { network: { vpcCidr: "10.1.0.0/16" } });
    assert.deepEqual(summary(findings), [
      "unknown secret-setting adminCidrs[0]",
      "unknown secret-setting network.vpcCidr",
    ]);
    assert.equal(machines.length, 3);
  });

  it("leaves the machines and the cost unknown if it decides them", () => {
    const { findings, machines, cost } = planOf({ workers: secure });
    assert.deepEqual([summary(findings), machines, cost.monthlyUsd], [["unknown secret-setting workers"], [], null]);
  });
});

describe("a file is refused with its cause, and without its text", () => {
  const levels = [..."abcdefghi"].map((_, i) => `l${i + 1}: &l${i + 1} [${Array(9).fill(`*l${i}`).join()}]`);
  const cases: [name: string, content: string | Buffer, cause: RegExp][] = [
    ["a tab", "config:\n\ta: hunter2", /Line 2 .* tab/],
    ["an open quote", 'config:\n  a: "hunter2', /Line 2 .* quote/],
    ["a password that looks like an alias", "config:\n  a: *hunter2", /Line 2 .* Quote text that starts with \*/],
    ["a code fence", `\`\`\`yaml\n${clean}\`\`\``, /Line 1 .* code fence/],
    ["a no-break space", clean.replace("region: ", "region:\u00a0"), /Line 2 .* no-break space/],
    ["a repeated key", `${clean}  aws:region: hunter2`, /Line 8 .* same map/],
    ["a key with and without its prefix", `${clean}  workers: {}`, /kubeadm-aws:workers is set twice/],
    ["a list", "- hunter2", /not a map/],
    ["a list as config", "config: [hunter2]", /must hold a map/],
    ["Latin-1", Buffer.from("# é", "latin1"), /Save it as UTF-8/],
    ["too many bytes", "#".repeat(2 ** 18 + 1), /limit of 256 KiB/],
    ["too many aliases", `a: &a 1\nb: [${Array(1001).fill("*a").join()}]`, /over 1000 aliases/],
    ["aliases of aliases", ["l0: &l0 a", ...levels].join("\n"), /aliases expand/],
    ["an endless alias", "a: &a [*a]", /its own alias/],
    ["deep nesting", "[".repeat(5000) + "]".repeat(5000), /nested/],
  ];
  for (const [name, content, cause] of cases) {
    it(`for ${name}`, () => {
      assert.throws(
        () => stackOf(content),
        (error) => {
          assert.ok(error instanceof Unreadable);
          assert.match(error.message, cause);
          return !error.message.includes("hunter2");
        },
      );
    });
  }
});

describe("the project", () => {
  const folder = folderOf({
    "Pulumi.yaml":
      "name: mine\nstackConfigDir: stacks\nconfig: { a: 1, b: { value: [2] }, c: { default: 3 }, d: { type: string } }",
    "stacks/Pulumi.eu.yml": stackText({ c: 4, "kubeadm-aws:image": {} }),
  });
  const project = findProject(join(folder, "stacks"));

  it("gives the namespace, the stack files' folder and shared config", () => {
    const { settings, findings } = readStackFile(stackFile(project, "acme/mine/eu"), project);
    assert.deepEqual([settings.a, settings.b, settings.c, "d" in settings], ["1", [2], "4", false]);
    assert.deepEqual(summary(findings), ["error unread-setting kubeadm-aws:image"]);
  });

  it("lists its stacks when another is asked for", () => {
    assert.throws(() => stackFile(project, "us"), /--stack with one of eu/);
  });
});
