// Slips in a stack file that would remove machines, or show a secret.
import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { strayKeys } from "../../components/model/config";
import { misreadSettings } from "../../components/stack-file";
import { review } from "../../scripts/cli/plan/review";
import { besidesQuota, folderOf, planOf, stackOf, stackText } from "./support/plan";
import { summary } from "./support/settings";

const findings = (settings: object, previous?: object) => besidesQuota(planOf(settings, previous).findings);

describe("a setting that nothing reads", () => {
  const stray = (config: Record<string, string>) => summary(strayKeys(config, "shop"));

  it("is an error under any prefix, if the default would take its place", () => {
    for (const prefix of ["shpo", "kubeamd-aws", "kubeadm", "pulumi-kubeadm-aws", "aws", "cluster"]) {
      const key = `${prefix}:controlPlane`;
      assert.deepEqual(stray({ [key]: '{"count":3}' }), [`error unread-setting ${key}`]);
    }
  });

  it("is a warning beside the one that is read, and nothing if it is another package's", () => {
    assert.deepEqual(stray({ "kubeadm-aws:converge": "1", "shop:converge": "2" }), [
      "warning other-namespace kubeadm-aws:converge",
    ]);
    const others = { "app:image": "nginx", "app:workers": "4", "pulumi:tags": '{"a":"b"}', "db:converge": "1" };
    assert.deepEqual(stray({ ...others, "shop:converge": "0" }), []);
  });

  it("is an error outside config, with or without a prefix, and plan then lists no machines", () => {
    for (const key of ["workers", "kubeadm-aws:workers", "kubeamd-aws:wrokers", "aws:profile"]) {
      const { findings: found, machines } = review({ stack: stackOf(`${stackText()}${key}: {}\n`) });
      assert.deepEqual([summary(found), machines], [[`error unread-setting ${key}`], []]);
    }
  });

  it("is found by the program too, in the stack's own file and in Pulumi.yaml", () => {
    const root = folderOf({
      "Pulumi.yaml": "name: shop\nstackConfigDir: stacks\nshop:tags: {}\n",
      "stacks/Pulumi.prod.yaml": Buffer.from("\ufeffencryptionsalt: x\r\nconfig: {}\r\nworkers: {}\r\n", "utf16le"),
      "stacks/Pulumi.dev.yaml": "controlPlane: {}\n",
    });
    const found = misreadSettings(join(root, "src"), "shop", "prod");
    assert.deepEqual(summary(found), ["error unread-setting shop:tags", "error unread-setting workers"]);
  });
});

describe("an edit of the pools", () => {
  it("may not drop the default one unnamed, and is told both ways out", () => {
    const found = findings({ workers: { gpu: {} } }, {});
    assert.deepEqual(summary(found), ["error default-pool-dropped workers"]);
    assert.match(found[0].message, /add `general: \{\}`.*add `general: \{ count: 0 \}`/);
    for (const general of [{}, { count: 0 }]) assert.deepEqual(findings({ workers: { general, gpu: {} } }, {}), []);
    assert.deepEqual(findings({ workers: {}, controlPlane: { schedulable: true } }, {}), []);
  });

  it("may not come from a setting's absence, unless the default keeps every machine", () => {
    const large = { controlPlane: { count: 3 }, workers: { general: { count: 9 } } };
    assert.deepEqual(summary(findings({}, large)), [
      "error setting-dropped controlPlane",
      "error setting-dropped workers",
    ]);
    assert.deepEqual(summary(findings({}, { workers: { apps: {} } })), ["error setting-dropped workers"]);
    assert.deepEqual(findings({ controlPlane: { count: 1 }, workers: { general: {} } }, large), []);
    assert.deepEqual(findings({}, { controlPlane: { count: 1 }, workers: { general: { count: 1 } } }), []);
  });

  it("says that a new name means new machines", () => {
    const before = { workers: { general: {}, gpu: {} } };
    assert.deepEqual(summary(findings({ workers: { web: {}, gpu: {} } }, before)), [
      "warning pool-renamed workers.general",
    ]);
    assert.deepEqual(findings({ workers: { gpu: {} } }, before), []);
  });
});

describe("backups and alerts", () => {
  const off = { backups: { enabled: false } };

  it("are said to be turned off once, and only on a live cluster", () => {
    assert.deepEqual(summary(findings(off, {})), ["warning backups-off backups.enabled"]);
    assert.deepEqual([findings(off, off), findings(off)], [[], []]);
  });

  it("need a real address, and a topic in the stack's region", () => {
    assert.deepEqual(summary(findings({ alerts: { email: "a@b.c, d@e.f" } })), ["error invalid-setting alerts.email"]);
    const topic = (region: string) =>
      summary(findings({ alerts: { topicArn: `arn:aws:sns:${region}:123456789012:ops` } }));
    assert.deepEqual([topic("us-east-1"), topic("eu-west-1")], [[], ["error topic-region alerts.topicArn"]]);
  });
});

describe("a secret in plain text", () => {
  const plain = (settings: object) => stackOf(stackText(settings)).findings;

  it("is named with the command that encrypts it, and never quoted", () => {
    const values = {
      "tls.key": "-----BEGIN EC PRIVATE KEY-----\nhunter2",
      db: [{ adminPassword: 1234, url: "pg://me:hunter2@db" }],
    };
    const found = plain({ argocd: { rootApp: { password: "hunter2" } }, charts: { shop: { values } } });
    assert.deepEqual(
      found.map(({ message }) => /--secret --path (.*)`/.exec(message)?.[1]),
      [
        "argocd.rootApp.password",
        `'charts.shop.values["tls.key"]'`,
        "'charts.shop.values.db[0].adminPassword'",
        "'charts.shop.values.db[0].url'",
      ],
    );
    assert.doesNotMatch(JSON.stringify(found), /hunter2|1234/);
  });

  it("is not what is encrypted, empty, a switch, or the name of a Secret", () => {
    const values = {
      password: { secure: "v1:x" },
      token: "",
      usePassword: true,
      existingSecret: "db",
      clientSecret: "$oidc.secret",
    };
    assert.deepEqual(plain({ argocd: { values }, tags: { token: "a" } }), []);
  });
});
